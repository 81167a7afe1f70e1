// The Gateway draws every page. These modules send its forms, and keep it current.

import { handleChanges } from "./changes.js";
import { handleInstalls } from "./install.js";
import { stayCurrent } from "./live.js";
import { followLiveForms } from "./page.js";
import { keepSignIn } from "./server.js";
import { handleSkills } from "./skills.js";

keepSignIn();
followLiveForms();
// Before the forms in general, since this one carries a file.
handleInstalls();
handleChanges();
handleSkills();
stayCurrent();

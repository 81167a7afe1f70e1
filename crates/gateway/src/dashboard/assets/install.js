// Choosing a package. Its bytes are read once, so what is installed is what was previewed even if
// the file changes meanwhile.

import { complain, dismiss, send } from "./changes.js";
import { refresh } from "./page.js";
import { Refusal, post } from "./server.js";

const MAX_BYTES = 10 << 20;

/** @type {File | undefined} The package that is on show. */
let shown;
let choices = 0;

export function handleInstalls() {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.id !== "package") return;
    // Emptied, so that the same file can be chosen again once it is mended.
    choose([...(target.files ?? [])]).finally(() => (target.value = ""));
  });
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || form.id !== "confirm" || !shown) return;
    event.preventDefault();
    const refusal = await send(form, withPackage(shown, new FormData(form)));
    if (refusal?.code === "changed_since") preview(shown, ++choices).catch(complain);
  });
  document.addEventListener("toggle", ({ target }) => unfold(target).catch(complain), true);
  handleDrops();
}

function handleDrops() {
  /** @param {boolean} isOver */
  const mark = (isOver) => document.body.classList.toggle("dropping", isOver);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    mark(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  document.addEventListener("drop", async (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    mark(false);
    if (files.length === 0) return;
    event.preventDefault();
    if (!document.getElementById("install")) {
      history.pushState(null, "", "install");
      window.addEventListener("popstate", () => location.reload());
      await refresh();
    }
    choose(files);
  });
}

/** @param {File[]} files */
async function choose([file, ...others]) {
  if (!file) return;
  const choice = ++choices;
  shown = undefined;
  document.getElementById("preview")?.replaceChildren();
  dismiss();
  try {
    if (others.length > 0) refuse("That is several files.", "Drop one ZIP at a time.");
    if (file.size > MAX_BYTES) {
      refuse(`${file.name} is larger than 10 MiB.`, "Leave large files out of the package.");
    }
    const bytes = await file.arrayBuffer().catch(() => {
      refuse(`${file.name} cannot be read.`, "If it is a folder, `anyy skills pack` zips it.");
    });
    await preview(new File([bytes], file.name), choice);
  } catch (error) {
    complain(error);
  }
}

/**
 * @param {File} file
 * @param {number} choice Its answer is dropped if another file has been chosen since.
 */
async function preview(file, choice) {
  const place = document.getElementById("preview");
  place?.setAttribute("aria-busy", "true");
  try {
    const markup = await post("install/preview", withPackage(file, new FormData()));
    if (!place || choice !== choices) return;
    shown = file;
    place.innerHTML = markup;
    place.focus({ preventScroll: true });
  } finally {
    place?.removeAttribute("aria-busy");
  }
}

/** @param {EventTarget | null} details */
async function unfold(details) {
  if (!(details instanceof HTMLDetailsElement) || !details.dataset.path || !shown) return;
  const fields = withPackage(shown, new FormData());
  fields.set("path", details.dataset.path);
  delete details.dataset.path;
  details.insertAdjacentHTML("beforeend", await post("install/preview", fields));
}

/**
 * @param {File} file
 * @param {FormData} fields
 */
function withPackage(file, fields) {
  fields.set("package", file);
  return fields;
}

/**
 * @param {string} message
 * @param {string} hint
 * @returns {never}
 */
function refuse(message, hint) {
  throw new Refusal({ code: "", message, hint });
}

// A bookmark leads on to where this browser last signed in, which may still let it in.

const home = localStorage.getItem("home");
if (home && !location.pathname.startsWith(home)) location.replace(home);

// The list of skills: its keys, and its badges for hand edits. Finding edits reads every file, so
// they are asked for after the page is drawn, and only for the rows that it has.

/** @type {Set<string>} */
let edited = new Set();
let isAsking = false;
let isStale = false;

export function handleSkills() {
  document.addEventListener("redrawn", findEdits);
  findEdits();
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const search = document.getElementById("search");
    const stops = [search, ...document.querySelectorAll(".skills a.name")];
    const here = stops.indexOf(document.activeElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const next = event.key === "/" && here !== 0 ? search : step && here >= 0 && stops[here + step];
    if (next instanceof HTMLElement) {
      event.preventDefault();
      next.focus();
    }
  });
}

async function findEdits() {
  const names = markBadges();
  isStale = isAsking;
  if (isAsking || names.length === 0) return;
  isAsking = true;
  try {
    const response = await fetch(`/api/status?names=${names.join()}`);
    /** @type {{skills?: {name: string}[]}} */
    const { skills = [] } = await response.json();
    edited = new Set(skills.map(({ name }) => name));
    markBadges();
  } catch {
    // The event stream tells of a Gateway that has gone.
  }
  isAsking = false;
  if (isStale) findEdits();
}

/** Shows each badge by what is known, and returns the names that have one. */
function markBadges() {
  return [...document.querySelectorAll("[data-edits-of]")].map((badge) => {
    const name = badge.getAttribute("data-edits-of") ?? "";
    badge.toggleAttribute("hidden", !edited.has(name));
    return name;
  });
}

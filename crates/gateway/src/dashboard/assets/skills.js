// The list of skills: its keys, and what it shows of hand edits and removed skills. Those take
// longer to find than the rest, so they are asked for after the page is drawn.

/** @type {{edited: string[], removed: number} | undefined} */
let known;
let isAsking = false;
let isStale = false;

export function handleSkills() {
  document.addEventListener("redrawn", count);
  count();
  // On a phone each row of filters scrolls sideways, and the chosen one may be past its end.
  for (const chosen of document.querySelectorAll(".choices label:has(:checked)")) {
    const row = /** @type {HTMLElement} */ (chosen.parentElement);
    row.scrollLeft = chosen.getBoundingClientRect().left - row.getBoundingClientRect().left;
  }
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

async function count() {
  if (!document.getElementById("skills")) return;
  showCounts();
  isStale = isAsking;
  if (isAsking) return;
  isAsking = true;
  try {
    const response = await fetch(`counts${location.search}`);
    if (response.ok) known = await response.json();
    showCounts();
  } catch {
    // The event stream tells of a Gateway that has gone.
  }
  isAsking = false;
  if (isStale) count();
}

function showCounts() {
  if (!known) return;
  const edited = new Set(known.edited);
  for (const badge of document.querySelectorAll("[data-edits-of]")) {
    badge.toggleAttribute("hidden", !edited.has(badge.getAttribute("data-edits-of") ?? ""));
  }
  for (const [state, number] of Object.entries({ edited: edited.size, removed: known.removed })) {
    const place = document.querySelector(`[data-count-of="${state}"]`);
    place?.replaceChildren(number.toLocaleString("en"));
  }
}

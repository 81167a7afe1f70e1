// Keeping the page as the Gateway would now draw it, without disturbing what the user is doing.

/** @type {Promise<void>} */
let last = Promise.resolve();
let isWaiting = false;

/** Draws the page again. Calls that come while one is under way share the next. */
export function refresh() {
  if (!isWaiting) {
    isWaiting = true;
    last = last.then(() => {
      isWaiting = false;
      // The event stream tells of a Gateway that has gone.
      return redraw().catch(() => {});
    });
  }
  return last;
}

/** Which state of the library the page shows. */
export function edition() {
  return document.getElementById("page")?.dataset.edition;
}

async function redraw() {
  const page = document.getElementById("page");
  page?.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(location.href, { headers: { Accept: "text/html" } });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const wanted = response.status === 401 ? null : fresh.getElementById("page");
    if (!page || !wanted) return;
    document.title = fresh.title;
    morph(page, wanted);
    document.dispatchEvent(new Event("redrawn"));
  } finally {
    page?.removeAttribute("aria-busy");
  }
}

/**
 * Makes `element` like `wanted`. What stays keeps its focus, its typed text and its unfolding.
 * @param {Element} element
 * @param {Element} wanted
 */
function morph(element, wanted) {
  if (element.hasAttribute("data-keep") || element.isEqualNode(wanted)) return;
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  const unused = Map.groupBy([...element.childNodes].reverse(), kind);
  const pairs = [...wanted.childNodes].map((child) => ({
    child,
    kept: unused.get(kind(child))?.pop(),
  }));
  for (const node of [...unused.values()].flat()) node.remove();
  let place = element.firstChild;
  for (const { child, kept } of pairs) {
    if (kept === place) place = kept.nextSibling;
    else element.insertBefore(kept ?? child, place);
    if (kept instanceof Element && child instanceof Element) morph(kept, child);
    else if (kept) kept.nodeValue = child.nodeValue;
  }
}

/**
 * Nodes of one kind can stand in for each other.
 * @param {Node} node
 */
function kind(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node instanceof HTMLOptionElement) return `OPTION ${node.value}`;
  return `${node.nodeName} ${node.id || node.getAttribute("name") || node.classList[0]}`;
}

/** Makes each form that is marked live take effect as it is filled in. */
export function followLiveForms() {
  /** @param {Event} event */
  const follow = (event) => {
    const form = event.target instanceof Element && event.target.closest("form[data-live]");
    if (!(form instanceof HTMLFormElement)) return;
    event.preventDefault();
    const url = new URL(form.action);
    for (const [name, value] of new FormData(form)) {
      if (value !== "") url.searchParams.set(name, String(value));
    }
    history.replaceState(null, "", url);
    refresh();
  };
  document.addEventListener("input", follow);
  document.addEventListener("submit", follow);
}

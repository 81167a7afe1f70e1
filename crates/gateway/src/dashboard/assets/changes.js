// Sending the forms that change something, and showing what came of it.

import { refresh } from "./page.js";
import { Refusal, post } from "./server.js";

const BRIEF_MILLISECONDS = 6000;

const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));
/** @type {WeakSet<HTMLFormElement>} */
const sending = new WeakSet();

export function handleChanges() {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
    if (form.method !== "post") return;
    event.preventDefault();
    const fields = [...new FormData(form, event.submitter)];
    const body = new URLSearchParams(fields.map(([name, value]) => [name, String(value)]));
    send(form, body, event.submitter?.getAttribute("formaction") ?? form.action);
  });
  toasts.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest(".dismiss")) dismiss();
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && dismiss());

  const carried = sessionStorage.getItem("toast");
  sessionStorage.removeItem("toast");
  if (carried) show(carried, true);
}

/**
 * Makes a form's change. Then it goes where the form says, or draws this page again.
 * @param {HTMLFormElement} form
 * @param {FormData | URLSearchParams} body
 * @returns {Promise<Refusal | undefined>} The refusal, which has been shown.
 */
export async function send(form, body, action = form.action) {
  if (sending.has(form)) return undefined;
  sending.add(form);
  form.setAttribute("aria-busy", "true");
  let refusal;
  try {
    const toast = await post(action, body);
    if (form.dataset.then) {
      sessionStorage.setItem("toast", toast);
      location.assign(form.dataset.then);
      return undefined;
    }
    await refresh();
    show(toast, !form.isConnected || toasts.contains(form));
  } catch (error) {
    refusal = complain(error);
    await refresh();
  }
  sending.delete(form);
  form.removeAttribute("aria-busy");
  return refusal;
}

/** @param {unknown} error */
export function complain(error) {
  const refusal =
    error instanceof Refusal ? error : new Refusal({ code: "", message: `${error}`, hint: "" });
  const blank = /** @type {HTMLTemplateElement} */ (document.getElementById("failure"));
  toasts.replaceChildren(blank.content.cloneNode(true));
  const [message, hint] = toasts.querySelectorAll("p");
  message?.append(...withCode(refusal.message));
  hint?.append(...withCode(refusal.hint));
  return refusal;
}

/** @param {string} text Its commands stand in backticks. */
function withCode(text) {
  return text.split("`").map((piece, index) => {
    const element = document.createElement(index % 2 ? "code" : "span");
    element.textContent = piece;
    return element;
  });
}

/**
 * @param {string} markup
 * @param {boolean} takesFocus For when the button that was pressed has gone.
 */
function show(markup, takesFocus) {
  toasts.innerHTML = markup;
  const toast = /** @type {HTMLElement} */ (toasts.firstElementChild);
  toast.tabIndex = -1;
  if (takesFocus) toast.focus();
  if (toast.hasAttribute("data-brief")) {
    setTimeout(() => toast.matches(":hover, :focus-within") || toast.remove(), BRIEF_MILLISECONDS);
  }
}

export function dismiss() {
  if (toasts.contains(document.activeElement)) {
    document.getElementById("main")?.focus({ preventScroll: true });
  }
  toasts.replaceChildren();
}

// Asking the Gateway. The cookie only reads, so a change shows the token, which is kept where no
// other port of this host can reach it.

/** The Gateway's error object. */
export class Refusal extends Error {
  /** @param {{code: string, message: string, hint: string}} error */
  constructor({ code, message, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** Takes the token out of the address bar, if the page was opened by the sign-in link. */
export function keepSignIn() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    localStorage.setItem("token", token);
    localStorage.setItem("home", location.pathname);
    history.replaceState(null, "", location.pathname);
  }
  // A Gateway that is started again has its pages elsewhere, and the old tabs follow a new one there.
  window.addEventListener("storage", ({ key, newValue }) => {
    if (key !== "home" || !newValue) return;
    location.replace(newValue + location.href.slice(document.baseURI.length));
  });
}

/**
 * @param {string} url
 * @param {FormData | URLSearchParams} body
 * @returns {Promise<string>} The markup that it answers with.
 */
export async function post(url, body) {
  const headers = { Accept: "text/html", Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(url, { method: "POST", headers, body }).catch(() => {
    throw new Refusal({
      code: "gateway_lost",
      message: "The Gateway did not answer.",
      hint: "`anyy dashboard` starts it again, and Activity then shows whether anything changed.",
    });
  });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response.text();
}

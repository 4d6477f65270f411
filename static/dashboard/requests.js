/** Sending a form's data to the server, and showing a problem in the page. */

/** A failure whose message is for the experimenter. */
export class Problem extends Error {}

class SignedOut extends Problem {
  message = "You were signed out, so that was not done. Nothing on this page is lost. ";
}

const NO_ANSWER = "The server did not answer. Check that it is running, then try again.";

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const response = await fetch(url, { redirect: "manual", ...options }).catch(() => {
    throw new Problem(NO_ANSWER);
  });
  if (response.type === "opaqueredirect") throw new SignedOut();
  if (response.ok) return response;
  const message = (await pageOf(response)).querySelector("main .problem, main h1 + p")?.textContent;
  throw new Problem(message ?? `The server answered with error ${response.status}.`);
}

/** @param {Response} response */
export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** The page's own CSRF token ends with its sign-in, and there may be a newer one in another tab. */
export async function currentToken() {
  return (await request(document.body.dataset.tokenUrl ?? "")).text();
}

/**
 * @param {string} url
 * @param {FormData} body
 */
export async function post(url, body) {
  body.set("csrf_token", await currentToken());
  return request(url, { method: "POST", body });
}

/**
 * Replaces what `place` holds with one line, which screen readers announce.
 * @param {Element} place
 * @param {"busy" | "problem"} kind
 * @param {string} text
 */
export function say(place, kind, text) {
  const line = Object.assign(document.createElement("p"), { className: kind, textContent: text });
  line.setAttribute("role", kind === "busy" ? "status" : "alert");
  place.replaceChildren(line);
  return line;
}

/**
 * @param {Element} place
 * @param {unknown} error
 */
export function showProblem(place, error) {
  const line = say(place, "problem", error instanceof Problem ? error.message : NO_ANSWER);
  if (error instanceof SignedOut) {
    const link = { href: document.body.dataset.signInUrl, target: "_blank", textContent: "Sign in in a new tab" };
    line.append(Object.assign(document.createElement("a"), link), ", then try again here.");
  }
}

/**
 * Saves a file to the experimenter's downloads.
 * @param {Blob} file
 * @param {string} name
 */
export function save(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Sends the page's forms, each only once at a time, and only while the sign-in lasts.
 *
 * A `<form data-into="ID" data-busy="TEXT">` stays on the page. The reply's element of that ID
 * replaces ours, a file is saved, and a JSON reply names the page to go to.
 */

import { chosenFiles } from "./files.js";
import { embedReport } from "./report.js";
import { currentToken, pageOf, post, save, say, showProblem } from "./requests.js";
import { toast } from "./toast.js";

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {Element} outcome
 */
async function sendInPlace(form, button, outcome) {
  const body = new FormData(form, button);
  say(outcome, "busy", form.dataset.busy ?? "");
  for (const file of await chosenFiles()) body.append("files", file);
  const response = await post(form.action, body);
  const fileName = response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/)?.[1];
  if (fileName) {
    save(await response.blob(), fileName);
    outcome.replaceChildren();
    toast(`Downloaded ${fileName}.`);
  } else if (response.headers.get("Content-Type") === "application/json") {
    const { next } = await response.json();
    form.dispatchEvent(new Event("done"));
    location.assign(next);
  } else {
    const result = /** @type {Element} */ ((await pageOf(response)).getElementById(outcome.id));
    result.querySelectorAll("iframe").forEach(embedReport);
    outcome.replaceChildren(...result.childNodes);
    toast("Done. The result is below.", { visible: false });
  }
  form.classList.remove("sending");
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function sendAndLeave(form, button) {
  form.csrf_token.value = await currentToken();
  const { name = "", value = "" } = button instanceof HTMLButtonElement ? button : {};
  const pressed = Object.assign(document.createElement("input"), { type: "hidden", name, value });
  form.append(pressed);
  form.submit();
  pressed.remove();
}

/** @param {HTMLFormElement} form */
function outcomeOf(form) {
  return document.getElementById(form.dataset.into ?? "");
}

document.querySelector("main")?.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  event.preventDefault();
  if (form.classList.contains("sending")) return;
  form.classList.add("sending");
  const outcome = outcomeOf(form);
  try {
    await (outcome ? sendInPlace(form, event.submitter, outcome) : sendAndLeave(form, event.submitter));
  } catch (error) {
    form.classList.remove("sending");
    const place = outcome ?? /** @type {Element} */ (document.getElementById("messages"));
    showProblem(place, error);
    place.scrollIntoView({ block: "nearest" });
  }
});

// Back can bring a page again just as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.classList.remove("sending");
});

const fileForm = document.querySelector("form[data-sends-chosen]");
if (fileForm instanceof HTMLFormElement) {
  const outcome = /** @type {Element} */ (outcomeOf(fileForm));
  fileForm.addEventListener("chosen", (event) => {
    const problem = /** @type {CustomEvent} */ (event).detail;
    if (problem) showProblem(outcome, problem);
    else fileForm.requestSubmit();
  });
  // Coming back from an editor, a check of the file as it was would mislead.
  addEventListener("focus", () => chosenFiles().catch((error) => showProblem(outcome, error)));
}

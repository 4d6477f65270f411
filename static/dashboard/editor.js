/** The page on which a study is edited as text. Its check and its stimuli follow each edit. */

import { keepDraft, keepFiles, keptFiles } from "./draft.js";
import { choose, chosenFiles } from "./files.js";
import { fetchSoundsWith } from "./play.js";
import { pageOf, post, save, showProblem } from "./requests.js";

const PAUSE_MS = 400; // after the last key, before the check

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("upload"));
const field = /** @type {HTMLTextAreaElement} */ (byId("text"));

let [timer, page, isChecking, isDue] = [0, "1", false, false];
/** What the preview shows, so that its sounds are those of its notation. */
let previewed = new FormData();
/** The text that was last sent for review. */
let reviewed = "";

async function check() {
  isDue = isChecking;
  if (isChecking) return; // one at a time, so that an old reply never covers a newer one
  isChecking = true;
  try {
    const body = new FormData(form);
    for (const file of await chosenFiles()) body.append("files", file);
    const reply = await pageOf(await post(`${form.dataset.checkUrl}?page=${page}`, body));
    const focused = document.activeElement?.id;
    byId("preview").replaceWith(/** @type {Element} */ (reply.getElementById("preview")));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    byId("mistakes").replaceChildren();
    previewed = body;
  } catch (error) {
    showProblem(byId("mistakes"), error);
    byId("preview").classList.add("outdated");
  }
  isChecking = false;
  if (isDue) await check();
}

function changed() {
  const lines = field.value.split("\n").map((line) => Object.assign(document.createElement("div"), { textContent: line }));
  byId("numbers").replaceChildren(...lines);
  byId("check").replaceChildren(); // a review is of one exact text
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE_MS);
}

const draft = keepDraft(field, (status, isEdited) => {
  if (byId("draft").textContent !== status) byId("draft").textContent = status;
  byId("discard").hidden = !isEdited;
  changed();
});

form.addEventListener("chosen", (event) => {
  const problem = /** @type {CustomEvent} */ (event).detail;
  if (problem) showProblem(byId("mistakes"), problem);
  else changed();
  chosenFiles().then(keepFiles, () => keepFiles([]));
});

keptFiles().then((files) => {
  if (!files.length) return;
  choose(files);
  byId("chosen").append(" These are kept copies, so choose the files again if you have edited them.");
  byId("chosen").closest("details")?.setAttribute("open", "");
  changed();
});

form.addEventListener("submit", () => {
  reviewed = field.value;
  byId("check").scrollIntoView({ block: "center" });
});

form.addEventListener("done", () => {
  if (reviewed !== field.value) return;
  draft.forget();
  keepFiles([]);
});

byId("download").addEventListener("click", () => {
  const name = byId("preview").dataset.name;
  save(new Blob([field.value], { type: "application/toml" }), name ? `${name}.toml` : form.file_name.value);
});

byId("discard").addEventListener("click", () => {
  if (!confirm("Discard your edits, and go back to the text that you started from?")) return;
  field.value = field.defaultValue;
  choose([]);
  keepFiles([]);
  field.dispatchEvent(new Event("input"));
  field.focus();
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.turn)) return;
  page = target.dataset.turn;
  check();
});

fetchSoundsWith(async (url) => (await post(url, previewed)).blob());

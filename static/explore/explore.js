/** The explore page: any change to the form asks the server again. */

import { showProblem } from "../dashboard/requests.js";
import { ask } from "./asking.js";
import { control, fields, form, recall, remember, setFields } from "./fields.js";
import { keep, kept } from "../uploads.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} selector */
const all = (selector) => /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll(selector));

const [answer, progress] = [element("answer"), element("progress")];

let busy = false;
let asked = 0;
let edited = false; // notes were typed since the last request

/**
 * One request at a time. An answer is dropped if the form changed while it was worked out.
 * After a `step`, Back leads to the fields as they were before.
 */
async function submit(step = false) {
  asked += 1;
  edited = false;
  remember(step);
  arrange();
  if (busy) return;
  setBusy(true);
  const slow = "Still working. The first use, and a new collection, take longer.";
  const timer = setTimeout(() => (progress.textContent = slow), 4000);
  let outcome, answered;
  do {
    answered = asked;
    [outcome] = await Promise.allSettled([ask(fields())]);
  } while (answered !== asked);
  clearTimeout(timer);
  setBusy(false);
  if (outcome.status === "fulfilled") return show(outcome.value);
  answer.classList.add("stale");
  showProblem(element("question-problem"), outcome.reason);
}

/** @param {boolean} now */
function setBusy(now) {
  busy = now;
  answer.setAttribute("aria-busy", String(now));
  answer.classList.remove("stale");
  progress.textContent = now ? "Working…" : "";
  if (!now) return;
  for (const problem of all("[id$=-problem]")) problem.replaceChildren();
  for (const invalid of all("[aria-invalid]")) invalid.removeAttribute("aria-invalid");
}

/** @param {import("./asking.js").Reply} reply */
function show({ html = "", notes = {}, menus = {}, problem }) {
  const hadFocus = answer.contains(document.activeElement);
  /** @type {HTMLElement | null} */ (answer.querySelector('[aria-pressed="true"]'))?.click();
  answer.innerHTML = html;
  for (const [name, options] of Object.entries(menus)) fillMenu(name, options);
  for (const [name, text] of Object.entries(notes)) {
    if (control(`${name}_upload`).value) control(name).value = text;
  }
  remember();
  arrange();
  if (problem) {
    const place = element(`${problem.field}-problem`);
    (place.closest("[hidden]") ? element("question-problem") : place).textContent = problem.message;
    control(problem.field)?.setAttribute("aria-invalid", "true");
    return;
  }
  const heading = answer.querySelector("h2");
  const spoken = { className: "visually-hidden", textContent: heading?.textContent };
  progress.append(Object.assign(document.createElement("span"), spoken));
  if (hadFocus) heading?.focus();
  if (edited) markStale();
}

/**
 * @param {string} name
 * @param {[string, string][]} options
 */
function fillMenu(name, options) {
  const [menu, chosen] = [control(name), control(name).value];
  const choices = options.map(([value, label]) => new Option(label, value, false, value === chosen));
  menu.replaceChildren(menu.children[0], ...choices);
}

function markStale() {
  answer.classList.add("stale");
  progress.textContent = "Press Enter to update.";
}

/** Shows the chosen task's fields, the names of chosen files, and menus that offer a choice. */
async function arrange() {
  for (const part of all("[data-task]")) part.hidden = part.dataset.task !== control("task").value;
  for (const label of all(".menu")) label.hidden = label.querySelectorAll("option").length < 2;
  for (const list of all("[data-fills]")) {
    const picker = /** @type {HTMLSelectElement} */ (list);
    picker.value = control(picker.dataset.fills ?? "").value;
    if (picker.selectedIndex < 0) picker.value = "";
  }
  for (const row of all("[data-chosen]")) {
    const files = await kept(control(`${row.dataset.chosen}_upload`).value);
    row.hidden = !files.length;
    row.children[0].textContent = files.length > 1 ? `${files.length} files` : files[0]?.name;
  }
}

/**
 * Lets go of a melody's file, with the choices that belonged to it.
 * @param {string} field
 */
function dropFile(field) {
  for (const part of ["upload", "name", "voice", "tune", "pickup"]) setFields({ [`${field}_${part}`]: "" });
  if (field === "standard" || field === "comparison") {
    for (const menu of ["voice", "tune"]) fillMenu(`${field}_${menu}`, []);
  }
}

/**
 * @param {string} field
 * @param {{notes: string, name?: string}} melody
 */
function fill(field, { notes, name = "" }) {
  dropFile(field);
  setFields({ [field]: notes, [`${field}_name`]: name, [`${field}_key`]: "" });
}

/** @param {HTMLInputElement} chooser */
async function takeFiles(chooser) {
  const [field, files] = [chooser.dataset.uploads ?? "", [...(chooser.files ?? [])]];
  const [maxBytes, maxFiles] = [Number(form.dataset.maxBytes), Number(form.dataset.maxFiles)];
  const problem = element(`${field}-problem`);
  if (files.length > maxFiles) {
    problem.textContent = `Choose up to ${maxFiles.toLocaleString("en")} files, or zip them.`;
  } else if (files.reduce((sum, file) => sum + file.size, 0) > maxBytes) {
    problem.textContent = `This page takes ${maxBytes / 1e6} MB. The melodylab commands take more.`;
  } else if (files.length) {
    answer.setAttribute("aria-busy", "true");
    const upload = await keep(files);
    dropFile(field);
    setFields({ [`${field}_upload`]: upload, [`${field}_key`]: "" });
    submit(true);
  }
  chooser.value = ""; // so that the same file can be chosen again, once it is mended
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});

form.addEventListener("keydown", (event) => {
  if (!(event.target instanceof HTMLTextAreaElement) || event.key !== "Enter") return;
  if (event.shiftKey || event.isComposing) return;
  event.preventDefault();
  submit();
});

form.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement)) return;
  const hadFile = Boolean(control(`${target.name}_upload`).value);
  dropFile(target.name); // typing takes over from a file
  edited = true;
  remember(hadFile);
  arrange();
  if (!busy) markStale();
});

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.dataset.uploads) takeFiles(target);
  else if (target instanceof HTMLSelectElement && target.dataset.fills) {
    if (!target.value) return;
    fill(target.dataset.fills, { notes: target.value, name: target.selectedOptions[0].text });
    submit(true);
  } else if (!(target instanceof HTMLTextAreaElement)) {
    const name = /** @type {HTMLInputElement} */ (target).name;
    if (name.endsWith("_tune")) setFields({ [name.replace("_tune", "_voice")]: "" });
    submit(name === "task");
  }
});

document.addEventListener("click", ({ target }) => {
  const { remove, compare, name } = (target instanceof Element && target.closest("button")?.dataset) || {};
  if (remove) {
    dropFile(remove);
    all(`[data-uploads=${remove}]`)[0].focus();
    if (remove === "model" && control("measure").value === "model") {
      control("measure").value = form.dataset.recommended ?? "";
    }
    submit(true);
  } else if (compare) {
    fill("comparison", { notes: compare, name });
    control("task").value = "compare";
    submit(true);
    scrollTo(0, 0);
  }
});

addEventListener("popstate", () => {
  recall();
  submit();
});

recall();
submit();

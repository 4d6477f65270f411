/** The row of answer buttons, and the replay button. They take one answer at a time, and none while locked. */

import { pressTime, settle } from "./presses.js";
import { dialogIsOpen, element, ended } from "./screens.js";

/** @typedef {import("./settings.js").Choice} Choice */

const OVERHANG_PX = 8; // of a caption at the row's end, into the card's padding

/** The value of a press on the replay button. */
export const REPLAY = null;

const row = element("choices");
const replay = element("replay");
let byKey = false;
/** @type {((value: number | null, time: number) => void) | null} */
let accept = null;
let unlockedAt = 0;

/**
 * @param {string} prompt
 * @param {Choice[]} choices
 * @param {object} [options]
 * @param {boolean} [options.isScale] Buttons show their numbers, with the labels beneath.
 * @param {boolean} [options.hasReplay]
 */
export function offer(prompt, choices, { isScale = true, hasReplay = false } = {}) {
  element("prompt").textContent = prompt;
  row.replaceChildren(...choices.map((choice) => choiceElement(choice, isScale)));
  row.classList.toggle("labelled", !isScale);
  replay.hidden = !hasReplay;
  byKey = choices.length > 0 && choices.every(({ value }) => value >= 0 && value <= 9);
  row.hidden = choices.length === 0;
  element("keys-hint").hidden = !byKey;
  setLocked(true);
  layOut();
}

/** Buttons of unequal size could bias ratings, so a row that does not fit becomes a column. */
function layOut() {
  element("listening").classList.remove("column");
  const captions = [...row.querySelectorAll("span:not(:empty)")]
    .map((caption) => caption.getBoundingClientRect())
    .sort((a, b) => a.left - b.left);
  const overlap = captions.some((box, index) => index > 0 && box.left < captions[index - 1].right);
  const clipped = [...row.querySelectorAll("button")].some((button) => button.scrollWidth > button.clientWidth);
  const tooWide = row.scrollWidth > row.clientWidth + OVERHANG_PX;
  element("listening").classList.toggle("column", overlap || clipped || tooWide);
}

/**
 * @param {Choice} choice
 * @param {boolean} isScale
 */
function choiceElement({ value, label }, isScale) {
  const [onButton, beneath] = isScale ? [value, label] : [label, value];
  const button = Object.assign(document.createElement("button"), { textContent: onButton, value });
  const caption = Object.assign(document.createElement("span"), { textContent: beneath });
  caption.setAttribute("aria-hidden", "true");
  if (isScale) button.setAttribute("aria-label", `${value} ${label}`.trim());
  const box = document.createElement("div");
  box.append(button, caption);
  return box;
}

/**
 * Unlocks the buttons for one answer.
 * @param {boolean} [mayReplay]
 * @returns {Promise<{value: number | null, time: number}>}
 */
export function answer(mayReplay = false) {
  setLocked(false);
  replay.setAttribute("aria-disabled", String(!mayReplay));
  unlockedAt = performance.now();
  element("prompt").focus({ preventScroll: true });
  const scrolledTo = scrollY;
  row.scrollIntoView({ block: "nearest" }); // no end of the scale may be out of sight
  if (scrollY !== scrolledTo) settle();
  return new Promise((resolve) => {
    accept = (value, time) => resolve({ value, time });
  });
}

/**
 * Not `disabled`, which would drop the keyboard's focus.
 * @param {boolean} locked
 */
function setLocked(locked) {
  element("listening").classList.toggle("answering", !locked);
  for (const button of element("listening").querySelectorAll("button")) {
    button.setAttribute("aria-disabled", String(locked));
    if (!locked) button.classList.remove("chosen");
  }
}

/**
 * @param {HTMLButtonElement | null} button
 * @param {number} time When the press began.
 */
function choose(button, time) {
  if (!button || !accept || time < unlockedAt || ended.signal.aborted) return;
  if (button.getAttribute("aria-disabled") === "true") return;
  accept(button === replay ? REPLAY : Number(button.value), time);
  accept = null;
  setLocked(true);
  button.classList.add("chosen");
  element("cue").focus({ preventScroll: true });
}

new ResizeObserver(layOut).observe(element("prompt"));
element("listening").addEventListener("click", (event) => {
  choose(/** @type {HTMLElement} */ (event.target).closest("button"), pressTime(event));
});

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.repeat || modified || !byKey || dialogIsOpen()) return;
  // On many keyboards the number row types something else, so its position counts too.
  const digit = /^\d$/.exec(event.key)?.[0] ?? /^Digit(\d)$/.exec(event.code)?.[1];
  choose(row.querySelector(`button[value="${digit}"]`), event.timeStamp);
});

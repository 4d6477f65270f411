/** Showing one screen at a time, and waiting for a button. */

import { settle } from "./presses.js";
import { say } from "./settings.js";

/** Aborted when this tab's part is over, whatever step was under way. */
export const ended = new AbortController();

/** For a step after which nothing follows on this page. */
export const never = () => /** @type {Promise<never>} */ (new Promise(() => {}));

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const currentScreen = () => /** @type {HTMLElement} */ (document.querySelector("section:not([hidden])"));

/** @param {string} id */
export function show(id) {
  if (!ended.signal.aborted && element(id).hidden) reveal(id);
}

/** @param {string} id */
function reveal(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  document.body.classList.toggle("with-grid", currentScreen().querySelector(".grid") !== null);
  startAtTop(currentScreen());
}

/**
 * Focus moves to the start, so that a screen reader reads on from there.
 * @param {HTMLElement} screen
 */
function startAtTop(screen) {
  scrollTo(0, 0);
  settle();
  /** @type {HTMLElement} */ (screen.querySelector("[tabindex='-1']")).focus({ preventScroll: true });
}

export const dialogIsOpen = () => element("withdrawal").hasAttribute("open");

/**
 * The dialog takes the screen's place. That needs no showModal(), which Safari before 15.4 lacks.
 * @param {boolean} open
 */
export function setDialogOpen(open) {
  element("withdrawal").toggleAttribute("open", open);
  document.body.classList.toggle("in-dialog", open);
  startAtTop(open ? element("withdrawal") : currentScreen());
}

/**
 * Disables the screen's controls until the work is done, so that none seems to take a new answer.
 * @template T
 * @param {Promise<T>} work
 */
export async function lockedDuring(work) {
  const controls = currentScreen().querySelectorAll("button:enabled, input:enabled, textarea:enabled");
  for (const control of controls) control.toggleAttribute("disabled", true);
  try {
    return await work;
  } finally {
    for (const control of controls) control.toggleAttribute("disabled", false);
  }
}

/**
 * Resolves with the index of the button that is pressed first.
 * @param {...HTMLElement} buttons
 * @returns {Promise<number>}
 */
export function pressed(...buttons) {
  return new Promise((resolve) => {
    buttons.forEach((button, index) => (button.onclick = () => resolve(index)));
  });
}

/**
 * @typedef {object} MessageOptions
 * @property {string[]} [buttons] The keys of their labels.
 * @property {string} [text] In place of the topic's own.
 * @property {boolean} [last] Stops everything else that this page was doing, for good.
 */

/**
 * Shows a heading, a text and buttons, and resolves with the key of the button that is pressed.
 * @param {string} topic The text's key; its heading's key ends in _heading.
 * @param {MessageOptions} [options]
 * @returns {Promise<string>}
 */
export async function message(topic, { buttons = [], text = say(topic), last = false } = {}) {
  if (last) {
    ended.abort();
    element("your-data").hidden = true;
    setDialogOpen(false);
  } else if (ended.signal.aborted) {
    return never();
  }
  const controls = buttons.map((key, index) =>
    Object.assign(document.createElement("button"), {
      textContent: say(key),
      className: index === 0 && key !== "lab_next" ? "primary" : "",
    }),
  );
  element("message").dataset.topic = topic;
  element("message-heading").textContent = say(`${topic}_heading`);
  element("message-text").textContent = text;
  element("message-actions").replaceChildren(...controls);
  element("message-actions").hidden = controls.length === 0;
  element("exit").hidden = element("debrief").hidden = true;
  element("message-heading").blur();
  reveal("message");
  const index = await pressed(...controls);
  for (const control of controls) control.disabled = true;
  return buttons[index];
}

const NOTICES = /** @type {const} */ (["ratings_unstored", "ratings_waiting", "connecting"]); // gravest first

/** @type {Set<string>} */
const notices = new Set();
let quiet = false;

/**
 * @param {(typeof NOTICES)[number]} key
 * @param {boolean} applies
 */
export function notify(key, applies) {
  if (applies) notices.add(key);
  else notices.delete(key);
  keepQuiet(quiet);
}

/**
 * A screen reader speaks a notice as it appears, so notices wait while a sound plays.
 * @param {boolean} playing
 */
export function keepQuiet(playing) {
  quiet = playing;
  const key = NOTICES.find((key) => notices.has(key));
  const text = key ? say(key) : "";
  if (!quiet && element("notice").textContent !== text) element("notice").textContent = text;
}

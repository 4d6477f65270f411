/** What the server wrote into the page, and the shapes of what it sends later. */

/**
 * @typedef {{sound: string, seconds: number, melodies?: [number, number][]}} Sound
 * @typedef {Sound & {number: number, block: number, rated: boolean, correct?: number | null}} Trial
 * @typedef {{code: string | null, url: string | null}} Exit
 * @typedef {{value: number, label: string}} Choice
 *
 * @typedef {object} HeadphoneAttempt
 * @property {string} test
 * @property {number} attempt
 * @property {Sound[]} sounds
 * @property {number[]} answers Those that the server holds.
 * @property {(Sound & {answer: number}) | null} [example]
 *
 * @typedef {object} RunState
 * @property {string} study
 * @property {number} version
 * @property {string} stage
 * @property {string} [reason] Why the person was screened out or turned away.
 * @property {string} via
 * @property {boolean} pilot
 * @property {Exit} exit
 * @property {HeadphoneAttempt} headphones In the headphones stage.
 * @property {Sound[]} training From the training stage on, as are the next two.
 * @property {number} trained
 * @property {Trial[]} trials
 * @property {number} [replays] How often a trial may be heard again on request.
 * @property {string} [instructions] This listener's own, where they differ between listeners.
 *
 * @typedef {object} Settings
 * @property {string} root
 * @property {string} study
 * @property {number} version
 * @property {string} design_hash
 * @property {string} consent_sha256
 * @property {string | null} not_admitting
 * @property {Exit} declined_on_prolific
 * @property {Sound} volume
 * @property {number} pause
 * @property {Choice[]} choices
 * @property {boolean} is_scale
 * @property {string | null} instructions Null where they differ between listeners.
 * @property {Record<string, string | number>} in_instructions The values of their placeholders.
 * @property {Record<string, string>} words
 */

/** @type {Settings} */
export const settings = JSON.parse(document.getElementById("settings")?.textContent ?? "");

/** @type {Record<string, string>} */
export const RECRUITERS = { prolific: "Prolific", sona: "SONA" };

/**
 * The study's text for a key, with its {placeholders} filled in.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function say(key, values = {}) {
  return fill(settings.words[key], values);
}

/**
 * @param {string} text
 * @param {Record<string, string | number>} values
 */
export function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
}

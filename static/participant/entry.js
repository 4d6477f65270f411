/** Finding the person's run, or starting one with their consent. */

import { arrival, cameByPrivateLink, forget, loadVersion, needsId, outsideId, remember, storedToken } from "./arrival.js";
import { goodbye } from "./leaving.js";
import { Refusal, request } from "./network.js";
import { flush, waitingTrials } from "./outbox.js";
import { wake } from "./player.js";
import { element, message, never, pressed, show } from "./screens.js";
import { RECRUITERS, say, settings } from "./settings.js";
import { inTab } from "./storage.js";

/** @typedef {{token: string, state: import("./settings.js").RunState}} Run */

// Set while the page loads the newest version for somebody who is about to consent.
const NEWCOMER = "newcomer";

/** @returns {Promise<Run>} */
export async function enter() {
  const isNewcomer = inTab.get(NEWCOMER);
  inTab.remove(NEWCOMER);
  while (!isNewcomer) {
    if (needsId()) arrival.id = await askForId();
    const found = await storedRun();
    if (found === null) break;
    const choice = typeof found === "string" ? await explainLostRun(found) : await askWhoIsThere(found);
    if (choice === "continue") return /** @type {Run} */ (found);
    if (arrival.via === "private") return leavePrivateLink();
    if (choice === "continue_here" || !(arrival.via in RECRUITERS)) break;
    arrival.id = arrival.study = arrival.session = null;
  }
  return enrol();
}

/** @returns {Promise<Run | "reissued" | "replaced" | null>} The run, or why it cannot go on here. */
async function storedRun() {
  const token = storedToken();
  // Read before they are sent: a rating must be either here or in the server's reply.
  const waiting = token ? waitingTrials(token) : [];
  flush();
  if (!token) return null;
  try {
    /** @type {Run["state"]} */
    const state = await request(token, "GET", "run");
    if (state.study !== settings.study) return null;
    if (state.stage === "replaced") return "replaced";
    if (state.version !== settings.version) return loadVersion(state.version);
    for (const trial of state.trials ?? []) trial.rated ||= waiting.includes(trial.number);
    if (waiting.length && state.stage === "training") state.stage = "rating";
    return { token, state };
  } catch (error) {
    if (error instanceof Refusal) return error.message === "reissued" ? "reissued" : null;
    throw error;
  }
}

/** @param {"reissued" | "replaced"} reason */
function explainLostRun(reason) {
  if (arrival.via === "private") return goodbye(reason);
  return message(reason, { buttons: reason === "replaced" ? ["continue_here", "someone_else"] : ["someone_else"] });
}

/**
 * A browser may be shared, so nothing of a run is shown before this: no code, link or withdrawal.
 * @param {Run} run
 */
async function askWhoIsThere({ state }) {
  const hasSounds = Boolean(state.trials);
  if (cameByPrivateLink && !hasSounds) return "continue";
  const choice = await message("returning", { buttons: cameByPrivateLink ? ["continue"] : ["continue", "someone_else"] });
  if (choice === "continue" && hasSounds) await wake();
  return choice;
}

function leavePrivateLink() {
  forget();
  location.replace(location.pathname);
  return never();
}

/** @returns {Promise<string>} */
function askForId() {
  const field = /** @type {HTMLInputElement} */ (element("id-field"));
  element("id-label").textContent = say("id_label", { recruiter: RECRUITERS[arrival.via] });
  field.value = element("id-error").textContent = "";
  show("id");
  return new Promise((resolve) => {
    element("id-form").onsubmit = (event) => {
      event.preventDefault();
      const id = outsideId(field.value);
      element("id-error").textContent = id ? "" : say("id_invalid");
      if (id) resolve(id);
    };
  });
}

/** @returns {Promise<Run>} */
async function enrol() {
  const pilot = arrival.via === "pilot";
  if (arrival.via === "private" || (pilot && !arrival.pilotToken)) return goodbye("bad_link");
  if (new URLSearchParams(location.search).has("v")) {
    inTab.set(NEWCOMER, true);
    return loadVersion(null);
  }
  // In a full study, a known ID may still take over its own place, so the server decides.
  const mayTry = pilot || (settings.not_admitting === "full" && arrival.id);
  if (settings.not_admitting && !mayTry) return goodbye(settings.not_admitting);

  const before = storedToken();
  show("consent");
  if ((await pressed(element("agree"), element("decline"))) === 1) {
    forget();
    return goodbye("declined", arrival.via === "prolific" ? { exit: settings.declined_on_prolific } : {});
  }
  // Another tab may have consented meanwhile. Stored before it is sent, so no reply can be lost.
  const token = (storedToken() !== before && storedToken()) || newToken();
  remember(token);
  try {
    const state = await request(token, "POST", `studies/${settings.study}/runs`, {
      design_hash: settings.design_hash,
      consent_sha256: settings.consent_sha256,
      ...(pilot ? { source: "pilot", pilot_token: arrival.pilotToken } : { via: arrival.via }),
      recruiter_id: arrival.id,
      recruiter_study: arrival.study,
      recruiter_session: arrival.session,
    });
    return { token, state };
  } catch (error) {
    if (error instanceof Refusal && error.message !== "conflict") forget(token);
    throw error;
  }
}

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

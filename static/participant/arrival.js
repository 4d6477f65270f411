/** How the person came, and which run this browser holds for them. */

import { never } from "./screens.js";
import { RECRUITERS, settings } from "./settings.js";
import { inBrowser, inTab } from "./storage.js";

/**
 * @typedef {object} Arrival
 * @property {string} via link, lab, prolific, sona, pilot, or private for a private link.
 * @property {string | null} [id] The recruiter's ID for the person.
 * @property {string | null} [study]
 * @property {string | null} [session]
 * @property {string | null} [pilotToken]
 * @property {string} [token] From a private link. Empty if the link was damaged.
 */

/**
 * Null for anything that is no ID, such as a placeholder that was not filled in.
 * @param {string | null} text
 */
export function outsideId(text) {
  const id = text?.trim() ?? "";
  const unfilled = /^(PROLIFIC_PID|SURVEY_CODE|X+|null|undefined)$/i.test(id);
  return /^[A-Za-z0-9][\w@.+-]{0,99}$/.test(id) && !unfilled ? id : null;
}

/** @returns {Arrival | null} */
function fromAddress() {
  const query = new URLSearchParams(location.search);
  const link = new URLSearchParams(location.hash.slice(1)).get("run");
  // A link that was copied out of a sentence may end in a full stop, a bracket or a quote.
  if (link !== null) return { via: "private", token: /^[0-9a-f]{32}/.exec(link)?.[0] ?? "" };
  if (query.has("pilot")) return { via: "pilot", pilotToken: query.get("pilot") };
  if (query.has("survey_code")) return { via: "sona", id: outsideId(query.get("survey_code")) };
  if (!query.has("PROLIFIC_PID")) return null;
  const [id, study, session] = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"].map((name) => outsideId(query.get(name)));
  return { via: "prolific", id, study, session };
}

/** @param {string} via */
const latestKey = (via) => `arrival ${settings.root}${settings.study} ${via}`;

const fresh = fromAddress();

/** Whether the address held the person's token. One that the browser's history kept does not. */
export const cameByPrivateLink = fresh?.via === "private";

function arrive() {
  const query = new URLSearchParams(location.search);
  const named = ["lab", "prolific", "sona", "pilot", "private"].find((via) => via === query.get("via"));
  const via = fresh?.via ?? named ?? "link";
  // Only the way in stays in the address bar. That is enough to find the run after a reload.
  const kept = new URLSearchParams(via === "link" ? {} : { via });
  if (query.has("v")) kept.set("v", String(settings.version));
  history.replaceState(history.state, "", location.pathname + (`${kept}` && `?${kept}`));
  /** @type {Arrival} */
  const found = fresh ?? inTab.get(latestKey(via)) ?? inBrowser.get(latestKey(via)) ?? { via };
  inTab.set(latestKey(via), found);
  return found;
}

export const arrival = arrive();

const runKey = () => `run ${settings.root}${settings.study} ${arrival.via} ${arrival.id ?? ""}`;

export const needsId = () => arrival.via in RECRUITERS && !arrival.id;

/** @returns {string | null} */
export const storedToken = () => arrival.token ?? inBrowser.get(runKey());

/** @param {string} token */
export function remember(token) {
  inBrowser.set(runKey(), token);
  inBrowser.set(latestKey(arrival.via), arrival);
  inTab.set(latestKey(arrival.via), arrival);
}

/**
 * Leaves nothing of a run in this browser.
 * @param {string} token
 */
export function forgetRun(token) {
  for (const key of inBrowser.keys("run ")) if (inBrowser.get(key) === token) inBrowser.remove(key);
  for (const key of inBrowser.keys("arrival ")) if (inBrowser.get(key).token === token) inBrowser.remove(key);
  inBrowser.remove(`trial ${token}`);
  inTab.remove(`answers ${token}`);
}

/**
 * Leaves nothing of the person who is here, or of their run.
 * @param {string} [token]
 */
export function forget(token) {
  if (token) forgetRun(token);
  const key = latestKey(arrival.via);
  if (inBrowser.get(key)?.id === arrival.id) inBrowser.remove(key);
  inTab.remove(key);
}

/** @param {number | null} version The version to load, or null for the latest. */
export function loadVersion(version) {
  const address = new URL(location.href);
  if (version) address.searchParams.set("v", String(version));
  else address.searchParams.delete("v");
  inTab.set(latestKey(arrival.via), arrival); // with any ID that was typed in
  history.replaceState(history.state, "", address);
  location.reload();
  return never();
}

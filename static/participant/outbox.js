/** Ratings wait in the browser's storage until the server says that it has committed them. */

import { requestOnce, retry, Refusal } from "./network.js";
import { notify } from "./screens.js";
import { inBrowser } from "./storage.js";

const SLOW_MS = 3000;
const FINAL_REFUSALS = ["conflict", "erased", "replaced"];

/** @type {Set<string>} Ratings that this server has no run for. They are kept, but not sent again. */
const orphans = new Set();
let sending = Promise.resolve();
let isDelayed = false;

/** Fires `refused`, with the run's token and the reason. */
export const outbox = new EventTarget();

// The browser then asks before it closes a page that holds the only copy of a rating or withdrawal.
addEventListener("beforeunload", (event) => {
  if ((isDelayed && inBrowser.wouldLose("rating ")) || inBrowser.wouldLose("withdrawal ")) event.preventDefault();
});

/**
 * @param {string} token
 * @param {{trial: number}} rating
 */
export function post(token, rating) {
  inBrowser.set(`rating ${token} ${String(rating.trial).padStart(6, "0")}`, { token, rating, at: Date.now() });
  if (isDelayed) sayThatRatingsWait();
  flush();
}

/** Sends the ratings of every run in this browser, and resolves when none is left. */
export function flush() {
  sending = sending.then(sendAll);
  return sending;
}

/**
 * @param {string} token
 * @returns {number[]}
 */
export function waitingTrials(token) {
  return inBrowser.keys(`rating ${token} `).map((key) => Number(key.split(" ")[2]));
}

/** @param {string} token */
export function discard(token) {
  for (const key of inBrowser.keys(`rating ${token} `)) inBrowser.remove(key);
}

function sayThatRatingsWait() {
  isDelayed = true;
  notify("ratings_waiting", true);
  notify("ratings_unstored", inBrowser.wouldLose("rating "));
}

async function sendAll() {
  for (let key; (key = inBrowser.keys("rating ").find((key) => !orphans.has(key))); ) {
    const slow = setTimeout(sayThatRatingsWait, SLOW_MS);
    await retry(() => send(key), sayThatRatingsWait);
    clearTimeout(slow);
  }
  isDelayed = false;
  notify("ratings_waiting", false);
  notify("ratings_unstored", false);
}

/** @param {string} key */
async function send(key) {
  const stored = inBrowser.get(key);
  if (!stored) return; // another tab sent it, or the participant withdrew
  // So that time spent offline does not count towards the run's length.
  const waited_ms = Math.min(Math.max(0, Date.now() - (stored.at ?? Date.now())), 2 ** 31 - 1);
  try {
    await requestOnce(stored.token, "POST", "run/ratings", { ...stored.rating, waited_ms });
    inBrowser.remove(key);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (FINAL_REFUSALS.includes(error.message)) inBrowser.remove(key);
    else orphans.add(key);
    const detail = { token: stored.token, reason: error.message };
    outbox.dispatchEvent(new CustomEvent("refused", { detail }));
  }
}

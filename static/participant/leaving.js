/** The ways out: finishing, being turned away, and withdrawing. */

import { arrival, forget, forgetRun, storedToken } from "./arrival.js";
import { Refusal, request, requestOnce, retry } from "./network.js";
import { discard } from "./outbox.js";
import { interrupt, letScreenSleep } from "./player.js";
import { showPrivateLink } from "./private-link.js";
import { dialogIsOpen, element, ended, message, never, setDialogOpen } from "./screens.js";
import { RECRUITERS, say } from "./settings.js";
import { inBrowser } from "./storage.js";

/** @typedef {import("./settings.js").RunState} RunState */

/** @type {Record<string, string>} */
const SCREENED_OUT = { headphones: "screened_out", answer: "not_eligible", group_full: "group_full" };
// Prolific holds these people's places until they return their submissions.
const LEFT_BY_CHOICE = ["declined", "withdrawn"];
const TURNED_AWAY = ["full", "paused", "closed", "pilots_only", ...Object.values(SCREENED_OUT)];

/** How the run began. That is not how the person came, if they came by their private link. */
let via = arrival.via;

/**
 * The last screen of a run that has ended.
 * @param {RunState} state
 */
export function finish({ stage, reason = "headphones", exit }) {
  const topic = { completed: "end", screened_out: SCREENED_OUT[reason], turned_away: reason }[stage];
  return goodbye(topic ?? stage, { exit });
}

/**
 * A screen after which nothing follows. Its button, if it has one, loads the page afresh.
 * @param {string} topic
 * @param {object} [options]
 * @param {import("./settings.js").Exit} [options.exit]
 * @param {string} [options.button]
 * @param {boolean} [options.last] Also stops any sound, and takes away the withdrawal.
 * @returns {Promise<never>}
 */
export async function goodbye(topic, { exit = { code: null, url: null }, button, last = false } = {}) {
  if (ended.signal.aborted && !last) return never();
  letScreenSleep();
  const inLab = arrival.via === "lab";
  const mustReturn = LEFT_BY_CHOICE.includes(topic) || (TURNED_AWAY.includes(topic) && !exit.url);
  const paragraphs = [say(topic)];
  if (inLab && topic === "end") paragraphs.push(say("lab_end"));
  if (via === "prolific" && mustReturn) paragraphs.push(say("return_submission"));
  const buttons = button ? [button] : inLab ? ["lab_next"] : [];
  const press = message(topic, { buttons, text: paragraphs.join("\n\n"), last });

  element("exit").hidden = !exit.code && !exit.url;
  element("code-box").hidden = !exit.code;
  element("code").textContent = exit.code;
  const textContent = say("return_to_recruiter", { recruiter: RECRUITERS[via] });
  Object.assign(element("recruiter"), { hidden: !exit.url, href: exit.url ?? "", textContent });
  element("debrief").hidden = topic !== "end";
  await press;
  location.reload();
  return never();
}

/**
 * Shows the private link, and from now on lets the participant withdraw.
 * @param {string} token
 * @param {RunState} state
 */
export function offerWithdrawal(token, state) {
  via = state.via;
  showPrivateLink(token);
  element("your-data").hidden = false;
  element("your-data").onclick = () => {
    setDialogOpen(true);
    interrupt();
  };
  element("stay").onclick = () => setDialogOpen(false);
  addEventListener("keydown", (event) => event.key === "Escape" && dialogIsOpen() && setDialogOpen(false));
  element("withdraw").onclick = () => withdraw(token);
}

/** @typedef {{token: string, via: string, wasRefused?: boolean}} Withdrawal */

/** Sends the withdrawals that are still open. If one is this person's, they see its outcome. */
export async function resumeWithdrawals() {
  /** @type {Withdrawal[]} */
  const withdrawals = inBrowser.keys("withdrawal ").map((key) => inBrowser.get(key));
  const own = withdrawals.find(({ token }) => token === storedToken());
  for (const other of withdrawals.filter((withdrawal) => withdrawal !== own)) {
    erase(other, retry(() => requestOnce(other.token, "DELETE", "run")));
  }
  if (!own) return;
  via = own.via;
  // A withdrawal that no server knows must not close a plain link to this browser for ever.
  if (own.wasRefused && arrival.via === "link" && !(await erase(own, request(own.token, "DELETE", "run")))) return;
  await withdraw(own.token);
}

/** @param {string} token */
async function withdraw(token) {
  inBrowser.set(`withdrawal ${token}`, { token, via });
  message("withdrawing", { last: true });
  discard(token);
  const erased = await erase({ token, via }, request(token, "DELETE", "run"));
  if (erased || arrival.via === "lab") forget(token);
  return goodbye(erased ? "withdrawn" : "not_erased", { last: true });
}

/**
 * Whether the server says that the data is gone. If it does not know the run, the wrong instance
 * may be being served, so the withdrawal is kept for the next visit.
 * @param {Withdrawal} withdrawal
 * @param {Promise<unknown>} reply
 */
async function erase(withdrawal, reply) {
  const key = `withdrawal ${withdrawal.token}`;
  try {
    await reply;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.message === "bad_link") inBrowser.set(key, { ...withdrawal, wasRefused: true });
    else inBrowser.remove(key);
    return false;
  }
  inBrowser.remove(key);
  forgetRun(withdrawal.token);
  return true;
}

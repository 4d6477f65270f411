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
const LEFT_BY_CHOICE = ["declined", "withdrawn", "not_erased"];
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

/** Sends the withdrawals that were made offline. If one is this person's, they see its outcome. */
export async function resumeWithdrawals() {
  let own;
  for (const key of inBrowser.keys("withdrawal ")) {
    const withdrawal = inBrowser.get(key);
    if (withdrawal.token === storedToken()) own = withdrawal;
    else erase(withdrawal.token, retry(() => requestOnce(withdrawal.token, "DELETE", "run")));
  }
  if (!own) return;
  via = own.via;
  await withdraw(own.token);
}

/** @param {string} token */
async function withdraw(token) {
  inBrowser.set(`withdrawal ${token}`, { token, via });
  message("withdrawing", { last: true });
  discard(token);
  const erased = await erase(token, request(token, "DELETE", "run"));
  forget();
  return goodbye(erased ? "withdrawn" : "not_erased", { last: true });
}

/**
 * Whether the server says that the data is gone. Either way, the withdrawal is not sent again.
 * @param {string} token
 * @param {Promise<{erased?: boolean}>} reply
 */
async function erase(token, reply) {
  const { erased = false } = await reply.catch((error) => {
    if (error instanceof Refusal) return { erased: false };
    throw error;
  });
  inBrowser.remove(`withdrawal ${token}`);
  forgetRun(token);
  return erased;
}

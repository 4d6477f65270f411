/** Training and the trials. Whatever the task, a trial is one sound and then one choice. */

import { answer, offer, REPLAY } from "./choices.js";
import { hear, introduce, showProgress } from "./listening.js";
import { requestOnce } from "./network.js";
import { post } from "./outbox.js";
import { say, settings } from "./settings.js";
import { prepare } from "./sounds.js";
import { inBrowser } from "./storage.js";

/**
 * @typedef {import("./settings.js").RunState} RunState
 * @typedef {import("./settings.js").Trial} Trial
 */

const PRACTICE = 0;

/**
 * @param {string} token
 * @param {RunState} state
 */
export async function train(token, { training, trained, trials }) {
  /** @param {number} heard */
  const remaining = (heard) => [...training.slice(heard), ...trials];
  prepare(remaining(trained));
  await introduce("training");
  offer(say("training_heading"), []);
  for (let heard = trained; heard < training.length; heard++) {
    showProgress(heard + 1, training.length, remaining(heard));
    await hear(remaining(heard));
    // If this is lost, the worst is that a reload repeats some of the training.
    requestOnce(token, "POST", "run/training", { heard: heard + 1 }).catch(() => {});
  }
}

/**
 * @param {string} token
 * @param {RunState} state
 */
export async function runTrials(token, { trials, replays = 0 }) {
  const blocks = [...new Set(trials.map(({ block }) => block))].filter((block) => block !== PRACTICE);
  const remaining = trials.filter(({ rated }) => !rated);
  prepare(remaining);
  offer(say("rating_prompt"), settings.choices, { isScale: settings.is_scale, hasReplay: replays > 0 });
  for (; remaining.length; remaining.shift()) {
    const trial = remaining[0];
    if (trial.block !== trials[trial.number - 2]?.block) await introduceBlock(trial.block, blocks);
    const alike = trials.filter(({ block }) => (block === PRACTICE) === (trial.block === PRACTICE));
    showProgress(alike.indexOf(trial) + 1, alike.length, remaining);
    const choice = await runNextTrial(token, remaining, replays);
    if (trial.correct != null) await giveFeedback(choice, trial.correct);
  }
}

/**
 * @param {number} block
 * @param {number[]} blocks
 */
function introduceBlock(block, blocks) {
  const done = blocks.indexOf(block);
  if (done <= 0) return introduce(block === PRACTICE ? "practice" : "block");
  return introduce("break", { button: "continue", text: say("break", { done, blocks: blocks.length }) });
}

/**
 * @param {number} choice
 * @param {number} rightAnswer
 */
function giveFeedback(choice, rightAnswer) {
  const topic = choice === rightAnswer ? "right" : "wrong";
  const label = settings.choices.find(({ value }) => value === rightAnswer)?.label || rightAnswer;
  return introduce(topic, { button: "continue", text: say(topic, { answer: label }) });
}

/**
 * Resolves with the value that was chosen, once that is on its way to the server.
 * @param {string} token
 * @param {Trial[]} remaining
 * @param {number} replays How often the listener may ask to hear it again.
 */
async function runNextTrial(token, remaining, replays) {
  const { number, sound } = remaining[0];
  // Stored as it grows, so that a reload in the middle of a trial is counted too.
  const key = `trial ${token}`;
  const stored = inBrowser.get(key);
  const log = { number, plays: 0, asked: 0, interruptions: 0, blurs: 0, ...(stored?.number === number && stored) };
  /** @param {object} change */
  const note = (change) => inBrowser.set(key, Object.assign(log, change));
  const onInterruption = () => note({ playing: false, interruptions: log.interruptions + 1 });
  const onBlur = () => note({ blurs: log.blurs + 1 });
  if (log.playing) onInterruption();

  addEventListener("blur", onBlur);
  const onStart = () => note({ playing: true, plays: log.plays + 1 });
  let endedAt, value, time;
  for (;;) {
    endedAt = await hear(remaining, { onStart, onInterruption });
    note({ playing: false });
    ({ value, time } = await answer(log.asked < replays));
    if (value !== REPLAY) break;
    note({ asked: log.asked + 1 });
  }
  removeEventListener("blur", onBlur);

  const rating = {
    trial: number,
    sound,
    rating: value,
    response_ms: Math.min(Math.max(0, Math.round(time - endedAt)), 2 ** 31 - 1),
    replays: Math.max(0, log.plays - 1),
    interruptions: log.interruptions,
    focus_losses: log.blurs,
  };
  post(token, rating);
  inBrowser.remove(key);
  return value;
}

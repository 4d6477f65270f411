/** Setting the volume, the headphone tests, and what is recorded about the device. */

import { answer, offer } from "./choices.js";
import { hear, introduce, showProgress } from "./listening.js";
import { request, requestOnce, retry } from "./network.js";
import { context, interrupt, outputLatency, play, wake } from "./player.js";
import { element, notify, pressed, show } from "./screens.js";
import { say, settings } from "./settings.js";
import { nextBuffer, prepare } from "./sounds.js";

/**
 * @typedef {import("./settings.js").HeadphoneAttempt} HeadphoneAttempt
 * @typedef {import("./settings.js").RunState} RunState
 * @typedef {import("./settings.js").Sound} Sound
 */

// In this order: most browsers also claim to be those further down.
const BROWSERS = Object.entries({
  Edge: /Edg/,
  Opera: /OPR\//,
  "Samsung Internet": /SamsungBrowser/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
});

/** @param {Sound[]} later Sounds to fetch meanwhile. */
export const setVolume = (later) => playAtWill("volume", [settings.volume, ...later]);

/**
 * A screen whose sound can be played any number of times, and must be played once.
 * @param {"volume" | "example"} screen
 * @param {Sound[]} upcoming Its sound, then those to fetch meanwhile.
 */
async function playAtWill(screen, upcoming) {
  const [playButton, done, error] = ["play", "done", "error"].map((part) => element(`${screen}-${part}`));
  let heard = false;
  /** @param {boolean} isHeard */
  const setHeard = (isHeard) => {
    heard = isHeard;
    playButton.classList.toggle("primary", !heard);
    done.classList.toggle("primary", heard);
  };
  playButton.onclick = async () => {
    error.textContent = "";
    await wake();
    const buffer = await nextBuffer(upcoming, () => notify("connecting", true));
    notify("connecting", false);
    if (element(screen).hidden) return;
    play(buffer, { delay: 0, seconds: upcoming[0].seconds, onStart: () => setHeard(true) });
  };
  setHeard(false);
  prepare(upcoming);
  show(screen);
  while ((await pressed(done), !heard)) error.textContent = say(`${screen}_first`);
  interrupt();
}

/** @param {HeadphoneAttempt} attempt */
export const soundsLeft = ({ example, sounds, answers }) =>
  example && answers.length === 0 ? [example, ...sounds] : sounds.slice(answers.length);

/**
 * One attempt at a test, from where it stands. Each answer is saved at once, so a reload goes on.
 * @param {string} token
 * @param {RunState} state
 * @returns {Promise<RunState>}
 */
export async function testHeadphones(token, state) {
  const { test, attempt, sounds, example, answers: given } = state.headphones;
  const text = (attempt > 1 ? `${say("headphones_again")}\n\n` : "") + say(test);
  if (example && given.length === 0) {
    element("example-text").textContent = `${text}\n\n${say("example", { answer: example.answer })}`;
    await playAtWill("example", soundsLeft(state.headphones));
  } else {
    prepare(soundsLeft(state.headphones));
    await introduce("headphones", { text });
  }
  offer(say(`${test}_prompt`), [1, 2, 3].map((value) => ({ value, label: "" })));
  for (const answers = [...given]; answers.length < sounds.length; ) {
    showProgress(answers.length + 1, sounds.length);
    await hear(sounds.slice(answers.length));
    answers.push(Number((await answer()).value));
    state = await request(token, "POST", "run/headphones", { test, attempt, answers });
  }
  return state;
}

/**
 * Call it once sound is running: before that, the latency reads as zero.
 * @param {string} token
 */
export function describeDevice(token) {
  const device = {
    browser: BROWSERS.find(([, pattern]) => pattern.test(navigator.userAgent))?.[0] ?? "other",
    sample_rate: Math.round(context.sampleRate),
    output_latency_ms: "outputLatency" in context ? Math.round(1000 * outputLatency()) : null,
  };
  // A refusal means that the run is gone, which the next step finds out and says.
  retry(() => requestOnce(token, "POST", "run/device", device)).catch(() => {});
}

/** The listening screen: progress, and a sound that is offered until it is heard whole. */

import { outputLatency, play, wake } from "./player.js";
import { element, keepQuiet, message, show } from "./screens.js";
import { say, settings } from "./settings.js";
import { nextBuffer } from "./sounds.js";

/** @typedef {import("./settings.js").Sound} Sound */

const ANSWER_SECONDS = 1.5;
const PLAYING = { background: "var(--accent)", color: "#fff", outline: "2px solid var(--accent)" };

/**
 * @param {number} number
 * @param {number} total
 * @param {Sound[]} [remaining] To the end of the study, where that is known.
 */
export function showProgress(number, total, remaining) {
  Object.assign(element("progress"), { max: total, value: number - 1 });
  element("position").textContent = say("position", { number, total });
  const seconds = remaining?.reduce(
    (sum, sound) => sum + sound.seconds + settings.pause + ("block" in sound ? ANSWER_SECONDS : 0),
    0,
  );
  element("time-left").textContent = seconds ? say("time_left", { minutes: Math.ceil(seconds / 60) }) : "";
}

/**
 * A message whose button is also the gesture that lets sound play.
 * @param {string} topic
 * @param {object} [options]
 * @param {string} [options.button]
 * @param {string} [options.text]
 */
export async function introduce(topic, { button = "start", text = say(topic) } = {}) {
  await message(topic, { buttons: [button], text });
  await wake();
}

/**
 * Plays the first sound after the study's pause, and resolves with the time of its end.
 * @param {Sound[]} upcoming
 * @param {{onStart?: () => void, onInterruption?: () => void}} [observer]
 */
export async function hear(upcoming, { onStart, onInterruption } = {}) {
  const { seconds, melodies = [] } = upcoming[0];
  for (;;) {
    element("melodies").hidden = melodies.length < 2;
    show("listening");
    const buffer = await bufferOrWait(upcoming);
    keepQuiet(true);
    /** @type {Animation[]} */
    let highlights = [];
    const started = () => {
      highlights = melodies.length < 2 ? [] : melodies.map(highlight);
      onStart?.();
    };
    const endedAt = await play(buffer, { delay: settings.pause, seconds, onStart: started });
    for (const animation of highlights) animation.cancel();
    keepQuiet(false);
    if (endedAt !== null) return endedAt;
    onInterruption?.();
    await introduce("interrupted", { button: "continue" });
  }
}

/**
 * Says so if the sound is late. The listener may then have looked away, so it plays on a press.
 * @param {Sound[]} upcoming
 */
async function bufferOrWait(upcoming) {
  let wasLate = false;
  const buffer = await nextBuffer(upcoming, () => {
    wasLate = true;
    message("sound_late");
  });
  if (wasLate) await introduce("sound_ready", { button: "continue" });
  show("listening");
  return buffer;
}

/**
 * Marks a melody's label while it plays. An animation changes nothing that a screen reader watches.
 * @param {[number, number]} span Seconds from the start of the sound.
 * @param {number} index
 */
function highlight([start, end], index) {
  const timing = { delay: 1000 * (start + outputLatency()), duration: 1000 * (end - start) };
  return element("melodies").children[index].animate([PLAYING, PLAYING], timing);
}

/** Playing a sound on the audio clock, and knowing whether it was heard to its end. */

import { sleep } from "./network.js";
import { dialogIsOpen, ended, never } from "./screens.js";

const LEAD_IN_SECONDS = 0.5;
const SHORTEST_DELAY_SECONDS = 0.05;
const WAKE_MS = 1500;
const LAG_MS = 500; // how far the audio clock may fall behind the wall's before it has stopped
const HISS = 3e-5; // one step of a 16-bit sample

export let context = new AudioContext();
ended.signal.addEventListener("abort", () => {
  context.close();
  letScreenSleep();
});

/** @type {AudioBufferSourceNode | undefined} */
let hiss;
/** @type {Promise<void> | undefined} */
let waking;
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let wakeLock;
let awakeFrom = 0;
let interruptCurrent = () => {};

/** Call this on a gesture: browsers allow no sound before one. */
export async function wake() {
  // Without playback mode, an iPhone's silent switch mutes Web Audio.
  if ("audioSession" in navigator) Object.assign(Object(navigator.audioSession), { type: "playback" });
  waking ??= startClock().finally(() => (waking = undefined));
  await waking;
  awakeFrom = context.currentTime + LEAD_IN_SECONDS;
}

/** iOS can report a running context whose clock is frozen. Resuming alone does not mend that. */
async function startClock() {
  if (await resumes()) return;
  await Promise.race([context.suspend().catch(() => {}), sleep(WAKE_MS)]);
  if (await resumes()) return;
  context.close().catch(() => {});
  [context, hiss] = [new AudioContext(), undefined];
  await resumes();
}

/** Whether the clock runs, once the context has been asked to resume. */
async function resumes() {
  if (ended.signal.aborted) return never();
  context.resume().catch(() => {});
  hiss ??= startHiss();
  const before = context.currentTime;
  for (let waited = 0; context.currentTime === before && waited < WAKE_MS; waited += 10) await sleep(10);
  return context.currentTime !== before;
}

/** A phone would lock during training, as nobody touches it. Hiding the tab ends the wake lock. */
async function keepScreenOn() {
  if (!("wakeLock" in navigator)) return;
  const earlier = wakeLock;
  wakeLock = navigator.wakeLock.request("screen").catch(() => undefined);
  await wakeLock;
  (await earlier)?.release();
}

export const letScreenSleep = async () => (await wakeLock)?.release();

/** Bluetooth headphones doze during digital silence, and then drop the start of a sound. */
function startHiss() {
  const buffer = context.createBuffer(1, context.sampleRate / 4, context.sampleRate);
  buffer.copyToChannel(buffer.getChannelData(0).map(() => (Math.random() < 0.5 ? HISS : -HISS)), 0);
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.connect(context.destination);
  source.start();
  return source;
}

export const interrupt = () => interruptCurrent();

/**
 * @param {AudioBuffer} buffer
 * @param {object} timing
 * @param {number} timing.delay Seconds of silence first.
 * @param {number} timing.seconds Its length without the ringing tail.
 * @param {() => void} [timing.onStart]
 * @returns {Promise<number | null>} When the end reached the ear, on the clock of
 *   `performance.now()`; or null if the sound was interrupted.
 */
export function play(buffer, { delay, seconds, onStart = () => {} }) {
  interruptCurrent();
  if (ended.signal.aborted) return never();
  if (document.hidden || dialogIsOpen()) return Promise.resolve(null);
  if (context.state !== "running") context.resume();
  keepScreenOn();

  const [wallFrom, audioFrom] = [Date.now(), context.currentTime];
  const start = Math.max(audioFrom + Math.max(delay, SHORTEST_DELAY_SECONDS), awakeFrom);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.onended = () => source.disconnect();
  source.start(start);

  return new Promise((resolve) => {
    const over = new AbortController();
    const { signal } = over;
    const stalled = () => Date.now() - wallFrom - 1000 * (context.currentTime - audioFrom) > LAG_MS;
    const watch = setInterval(() => stalled() && stop(), 100);
    /** @param {number | null} endedAt */
    const finish = (endedAt) => {
      over.abort();
      clearInterval(watch);
      interruptCurrent = () => {};
      resolve(endedAt);
    };
    const stop = () => {
      source.stop();
      finish(null);
    };
    interruptCurrent = stop;
    context.addEventListener("statechange", () => context.state !== "running" && stop(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && stop(), { signal });
    at(start, signal, onStart);
    const end = start + seconds;
    at(end + outputLatency(), signal, () => (stalled() ? stop() : finish(heardAt(end))));
  });
}

/** Seconds between the audio clock and the ear, as far as the browser knows. */
export const outputLatency = () => (context.outputLatency || 0) + (context.baseLatency || 0);

/**
 * Runs an action by the audio clock, which unlike a timer stops when the sound does.
 * @param {number} time
 * @param {AbortSignal} signal
 * @param {() => void} action
 */
function at(time, signal, action) {
  const silence = new ConstantSourceNode(context, { offset: 0 });
  silence.connect(context.destination);
  silence.onended = () => {
    silence.disconnect();
    if (!signal.aborted) action();
  };
  silence.start();
  silence.stop(time);
}

/** @param {number} time On the audio clock, and already past. */
function heardAt(time) {
  return performance.now() - 1000 * (context.currentTime - outputLatency() - time);
}

/** Fetching sounds a few trials ahead, and holding only the next two decoded. */

import { download, retry } from "./network.js";
import { context } from "./player.js";

/** @typedef {import("./settings.js").Sound} Sound */

const FETCHED_AHEAD = 6;
const DECODED_AHEAD = 2;
const SLOW_MS = 2000;
const FLAC_FAILURES = 2; // one may be a damaged download; more, and the browser cannot read FLAC
const SIGNATURES = { flac: "fLaC", wav: "RIFF" };

/** @type {keyof typeof SIGNATURES} */
let format = "flac";
let flacFailures = 0;
/** @type {Map<string, Promise<Blob | null>>} */
let files = new Map();
/** @type {Map<string, Promise<AudioBuffer>>} */
let buffers = new Map();
/** @type {Promise<unknown>} One download at a time, so that the next sound gets the whole line. */
let queue = Promise.resolve();

/**
 * Gets the first of these ready, and lets go of all others.
 * @param {Sound[]} upcoming
 */
export function prepare(upcoming) {
  const [hadFiles, hadBuffers] = [files, buffers];
  [files, buffers] = [new Map(), new Map()];
  upcoming.slice(0, FETCHED_AHEAD).forEach((next, index) => {
    const { sound } = next;
    if (files.has(sound)) return;
    const file = hadFiles.get(sound) ?? fetchAhead(sound);
    files.set(sound, file);
    if (index < DECODED_AHEAD) buffers.set(sound, hadBuffers.get(sound) ?? decode(next, file));
  });
}

/**
 * The first of these, however long it takes.
 * @param {Sound[]} upcoming
 * @param {() => void} onSlow Called if the wait is long enough to need explaining.
 */
export async function nextBuffer(upcoming, onSlow) {
  prepare(upcoming);
  const slow = setTimeout(onSlow, SLOW_MS);
  const buffer = await buffers.get(upcoming[0].sound);
  clearTimeout(slow);
  return /** @type {AudioBuffer} */ (buffer);
}

/**
 * One try only, so that a failing sound does not hold up the queue. `decode` tries again.
 * @param {string} sound
 */
function fetchAhead(sound) {
  const file = queue.then(() => fetchFile(sound, format, "default")).catch(() => null);
  queue = file;
  return file;
}

/**
 * @param {string} sound
 * @param {keyof typeof SIGNATURES} kind
 * @param {RequestCache} cache
 */
async function fetchFile(sound, kind, cache) {
  const { ok, body } = await download(`audio/${sound}.${kind}`, { cache });
  if (!ok || (await body.slice(0, 4).text()) !== SIGNATURES[kind]) throw new Error("Not audio");
  return body;
}

/**
 * @param {Sound} sound
 * @param {Promise<Blob | null>} fetched
 */
function decode({ sound, seconds }, fetched) {
  /** @param {Blob} file */
  const decodeWhole = async (file) => {
    const buffer = await context.decodeAudioData(await file.arrayBuffer());
    if (buffer.duration < seconds - 0.01) throw new Error("Cut short");
    return buffer;
  };
  return retry(async (failures) => {
    // "reload", as the browser may have cached a proxy's error page in the sound's place.
    const file = (failures === 0 && (await fetched)) || (await fetchFile(sound, format, "reload"));
    try {
      return await decodeWhole(file);
    } catch {
      const buffer = await decodeWhole(await fetchFile(sound, "wav", "reload"));
      if (++flacFailures >= FLAC_FAILURES) format = "wav";
      return buffer;
    }
  });
}

/** Requests that outlast a bad network. Every route is safe to repeat, so they try until it works. */

import { lockedDuring, notify } from "./screens.js";
import { settings } from "./settings.js";

const STALL_MS = 8000;
const LONGEST_WAIT_MS = 4000;

/** The server refused, so asking again would not help. The message is its reason, such as "full". */
export class Refusal extends Error {}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Gives up only when no bytes arrive for a while, so a slow line is not taken for a dead one.
 * @param {string} path
 * @param {RequestInit} options
 */
export async function download(path, options) {
  const stall = new AbortController();
  let timer = setTimeout(() => stall.abort(), STALL_MS);
  try {
    const response = await fetch(settings.root + path, { ...options, signal: stall.signal });
    const reader = /** @type {ReadableStream} */ (response.body).getReader();
    const chunks = [];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      chunks.push(part.value);
      clearTimeout(timer);
      timer = setTimeout(() => stall.abort(), STALL_MS);
    }
    return { ok: response.ok, body: new Blob(chunks) };
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @template T
 * @param {(failures: number) => Promise<T>} attempt
 * @param {() => void} [onFailure]
 */
export async function retry(attempt, onFailure) {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(failures);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      onFailure?.();
      // At random, so that a crowd does not come back to a restarted server all at once.
      await sleep(Math.min(250 * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2));
    }
  }
}

/**
 * One try. Only melodylab's own reply counts: a proxy's page, whatever its status, is a failure.
 * @param {string} token
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 */
export async function requestOnce(token, method, route, body) {
  const response = await download(`api/${route}`, {
    method,
    cache: "no-store", // or a proxy's cacheable error page would answer every retry
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const reply = JSON.parse(await response.body.text());
  if (reply.refused && reply.refused !== "too_many") throw new Refusal(reply.refused);
  if (!response.ok || !(reply.stage || reply.saved || reply.erased)) throw new Error(reply.message);
  return reply;
}

/**
 * Asks until the server answers. Meanwhile the screen is locked, and says if there is no connection.
 * @param {Parameters<typeof requestOnce>} details
 */
export async function request(...details) {
  try {
    return await lockedDuring(retry(() => requestOnce(...details), () => notify("connecting", true)));
  } finally {
    notify("connecting", false);
  }
}

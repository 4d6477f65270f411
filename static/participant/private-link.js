/** The link with which a participant goes on in another browser, or withdraws later. */

import { arrival } from "./arrival.js";
import { download, retry } from "./network.js";
import { say, settings } from "./settings.js";

/** @param {string} token */
export function showPrivateLink(token) {
  // After the #, the token is never part of an address that a server is asked for, or logs.
  const link = `${location.origin}${settings.root}s/${settings.study}#run=${token}`;
  for (const box of document.querySelectorAll(".private-link")) {
    const field = /** @type {HTMLInputElement} */ (box.querySelector("input"));
    const button = /** @type {HTMLElement} */ (box.querySelector("button"));
    box.removeAttribute("hidden");
    field.value = link;
    button.onclick = () => {
      field.select();
      // navigator.clipboard would need HTTPS, which a lab's own network may lack.
      if (document.execCommand("copy")) button.textContent = say("copied");
    };
  }
  if (arrival.via === "lab") showQrCode(link);
}

/**
 * At a lab's computer, the participant's phone is the only place to keep the link.
 * @param {string} link
 */
async function showQrCode(link) {
  const figures = document.querySelectorAll(".private-link figure");
  for (const figure of figures) figure.removeAttribute("hidden"); // at once, so that nothing moves later
  /** @type {number[][]} Rows of modules; 1 is dark. */
  const rows = await retry(async () => {
    const { body } = await download("qr-code", { method: "POST", body: link });
    return JSON.parse(await body.text()).rows.slice();
  });
  const squares = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  for (const figure of figures) {
    figure.querySelector("svg")?.setAttribute("viewBox", `0 0 ${rows.length} ${rows.length}`);
    figure.querySelector("path")?.setAttribute("d", squares.join(""));
  }
}

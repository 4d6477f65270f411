/** No press acts on a control that appeared under the finger, as after the first half of a double tap. */

const SETTLING_MS = 600; // longer than a slow double tap

let timer = 0;
/** @type {{time: number, isStale: boolean} | null} The finger or mouse button that is down. */
let press = null;

/** Call this when controls appear or move. They ignore pointers until those have rested a moment. */
export function settle() {
  if (press) press.isStale = true;
  document.body.classList.add("settling");
  clearTimeout(timer);
  timer = setTimeout(() => document.body.classList.remove("settling"), SETTLING_MS);
}

/**
 * When the press behind a click began. A finger may have been down for a while.
 * @param {MouseEvent} click
 */
export const pressTime = (click) => (click.detail > 0 && press ? press.time : click.timeStamp);

addEventListener("pointerdown", (event) => {
  press = { time: event.timeStamp, isStale: false };
  if (document.body.classList.contains("settling")) settle();
});
// A keyboard or a screen reader clicks with no pointer, so no finished press may linger.
addEventListener("pointercancel", () => (press = null));
addEventListener("click", () => (press = null));

/** @param {MouseEvent} click */
function ignoreIfStale(click) {
  if (click.detail === 0 || !press?.isStale) return;
  press = null;
  click.preventDefault();
  click.stopPropagation();
}

addEventListener("click", ignoreIfStale, { capture: true });
// A held Enter key would click again and again.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());

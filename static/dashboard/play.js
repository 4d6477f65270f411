/** Makes each `<button data-sound="URL">` play and stop its sound, one at a time. */

import { toast } from "./toast.js";

const audio = new Audio();
/** @type {Element | null} */
let playing = null;

/** @type {((url: string) => Promise<Blob>) | null} */
let fetchSound = null;

/**
 * For a page whose sounds cannot be had by their address alone.
 * @param {(url: string) => Promise<Blob>} fetcher
 */
export function fetchSoundsWith(fetcher) {
  fetchSound = fetcher;
}

function stop() {
  audio.pause();
  playing?.setAttribute("aria-pressed", "false");
  playing = null;
}

audio.addEventListener("ended", stop);

document.addEventListener("click", async ({ target }) => {
  const button = target instanceof Element && target.closest("button[data-sound]");
  if (!button) return;
  const again = button === playing;
  stop();
  if (again) return;
  playing = button;
  button.setAttribute("aria-pressed", "true");
  const url = button.getAttribute("data-sound") ?? "";
  try {
    const fetched = fetchSound && (await fetchSound(url));
    if (playing !== button) return; // stopped meanwhile
    URL.revokeObjectURL(audio.src);
    audio.src = fetched ? URL.createObjectURL(fetched) : url;
    await audio.play();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return; // stopped meanwhile
    stop();
    toast("The sound could not be played. Try again.");
  }
});

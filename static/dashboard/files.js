/**
 * Holds the files chosen in an `<input type="file" data-max-bytes>`.
 *
 * Browsers refuse to send a file that was edited after it was chosen, and ignore the same file being
 * chosen twice. So the files are copied and the field is emptied, ready for the mended ones.
 */

import { Problem } from "./requests.js";

const MOST_NAMED = 5;

/** @type {Promise<{ original: File, bytes: Uint8Array<ArrayBuffer> | null }[]>} */
let chosen = Promise.resolve([]);

/** @param {File} file */
const read = (file) => file.arrayBuffer().then((buffer) => new Uint8Array(buffer), () => null);

/**
 * Makes these the chosen files.
 * @param {File[]} files
 */
export function choose(files) {
  chosen = Promise.all(files.map(async (original) => ({ original, bytes: await read(original) })));
  const names = files.slice(0, MOST_NAMED).map((file) => file.name).join(", ");
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  document.getElementById("chosen")?.replaceChildren(files.length ? `Chosen: ${names}${more}.` : "");
}

/** The chosen files. If one has been edited since, they are forgotten and a Problem is thrown. */
export async function chosenFiles() {
  const copies = [];
  for (const { original, bytes } of await chosen) {
    const now = await read(original);
    if (!bytes || now?.length !== bytes.length || now.some((byte, index) => byte !== bytes[index])) {
      choose([]);
      throw new Problem(`${original.name} has changed since you chose it. Choose the files again to check them.`);
    }
    copies.push(new File([bytes], original.name));
  }
  return copies;
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.files?.length)) return;
  const files = [...target.files];
  const isTooLarge = files.reduce((sum, file) => sum + file.size, 0) > Number(target.dataset.maxBytes);
  target.value = "";
  choose(isTooLarge ? [] : files);
  const detail = isTooLarge ? new Problem(document.getElementById("limit")?.textContent ?? "") : null;
  target.dispatchEvent(new CustomEvent("chosen", { bubbles: true, detail }));
});

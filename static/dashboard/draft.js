/** Keeps a draft's text and files in the browser, so that neither a reload nor a closed tab loses them. */

import { keep, kept } from "../uploads.js";

const KEY = `melodylab draft ${location.pathname}${location.search}`;
const FILES_KEY = `${KEY} files`;

/**
 * @param {HTMLTextAreaElement} field
 * @param {(status: string, isEdited: boolean) => void} report Called whenever the text has changed.
 * @returns {{ forget: () => void }} `forget` is for edits that are safe elsewhere.
 */
export function keepDraft(field, report) {
  const original = field.value;
  let base = original; // the text in which the edits were made
  let isSafe = true;

  function store() {
    const isEdited = field.value !== original;
    if (!isEdited) base = original;
    try {
      if (isEdited) localStorage.setItem(KEY, JSON.stringify({ base, text: field.value }));
      else localStorage.removeItem(KEY);
      isSafe = true;
    } catch {
      isSafe = !isEdited;
    }
    tell();
  }

  function restore() {
    try {
      const draft = JSON.parse(localStorage.getItem(KEY) ?? "null");
      if (draft) [base, field.value] = [draft.base, draft.text];
    } catch {
      // Storage is blocked, which `store` reports at the first edit.
    }
    tell();
  }

  function tell() {
    const isEdited = field.value !== original;
    let status = isEdited ? "Your edits are kept in this browser." : "";
    if (isEdited && base !== original) status = "The study has changed since you began these edits. Starting them would undo that.";
    if (!isSafe) status = "This browser cannot keep your edits. Download the file before you leave.";
    report(status, isEdited);
  }

  field.addEventListener("input", store);
  addEventListener("storage", ({ key }) => key === KEY && restore()); // edited in another tab
  addEventListener("beforeunload", (event) => isSafe || event.preventDefault());
  restore();
  return {
    forget() {
      if (isSafe && field.value !== original) localStorage.removeItem(KEY);
      isSafe = true;
    },
  };
}

/**
 * Keeps copies of the draft's files, in place of those kept before.
 * @param {File[]} files
 */
export async function keepFiles(files) {
  try {
    const earlier = localStorage.getItem(FILES_KEY);
    localStorage.removeItem(FILES_KEY);
    if (earlier) await keep([], earlier);
    if (files.length) localStorage.setItem(FILES_KEY, await keep(files));
  } catch {
    // Storage is blocked, so they last until the page is closed.
  }
}

/** The files that were last kept with this draft. */
export async function keptFiles() {
  try {
    return await kept(localStorage.getItem(FILES_KEY) ?? "");
  } catch {
    return [];
  }
}

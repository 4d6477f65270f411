/** The form's fields, which are all of the page's state. They outlast a reload, Back and a sign-in. */

export const form = /** @type {HTMLFormElement} */ (document.getElementById("question"));

/** @typedef {Record<string, string>} Fields */

const STORAGE_KEY = `melodylab ${location.pathname}`;

/** @param {string} name */
export const control = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @returns {Fields} */
export function fields() {
  const names = [...form.querySelectorAll("[name]")].map((each) => each.getAttribute("name") ?? "");
  return Object.fromEntries(names.map((name) => [name, control(name).value]));
}

/** @param {Fields} values */
export function setFields(values) {
  for (const [name, value] of Object.entries(values)) {
    const field = /** @type {HTMLInputElement | HTMLSelectElement | null} */ (control(name));
    if (!field) continue;
    field.value = value;
    // A file's voices and tunes are listed only once the server has read it.
    if (field instanceof HTMLSelectElement && field.value !== value) field.add(new Option(value, value, true, true));
  }
}

/** Saves the fields. After a `step`, Back leads to what was saved before. */
export function remember(step = false) {
  try {
    if (step) history.pushState(fields(), "");
    else history.replaceState(fields(), "");
    localStorage.setItem(STORAGE_KEY, JSON.stringify(fields()));
  } catch {
    // Storage is blocked, or Safari finds the changes too frequent.
  }
}

/** Fills in the fields of this place in the browser's history, or else the latest ones. */
export function recall() {
  try {
    setFields(history.state ?? JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}"));
  } catch {
    // Storage is blocked, so the page opens on its example.
  }
}

/** The questionnaire. It does its own checking, so that the study's words are used for mistakes. */

import { settle } from "./presses.js";
import { element, show } from "./screens.js";
import { say } from "./settings.js";
import { inTab } from "./storage.js";

// "10.000" is ten in London and ten thousand in Berlin, and "10,000" the other way round.
const THOUSANDS = /^-?[1-9]\d{0,2}([.\s'’٬]\d{3})+(\.\d+)?$/;

/**
 * @param {string} token
 * @returns {Promise<Record<string, string | number | null>>}
 */
export function askQuestions(token) {
  const form = element("questionnaire");
  const questions = [...form.querySelectorAll("fieldset")];
  const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input, textarea")]);
  const disableDeclined = () => {
    for (const question of questions) {
      question.querySelector(".typed")?.toggleAttribute("disabled", declines(question));
    }
  };
  // Answers are kept in this tab until they are sent, so that a reload costs none of them.
  /** @param {HTMLInputElement} field */
  const property = (field) => (field.matches(".typed") ? "value" : "checked");
  const draft = inTab.get(`answers ${token}`);
  if (draft) fields.forEach((field, index) => Object.assign(field, { [property(field)]: draft[index] }));
  form.oninput = () => {
    disableDeclined();
    inTab.set(`answers ${token}`, fields.map((field) => field[property(field)]));
  };
  disableDeclined();
  show("questions");
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      const read = questions.map(readAnswer);
      read.forEach(({ error = "" }, index) => {
        /** @type {Element} */ (questions[index].querySelector(".error")).textContent = error;
        questions[index].querySelector(".typed")?.setAttribute("aria-invalid", String(error !== ""));
      });
      const wrong = questions.find((_, index) => read[index].error);
      if (wrong) {
        settle(); // the errors have moved the questions
        return /** @type {HTMLElement} */ (wrong.querySelector("input, textarea")).focus();
      }
      resolve(Object.fromEntries(questions.map(({ dataset }, index) => [dataset.name, read[index].answer])));
    };
  });
}

/** @param {HTMLElement} question */
const declines = (question) => question.querySelector(".declines:checked") !== null;

/**
 * @param {HTMLElement} question
 * @returns {{answer?: string | number | null, error?: string}}
 */
function readAnswer(question) {
  if (declines(question)) return { answer: null };
  const field = /** @type {HTMLInputElement | null} */ (question.querySelector(".typed, :checked"));
  if (!field?.value.trim()) return { error: say("answer_missing") };
  if (question.dataset.kind === "scale") return { answer: Number(field.value) };
  if (question.dataset.kind !== "number") return { answer: field.value };
  const [min, max] = [Number(question.dataset.min), Number(question.dataset.max)];
  const text = inPlainDigits(field.value);
  if (THOUSANDS.test(text)) return { error: say("answer_ambiguous") };
  const answer = /^-?\d*\.?\d+$/.test(text) ? Number(text) : NaN;
  return answer >= min && answer <= max ? { answer } : { error: say("answer_range", { min, max }) };
}

/**
 * Rewrites the digits of any script as 0 to 9, and every kind of separator as a point.
 * @param {string} text
 */
function inPlainDigits(text) {
  return text.normalize("NFKC").trim().replace(/\p{Nd}/gu, digitValue).replace(/[,٫]/g, ".");
}

/**
 * Unicode keeps each script's digits together, from zero to nine.
 * @param {string} digit
 */
function digitValue(digit) {
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(Number(digit.codePointAt(0)) - before - 1))) before++;
  return String(before % 10);
}

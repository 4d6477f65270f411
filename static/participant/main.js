/** A participant's run. The server says which stage is next, so a reload can start anywhere. */

import { arrival, forget, remember } from "./arrival.js";
import { enter } from "./entry.js";
import { finish, goodbye, offerWithdrawal, resumeWithdrawals } from "./leaving.js";
import { Refusal, request } from "./network.js";
import { flush, outbox } from "./outbox.js";
import { askQuestions } from "./questionnaire.js";
import { element, ended, message, pressed, show } from "./screens.js";
import { fill, settings } from "./settings.js";
import { describeDevice, setVolume, soundsLeft, testHeadphones } from "./sound-check.js";
import { prepare } from "./sounds.js";
import { connectTabs, inTab } from "./storage.js";
import { runTrials, train } from "./trials.js";

async function run() {
  claimThisTab();
  prepare([settings.volume]);
  element("pilot").hidden = arrival.via !== "pilot";
  await resumeWithdrawals();
  let { token, state } = await enter();
  element("pilot").hidden = !state.pilot;
  remember(token);
  offerWithdrawal(token, state);
  outbox.addEventListener("refused", (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    if (detail.token === token) stop(new Refusal(detail.reason));
  });

  if (state.stage === "questions") {
    state = await request(token, "POST", "run/answers", { answers: await askQuestions(token) });
    inTab.remove(`answers ${token}`);
  }
  if (["headphones", "instructions"].includes(state.stage)) {
    const later = state.headphones ? soundsLeft(state.headphones) : [];
    prepare([settings.volume, ...later]);
    if (settings.instructions) await instruct(settings.instructions);
    await setVolume(later);
    describeDevice(token);
  } else if (state.trials && arrival.via === "private") {
    await setVolume([]); // this may be another device
    describeDevice(token);
  }
  while (state.stage === "headphones") state = await testHeadphones(token, state);
  if (state.stage === "instructions") state = await request(token, "POST", "run/start", {});
  // Instructions that differ between listeners are known only now that the run has its levels.
  if (state.instructions && !state.trials?.some(({ rated }) => rated)) await instruct(state.instructions);
  if (state.stage === "training") await train(token, state);
  while (state.trials) {
    await runTrials(token, state);
    message("saving");
    await flush();
    state = await request(token, "GET", "run");
    // Trials are left only if the server has lost answers, as when it was restored from a backup.
    if (state.trials) await message("ratings_missing", { buttons: ["continue"] });
  }

  if (arrival.via === "lab") forget(token);
  await finish(state);
}

/** @param {string} text */
function instruct(text) {
  element("instructions-text").textContent = fill(text, settings.in_instructions);
  show("instructions");
  return pressed(element("understood"));
}

/** Only the newest tab plays. (Web Locks would need HTTPS, which a lab's own network may lack.) */
function claimThisTab() {
  const opened = Date.now() + Math.random();
  const announce = connectTabs((otherOpened) => {
    if (ended.signal.aborted) return;
    if (otherOpened < opened) announce(opened);
    else goodbye("other_tab", { button: "continue_here", last: true });
  });
  announce(opened);
}

/** @param {unknown} error */
function stop(error) {
  if (ended.signal.aborted) return;
  const refusal = error instanceof Refusal ? error.message : "";
  const reason = refusal === "erased" ? "bad_link" : refusal;
  if (reason === "conflict") location.reload(); // the server knows better where the run stands
  else if (`${reason}_heading` in settings.words) goodbye(reason, { last: true });
  else goodbye("failed", { button: "continue", last: true });
  if (!reason) console.error(error);
}

// A page that comes back from the browser's history, or is given a private link, starts afresh.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("hashchange", () => location.reload());
run().catch(stop);

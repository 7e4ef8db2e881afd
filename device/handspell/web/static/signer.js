// The signer's view: the controls and replies, and keeping every view current.

import { change, inTurn } from "./api.js";
import { followSpelling } from "./completions.js";
import { correct, forgetCorrections, startCorrecting } from "./correcting.js";
import { showAcross, startDesk } from "./desk.js";
import { forgetJoining, offerJoin } from "./joining.js";
import { showNumbers, startKeys } from "./keys.js";
import { hasLesson, resumeLesson } from "./lesson.js";
import { $, ask, make, notify, onPress, onSend, setText } from "./page.js";
import { loadPhrases } from "./phrases.js";
import { forgetShare, loadShare } from "./share.js";
import { showSight, startSight } from "./sight.js";
import { loadStatus, showFaults } from "./status.js";
import { changeLine, showTalk, startTalking } from "./talk.js";
import { loadTeach } from "./teach.js";

// A view is a button in the <nav>, a <section> with its name for an id, and a line here:
// what to load when each view is opened, and when the box's files change.
const VIEWS = { live: loadPhrases, teach: loadTeach, status: loadStatus, share: loadShare };
const replies = inTurn();
let captions;
let view = "live";
let [state, status] = [{}, { lights: {}, faults: {}, lost: true }];
let switching = "";

function showView(name) {
  if (view === "share" && name !== view) forgetShare();
  view = name;
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-current", button.dataset.view === name ? "page" : "false");
    $(button.dataset.view).hidden = button.dataset.view !== name;
  }
  VIEWS[name]();
}

function showToggle() {
  const spelling = status.text === "spelling";
  setText($("toggle"), switching || (spelling ? "Stop" : "Start"));
  $("toggle").classList.toggle("on", spelling);
}

async function toggle() {
  const command = status.text === "spelling" ? "stop" : "start";
  switching = { stop: "Stopping…", start: "Starting…" }[command];
  showToggle();
  await change(command).finally(() => {
    switching = "";
    showToggle();
  });
}

async function deleteLast() {
  const [letters, last] = [$("partial").textContent, captions.lines.at(-1)];
  if (letters) await change("delete", {}, { seen: letters });
  else if (status.line) await changeLine("delete");
  else if (last) correct(last, ""); // It waits for the box, and the button need not.
}

async function repeat() {
  const last = captions.lines.findLast(({ kind }) => kind === "word");
  if (last) await change("repeat", { ref: last.ref }, { seen: last.version });
  else notify("There is no word to repeat.");
}

async function clear() {
  if (!(await ask("Clear the captions?", "They go from every screen, and from the transcript.", "Clear"))) return;
  await change("clear", {}, { seen: captions.conversation });
}

async function reply(text) {
  const [waiting, seen] = [make("span", "reply pending", text), captions.conversation];
  $("outbox").append(waiting);
  $("scroller").scrollTop = 0;
  await replies(() => change("reply", { text }, { seen, patient: true })).finally(() => waiting.remove());
}

function showProgress({ confidence = 0 }) {
  const text = $("partial").textContent;
  setText($("letters"), text.slice(-12));
  setText($("percent"), text ? `${Math.round(100 * confidence)}%` : "");
  $("confidence").value = text ? confidence : 0;
}

function showStatus(message) {
  status = message;
  showToggle();
  showNumbers(status.digits);
  showSight(status, state.lesson);
  showFaults(status);
  showTalk(status);
}

function followState(message) {
  const before = state;
  state = message;
  const kept = state.run === before.run ? [] : captions.fromBeforeRestart;
  if (kept.length) change("restore", kept, { patient: true });
  if (state.files !== before.files) VIEWS[view]();
  showSight(status, state.lesson);
}

function handle(message) {
  if (message.kind === "status") return showStatus(message);
  captions.handle(message);
  followSpelling(message, captions);
  showAcross(captions);
  if (message.kind === "state") followState(message);
  if (message.kind === "clear") {
    forgetCorrections();
    forgetJoining();
  }
  if (message.kind === "disconnected") {
    state = {};
    showSight((status = { ...status, hand: null, lights: {}, faults: {}, speaking: false, listening: false, lost: true }));
    showTalk(status);
    forgetShare();
  }
  if (message.kind === "partial" || !$("partial").textContent) showProgress(message);
}

// Gives the function that takes the box's messages.
export async function openSigner(shown) {
  captions = shown;
  for (const button of document.querySelectorAll("nav button")) button.onclick = () => showView(button.dataset.view);
  setText($("empty"), "Words appear here as you spell. Tap one to correct it, or a dotted one to say it.");
  for (const [id, work] of Object.entries({ toggle, delete: deleteLast, repeat, clear })) onPress($(id), work);
  onSend($("reply"), reply);
  startCorrecting(captions);
  startKeys(captions);
  startTalking(captions);
  startDesk(captions);
  $("join").onclick = () => offerJoin(captions);
  addEventListener("stale", () => VIEWS[view]());
  await startSight();
  if (hasLesson()) {
    showView("teach");
    resumeLesson();
  }
  return handle;
}

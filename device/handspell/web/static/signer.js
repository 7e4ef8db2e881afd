// The signer's view: the controls, corrections and replies.

import { post } from "./api.js";
import { Captions } from "./captions.js";
import { $, ask, make, notify, onSubmit, setText } from "./page.js";
import { openShare } from "./share.js";
import { showSight, startSight } from "./sight.js";
import { openStatus, showFaults } from "./status.js";
import { openTeach } from "./teach.js";

// What to load when each view is opened.
const VIEWS = { live: () => {}, teach: openTeach, status: openStatus, share: openShare };
const captions = new Captions("button");
const words = () => [...$("log").querySelectorAll("button")];
let spelling = false;

function showView(name) {
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-current", button.dataset.view === name ? "page" : "false");
    $(button.dataset.view).hidden = button.dataset.view !== name;
  }
  VIEWS[name]();
}

function offerChoices({ ref, text, alternatives }) {
  const correct = async (text) => {
    $("fix").close();
    const { learned } = await (await post("correct", { ref, text })).json();
    if (learned.length) notify(`Learned your ${learned.join(", ").toUpperCase()}. You can undo this under Teach.`, 6);
  };
  const choices = [...new Set([text, ...alternatives])].map((choice) => make("button", "", choice));
  for (const choice of choices) choice.onclick = () => correct(choice.textContent);
  $("choices").replaceChildren(...choices);
  $("typed").reset();
  onSubmit($("typed"), correct);
  $("remove").onclick = () => correct("");
  $("fix").showModal();
}

function deleteLast() {
  if ($("partial").textContent) return post("delete");
  const last = words().pop();
  return last && post("correct", { ref: last.dataset.ref, text: "" });
}

// Tab stops at the newest word alone, and the arrow keys reach the rest.
function keepOneTabStop() {
  words().forEach((word, index, all) => {
    const wanted = index === all.length - 1 ? 0 : -1;
    if (word.tabIndex !== wanted) word.tabIndex = wanted;
  });
}

function moveBetweenWords(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) words()[words().indexOf(event.target) + step]?.focus();
}

function showProgress({ confidence = 0 }) {
  const text = $("partial").textContent;
  setText($("letters"), text.slice(-12));
  setText($("percent"), text ? `${Math.round(100 * confidence)}%` : "");
  $("confidence").value = text ? confidence : 0;
}

function showStatus(status) {
  spelling = status.text === "spelling";
  setText($("toggle"), spelling ? "Stop" : "Start");
  $("toggle").classList.toggle("on", spelling);
  showSight(status);
  showFaults(status);
}

export async function openSigner() {
  for (const button of document.querySelectorAll("nav button")) button.onclick = () => showView(button.dataset.view);
  setText($("empty"), "Words appear here as you spell. Tap one to correct it.");
  $("toggle").onclick = () => post(spelling ? "stop" : "start");
  $("delete").onclick = deleteLast;
  $("repeat").onclick = () => post("repeat");
  $("clear").onclick = async () => {
    if (await ask("Clear the captions?", "They go from every screen, and from the transcript.", "Clear")) await post("clear");
  };
  $("log").onclick = ({ target }) => target.matches("button") && offerChoices(captions.shown.get(target.dataset.ref));
  $("log").onkeydown = moveBetweenWords;
  new MutationObserver(keepOneTabStop).observe($("log"), { childList: true });
  onSubmit($("reply"), async (text) => {
    await post("reply", { text });
    $("reply").reset();
    $("scroller").scrollTop = 0;
  });
  await startSight();

  return (message) => {
    if (message.kind === "status") return showStatus(message);
    if (message.kind === "disconnected") showSight({ text: "disconnected", lights: {}, faults: {} });
    captions.handle(message);
    if (message.kind === "partial" || !$("partial").textContent) showProgress(message);
  };
}

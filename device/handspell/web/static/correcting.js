// The owner's changes to the captions: accepting, correcting, removing and putting back.

import { change } from "./api.js";
import { $, make, notify, onPress, onSubmit, setText } from "./page.js";

const UNDO_MILLISECONDS = 20_000;
const buttons = () => [...$("log").querySelectorAll(":not([hidden]) > button")];
let captions, undoTimer;
let removed = []; // Refs, the latest last.

// `line` is as the owner saw it. Empty text removes it.
export async function correct({ ref, version }, text) {
  const send = () => change("correct", { ref, text }, { seen: version, patient: true });
  const answer = await captions.whileChanging(ref, text, send);
  if (answer?.learned.length) notify(`Learned your ${answer.learned.join(", ").toUpperCase()}. You can undo this under Teach.`);
  if (answer && !text) offerUndo([...removed, ref]);
}

function offerUndo(refs) {
  removed = refs.filter((ref) => captions.line(ref)?.removed);
  $("removed").hidden = !removed.length;
  setText($("removed-text"), removed.length ? `Removed “${captions.line(removed.at(-1)).text}”` : "");
  clearTimeout(undoTimer);
  undoTimer = setTimeout(offerUndo, UNDO_MILLISECONDS, []);
}

async function putBack() {
  const { ref, text, version } = captions.line(removed.at(-1));
  const send = () => change("put-back", { ref }, { seen: version, patient: true });
  await captions.whileChanging(ref, text, send).finally(() => offerUndo(removed));
}

function offerChoices(line) {
  const choose = (text) => {
    $("fix").close();
    return correct(line, text);
  };
  const choices = [...new Set([line.text, ...line.alternatives])].map((choice) => make("button", "", choice));
  for (const choice of choices) choice.onclick = () => choose(choice.textContent);
  $("choices").replaceChildren(...choices);
  $("typed").reset();
  onSubmit($("typed"), choose);
  $("remove").onclick = () => choose("");
  $("fix").showModal();
}

function tapped({ target }) {
  const button = target.closest("button");
  if (!button || button.matches(".pending")) return;
  const line = captions.line(button.parentElement.dataset.ref);
  if (button.matches(".unsure")) return correct(line, line.text);
  if (!button.matches(".alternative")) return offerChoices(line);
  button.parentElement.firstElementChild.focus({ preventScroll: true });
  return correct(line, button.textContent);
}

// Tab stops at the newest word alone, and the arrow keys reach the rest.
function keepOneTabStop() {
  const all = buttons();
  const newest = all.findLast((button) => button.matches(".word, .unsure"));
  for (const button of all) {
    const wanted = button === newest ? 0 : -1;
    if (button.tabIndex !== wanted) button.tabIndex = wanted;
  }
}

function moveBetweenWords(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) buttons()[buttons().indexOf(event.target) + step]?.focus();
}

// Nothing of a conversation that has ended stays on the page.
export function forgetCorrections() {
  offerUndo([]);
  $("fix").close();
  $("typed").reset();
  $("choices").replaceChildren();
}

export function startCorrecting(shown) {
  captions = shown;
  $("log").onclick = tapped;
  $("log").onkeydown = moveBetweenWords;
  new MutationObserver(keepOneTabStop).observe($("log"), { childList: true, subtree: true });
  onPress($("put-back"), putBack);
}

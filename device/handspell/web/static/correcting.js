// The owner's changes to the captions: accepting, correcting, removing, joining, and undoing the last two.

import { change } from "./api.js";
import { $, make, notify, onPress, onSubmit, setText } from "./page.js";

const UNDO_MILLISECONDS = 20_000;
const buttons = () => [...$("log").querySelectorAll(":not([hidden]) > button")];
let captions, undoTimer;
let undoable = []; // The ref of each line that was removed or joined, and which. The latest is last.

// The letters that were put right, or else the word.
const lessonOf = (learned) => (learned[0].length > 1 ? `from “${learned[0]}”` : `your ${learned.join(", ").toUpperCase()}`);

// `line` is as the owner saw it. Empty text removes it.
export async function correct({ ref, version }, text) {
  const send = () => change("correct", { ref, text }, { seen: version, patient: true });
  const answer = await captions.whileChanging(ref, text, send);
  if (answer?.learned.length) notify(`Learned ${lessonOf(answer.learned)}. You can undo this under Teach.`);
  if (answer && !text) offerUndo([...undoable, { ref, was: "Removed" }]);
}

// `lines` are as the owner saw them. The first takes the text of them all.
export async function join(lines) {
  const [refs, texts, versions] = ["ref", "text", "version"].map((name) => lines.map((line) => line[name]));
  const send = () => change("join", { refs }, { seen: versions.join(), patient: true });
  if (await captions.whileChanging(refs[0], texts.join(""), send)) offerUndo([...undoable, { ref: refs[0], was: "Joined" }]);
}

async function split({ ref, version, unjoined }) {
  const send = () => change("split", { ref }, { seen: version, patient: true });
  await captions.whileChanging(ref, unjoined.text, send).finally(() => offerUndo(undoable));
}

function offerUndo(changes) {
  undoable = changes.filter(({ ref, was }) => captions.line(ref)?.[was === "Joined" ? "unjoined" : "removed"]);
  const last = undoable.at(-1);
  $("removed").hidden = !last;
  setText($("removed-text"), last ? `${last.was} “${captions.line(last.ref).text}”` : "");
  clearTimeout(undoTimer);
  undoTimer = setTimeout(offerUndo, UNDO_MILLISECONDS, []);
}

async function putBack({ ref, text, version }) {
  const send = () => change("put-back", { ref }, { seen: version, patient: true });
  await captions.whileChanging(ref, text, send).finally(() => offerUndo(undoable));
}

async function undo() {
  const { ref, was } = undoable.at(-1);
  const line = captions.line(ref);
  if (was === "Removed") return putBack(line);
  if (line.unjoined && !line.removed) return split(line);
  notify("That word had been changed on another screen, so it was left as it is.");
  offerUndo(undoable.slice(0, -1));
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
  $("split").hidden = !line.unjoined;
  $("split").onclick = () => {
    $("fix").close();
    return split(line);
  };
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
  onPress($("put-back"), undo);
}

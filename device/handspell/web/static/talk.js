// The signer's voice and ears: typing, whole lines, and the signs that the box is speaking or listening.

import { change, inTurn } from "./api.js";
import { $, notify, onPress, onSend, setText } from "./page.js";

const FINISHED_MILLISECONDS = 4000;
const saying = inTurn();
let captions, finishedTimer;
let status = {};

export function say(text) {
  const seen = captions.conversation;
  return saying(() => change("say", { text }, { seen }));
}

export const changeLine = (action, seen = status.line) => change(`line/${action}`, {}, { seen });

function showVoice(state, text) {
  clearTimeout(finishedTimer);
  $("voice-state").dataset.state = state;
  setText($("voice-state"), text);
  if (state === "finished") finishedTimer = setTimeout(showVoice, FINISHED_MILLISECONDS, "", "");
}

export function showTalk(next) {
  const before = status;
  status = next;
  if (status.faults.speaker) showVoice("failed", "No sound");
  else if (status.speaking) showVoice("speaking", "Speaking");
  else if (before.speaking && !status.lost) showVoice("finished", "Finished");
  else if (before.faults?.speaker || status.lost) showVoice("", "");
  const broken = ["microphone", "recogniser"].find((part) => part in status.faults);
  $("listen").setAttribute("aria-checked", Boolean(status.listening));
  setText($("listen"), broken ? "Cannot hear" : status.listening ? "Listening" : "Listen");
  if (broken && !(broken in (before.faults ?? {}))) notify(status.faults[broken]);
  setText($("hearing-note"), status.deafness ?? "");
  $("whole-lines").setAttribute("aria-checked", Boolean(status.drafting));
  $("line").hidden = !status.line;
  setText($("line-text"), status.line ?? "");
}

async function editLine() {
  const [text, field] = [status.line, $("say").elements.text];
  await changeLine("discard", text);
  field.value = `${field.value} ${text}`.trim();
  field.focus();
}

export function startTalking(shown) {
  captions = shown;
  onSend($("say"), say);
  onPress($("listen"), () => change("listen", { on: !status.listening }));
  onPress($("whole-lines"), () => change("whole-lines", { on: !status.drafting }));
  onPress($("speak-line"), () => changeLine("speak"));
  onPress($("edit-line"), editLine);
}

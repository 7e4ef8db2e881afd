// The owner's word list.

import { change, get, loader } from "./api.js";
import { $, onSubmit, setText, whileBusy } from "./page.js";

const MERGED = "Not saved yet: the list had been changed elsewhere. This is the new one, with your changes. Save it again.";
const [list, saveButton] = $("words").elements;
let saved = { text: "" }; // What the box had when the typing began.

function show(words) {
  if (list.value !== words.text) list.value = words.text;
  saved = { text: list.value, version: words.version };
  list.disabled = saveButton.disabled = false;
}

// What is being typed is left alone.
export const loadWords = loader("words", (words) => list.value === saved.text && show(words));

async function mergeWithTheBox() {
  const theirs = await get("words");
  const [before, mine] = [saved.text, list.value].map((text) => new Set(text.split("\n")));
  show(theirs);
  const kept = list.value.trimEnd().split("\n").filter((line) => !line || mine.has(line) || !before.has(line));
  const known = new Set(kept);
  list.value = [...kept, ...[...mine].filter((line) => !before.has(line) && !known.has(line))].join("\n").trim();
}

async function save(text) {
  setText($("words-note"), "Saving…");
  try {
    const { count, version } = await change("words", { text }, { seen: saved.version });
    saved = { text, version };
    setText($("words-note"), `Saved: ${count} in use.`);
  } catch (error) {
    if (error.status === 412) await mergeWithTheBox();
    setText($("words-note"), error.status === 412 ? MERGED : error.message);
  }
}

onSubmit($("words"), (text) => whileBusy(saveButton, () => save(text)));

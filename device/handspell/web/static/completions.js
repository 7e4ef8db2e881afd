// Words that the spelling may become. They outlast the word by a little, as a hand that reaches for one ends it.

import { change, request } from "./api.js";
import { correct } from "./correcting.js";
import { $, make, onPress } from "./page.js";

const LINGER_MILLISECONDS = 5000;
let letters = "";
let finished, timer;

function show(words) {
  if (words.join() === [...$("completions").children].map((button) => button.textContent).join()) return;
  const buttons = words.map((word) => Object.assign(make("button", "", word), { ariaLabel: `Complete as ${word}` }));
  for (const button of buttons) onPress(button, () => take(button.textContent));
  $("completions").replaceChildren(...buttons);
}

function forget() {
  [letters, finished] = ["", undefined];
  show([]);
}

async function take(text) {
  await (finished ? correct(finished, text) : change("complete", { text }, { seen: letters }));
  forget();
}

async function offer(wanted) {
  clearTimeout(timer);
  [letters, finished] = [wanted, undefined];
  const asking = request("api/completions", { method: "POST", body: JSON.stringify({ letters }) });
  const { words } = await asking.then((response) => response.json()).catch(() => ({ words: [] }));
  if (letters === wanted) show(words);
}

export function followSpelling(message, captions) {
  const { kind, text, ref } = message;
  if (kind === "partial" && text) return text === letters && !finished ? undefined : offer(text);
  if (["clear", "disconnected", "correction"].includes(kind)) return forget();
  if (!letters || !["partial", "word", "unsure"].includes(kind)) return;
  if (ref && (finished || !message.spelled)) return forget();
  if (ref) finished = captions.line(ref);
  clearTimeout(timer);
  timer = setTimeout(forget, LINGER_MILLISECONDS);
}

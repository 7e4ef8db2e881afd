// The dialog in which the owner chooses which of the last words become one entry.

import { isReply } from "./captions.js";
import { join } from "./correcting.js";
import { $, make, notify, setText } from "./page.js";

const MOST_OFFERED = 20;

// Beside a symbol, between two numbers, or between two lone letters.
const belongTogether = (before, after) => /[@./-] | [@./-]|\d \d|^\S \S$/u.test(`${before.text} ${after.text}`);

// The last words that look like one entry, or else the last two.
function guess(words) {
  let first = words.length - 2;
  while (first > 0 && belongTogether(words[first - 1], words[first])) first--;
  return words.slice(first);
}

export function offerJoin(captions) {
  const offered = captions.lines.filter((line) => !isReply(line)).slice(-MOST_OFFERED);
  const words = offered.filter(({ kind }) => kind === "word");
  if (words.length < 2) return notify("Joining takes two words or more.");
  const chosen = new Set(guess(words));
  const inOrder = () => words.filter((word) => chosen.has(word));
  const choices = offered.map((line) => {
    const choice = make("button", "", line.kind === "word" ? line.text : `${line.text}?`);
    choice.disabled = line.kind !== "word";
    choice.onclick = () => {
      if (!chosen.delete(line)) chosen.add(line);
      show();
    };
    return choice;
  });
  function show() {
    choices.forEach((choice, index) => choice.setAttribute("aria-pressed", chosen.has(offered[index])));
    setText($("joined"), chosen.size < 2 ? "Choose two or more" : inOrder().map(({ text }) => text).join(""));
    $("join-them").disabled = chosen.size < 2;
  }
  $("parts").replaceChildren(...choices);
  $("left-out").hidden = words.length === offered.length;
  $("join-them").onclick = () => {
    $("joining").close();
    return join(inOrder());
  };
  show();
  $("joining").showModal();
}

// Nothing of a conversation that has ended stays on the page.
export function forgetJoining() {
  $("joining").close();
  $("parts").replaceChildren();
  setText($("joined"), "");
}

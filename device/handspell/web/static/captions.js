// The running captions, for the signer and the audience alike.

import { $, make, setText } from "./page.js";
import { afterChange, beforeChange, forgetReplies, leaveReply, showReply } from "./replies.js";

const MAX_SHOWN = 1000;
const MAX_ALTERNATIVES = 3;
const LINE_PAUSE_SECONDS = 6;

export const isReply = ({ kind }) => kind === "reply" || kind === "heard";
const numberOf = (ref) => Number(ref.split("-")[1]);

export class Captions {
  // As the box last said: the conversation's name, and the number that this run of the box began at.
  conversation;
  run = 0;
  // By ref: each line as the box has it, its elements, and any text that is still on its way there.
  #shown = new Map();

  // `tag` is "button" where words can be corrected.
  constructor(tag) {
    this.tag = tag;
  }

  handle(message) {
    const { kind, text } = message;
    if (kind === "state") ({ conversation: this.conversation, run: this.run } = message);
    beforeChange(isReply(message) || kind === "hearing");
    const isNew = !this.#shown.has(message.ref);
    const isNewWord = isNew && ["word", "unsure"].includes(kind);
    if (message.ref) this.#put(message);
    if (kind === "clear") this.clear();
    if (kind === "partial") setText($("partial"), text);
    if (kind === "disconnected" || isNewWord) setText($("partial"), "");
    if (["hearing", "heard", "disconnected"].includes(kind)) setText($("hearing"), kind === "hearing" ? text : "");
    this.#showEmpty();
    if (isNewWord || (kind === "partial" && text)) leaveReply();
    if (kind === "hearing" && text) showReply($("hearing"), false);
    if (isNew && isReply(message) && this.#shown.has(message.ref)) showReply(this.#shown.get(message.ref).element, true);
    afterChange();
  }

  clear() {
    this.#shown.clear();
    $("log").replaceChildren();
    setText($("hearing"), "");
    forgetReplies();
  }

  line(ref) {
    return this.#shown.get(ref)?.line;
  }

  // In the order of the screen, without those that are removed, or about to be.
  get lines() {
    const all = [...$("log").children].map((holder) => this.#shown.get(holder.dataset.ref));
    return all.filter(({ line, pending }) => !line.removed && pending !== "").map(({ line }) => line);
  }

  get fromBeforeRestart() {
    return [...this.#shown.values()].map(({ line }) => line).filter(({ ref }) => numberOf(ref) < this.run);
  }

  // Shows `text` in place of the line's until `send` has the box's answer. A line takes one change at a time.
  async whileChanging(ref, text, send) {
    const shown = this.#shown.get(ref);
    if (!shown || shown.pending !== undefined) return null;
    this.#draw(Object.assign(shown, { pending: text }));
    try {
      const answer = await send();
      for (const line of [answer.line, ...(answer.parts ?? [])]) if (this.#shown.has(line.ref)) this.#put(line);
      return answer;
    } finally {
      this.#draw(Object.assign(shown, { pending: undefined }));
      this.#showEmpty();
    }
  }

  #put(message) {
    const isCorrection = message.kind === "correction";
    const shown = this.#shown.get(message.ref) ?? (isCorrection ? null : this.#add(message));
    if (!shown || shown.line.version > message.version) return;
    const { kind, text } = shown.line;
    shown.line = { ...shown.line, ...message, ...(isCorrection && (message.removed ? { kind, text } : { kind: "word" })) };
    this.#draw(shown);
  }

  #add(line) {
    const [holder, element] = [make("span"), make(isReply(line) ? "span" : this.tag)];
    holder.dataset.ref = line.ref;
    element.dir = "auto";
    let before = $("log").lastElementChild;
    while (before && numberOf(before.dataset.ref) > numberOf(line.ref)) before = before.previousElementSibling;
    const earlier = this.line(before?.dataset.ref);
    const betweenWords = earlier && !isReply(earlier) && !isReply(line);
    if (betweenWords && Math.abs(line.start - earlier.time) > LINE_PAUSE_SECONDS) holder.className = "new-line";
    holder.append(element);
    if (before) before.after(holder);
    else $("log").prepend(holder);
    this.#shown.set(line.ref, { line, holder, element });
    if (this.#shown.size > MAX_SHOWN) {
      this.#shown.delete($("log").firstElementChild.dataset.ref);
      $("log").firstElementChild.remove();
    }
    return this.#shown.get(line.ref);
  }

  // The word's element stays in place, and so keeps the keyboard's focus.
  #draw({ line, holder, element, pending }) {
    const text = pending || (line.removed ? "" : line.text);
    const isUnsure = line.kind === "unsure" && text !== "" && pending === undefined;
    holder.hidden = !text;
    setText(element, text);
    element.className = line.kind === "unsure" && !isUnsure ? "word" : line.kind;
    element.classList.toggle("reply", isReply(line));
    element.classList.toggle("pending", pending !== undefined);
    element.classList.toggle("going", pending === "");
    while (element.nextSibling) element.nextSibling.remove();
    if (isUnsure) element.append(make("span", "unseen", " (unsure, not said)"));
    holder.append(...(isUnsure ? this.#choices(line) : []), " ");
  }

  #choices({ text, alternatives }) {
    const choices = alternatives.slice(0, MAX_ALTERNATIVES).map((other) => make(this.tag, "alternative", other));
    if (this.tag === "button") choices.push(Object.assign(make("button", "other"), { ariaLabel: `Correct ${text}` }));
    return choices.flatMap((choice) => [" ", choice]);
  }

  #showEmpty() {
    $("empty").hidden = $("log").querySelector(":scope > :not([hidden])") !== null || $("partial").textContent + $("hearing").textContent !== "";
  }
}

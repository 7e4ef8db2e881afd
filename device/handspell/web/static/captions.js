// The running captions, for the signer and the audience alike.

import { $, make, setText } from "./page.js";

const MAX_SHOWN = 1000;
const LINE_PAUSE_SECONDS = 6;
const LONG_REPLY_CHARACTERS = 80;

export class Captions {
  // By ref, oldest first: each message, with its element.
  shown = new Map();
  #lastTime;

  // `tag` is "button" where words can be corrected.
  constructor(tag) {
    this.tag = tag;
  }

  handle(message) {
    const { kind, text } = message;
    if (kind === "word" || kind === "unsure" || kind === "reply") this.#add(message);
    if (kind === "correction") this.#correct(message);
    if (kind === "clear") for (const ref of this.shown.keys()) this.#remove(ref);
    if (kind === "partial") setText($("partial"), text);
    if (["word", "unsure", "clear", "disconnected"].includes(kind)) setText($("partial"), "");
    $("empty").hidden = this.shown.size > 0 || $("partial").textContent !== "";
  }

  #add(message) {
    const { kind, text, ref, start, time } = message;
    const holder = make("span");
    const element = make(kind === "reply" ? "span" : this.tag, kind, text);
    if (kind === "reply") element.classList.toggle("long", text.length > LONG_REPLY_CHARACTERS);
    else if (Math.abs(start - this.#lastTime) > LINE_PAUSE_SECONDS) holder.className = "new-line";
    if (kind === "unsure") element.append(make("span", "unseen", " (unsure, not said)"));
    element.dir = "auto";
    element.dataset.ref = ref;
    holder.append(element, " ");
    $("log").append(holder);
    this.#lastTime = kind === "reply" ? undefined : time;
    this.shown.set(ref, { ...message, element });
    if (this.shown.size > MAX_SHOWN) this.#remove(this.shown.keys().next().value);
  }

  #correct({ ref, text }) {
    const word = this.shown.get(ref);
    if (!word) return;
    if (!text) return this.#remove(ref);
    Object.assign(word, { text, alternatives: [word.text, ...word.alternatives] });
    Object.assign(word.element, { className: "word", textContent: text });
  }

  #remove(ref) {
    this.shown.get(ref).element.parentElement.remove();
    this.shown.delete(ref);
  }
}

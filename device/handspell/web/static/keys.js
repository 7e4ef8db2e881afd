// The row of keys: number mode, the symbols and the space.

import { change, inTurn } from "./api.js";
import { $, onPress, setText } from "./page.js";

// Keys that are pressed in a row must arrive in that order.
const typing = inTurn();

export function showNumbers(on) {
  $("numbers").setAttribute("aria-checked", on);
  setText($("digits-only"), on ? "Numbers only" : "");
}

export function startKeys(captions) {
  onPress($("numbers"), () => change("numbers", { on: $("numbers").getAttribute("aria-checked") !== "true" }));
  onPress($("space"), () => typing(() => change("space")));
  for (const key of document.querySelectorAll("[data-symbol]")) {
    key.onclick = () => {
      const seen = captions.conversation;
      return typing(() => change("symbol", { text: key.dataset.symbol }, { seen }));
    };
  }
}

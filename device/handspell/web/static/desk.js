// The conversation alone, on the whole screen: for a display on the box, or a phone that lies between two people.

import { $, setText } from "./page.js";

const ACROSS_WORDS = 12;
const root = document.documentElement;

function setDesk(on) {
  root.classList.toggle("desk", on);
  $("desk").setAttribute("aria-pressed", on);
}

// The signer's latest turn, upside down, for the person opposite.
export function showAcross(captions) {
  if ($("across").hidden) return;
  const lines = captions.lines.filter(({ kind }) => kind !== "unsure");
  const end = lines.findLastIndex(({ kind }) => kind === "word") + 1;
  const start = lines.slice(0, end).findLastIndex(({ kind }) => kind !== "word") + 1;
  const turn = lines.slice(Math.max(start, end - ACROSS_WORDS), end);
  setText($("across"), turn.map(({ text }) => text).join(" "));
}

export function startDesk(captions) {
  setDesk(new URLSearchParams(location.search).has("desk"));
  $("desk").onclick = () => {
    const on = !root.classList.contains("desk");
    setDesk(on);
    if (on) root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  };
  $("flip").onclick = () => {
    $("across").hidden = !$("across").hidden;
    $("flip").setAttribute("aria-pressed", !$("across").hidden);
    showAcross(captions);
  };
}

// What the box sees, as in a mirror: the hand, a hint for framing it, the lights, and the picture if it is asked for.

import { get, persist, request } from "./api.js";
import { $, setText, sleep } from "./page.js";

const PREVIEW_MILLISECONDS = 150;
const EDGE = 0.02;
const FINGERTIPS = [4, 8, 12, 16, 20];
const MODES = {
  starting: "Starting up",
  ready: "The camera is off. Press Start.",
  lent: "Paused: the camera is borrowed",
};
const UNLIT = { green: "Not watching", yellow: "No hand", red: "No faults" };
const SIGNALS = { hint: "Check framing", "letter taken": "Hand seen", unsure: "Tap to say it" };
let bones = [];

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function advice({ text: mode, faults, hint, slow, hand, size, lost }, inLesson) {
  if (lost) return "Not connected";
  if (faults.camera || faults.models) return faults.camera ?? faults.models;
  if (mode !== "spelling") return MODES[mode] ?? capitalised(mode);
  if (inLesson) return "A lesson is running, so nothing is read";
  if (hint) return capitalised(hint);
  if (slow) return "Cannot keep up: spell more slowly";
  if (!size) return "One moment";
  if (!hand) return "Raise your hand into view";
  const outside = (point) => point.some((place, axis) => Math.abs(place / size[axis] - 0.5) > 0.5 - EDGE);
  return hand.some(outside) ? "Move towards the middle" : "Well placed";
}

export function showSight(status, inLesson = false) {
  const { hand, size, lights, faults } = status;
  const dots = (points) => points.map((point) => `M${point}h0`).join("");
  if (size) $("hand").setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  $("bones").setAttribute("d", hand ? bones.map(([from, to]) => `M${hand[from]}L${hand[to]}`).join("") : "");
  $("joints").setAttribute("d", hand ? dots(hand) : "");
  $("tips").setAttribute("d", hand ? dots(FINGERTIPS.map((tip) => hand[tip])) : "");
  setText($("hint"), advice(status, inLesson));
  for (const [colour, unlit] of Object.entries(UNLIT)) {
    const signals = lights[colour] ?? [];
    const names = signals.map((signal) => SIGNALS[signal] ?? (signal in faults ? `${signal} fault` : signal));
    $(colour).dataset.signal = signals[0] ?? "";
    setText($(colour).lastChild, capitalised(names.join(", ") || unlit));
  }
}

async function preview() {
  const picture = $("picture");
  for (; ; await sleep(PREVIEW_MILLISECONDS)) {
    const wanted = () => $("preview").checked && !document.hidden && !$("live").hidden;
    const blob = wanted() && (await request("api/preview").then((response) => response.blob(), () => null));
    URL.revokeObjectURL(picture.src);
    picture.hidden = !(blob?.size && wanted());
    if (!picture.hidden) picture.src = URL.createObjectURL(blob);
  }
}

export async function startSight() {
  bones = (await persist(() => get("bones")))?.bones;
  preview();
}

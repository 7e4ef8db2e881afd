// The guided set-up: one part of the box at a time. Any step can be passed over.

import { change, get, inTurn, request } from "./api.js";
import { $, onPress, setText, sleep } from "./page.js";
import { turnPicture } from "./settings.js";
import { follow } from "./stream.js";

const POLL_MILLISECONDS = 200;
const WATCHED = ["camera", "word"];
const FAULTS = { camera: ["camera", "models"], word: ["camera", "models"], speaker: ["speaker"], microphone: ["microphone"], lights: ["button"], button: ["button"] };
const commands = inTurn();
let [steps, step, status, pressed, passed, fault] = [[], null, null, undefined, false, undefined];

const stepName = () => step.dataset.step;

function report(text, passes = false) {
  passed = passes;
  $("result").classList.toggle("passed", passes);
  setText($("result"), text);
}

function showStatus() {
  if (!status) return;
  const before = fault;
  fault = FAULTS[stepName()]?.map((part) => status.faults[part]).find(Boolean);
  if (stepName() === "microphone") fault ??= status.deafness;
  if (fault || before) report(fault ?? "");
  if (fault || stepName() !== "camera") return;
  report(status.hint ?? (status.hand ? "It sees your hand." : "No hand yet."), Boolean(status.hand) && !status.hint);
}

function handle(message) {
  if (message.kind === "status") {
    const stopped = message.text === "ready" && status?.text !== "ready";
    status = message;
    // Spelling ends by itself when it sees no hand, and aiming may take longer.
    if (stopped && (stepName() === "camera" || !passed) && isActive()) commands(() => change("start"));
    showStatus();
  } else if (stepName() === "word" && message.text) {
    if (message.kind === "partial") report(`${message.text}…`);
    if (message.kind === "word") report(`It read “${message.text}”.`, true);
    if (message.kind === "unsure") report(`It was unsure of “${message.text}”. Try again, more slowly.`);
  } else if (stepName() === "microphone" && ["hearing", "heard"].includes(message.kind) && message.text) {
    report(`It heard “${message.text}”`, true);
  }
}

const isActive = () => WATCHED.includes(stepName());

function showStep(index) {
  step = steps[index];
  pressed = undefined;
  for (const each of document.querySelectorAll("[data-step]")) each.hidden = each !== step;
  setText($("step-count"), `Step ${index + 1} of ${steps.length}`);
  setText($("step-title"), step.dataset.title);
  setText($("next"), index === steps.length - 1 ? "Finish" : "Next");
  $("back").disabled = index === 0;
  $("step-title").focus();
  report("");
  showStatus();
  const command = isActive() ? "start" : "stop";
  commands(() => change(command));
  // If it cannot listen, the status says why.
  if (stepName() === "microphone") commands(() => change("listen", { on: true }).catch(() => {}));
}

async function showPicture() {
  const blob = await (await request("api/preview")).blob();
  if (!blob.size) return;
  URL.revokeObjectURL($("picture").src);
  Object.assign($("picture"), { src: URL.createObjectURL(blob), hidden: false });
}

async function watchButton() {
  const now = (await get("box/try/button")).pressed;
  if (stepName() !== "button") return;
  if (pressed === undefined && !$("result").textContent) report("Waiting for a tap…");
  else if (pressed !== undefined && now !== pressed) report("The button works.", true);
  pressed = now;
}

async function finish() {
  await commands(() => change("stop"));
  await change("box/guided");
  location.href = $("leave").href;
}

export async function startGuide() {
  const hasHelper = document.documentElement.classList.contains("has-helper");
  steps = [...document.querySelectorAll("[data-step]")].filter((each) => hasHelper || each.dataset.step !== "network");
  document.querySelector("[data-step=network]").append($("network"));
  setText($("title"), "Set up");
  setText($("leave"), "Skip");
  $("leave").onclick = (event) => {
    event.preventDefault();
    return finish();
  };
  $("guide").hidden = false;
  $("back").onclick = () => showStep(steps.indexOf(step) - 1);
  onPress($("next"), () => (step === steps.at(-1) ? finish() : showStep(steps.indexOf(step) + 1)));
  onPress($("turn"), turnPicture);
  for (const part of ["speaker", "lights"]) onPress($(`try-${part}`), () => change(`box/try/${part}`));
  const asked = new URLSearchParams(location.search).get("guide");
  showStep(Math.max(steps.findIndex((each) => each.dataset.step === asked), 0));
  follow("events?page&status", handle);
  for (; ; await sleep(POLL_MILLISECONDS)) {
    if (!document.hidden) await { camera: showPicture, button: watchButton }[stepName()]?.().catch(() => {});
  }
}

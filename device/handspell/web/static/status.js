// The status view: checks, latency, the voice and the owner's words.

import { change, get, inTurn, loader } from "./api.js";
import { $, make, onPress, setText } from "./page.js";
import { loadWords } from "./words.js";

const SLOW = "Cannot keep up, so quick letters may be missed. Check cooling and power.";
const speech = $("speech").elements;
const voiceChanges = inTurn();
let shownFaults, settingsVersion;
let [fileChecks, hardwareChecks, unsaved] = [[], [], 0];

function checkRow({ name, result, message }) {
  const row = make("li", result);
  row.append(make("b", "", name), make("span", "result", result), make("span", "message", message));
  return row;
}

export function showFaults({ faults, slow }) {
  const rows = Object.entries(faults)
    .filter(([name]) => name !== "settings") // The checks name each of those.
    .map(([name, message]) => ({ name, result: "failed", message }));
  if (slow) rows.push({ name: "speed", result: "warning", message: SLOW });
  if (shownFaults === (shownFaults = JSON.stringify(rows))) return;
  $("faults").replaceChildren(...rows.map(checkRow));
}

// The files are checked whenever they change. The hardware has to be borrowed, so that waits to be asked for.
function showChecks() {
  const checks = [...fileChecks, ...hardwareChecks];
  const count = (result) => checks.filter((check) => check.result === result).length;
  $("checks").replaceChildren(...checks.map(checkRow));
  if (!hardwareChecks.length) return;
  setText($("checks-note"), `${count("ok")} passed, ${count("warning")} warned, ${count("failed")} failed.`);
}

const loadChecks = loader("checks", ({ checks }) => {
  fileChecks = checks;
  showChecks();
});

onPress($("check"), async () => {
  setText($("checks-note"), "Checking…");
  try {
    ({ checks: fileChecks, hardware: hardwareChecks } = await change("checks"));
    showChecks();
  } catch (error) {
    setText($("checks-note"), error.message);
  }
});

async function plotDelays() {
  const { delays, dropped } = await get("delays");
  const sorted = delays.map(([, read]) => read).sort((a, b) => a - b);
  const percentile = (share) => Math.round(sorted[Math.floor(share * (sorted.length - 1))]);
  const top = Math.ceil((sorted[sorted.length - 1] ?? 100) / 20) * 20;
  ["arrived", "read"].forEach((id, column) => {
    const points = delays.map((delay, index) => [(600 * index) / (delays.length - 1 || 1), 100 - (100 * delay[column]) / top]);
    $(id).setAttribute("points", points.join(" "));
  });
  setText($("plot-top"), `${top} ms`);
  setText(
    $("delay-note"),
    delays.length
      ? `From the sensor, over the last ${delays.length} frames with a hand: median ${percentile(0.5)} ms, ` +
          `95% within ${percentile(0.95)} ms. Frames skipped since the start: ${dropped}.`
      : "Spell something to see how long each frame takes.",
  );
}

setInterval(() => $("status").hidden || document.hidden || plotDelays().catch(() => {}), 1000);

function showLevels() {
  for (const label of document.querySelectorAll("[data-shows]")) setText(label, speech[label.dataset.shows].value);
}

function voiceOptions(voices, chosen) {
  const options = Object.entries(voices).map(([code, name]) => new Option(name, code));
  if (!(chosen in voices)) options.push(Object.assign(new Option(chosen, chosen), { disabled: true }));
  return options.sort((a, b) => a.text.localeCompare(b.text));
}

function showSpeech({ voices, version, ...settings }) {
  settingsVersion = version;
  if (speech.voice.value !== settings.voice) speech.voice.replaceChildren(...voiceOptions(voices, settings.voice));
  for (const [name, value] of Object.entries(settings)) {
    if (!speech[name].matches?.("input:active")) speech[name].value = value;
  }
  showLevels();
}

// While changes are waiting, the controls are ahead of the box.
const loadSpeech = loader("speech", (saved) => unsaved || showSpeech(saved));

async function saveSpeech(fields) {
  try {
    ({ version: settingsVersion } = await change("speech", fields, { seen: settingsVersion }));
    setText($("speech-note"), "Saved.");
  } catch (error) {
    setText($("speech-note"), error.message);
  }
  if (--unsaved === 0) await loadSpeech();
}

$("speech").oninput = showLevels;
$("speech").onchange = ({ target }) => {
  const fields = { [target.name]: target.type === "range" ? target.valueAsNumber : target.value };
  unsaved += 1;
  setText($("speech-note"), "Saving…");
  voiceChanges(() => saveSpeech(fields));
};

export const loadStatus = () => Promise.all([plotDelays(), loadChecks(), loadSpeech(), loadWords()]);

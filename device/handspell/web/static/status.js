// The status view: checks, latency, the voice and the owner's words.

import { get, post } from "./api.js";
import { $, make, onSubmit, setText } from "./page.js";

const SLOW = "Cannot keep up, so quick letters may be missed. Check cooling and power.";
const speech = $("speech").elements;
const [wordList, saveWords] = $("words").elements;
let shownFaults, savedWords = "";

function checkRow({ name, result, message }) {
  const row = make("li", result);
  row.append(make("b", "", name), make("span", "result", result), make("span", "message", message));
  return row;
}

export function showFaults({ faults, slow }) {
  const rows = Object.entries(faults).map(([name, message]) => ({ name, result: "failed", message }));
  if (slow) rows.push({ name: "speed", result: "warning", message: SLOW });
  if (shownFaults === (shownFaults = JSON.stringify(rows))) return;
  $("faults").replaceChildren(...rows.map(checkRow));
}

$("check").onclick = async () => {
  setText($("checks-note"), "Checking…");
  try {
    const { checks } = await (await post("checks")).json();
    const count = (result) => checks.filter((check) => check.result === result).length;
    $("checks").replaceChildren(...checks.map(checkRow));
    setText($("checks-note"), `${count("ok")} passed, ${count("warning")} warned, ${count("failed")} failed.`);
  } catch (error) {
    setText($("checks-note"), error.message);
  }
};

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

async function loadSpeech() {
  const { voices, ...settings } = await get("speech");
  const named = Object.entries({ [settings.voice]: settings.voice, ...voices }).sort((a, b) => a[1].localeCompare(b[1]));
  speech.voice.replaceChildren(...named.map(([code, name]) => new Option(name, code)));
  for (const [name, value] of Object.entries(settings)) speech[name].value = value;
  showLevels();
}

$("speech").oninput = showLevels;
$("speech").onchange = async ({ target }) => {
  setText($("speech-note"), "Saving…");
  const saving = post("speech", { [target.name]: target.type === "range" ? target.valueAsNumber : target.value });
  setText($("speech-note"), await saving.then(() => "Saved.", (error) => error.message));
};

async function loadWords() {
  if (wordList.value !== savedWords) return; // Keeps what is being typed.
  wordList.value = (await get("words")).text;
  savedWords = wordList.value;
  wordList.disabled = saveWords.disabled = false;
}

onSubmit($("words"), async (text) => {
  const { count } = await (await post("words", { text })).json();
  savedWords = text;
  setText($("words-note"), `Saved: ${count} in use.`);
});

export const openStatus = () => Promise.all([plotDelays(), loadSpeech(), loadWords()]);

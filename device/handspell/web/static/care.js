// Looking after the box: its back-up, updates, report and power.

import { change, request } from "./api.js";
import { $, ask, download, onPress, onSubmit, setText, whileBusy } from "./page.js";
import { loadSettings, settingsVersion } from "./settings.js";

const MAX_BACKUP_BYTES = 65_000_000;
const MAX_RELEASE_BYTES = 600_000_000;
const POWER = {
  restart: ["Restart the box?", "It is back in about a minute.", "Restart", "Restarting…"],
  "shut-down": ["Shut the box down?", "To start it again, unplug it and plug it in.", "Shut down", "Shutting down. Unplug it in half a minute."],
  reset: [
    "Erase everything?",
    "Your settings, words, phrases, profiles, keys and Wi-Fi networks go for good. Back up first to keep them.",
    "Erase",
    "Erasing. The box restarts as a new one.",
  ],
};
let [box, sending] = [null, false];

export function showCare(described) {
  // After an update, this page's own scripts are the old ones.
  if (box && described.version !== box.version) location.reload();
  if (box?.helper && described.helper?.boot !== box.helper.boot) setText($("power-note"), "The box has restarted.");
  const before = box?.helper?.update.message;
  box = described;
  setText($("version"), box.version);
  if (!box.helper) return;
  if (!sending && box.helper.update.message !== before) setText($("update-note"), box.helper.update.message);
  if (!$("speaker").ariaBusy && $("speaker") !== document.activeElement) $("speaker").value = box.helper.speaker;
}

// A large file may take longer than `change` waits, and is not worth sending twice.
async function upload(name, file, limit, seen) {
  if (file.size > limit) throw new Error(`That is larger than the limit of ${limit / 1e6} MB.`);
  return (await request(`api/${name}`, { method: "POST", body: file, seen })).json();
}

function onFile(button, input, work) {
  button.onclick = () => button.ariaBusy || input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = "";
    return file && whileBusy(button, () => work(file));
  };
}

async function restore(file) {
  const seen = settingsVersion();
  if (!(await ask("Restore this back-up?", "Its settings, words and profiles replace those of the same names.", "Restore"))) return;
  try {
    const { restored, damaged } = await upload("box/backup", file, MAX_BACKUP_BYTES, seen);
    const left = damaged.length ? ` Left out, as damaged: ${damaged.join(", ")}.` : "";
    setText($("backup-note"), `Restored: ${restored.join(", ") || "nothing"}.${left}`);
  } catch (error) {
    setText($("backup-note"), error.message);
  }
  await loadSettings();
}

async function update(send) {
  const seen = box.version;
  if (!(await ask("Update the box?", "It takes several minutes, and spelling stops for a moment near the end.", "Update"))) return;
  sending = true;
  setText($("update-note"), "Sending…");
  try {
    await send(seen);
    box.helper.update.message = null; // The same outcome as last time is still news.
  } catch (error) {
    setText($("update-note"), error.message);
  } finally {
    sending = false;
  }
}

export function startCare() {
  const today = () => new Date().toLocaleDateString("sv");
  onPress($("back-up"), async () => download(await request("api/box/backup"), `handspell-${today()}.backup`));
  onPress($("report"), async () => download(await request("api/box/report", { method: "POST" }), "handspell-report.json"));
  onFile($("restore"), $("backup-file"), restore);
  onFile($("update-file"), $("release-file"), (file) => update((seen) => upload("box/update/file", file, MAX_RELEASE_BYTES, seen)));
  onSubmit($("update-git"), (url) => update((seen) => change("box/update/git", { url: url.trim() }, { seen })));
  $("speaker").onchange = async () => {
    await whileBusy($("speaker"), () => change("box/speaker", { speaker: $("speaker").value }, { seen: box.helper.speaker }));
    box.helper.speaker = $("speaker").value;
  };
  for (const [name, [question, consequence, action, note]] of Object.entries(POWER)) {
    onPress($(name), async () => {
      const seen = box.helper.boot;
      if (!(await ask(question, consequence, action))) return;
      await change(`box/${name}`, {}, { seen });
      setText($("power-note"), note);
    });
  }
}

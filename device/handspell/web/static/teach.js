// The teach view: profiles, and lessons in the owner's own letters and signs.

import { change, loader, request } from "./api.js";
import { beginLesson } from "./lesson.js";
import { $, ask, download, make, onSend, setText, whileBusy } from "./page.js";

// What the view shows. Each request names this profile and its version, as they were when the owner chose.
let shown = {};

const alone = (work) => whileBusy($("teach"), work);
const save = (action, fields, options) => change(action, fields, options).finally(loadTeach);
const begin = (fields) => beginLesson({ name: shown.name, ...fields }, shown.version);

function letterButton({ label, shown: letter, taught }) {
  const button = make("button", taught ? "taught" : "", letter);
  button.ariaLabel = `${taught ? "Redo" : "Teach"} ${letter}`;
  button.onclick = () => alone(() => begin({ letters: `${label},` }));
  return button;
}

function row(text, action, target, work) {
  const [item, button] = [make("li"), make("button", "", action)];
  button.ariaLabel = `${action} ${target}`;
  button.onclick = () => alone(work);
  item.append(make("span", "", text), button);
  return item;
}

async function forget({ name, version }, text) {
  if (await ask("Forget this sign?", text, "Forget")) await save("profiles/forget", { name, text }, { seen: version });
}

async function remove({ name, version }) {
  if (await ask(`Delete “${name}”?`, "Its letters and signs go for good, unless you have exported it.", "Delete")) {
    await save("profiles/delete", { name }, { seen: version });
  }
}

const signRow = ({ text, is_command }) => row(is_command ? `Command: ${text}` : text, "Forget", text, () => forget(shown, text));
const damagedRow = (profile) => row(profile.fault, "Delete", profile.name, () => remove(profile));

function show(view) {
  const { names, damaged, chosen, name, letters, signs, corrected } = view;
  const isNew = JSON.stringify(view) !== JSON.stringify(shown);
  shown = view;
  if (isNew) {
    $("profile").replaceChildren(new Option("None", ""), ...names.map((each) => new Option(each, each)));
    $("damaged").replaceChildren(...damaged.map(damagedRow));
    $("alphabet").replaceChildren(...letters.map(letterButton));
    $("own-signs").replaceChildren(...signs.map(signRow));
  }
  $("profile").value = name;
  const missing = `The profile “${chosen}” is missing or cannot be read, so none is in use.`;
  setText($("profile-note"), chosen === name ? "A profile holds the places of your joints, and no pictures." : missing);
  for (const part of document.querySelectorAll(".needs-profile")) part.disabled = !name;
  $("undo").hidden = !corrected.length;
  setText($("undo"), `Undo the last correction (${corrected.join(", ")})`);
}

export const loadTeach = loader("profiles", show);

async function exportProfile({ name, version }) {
  await download(await request(`api/profile-file?name=${encodeURIComponent(name)}`, { seen: version }), `${name}.json`);
}

$("teach-all").onclick = () => alone(() => begin({ letters: "" }));
$("undo").onclick = () => alone(() => save("profiles/undo", { name: shown.name }, { seen: shown.version }));
$("profile").onchange = () => alone(() => save("profiles/use", { name: $("profile").value }, { seen: shown.chosen }));
$("delete-profile").onclick = () => alone(() => remove(shown));
$("export").onclick = () => alone(() => exportProfile(shown));
$("import").onclick = () => $("profile-file").click();
for (const button of document.querySelectorAll("[data-command]")) {
  button.onclick = () => alone(() => begin({ command: button.dataset.command }));
}
onSend($("new-sign"), (phrase) => begin({ phrase }));
onSend($("new-profile"), (name) => save("profiles/new", { name }));
$("lesson").addEventListener("close", loadTeach);

$("profile-file").onchange = async ({ target }) => {
  const [body] = target.files;
  const name = body.name.replace(/\.json$/i, "");
  await save(`profile-file?name=${encodeURIComponent(name)}`, {}, { body }).finally(() => (target.value = ""));
};

// The teach view: profiles, and lessons in the owner's own letters and signs.

import { change, loader, request } from "./api.js";
import { beginLesson } from "./lesson.js";
import { $, ask, download, make, onSend, setText, whileBusy } from "./page.js";
import { loadPractices } from "./practice.js";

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

// `actions` has the work of each button, by its text.
function row(text, target, actions) {
  const item = make("li");
  item.append(make("span", "", text));
  for (const [action, work] of Object.entries(actions)) {
    item.append(Object.assign(make("button", "", action), { ariaLabel: `${action} ${target}`, onclick: () => alone(work) }));
  }
  return item;
}

async function forget({ name, version }, question, consequence, target) {
  if (await ask(question, consequence, "Forget")) await save("profiles/forget", { name, ...target }, { seen: version });
}

async function remove({ name, version }) {
  if (await ask(`Delete “${shown.titles[name]}”?`, "All that it has learned goes for good, unless you have exported it.", "Delete")) {
    await save("profiles/delete", { name }, { seen: version });
  }
}

const signRow = ({ text, is_command }) =>
  row(is_command ? `Command: ${text}` : text, text, {
    Redo: () => begin(is_command ? { command: text } : { phrase: text }),
    Forget: () => forget(shown, "Forget this sign?", text, { text }),
  });
const damagedRow = (profile) => row(profile.fault, profile.name, { Delete: () => remove(profile) });

function show(view) {
  const { names, titles, damaged, chosen, name, letters, signs, corrected } = view;
  const isNew = JSON.stringify(view) !== JSON.stringify(shown);
  shown = view;
  if (isNew) {
    $("profile").replaceChildren(new Option("None", ""), ...names.map((each) => new Option(titles[each], each)));
    $("damaged").replaceChildren(...damaged.map(damagedRow));
    $("alphabet").replaceChildren(...letters.map(letterButton));
    $("known").replaceChildren(...letters.filter(({ taught }) => taught).map((each) => new Option(each.shown, each.label)));
    $("own-signs").replaceChildren(...signs.map(signRow));
  }
  $("profile").value = name;
  const missing = `The profile “${chosen}” is missing or cannot be read, so none is in use.`;
  setText($("profile-note"), chosen === name ? "A profile holds the places of your joints, the words that taught it, and no pictures." : missing);
  for (const part of document.querySelectorAll(".needs-profile")) part.disabled = !name;
  $("forgetting").hidden = !$("known").length;
  $("undo").hidden = !corrected.length;
  setText($("undo"), `Undo the last correction (${corrected.join(", ")})`);
}

const loadProfiles = loader("profiles", show);
export const loadTeach = () => Promise.all([loadProfiles(), loadPractices()]);

async function exportProfile({ name, titles, version }) {
  await download(await request(`api/profile-file?name=${encodeURIComponent(name)}`, { seen: version }), `${titles[name]}.json`);
}

$("practise").onclick = () => alone(() => beginLesson({ name: shown.name, learn: $("learn").checked }, undefined, "practice"));
$("forget-letter").onclick = () => {
  const [{ text, value }] = $("known").selectedOptions;
  return alone(() => forget(shown, `Forget your ${text}?`, "It will be read as a stranger's is.", { letter: value }));
};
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

// The settings, as the box lists them. Each is saved as it is changed.

import { change, get, inTurn, loader } from "./api.js";
import { $, make, setText } from "./page.js";

const saving = inTurn();
const controls = new Map();
let version;

export const settingsVersion = () => version;

function control({ kind, choices, min, max }) {
  if (kind === "choice") {
    const select = make("select");
    select.append(...choices.map((choice) => new Option(choice)));
    return select;
  }
  const input = Object.assign(make("input"), { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  if (kind !== "text") input.type = kind;
  if (kind === "number") Object.assign(input, { min, max, step: "any" });
  return input;
}

function valueOf(input, { kind, choices }) {
  if (kind === "checkbox") return input.checked;
  if (kind === "choice") return choices[input.selectedIndex];
  return kind === "number" && input.value ? input.valueAsNumber : input.value;
}

async function save(name, value, note) {
  try {
    ({ version } = await change("settings", { name, value }, { seen: version }));
    note.className = "";
    setText(note, "Saved.");
  } catch (error) {
    note.className = "problem";
    setText(note, error.message);
    controls.get(name).blur();
    await loadSettings();
  }
}

function add(field) {
  let section = [...$("settings").children].find((each) => each.firstChild.textContent === field.section);
  if (!section) (section = $("settings").appendChild(make("details"))).append(make("summary", "", field.section));
  const [label, input, note] = [make("label", "", field.label), control(field), make("small")];
  note.setAttribute("role", "status");
  input.setAttribute("aria-label", field.label);
  input.onchange = () => {
    const value = valueOf(input, field);
    setText(note, "");
    return saving(() => save(field.name, value, note));
  };
  label.append(input, note);
  section.append(label);
  controls.set(field.name, input);
  return input;
}

export const loadSettings = loader("settings", (loaded) => {
  ({ version } = loaded);
  for (const field of loaded.fields) {
    const input = controls.get(field.name) ?? add(field);
    if (field.kind === "checkbox") input.checked = field.value;
    else if (input !== document.activeElement) input.value = field.value;
    if (field.kind === "password") input.placeholder = field.is_set ? "Saved, and not shown" : "";
  }
});

export async function turnPicture() {
  const { fields, version: seen } = await get("settings");
  const { name, value } = fields.find((field) => field.name === "camera.rotation");
  await change("settings", { name, value: (value + 90) % 360 }, { seen });
}

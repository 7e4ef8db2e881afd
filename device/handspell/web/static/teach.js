// The teach view: profiles, and lessons in the owner's own letters and signs.

import { get, post, request } from "./api.js";
import { $, ask, download, make, notify, onSubmit, setText, sleep } from "./page.js";

const POLL_MILLISECONDS = 120;

function letterButton({ label, shown, taught }) {
  const button = make("button", taught ? "taught" : "", shown);
  button.setAttribute("aria-label", `${taught ? "Redo" : "Teach"} ${shown}`);
  button.onclick = () => begin({ letters: `${label},` });
  return button;
}

function signRow({ text, is_command }) {
  const [row, forget] = [make("li"), make("button", "", "Forget")];
  forget.setAttribute("aria-label", `Forget ${text}`);
  forget.onclick = async () => {
    if (await ask("Forget this sign?", text, "Forget")) await change("forget", { text });
  };
  row.append(make("span", "", is_command ? `Command: ${text}` : text), forget);
  return row;
}

async function showProfiles() {
  const { names, name, problem, letters, signs, corrected } = await get("profiles");
  $("profile").replaceChildren(new Option("None", ""), ...names.map((each) => new Option(each, each)));
  $("profile").value = name;
  setText($("profile-note"), problem || "A profile holds the places of your joints, and no pictures.");
  for (const part of document.querySelectorAll(".needs-profile")) part.disabled = !name;
  $("alphabet").replaceChildren(...letters.map(letterButton));
  $("own-signs").replaceChildren(...signs.map(signRow));
  $("undo").hidden = !corrected.length;
  setText($("undo"), `Undo the last correction (${corrected.join(", ")})`);
}

const change = (action, fields) => post(`profiles/${action}`, fields).finally(showProfiles);

function showLesson({ phase, prompt, picture, number, total, cue, verdict }) {
  $("lesson").dataset.phase = phase;
  setText($("prompt"), prompt);
  setText($("cue"), cue);
  setText($("verdict"), verdict);
  setText($("step"), `${number} of ${total}`);
  Object.assign($("steps"), { max: total, value: phase === "done" ? total : number - 1 });
  $("usual-form").hidden = !picture;
  if (picture && !$("usual-form").src.endsWith(`/${picture}.png`)) $("usual-form").src = `letters/${picture}.png`;
  setText($("end-lesson"), phase === "done" ? "Close" : "Stop");
}

// The outline of the hand is borrowed from the captions view for as long as the lesson lasts.
async function followLesson(lesson) {
  $("lesson-pictures").append($("frame"));
  showLesson(lesson);
  $("lesson").showModal();
  while ($("lesson").open && lesson.phase !== "done") {
    await sleep(POLL_MILLISECONDS);
    lesson = await get("lesson").catch(() => lesson);
    if (lesson.prompt) showLesson(lesson);
  }
}

async function begin(fields) {
  await post("lesson", fields);
  await followLesson(await get("lesson"));
}

$("lesson").onclose = async () => {
  $("sight").prepend($("frame"));
  await post("lesson/stop").finally(showProfiles);
};
$("skip").onclick = () => post("lesson/skip");
$("teach-all").onclick = () => begin({ letters: "" });
$("undo").onclick = () => change("undo");
$("profile").onchange = () => change("use", { name: $("profile").value });
for (const button of document.querySelectorAll("[data-command]")) button.onclick = () => begin({ command: button.dataset.command });

onSubmit($("new-sign"), async (phrase) => {
  await begin({ phrase });
  $("new-sign").reset();
});

onSubmit($("new-profile"), async (name) => {
  await change("new", { name });
  $("new-profile").reset();
});

$("export").onclick = async () => download(await request("api/profile-file"), `${$("profile").value}.json`);
$("import").onclick = () => $("profile-file").click();

$("profile-file").onchange = async ({ target }) => {
  const [body] = target.files;
  const name = body.name.replace(/\.json$/i, "");
  const saving = request(`api/profile-file?name=${encodeURIComponent(name)}`, { method: "POST", body });
  await saving.then(() => change("use", { name }), (error) => notify(error.message, 10));
  target.value = "";
};

$("delete-profile").onclick = async () => {
  const name = $("profile").value;
  if (await ask(`Delete “${name}”?`, "Its letters and signs go for good, unless you have exported it.", "Delete")) {
    await change("delete", { name });
  }
};

// A lesson goes on at the box when the page is reloaded.
export async function openTeach() {
  await showProfiles();
  const lesson = await get("lesson");
  if (lesson.phase !== "done") await followLesson(lesson);
}

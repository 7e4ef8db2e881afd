// A lesson's dialog. The box goes on with a lesson only while this page keeps asking after it.

import { change, get, request } from "./api.js";
import { $, onPress, remembered, setText, sleep } from "./page.js";
import { showPractice } from "./practice.js";

const POLL_MILLISECONDS = 120;
const ANSWER_MILLISECONDS = 3000;
const OPENING = { phase: "countdown", title: "Lesson", number: 1, total: 1, cue: "One moment", verdict: "" };

// Kept for this tab alone, so that the lesson comes back after a reload.
const remember = (id) => remembered("lesson", id, "sessionStorage");
let lesson = { id: remember() };

function show(progress) {
  const { phase, title, picture, number, total, kept, cue, verdict } = Object.assign(lesson, progress);
  $("lesson").dataset.phase = phase;
  setText($("prompt"), title);
  $("prompt").style.setProperty("--letters", title.length);
  showPractice(lesson);
  setText($("cue"), cue);
  setText($("verdict"), verdict);
  setText($("step"), `${number} of ${total}`);
  Object.assign($("steps"), { max: total, value: phase === "done" ? kept : number - 1 });
  $("usual-form").hidden = !picture;
  if (picture && !$("usual-form").src.endsWith(`/${picture}.png`)) $("usual-form").src = `letters/${picture}.png`;
  setText($("end-lesson"), ["done", "learning"].includes(phase) ? "Close" : "Stop");
}

function trouble({ status, message }) {
  if (status === 412) return { phase: "done", kept: 0, cue: "The lesson has ended.", verdict: message };
  return { phase: "waiting", cue: "Paused: the box does not answer" };
}

// The outline of the hand is borrowed from the captions view for as long as the lesson lasts.
async function follow(id) {
  const own = (lesson = { id });
  remember(id);
  $("lesson-pictures").append($("frame"));
  show(OPENING);
  $("lesson").showModal();
  for (; lesson === own && own.phase !== "done"; await sleep(POLL_MILLISECONDS)) {
    const progress = document.hidden ? {} : await get(`lesson/${id}`, ANSWER_MILLISECONDS).catch(trouble);
    if (lesson === own) show(progress);
  }
}

const isRunning = ({ id, phase }) => id && phase !== "done";

function pause() {
  if (isRunning(lesson)) request(`api/lesson/${lesson.id}/pause`, { method: "POST", keepalive: true }).catch(() => {});
}

export const hasLesson = () => Boolean(lesson.id);
export const resumeLesson = () => follow(lesson.id);

export async function beginLesson(fields, seen, kind = "lesson") {
  follow((await change(kind, fields, { seen })).id);
}

$("lesson").onclose = () => {
  // If this never arrives, the box stops a lesson that nobody asks after.
  if (isRunning(lesson)) change(`lesson/${lesson.id}/stop`).catch(() => {});
  lesson = {};
  remember("");
  $("sight").prepend($("frame"));
};
// A practice stays open when it is stopped, to show what came of it.
$("end-lesson").onclick = (event) => {
  if (!lesson.practice || !["countdown", "recording"].includes(lesson.phase)) return;
  event.preventDefault();
  return change(`lesson/${lesson.id}/stop`);
};
onPress($("skip"), () => change(`lesson/${lesson.id}/skip`, {}, { seen: lesson.number }));
addEventListener("pagehide", pause);
document.addEventListener("visibilitychange", () => document.hidden && pause());

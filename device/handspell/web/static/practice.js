// Practice: each word's marks in the lesson's dialog, and how the earlier practices went.

import { loader, request } from "./api.js";
import { $, download, make, onSubmit, remembered, setText, whileBusy } from "./page.js";

let shownMarks = "";

// What was asked for, over what was read. A fault is told by a sign as well as by its colour.
function markOf({ wanted, read, remark }) {
  const item = make("li", remark ? "wrong" : "right");
  item.append(make("b", "", wanted || "+"), make("span", "", remark ? `✗ ${read}`.trim() : "✓"));
  item.ariaLabel = remark || `${wanted} was right.`;
  return item;
}

// `practice` is missing in any other lesson.
export function showPractice({ id, phase, practice }) {
  $("lesson").classList.toggle("practice", Boolean(practice));
  const marks = practice?.marks ?? [];
  if (shownMarks !== (shownMarks = JSON.stringify(marks))) $("marks").replaceChildren(...marks.map(markOf));
  setText($("so-far"), practice?.spelled ?? "");
  $("save-practice").hidden = !(phase === "done" && practice?.can_save);
  onSubmit($("save-practice"), (signer) => whileBusy($("save-practice"), () => save(id, signer)));
}

async function save(id, signer) {
  const response = await request(`api/practice/${id}/set?signer=${encodeURIComponent(signer)}`).catch((error) => {
    setText($("verdict"), error.message);
  });
  if (response) await download(response, "practice.zip");
}

function rowOf({ day, accuracy, pace, text }) {
  const [row, right] = [make("tr"), make("td")];
  right.append(Object.assign(make("meter"), { value: accuracy, ariaLabel: text }), ` ${Math.round(100 * accuracy)}%`);
  row.append(make("td", "", day), right, make("td", "", pace ? pace.toFixed(1) : "–"));
  return row;
}

export const loadPractices = loader("practice", ({ practices, weak }) => {
  $("practices").hidden = !practices.length;
  $("practices").tBodies[0].replaceChildren(...practices.map(rowOf));
  setText($("weak"), weak.length ? `To work on: ${weak.join(", ")}` : "");
});

$("learn").checked = remembered("learn") !== "off";
$("learn").onchange = () => remembered("learn", $("learn").checked ? "on" : "off");

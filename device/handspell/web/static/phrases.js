// The saved phrases: a button for each, and the dialog that edits them.

import { change, loader } from "./api.js";
import { $, make, onPress, onSubmit, setText } from "./page.js";
import { say } from "./talk.js";

const MOVED_ON = "Not saved: the phrases were changed elsewhere. Save again to replace them with these.";
let saved = { phrases: [] };

export const loadPhrases = loader("phrases", (loaded) => {
  const isSame = loaded.phrases.join("\n") === saved.phrases.join("\n");
  saved = loaded;
  if (isSame) return;
  const buttons = loaded.phrases.map((phrase) => Object.assign(make("button", "", phrase), { title: phrase, dir: "auto" }));
  for (const button of buttons) onPress(button, () => say(button.textContent));
  $("phrase-list").replaceChildren(...buttons);
});

$("edit-phrases").onclick = () => {
  let seen = saved.version;
  $("phrases-form").elements.text.value = saved.phrases.join("\n");
  setText($("phrases-note"), "");
  onSubmit($("phrases-form"), async (text) => {
    try {
      await change("phrases", { text }, { seen });
      $("phrasing").close();
    } catch (error) {
      setText($("phrases-note"), error.status === 412 ? MOVED_ON : error.message);
    }
    await loadPhrases();
    seen = saved.version;
  });
  $("phrasing").showModal();
};
$("cancel-phrases").onclick = () => $("phrasing").close();

// The share view: the viewer's link, never the owner's.

import { change, loader } from "./api.js";
import { $, ask, onPress, setText } from "./page.js";

const CHECK_MILLISECONDS = 5000;
let shownLink;

// While the box is away, its link may be renewed or its address may change.
export function forgetShare() {
  $("code").hidden = true;
  for (const id of ["viewer-link", "overlay-link"]) {
    $(id).removeAttribute("href");
    setText($(id), "");
  }
  setText($("share-note"), "Waiting for the box…");
}

export const loadShare = loader("share", ({ link, code, open }) => {
  shownLink = link;
  $("code").src = code;
  // A phone that scanned it could not open it.
  $("code").hidden = $("display").hidden = !open;
  for (const [id, href] of [["viewer-link", link], ["overlay-link", link.replace("#", "?overlay#")]]) {
    $(id).href = href;
    setText($(id), href);
  }
  const reach = open ? "on this network" : "on this machine alone, until you run “handspell pair --network”";
  setText($("share-note"), `It reads the captions and does nothing else. It works ${reach}.`);
});

setInterval(() => $("share").hidden || document.hidden || loadShare().catch(forgetShare), CHECK_MILLISECONDS);

onPress($("display"), async () => {
  await change("share/display", {}, { seen: shownLink });
  setText($("display-note"), "The box shows it for a minute.");
});

onPress($("renew"), async () => {
  const seen = shownLink;
  const consequence = "Every screen that uses the old link is cut off, and the conversation ends.";
  if (await ask("Renew the viewer's link?", consequence, "Renew")) await change("share/renew", {}, { seen }).then(loadShare);
});

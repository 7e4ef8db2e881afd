// The share view: the viewer's link, never the owner's.

import { change, loader } from "./api.js";
import { $, ask, onPress, setText } from "./page.js";

let shownLink;

export const loadShare = loader("share", ({ link, code, open }) => {
  shownLink = link;
  $("code").src = code;
  for (const [id, href] of [["viewer-link", link], ["overlay-link", link.replace("#", "?overlay#")]]) {
    Object.assign($(id), { href, textContent: href });
  }
  const reach = open ? "on this network" : "on this machine alone, until you run “handspell pair --network”";
  setText($("share-note"), `It reads the captions and does nothing else. It works ${reach}.`);
});

onPress($("display"), async () => {
  await change("share/display", {}, { seen: shownLink });
  setText($("display-note"), "The box shows it for a minute.");
});

onPress($("renew"), async () => {
  const seen = shownLink;
  const consequence = "Every screen that uses the old link is cut off, and the conversation ends.";
  if (await ask("Renew the viewer's link?", consequence, "Renew")) await change("share/renew", {}, { seen }).then(loadShare);
});

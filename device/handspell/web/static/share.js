// The share view: the viewer's link, never the owner's.

import { get, post } from "./api.js";
import { $, ask, setText } from "./page.js";

export async function openShare() {
  const { link, code, open } = await get("share");
  $("code").src = code;
  for (const [id, href] of [["viewer-link", link], ["overlay-link", link.replace("#", "?overlay#")]]) {
    Object.assign($(id), { href, textContent: href });
  }
  const reach = open ? "on this network" : "on this machine alone, until you run “handspell pair”";
  setText($("share-note"), `It reads the captions and does nothing else. It works ${reach}.`);
}

$("display").onclick = async () => {
  await post("share/display");
  setText($("display-note"), "The box shows it for a minute.");
};

$("renew").onclick = async () => {
  if (!(await ask("Renew the viewer's link?", "Every screen that uses the old link is cut off.", "Renew"))) return;
  await post("share/renew");
  await openShare();
};

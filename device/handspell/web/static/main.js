// The key in the link decides the view: the owner gets the controls, and a viewer the captions alone.

import { RequestError, get, key, persist, request } from "./api.js";
import { arrive, offerCode } from "./arrival.js";
import { Captions, isReply } from "./captions.js";
import { $, download, ignoreDoubleTaps, keepFocus, notify, remembered, setStandingNotice } from "./page.js";
import { follow } from "./stream.js";

const QUIET_MILLISECONDS = 4000;
const OVERLAY_MILLISECONDS = 10_000;
const root = document.documentElement;
const options = new URLSearchParams(location.search);
let captions;

function setTheme(theme) {
  root.dataset.theme = theme;
  $("theme").setAttribute("aria-pressed", theme === "dark");
}

function setScale(scale) {
  root.style.setProperty("--scale", Math.min(Math.max(scale, 0.5), 3));
}

// Gives the page a class once the function returned has not been called for a while.
function whenQuiet(className, milliseconds) {
  let timer;
  return () => {
    root.classList.remove(className);
    clearTimeout(timer);
    timer = setTimeout(() => root.classList.add(className), milliseconds);
  };
}

// Only an owner's screen can hand the box its words after a restart, so a viewer's sends them along to be included.
async function saveTranscript(form) {
  const kept = root.dataset.role === "viewer" ? captions.fromBeforeRestart : [];
  const withKept = kept.length ? { method: "POST", body: JSON.stringify(kept) } : {};
  await download(await request(`transcript.${form}`, withKept), `captions.${form}`);
}

function watch() {
  const stirred = whenQuiet("still", QUIET_MILLISECONDS);
  const captioned = whenQuiet("silent", OVERLAY_MILLISECONDS);
  for (const [id, factor] of [["smaller", 0.8], ["larger", 1.25]]) {
    $(id).onclick = () => {
      setScale(root.style.getPropertyValue("--scale") * factor);
      remembered("scale", root.style.getPropertyValue("--scale"));
    };
  }
  $("fullscreen").hidden = !document.fullscreenEnabled;
  $("fullscreen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
  for (const name of ["pointermove", "keydown"]) addEventListener(name, stirred);
  stirred();
  // An overlay may have been given the owner's key, and is public all the same.
  let sharesReplies = false;
  return follow("events?page", (message) => {
    if (message.kind === "state") sharesReplies = message.share_replies;
    if (isReply(message) ? !message.shared : message.kind === "hearing" && !sharesReplies) return;
    captions.handle(message);
    if (message.text) captioned();
  });
}

async function own() {
  // The address bar may be on a projector, or be copied to share "the page".
  if (remembered("owner", key)) history.replaceState(null, "", location.pathname + (options.has("desk") ? "?desk" : ""));
  if (!options.has("desk")) arrive();
  const { openSigner } = await persist(() => import("./signer.js"));
  return follow("events?page&status", await openSigner(captions));
}

setTheme(options.get("theme") ?? remembered("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
setScale(Number(options.get("size") ?? remembered("scale")) || 1);
root.classList.toggle("overlay", options.has("overlay"));
$("theme").onclick = () => {
  setTheme(root.dataset.theme === "dark" ? "light" : "dark");
  remembered("theme", root.dataset.theme);
};
for (const button of document.querySelectorAll("[data-download]")) button.onclick = () => saveTranscript(button.dataset.download);
addEventListener("hashchange", () => location.reload());
addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message);
  if (event.reason instanceof RequestError) event.preventDefault();
});
ignoreDoubleTaps();
offerCode();
keepFocus();

async function open() {
  const hello = await persist(() => get("hello"));
  if (hello) {
    const owns = hello.role === "owner" && !options.has("overlay");
    root.dataset.role = owns ? "owner" : "viewer";
    captions = new Captions(owns ? "button" : "span");
    $("live").hidden = false;
    await (owns ? own() : watch());
  }
  // The key was refused, at once or when it was renewed.
  delete root.dataset.role;
  setStandingNotice("");
  captions?.clear();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== "unpaired";
}

open();

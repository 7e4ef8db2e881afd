// The page of settings, or with ?guide the guided set-up. Both are the owner's alone.

import { RequestError, get, key, persist } from "./api.js";
import { ownPage } from "./arrival.js";
import { showCare, startCare } from "./care.js";
import { startGuide } from "./guide.js";
import { $, ignoreDoubleTaps, notify, remembered, setStandingNotice, sleep } from "./page.js";
import { loadSettings } from "./settings.js";
import { lastingLink, showNetwork } from "./wifi.js";

const POLL_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 5000;
const root = document.documentElement;
const guided = new URLSearchParams(location.search).has("guide");

root.dataset.theme = remembered("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message);
  if (event.reason instanceof RequestError) event.preventDefault();
});
ignoreDoubleTaps();

function show(box) {
  root.classList.toggle("has-helper", Boolean(box.helper));
  showCare(box);
  if (!box.helper) return;
  showNetwork(box.helper, guided);
  for (const link of document.querySelectorAll(".lasting")) link.href = lastingLink(box.helper, "");
}

const look = () => get("box", PATIENCE_MILLISECONDS);

async function open() {
  if ((await persist(() => get("hello")))?.role !== "owner") return;
  if (remembered("owner", key)) history.replaceState(null, "", location.pathname + location.search);
  $("leave").href = ownPage("./");
  $("guide-again").href = ownPage("box.html?guide");
  await look().then(show, () => {});
  if (guided) startGuide();
  else {
    $("care").hidden = false;
    startCare();
    addEventListener("stale", loadSettings);
    loadSettings();
  }
  for (let box; (box = await persist(look)); ) {
    setStandingNotice("");
    show(box);
    do await sleep(POLL_MILLISECONDS);
    while (document.hidden);
  }
}

// The captions page says how to get a key.
open().then(() => location.replace(location.hash ? `./${location.hash}` : "./"));

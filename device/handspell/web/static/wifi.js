// Choosing a Wi-Fi network or the hotspot. Either takes the box away from this phone, so the page first says where to.

import { change, key } from "./api.js";
import { $, ask, make, onPress, setText, whileBusy } from "./page.js";

const KINDS = { open: "open", other: "not supported" };
const form = $("wifi").elements;
let [box, inGuide, shownNearby, move] = [null, false, "", null];

export const lastingLink = ({ host }, path) => `http://${host}:${location.port}/${path}#${key}`;
const version = () => `${box.boot} ${box.network.changes}`;
const hotspot = () => `“${box.hotspot_name}”, with the password ${box.hotspot_password}`;

function describe({ mode, name, stays_hotspot: stays }) {
  if (mode === "hotspot") return `The box is ${stays ? "staying" : "for now"} a hotspot: ${hotspot()}.`;
  return { wifi: `The box is on “${name}”.`, joining: `Joining “${name}”…`, wired: "The box is on a cable." }[mode] ?? "The box is on no network.";
}

function choice({ name, strength, security }) {
  const button = make("button", "", name);
  button.append(make("span", "", [KINDS[security], `${strength}%`].filter(Boolean).join(", ")));
  button.onclick = () => {
    [form.network.value, form.password.value] = [name, ""];
    form.password.focus();
  };
  return button;
}

export function showNetwork(described, guided) {
  [box, inGuide] = [described, guided];
  const { network } = box;
  // The box can be reached from here, and has dealt with the change: it failed, or this phone has followed it.
  if (move && version() !== move.seen && network.mode !== "joining" && (network.problem || network.mode === move.mode)) move = null;
  $("moving").hidden = !move;
  $("choosing").hidden = Boolean(move) || !network.has_wifi;
  setText($("network-now"), move ? "" : describe(network));
  setText($("network-problem"), move ? "" : network.problem);
  // Signals waver, and the list must not move under a finger.
  const names = JSON.stringify(network.nearby.map(({ name }) => name).sort());
  if (shownNearby !== (shownNearby = names)) $("nearby").replaceChildren(...network.nearby.map(choice));
}

async function moveTo(mode, action, fields, note, seen) {
  await change(`box/${action}`, fields, { seen });
  move = { mode, seen };
  setText($("moving-note"), note);
  $("moved").href = lastingLink(box, inGuide ? "box.html?guide=done" : "box.html");
  showNetwork(box, inGuide);
}

onPress($("scan"), () => change("box/scan"));

onPress($("stay"), async () => {
  const [seen, note] = [version(), `Join this phone to ${hotspot()}.`];
  if (box.network.mode === "hotspot" || (await ask("Become a hotspot?", `The box leaves its Wi-Fi. ${note}`, "Do it"))) {
    await moveTo("hotspot", "hotspot", {}, note, seen);
  }
});

$("wifi").onsubmit = (event) => {
  event.preventDefault();
  const [name, password] = [form.network.value, form.password.value];
  const before = box.network.mode === "hotspot" ? "the hotspot" : "its last network";
  const note =
    `Wait a minute, and join this phone to “${name}”. ` +
    `If the password is wrong, the box goes back to ${before}: join that again, and this page will say so.`;
  return whileBusy($("wifi"), () => moveTo("wifi", "join", { name, password }, note, version()));
};

// The first moments of the captions page: pairing by a typed code, and the way to the guided set-up.

import { change, get, key, persist, request } from "./api.js";
import { $, onSubmit, remembered } from "./page.js";

// The key goes along only if this browser cannot remember it.
export const ownPage = (path) => (remembered("owner") === key ? path : `${path}#${key}`);

export async function arrive() {
  $("settings-link").href = ownPage("box.html");
  const due = await persist(() => get("box/arrival"));
  if (due?.awaited) await change("box/arrival");
  if (due?.guide) location.replace(ownPage("box.html?guide"));
}

export function offerCode() {
  onSubmit($("pair"), async (code) => {
    const { key: given } = await (await request("api/pair", { method: "POST", body: JSON.stringify({ code }) })).json();
    if (location.hash === `#${given}`) location.reload();
    location.hash = given;
  });
}

// Requests to the box. The key travels in a header, never in an address.

import { remembered, setStandingNotice, sleep } from "./page.js";

const ANSWER_MILLISECONDS = 30_000;
const RETRY_MILLISECONDS = 3000;

const inLink = location.hash.slice(1) || new URLSearchParams(location.search).get("key") || remembered("owner") || "";
export const key = inLink.replace(/[^\w-]/g, "");

// A failure to tell the user about. It has a `status` if the box answered.
export class RequestError extends Error {}

// `seen` is the version of the target that the page showed. If that is out of date, the window gets a "stale" event.
export async function request(path, { seen, ...options } = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...options.headers };
  if (seen !== undefined) headers["If-Match"] = `"${encodeURIComponent(seen)}"`;
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new RequestError("The box does not answer.");
  });
  if (response.status === 412) dispatchEvent(new Event("stale"));
  if (!response.ok) throw Object.assign(new RequestError((await response.json()).error), { status: response.status });
  return response;
}

export async function get(name, milliseconds = ANSWER_MILLISECONDS) {
  return (await request(`api/${name}`, { signal: AbortSignal.timeout(milliseconds) })).json();
}

// Gives a function that loads something and shows it. An answer that a later request has overtaken is not shown.
export function loader(name, show) {
  let newest;
  return async () => {
    const answer = (newest = get(name));
    const loaded = await answer;
    if (answer === newest) show(loaded);
    else await newest;
  };
}

// So that a full room does not come back in one instant.
const pause = () => sleep(500 + 1500 * Math.random());

// Every change goes through here. The box makes it once, however often it has to be sent.
// A `patient` one waits for the box to come back; any other would be a surprise by then, and soon gives up.
export async function change(name, fields = {}, { seen, patient = false, body = JSON.stringify(fields) } = {}) {
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const deadline = patient ? Infinity : Date.now() + RETRY_MILLISECONDS;
  for (; ; await pause()) {
    try {
      const signal = AbortSignal.timeout(ANSWER_MILLISECONDS);
      return await (await request(`api/${name}`, { method: "POST", body, headers, seen, signal })).json();
    } catch (error) {
      if (![undefined, 429, 503].includes(error.status) || Date.now() > deadline) throw error;
    }
  }
}

// Gives a function that runs each piece of work after the one before has ended.
export function inTurn() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}

// Tries until it works, as a screen may be switched on before the box. Only a refused key ends it.
export async function persist(work) {
  for (; ; await pause()) {
    try {
      return await work();
    } catch (error) {
      if (error.status === 401) return null;
      setStandingNotice(error.status ? error.message : "Reconnecting…");
    }
  }
}

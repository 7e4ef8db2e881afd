// Requests to the box. The key travels in a header, never in an address.

import { notify, remembered, sleep } from "./page.js";

const SILENCE_MILLISECONDS = 25_000; // The box sends something at least every 10 s.

const inLink = location.hash.slice(1) || new URLSearchParams(location.search).get("key") || remembered("owner") || "";
export const key = inLink.replace(/[^\w-]/g, "");

export async function request(path, options = {}) {
  const headers = { Authorization: `Bearer ${key}`, ...options.headers };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The box does not answer.");
  });
  if (!response.ok) throw Object.assign(new Error((await response.json()).error), { status: response.status });
  return response;
}

export const get = async (name) => (await request(`api/${name}`)).json();

export const post = (name, fields = {}) => request(`api/${name}`, { method: "POST", body: JSON.stringify(fields) });

// Tries until it works, as a screen may be switched on before the box. Only a refused key ends it.
export async function persist(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (error.status === 401) return null;
      notify(error.status ? error.message : "Reconnecting…");
      await sleep(500 + 1500 * Math.random()); // So that a full room does not come back in one instant.
    }
  }
}

// EventSource would give up after an error page, and never notices a connection that has silently died.
export function follow(path, onMessage) {
  let lastId = "";
  return persist(async () => {
    const connection = new AbortController();
    let watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
    try {
      const response = await request(path, { headers: { "Last-Event-ID": lastId }, signal: connection.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      notify("");
      for (let unfinished = ""; ; ) {
        const { value, done } = await reader.read();
        if (done) throw new Error("The stream ended.");
        clearTimeout(watchdog);
        watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
        const blocks = (unfinished + value).split("\n\n");
        unfinished = blocks.pop();
        for (const block of blocks) {
          lastId = block.match(/^id: (.*)/m)?.[1] ?? lastId;
          const data = block.match(/^data: (.*)/m);
          if (data) onMessage(JSON.parse(data[1]));
        }
      }
    } finally {
      clearTimeout(watchdog);
      connection.abort();
      onMessage({ kind: "disconnected", text: "" });
    }
  });
}

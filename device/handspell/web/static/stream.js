// The box's messages. EventSource would give up after an error page, and never notices a connection that has died.

import { persist, request } from "./api.js";
import { setStandingNotice } from "./page.js";

const SILENCE_MILLISECONDS = 25_000; // The box sends something at least every 10 s.

let connection;
let lastId = "";
let conversationMinutes = 0;
let activeAt = Date.now();

// A refusal shows that the page is behind, perhaps because its connection has died.
addEventListener("stale", () => connection?.abort("stale"));

async function read(path, onMessage) {
  const { signal } = (connection = new AbortController());
  let watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
  try {
    const response = await request(path, { headers: { "Last-Event-ID": lastId }, signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    setStandingNotice("");
    for (let unfinished = ""; ; ) {
      const { value, done } = await reader.read();
      if (done) throw new Error("The stream ended.");
      clearTimeout(watchdog);
      watchdog = setTimeout(() => connection.abort(), SILENCE_MILLISECONDS);
      const blocks = (unfinished + value).split("\n\n");
      unfinished = blocks.pop();
      for (const block of blocks) take(block, onMessage);
    }
  } catch (error) {
    if (signal.reason !== "stale") throw error;
  } finally {
    clearTimeout(watchdog);
    connection.abort();
  }
}

function take(block, onMessage) {
  lastId = block.match(/^id: (.*)/m)?.[1] ?? lastId;
  const data = block.match(/^data: (.*)/m);
  if (!data) return;
  const message = JSON.parse(data[1]);
  if (message.kind === "state") conversationMinutes = message.minutes;
  if (message.ref) activeAt = Date.now();
  onMessage(message);
}

// A screen that is cut off ends the conversation by its own clock. If it was wrong, the box sends it again.
function endIfQuiet(onMessage) {
  if (!conversationMinutes || Date.now() - activeAt < conversationMinutes * 60_000) return;
  lastId = "";
  onMessage({ kind: "clear", text: "" });
}

export function follow(path, onMessage) {
  return persist(async () => {
    try {
      for (;;) await read(path, onMessage);
    } finally {
      onMessage({ kind: "disconnected", text: "" });
      endIfQuiet(onMessage);
    }
  });
}

// Small tools for the page. Text goes in through textContent alone, so it can never become markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Setting the same text again would make a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let noticeTimer;

export function notify(message, seconds) {
  clearTimeout(noticeTimer);
  setText($("notice"), message);
  if (seconds) noticeTimer = setTimeout(notify, seconds * 1000, "");
}

export function ask(question, consequence, action) {
  setText($("question"), question);
  setText($("consequence"), consequence);
  setText($("agree"), action);
  $("ask").returnValue = "";
  $("ask").showModal();
  return new Promise((resolve) => ($("ask").onclose = () => resolve($("ask").returnValue === "yes")));
}

export async function download(response, name) {
  const href = URL.createObjectURL(await response.blob());
  Object.assign(make("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    work(form.elements.text.value);
  };
}

// A browser that blocks storage throws; the page then works without remembering.
export function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(name, value);
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

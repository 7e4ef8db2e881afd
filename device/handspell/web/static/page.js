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

const NOTICE_MILLISECONDS = 8000;
let [standingNotice, noticeTimer] = ["", null];

// For as long as something is so, such as a lost connection. A passing notice covers it for a while.
export function setStandingNotice(message) {
  standingNotice = message;
  if (!noticeTimer) setText($("notice"), message);
}

export function notify(message) {
  clearTimeout(noticeTimer);
  setText($("notice"), message);
  noticeTimer = setTimeout(() => {
    noticeTimer = null;
    setText($("notice"), standingNotice);
  }, NOTICE_MILLISECONDS);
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

// The element shows that it is waiting for the box, and starts nothing else meanwhile.
export async function whileBusy(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}

export function onPress(button, work) {
  button.onclick = () => whileBusy(button, work);
}

export function onSubmit(form, work) {
  form.onsubmit = (event) => {
    event.preventDefault();
    work(form.elements.text.value);
  };
}

// The field is emptied at once, so nothing is sent twice and typing can go on. Text that is refused comes back.
export function onSend(form, work) {
  const field = form.elements.text;
  onSubmit(form, async (text) => {
    form.reset();
    try {
      await work(text);
    } catch (error) {
      field.value = `${text} ${field.value}`.trim();
      throw error;
    }
  });
}

const DOUBLE_TAP_MILLISECONDS = 400;
const DOUBLE_TAP_PIXELS = 30;

// The second tap of two lands on whatever the first has put there, which nobody has had time to see. So does a held key.
export function ignoreDoubleTaps() {
  let first = { timeStamp: -Infinity };
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event) => {
    if (!event.detail || !event.target.closest("button:not(.tools *)")) return;
    const near = Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < DOUBLE_TAP_PIXELS;
    if (near && event.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS) ignore(event);
    else first = event;
  };
  addEventListener("click", onClick, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && ignore(event), true);
}

// When an update replaces or hides what has the focus, the focus goes to its like, or else stays near.
export function keepFocus() {
  const nameOf = (element) => element.ariaLabel ?? element.textContent;
  let last;
  addEventListener("pointerdown", () => (last = null), true);
  addEventListener("focusin", ({ target }) => {
    const around = [];
    for (let holder = target.parentElement; holder; holder = holder.parentElement) around.push(holder);
    last = { target, around, name: nameOf(target) };
  });
  new MutationObserver(() => {
    if (!last || ![document.body, last.target].includes(document.activeElement) || last.target.offsetParent) return;
    if (last.target.isConnected && last.target.getClientRects().length) return;
    for (const holder of last.around) {
      const shown = [...holder.querySelectorAll("button:enabled, [tabindex]")].filter((each) => each.offsetParent);
      const next = shown.find((each) => nameOf(each) === last.name) ?? holder.querySelector("#scroller");
      // Never to another button, which the next key would press.
      if (next?.offsetParent) return next.focus({ preventScroll: true });
      if (holder.matches(".view") && holder.offsetParent) return Object.assign(holder, { tabIndex: -1 }).focus({ preventScroll: true });
    }
    last = null;
  }).observe(document.querySelector("main"), { childList: true, subtree: true, attributeFilter: ["hidden"] });
}

// A browser that blocks storage throws; the page then works without remembering.
export function remembered(name, value, storage = "localStorage") {
  try {
    if (value !== undefined) window[storage].setItem(name, value);
    return window[storage].getItem(name);
  } catch {
    return null;
  }
}

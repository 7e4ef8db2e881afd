// The other person's newest words: shown from their start, and pointed to when they are out of sight.

import { $ } from "./page.js";

const SMALLEST_PIXELS = 17;
const NEAR_PIXELS = 12;
const TITLE = document.title;
const scroller = $("scroller");
let newest = null;
let followed = true;
let blurring;
let placedAt = 0; // Where this page last scrolled to. Anywhere else but the end is the reader's doing.

const isFollowing = () => [0, placedAt].some((top) => Math.abs(scroller.scrollTop - top) < NEAR_PIXELS);

// The browser shifts the scroll as the words change, so this is asked first. Asking costs a layout.
export function beforeChange(isReply) {
  if (newest || isReply) followed = isFollowing();
}

function fit(element) {
  element.style.fontSize = "";
  let size = parseFloat(getComputedStyle(element).fontSize);
  while (element.offsetHeight > 0.85 * scroller.clientHeight && size > SMALLEST_PIXELS) {
    element.style.fontSize = `${(size = Math.max(0.88 * size, SMALLEST_PIXELS))}px`;
  }
}

function place() {
  if (!newest?.offsetHeight) return;
  fit(newest);
  scroller.scrollTop = 0;
  const hidden = scroller.getBoundingClientRect().top - newest.getBoundingClientRect().top;
  if (hidden > 0) scroller.scrollTop = -Math.ceil(hidden) - 4;
  placedAt = scroller.scrollTop;
}

// Half of an older reply can say the opposite of the whole, so it is blurred until the reader scrolls to it.
function blurCutReply() {
  const { top } = scroller.getBoundingClientRect();
  const following = isFollowing();
  for (const reply of $("log").querySelectorAll(".reply")) {
    reply.classList.toggle("cut", following && reply !== newest && reply.getBoundingClientRect().top < top - 2);
  }
}

// Once a frame at most, as it costs a layout.
export function afterChange() {
  cancelAnimationFrame(blurring);
  if ($("log").querySelector(".reply")) blurring = requestAnimationFrame(blurCutReply);
}

function markUnseen(unseen) {
  $("new-reply").hidden = !unseen;
  document.title = unseen ? `● They answered · ${TITLE}` : TITLE;
}

// `element` has just been added or changed. A reader who has scrolled back is left there.
export function showReply(element, isFinal) {
  newest = element;
  if (followed) place();
  if (!isFinal || (followed && !document.hidden && !$("live").hidden && !document.querySelector("dialog[open]"))) return;
  markUnseen(true);
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(150);
}

// The signer has gone on, so the end matters again.
export function leaveReply() {
  if (newest && followed) scroller.scrollTop = placedAt = 0;
  newest = null;
}

export function forgetReplies() {
  leaveReply();
  markUnseen(false);
}

function seeIfCaughtUp() {
  afterChange();
  if (isFollowing() && !document.hidden && !$("live").hidden) markUnseen(false);
}

$("new-reply").onclick = () => {
  if ($("live").hidden) document.querySelector("[data-view=live]").click();
  scroller.scrollTop = 0;
  place();
  markUnseen(false);
  scroller.focus({ preventScroll: true });
};
scroller.addEventListener("scroll", seeIfCaughtUp);
document.addEventListener("visibilitychange", seeIfCaughtUp);
document.addEventListener("close", seeIfCaughtUp, true);
new ResizeObserver(() => {
  if (isFollowing()) place();
  seeIfCaughtUp();
}).observe(scroller);

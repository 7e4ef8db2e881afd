"""What a person, or a poor network, does to the page in a browser."""

import time

from axe_playwright_python.sync_playwright import Axe

PHONE, HALL = (360, 740), (1920, 1080)


def button(page, name, within="body"):
    return page.locator(within).get_by_role("button", name=name, exact=True).last


def press(page, name, within="body"):
    """With the keyboard, as a test's clicks come so fast that the page would take them for double taps."""
    target = button(page, name, within)
    target.and_(page.locator(":enabled:not([aria-busy], [aria-busy] *)")).wait_for()
    target.press("Enter")


def double_tap(page, target, in_between):
    """The taps are stamped 0.2 s apart, however long `in_between` waits for the first to take effect."""
    target.scroll_into_view_if_needed()
    place, now, devtools = target.bounding_box(), time.time(), page.context.new_cdp_session(page)
    point = {"x": place["x"] + place["width"] / 2, "y": place["y"] + place["height"] / 2}

    def tap(at):
        for kind in "mousePressed", "mouseReleased":
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": at}
            devtools.send("Input.dispatchMouseEvent", event | point)

    tap(now)
    in_between()
    tap(now + 0.2)


class SlowLink:
    """Holds the page's requests to one address until `deliver`."""

    def __init__(self, page, name):
        self.pending, self._page, self._pattern = [], page, f"**/api/{name}"
        page.route(
            self._pattern, lambda route: self.pending.append(route) if self._is_delayed(route) else route.fallback()
        )

    def deliver(self, lose_answers=False):
        while not self.pending:
            self._page.wait_for_timeout(5)
        pending, self.pending = self.pending, None
        for route in pending:
            if lose_answers:
                route.fetch()
                route.abort()
            else:
                route.continue_()

    def _is_delayed(self, route):
        return self.pending is not None and route.request.method == "POST"


def stop_following(page):
    """The page hears of no more changes, as on a connection that has silently died, until it connects again."""
    page.evaluate("window.deafen()")


# Runs before the page's own scripts. It also takes the chance out of the wait before a retry.
SETUP_SCRIPT = """
Math.random = () => -0.3;
const realFetch = fetch;
window.fetch = async (path, options) => {
  const response = await realFetch(path, options);
  if (!path.startsWith("events") || !response.ok) return response;
  let deaf = false;
  window.deafen = () => void (deaf = true);
  const transform = (chunk, stream) => deaf || stream.enqueue(chunk);
  return new Response(response.body.pipeThrough(new TransformStream({ transform })));
};
"""


def downloaded(page, name):
    """The file's name and text."""
    with page.expect_download() as download:
        press(page, name)
    return download.value.suggested_filename, download.value.path().read_text()


def audit(page):
    findings = Axe().run(page)
    assert findings.violations_count == 0, findings.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

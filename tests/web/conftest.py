import itertools
import shutil
import time
from collections import deque
from functools import partial

import pytest
from fakes import wait_for
from fakes.box import Box
from fakes.browsing import PHONE, SETUP_SCRIPT, press
from fakes.reader import ScriptedReader
from fakes.visitor import Visitor, free_port

from handspell.appliance.settings import WebSettings, load_settings
from handspell.events import Letter, Word
from handspell.web import server
from handspell.web.pairing import Pairing


class PromptedReader(ScriptedReader):
    """Also gives whole words that a test hands it."""

    def __init__(self):
        super().__init__()
        self.waiting = deque()
        self._words = 1_000_000  # Apart from the ids of those words.

    def feed(self, rgb, seconds):
        return [*super().feed(rgb, seconds), *(self.waiting.popleft() for _ in range(len(self.waiting)))]


class ServedBox(Box):
    """A box that is spelling, with its page on loopback, and a visitor for each key."""

    def serve(self, port=None, show_link=None):
        self.port, self._ids, self.reader = port or free_port(), itertools.count(1), PromptedReader()
        self.boot(load_settings().changed("spelling", always=True))
        self.said, say = [], self.service.speech.say

        def note(text, skippable=False, spelled=False):
            self.said += [] if text == "ready" else [text if spelled else f"<{text}>"]
            say(text, skippable, spelled)

        self.service.speech.say = note
        self.server = server.CaptionServer(self.service, WebSettings(port=self.port), show_link)
        self.service.broadcast.add(self.server)
        return self

    def restart(self, meanwhile=lambda: None):
        self.close()
        meanwhile()
        self.serve(self.port)
        wait_for(lambda: self.server.address)

    def pair(self):
        keys = Pairing()
        keys.save()
        self.owner, self.viewer = Visitor(self.port, keys.owner_key), Visitor(self.port, keys.viewer_key)
        wait_for(lambda: self.server.address)
        return self

    def spell(self, *texts, kind="word", alternatives=()):
        """Returns once the server has them. In `said`, they are bare, and written text is in angle brackets."""
        for text in texts:
            letters = tuple(Letter(letter, 1.0, 2.0, 0.9) for letter in text)
            self._deliver(
                self.reader.waiting.append, Word(kind, text, 2.0, next(self._ids), 1.0, 0.9, alternatives, letters)
            )

    def emit(self, *texts):
        """As `spell`, but to the server alone."""
        for text in texts:
            self._deliver(self.server.on_event, Word("word", text, 2.0, next(self._ids), 1.0, 0.9, (), ()))

    def let_pass(self, seconds):
        self.service.call(partial(self.service.modes.advance, time.monotonic() + seconds))

    def cut_off(self, page):
        """Until `page.context.set_offline(False)`."""
        page.context.set_offline(True)
        for stream in list(self.server.site.streams):
            stream.connection.stream.io_loop.add_callback(stream.hang_up)
        page.get_by_text("Reconnecting…").wait_for()

    def transcripts(self):
        """The owner's and the viewer's."""
        return tuple(visitor.ask("/transcript.txt").text for visitor in (self.owner, self.viewer))

    def _deliver(self, send, word):
        last = self.server.site.captions.last
        send(word)
        wait_for(lambda: self.server.site.captions.last > last)


@pytest.fixture
def unserved(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(server, "TICKS_A_HEARTBEAT", 200)
    box = ServedBox(tmp_path, monkeypatch)
    yield box
    box.close()


@pytest.fixture
def box(unserved):
    return unserved.serve().pair()


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a link on a screen of its own. Any error in a script fails the test."""
    pages, errors = [], []

    def visit(link, size=(1280, 720), **options):
        pages.append(page := browser.new_page(viewport={"width": size[0], "height": size[1]}, **options))
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(SETUP_SCRIPT)
        page.goto(link)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert not errors


@pytest.fixture
def phone(box, visit):
    """Opens the owner's link on a phone, at the view with this name."""

    def phone(view=None):
        page = visit(box.owner.link, PHONE)
        page.locator("#green span:not(:empty)").wait_for()
        if view:
            press(page, view, "nav")
        return page

    return phone

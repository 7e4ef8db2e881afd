import itertools
import shutil

import pytest
from fakes import wait_for
from fakes.box import Box
from fakes.process import Pi
from fakes.visitor import Visitor, free_port

from handspell.appliance.settings import WebSettings
from handspell.events import Word
from handspell.web import server
from handspell.web.pairing import Pairing


class ServedBox(Box):
    """A box that is spelling, with its page on loopback, and a visitor for each key."""

    def serve(self, port=None, show_link=None):
        self.port, self._ids = port or free_port(), itertools.count(1)
        self.boot(always=True)
        self.server = server.CaptionServer(self.service, WebSettings(port=self.port), show_link)
        self.service.broadcast.add(self.server)
        return self

    def pair(self):
        keys = Pairing()
        keys.save()
        self.owner, self.viewer = Visitor(self.port, keys.owner_key), Visitor(self.port, keys.viewer_key)
        wait_for(lambda: self.server.address)
        return self

    def emit(self, *texts, kind="word", alternatives=()):
        """Returns once the server has them."""
        for text in texts:
            last = self.server.site.captions.last
            self.server.on_event(Word(kind, text, 2.0, next(self._ids), 1.0, 0.9, alternatives, ()))
            wait_for(lambda last=last: self.server.site.captions.last > last)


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


@pytest.fixture
def pi(tmp_path):
    with Pi(tmp_path) as pi:
        yield pi


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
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
        page.goto(link)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not errors

import json
import logging
import socket
from pathlib import Path

import cv2
import numpy as np
import pytest
import smbus2
from click.testing import CliRunner
from fakes import wait_for
from fakes.oled import Oled
from fakes.visitor import Visitor, answers, free_port

from handspell.appliance.oled import OledListener
from handspell.appliance.settings import DisplaySettings, load_settings, parse_settings, settings_path
from handspell.cli import main
from handspell.hardware import display
from handspell.hardware.display import Screen, draw
from handspell.speech.voice import Voice
from handspell.user_words import load_words, words_path
from handspell.web import guard, server
from handspell.web.pairing import link, new_key, pairing_path
from handspell.web.streams import MAX_STREAMS

READS = ["/events", "/transcript.txt", "/transcript.vtt", "/api/hello"]
OWNER_READS = [
    f"/api/{name}" for name in ("preview", "phrases", "delays", "speech", "words", "share", "bones", "checks")
]
CONTROLS = ["start", "stop", "discard", "delete", "repeat", "clear", "correct", "reply", "checks", "speech", "words"]
CONTROLS += ["say", "listen", "whole-lines", "line/speak", "complete", "completions", "phrases"]
CONTROLS += ["put-back", "restore", "numbers", "symbol", "space", "join", "split"]


def pair(*options):
    result = CliRunner().invoke(main, ["pair", "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def listening_on(port):
    """As the kernel has it."""
    rows = [row.split() for name in Path("/proc/net").glob("tcp*") for row in name.read_text().splitlines()]
    return [row[1].partition(":")[0] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]


def test_pairing_opens_a_running_page_to_the_network_and_local_closes_it(unserved):
    port = unserved.serve().port
    assert wait_for(lambda: listening_on(port)) == ["0100007F"]
    assert Visitor(port).ask("/events?key=").status == 401
    keys = pair()
    wait_for(lambda: listening_on(port) == ["00000000"])
    assert Visitor(port, keys["viewer_key"]).get("hello") == {"role": "viewer"}
    assert pair() == keys
    assert pair("--local")["owner_url"] == f"http://127.0.0.1:8355/#{keys['owner_key']}"
    wait_for(lambda: listening_on(port) == ["0100007F"])
    assert pair("--renew", "viewer")["network"] is False
    assert pairing_path().stat().st_mode & 0o077 == 0


def test_pair_prints_each_link_under_a_code_that_scans():
    keys = pair("--port", "9000")
    lines = CliRunner().invoke(main, ["pair", "--port", "9000"]).stdout.splitlines()
    for url in keys["viewer_url"], keys["owner_url"]:
        end = start = lines.index(url)
        while "█" in lines[start - 1] or "▀" in lines[start - 1]:
            start -= 1
        lit = [[mark in half for mark in row] for row in lines[start:end] for half in ("█▀", "█▄")]
        assert scanned(np.array(lit[:-1])) == url and ":9000/#" in url


def scanned(lit):
    picture = np.kron(np.pad(lit, 4, constant_values=True), np.full((8, 8), 255)).astype(np.uint8)
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', '{"version": 1, "owner_key": "", "viewer_key": "x"}'])
def test_a_damaged_file_of_keys_admits_nobody_and_is_replaced_only_on_request(box, content):
    pairing_path().write_text(content)
    assert box.owner.ask("/api/hello").status == Visitor(box.port).ask("/api/hello?key=").status == 401
    refused = CliRunner().invoke(main, ["pair"])
    assert refused.exit_code == 1 and "pairing.json" in refused.stderr and pairing_path().read_text() == content
    assert Visitor(box.port, pair("--renew", "both", "--local")["owner_key"]).get("hello") == {"role": "owner"}


def test_nothing_is_served_without_a_key_and_the_viewer_only_reads(box):
    box.emit("secret")
    for stranger in Visitor(box.port), Visitor(box.port, "wrong"), Visitor(box.port, box.owner.key[:-1]):
        assert {stranger.ask(path).status for path in READS + OWNER_READS} == {401}
        assert {stranger.post(name).status for name in CONTROLS} == {401}
    assert {box.viewer.ask(path).status for path in OWNER_READS} == {403}
    assert {box.viewer.post(name).status for name in [*CONTROLS, "share/renew", "share/display"]} == {403}
    assert box.viewer.ask("/transcript.txt").text == "secret\n" and box.status.mode == "spelling"
    assert Visitor(box.port).ask("/../pairing.py").status == 404


def test_a_viewer_gets_captions_but_no_reply_status_or_hand(box):
    viewer, owner = Visitor(box.port).follow(f"/events?status&key={box.viewer.key}"), box.owner.follow("/events?status")
    box.owner.post("reply", text="private")
    box.show("h")
    wait_for(lambda: any(message.get("hand") for message in owner.messages) and viewer.texts("partial"))
    box.show("i ")
    assert wait_for(viewer.texts) == wait_for(owner.texts) == ["hi"]
    assert {message["kind"] for message in viewer.messages} == {"partial", "word"}
    assert all({"kind", "text", "time"} <= message.keys() for message in owner.messages)
    assert owner.texts("reply") == ["private"] and "private" not in box.viewer.ask("/transcript.vtt").text


@pytest.mark.parametrize("role", ["owner", "viewer"])
def test_renewing_a_key_cuts_off_its_screens_and_no_others(box, role):
    streams = {"owner": box.owner.follow(), "viewer": box.viewer.follow()}
    pair("--renew", role)
    wait_for(lambda: streams[role].ended)
    box.emit("after")
    assert streams.pop(role).texts() == [] and wait_for(streams.popitem()[1].texts) == ["after"]
    assert getattr(box, role).ask("/events").status == 401


def test_other_sites_are_refused_even_with_the_key(box):
    for name, value in [("Origin", "http://example.org"), ("Origin", "null"), ("Sec-Fetch-Site", "cross-site")]:
        assert box.owner.ask("/api/stop", b"{}", {name: value}).status == 403
    assert box.owner.ask("/transcript.txt", headers={"Host": "example.org"}).status == 403
    assert box.owner.ask("/transcript.txt", headers={"Host": "pi.local", "Origin": "http://pi.local"}).status == 200
    followed = Visitor(box.port).ask("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert followed.status == 200 and "frame-ancestors 'none'" in followed.headers["Content-Security-Policy"]


def test_bad_requests_get_a_reason_and_no_key_reaches_the_log(box, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    path = f"/api/reply?key={box.owner.key}"
    for body in (
        b"",
        b"[",
        b"[]",
        b"\xff",
        b"[" * 5000,
        b'{"text": 5}',
        b'{"text": " "}',
        b'{"text": "%s"}' % (b"x" * 501),
    ):
        response = box.owner.ask(path, body)
        assert response.status == 400 and json.loads(response.text)["error"]
    assert box.owner.ask(path, b"", {"Content-Length": "99999999999"}).status == 413
    assert box.owner.post("correct", ref="gone-1", text="x").status == 412
    for body in b"{}", b"[5]", b"[" * 5000, b'["\xff"]':
        assert box.owner.ask("/api/restore", body).status == box.viewer.ask("/transcript.txt", body).status == 400
    monkeypatch.setattr(box.server.site.captions, "reply", lambda text: {}[text])
    assert box.owner.ask(path, b'{"text": "private"}').status == 500
    assert "KeyError" in caplog.text and box.owner.key not in caplog.text and "private" not in caplog.text


def test_the_limits_on_screens_connections_and_requests(box, monkeypatch):
    monkeypatch.setitem(MAX_STREAMS, "viewer", 1)
    streams = [box.viewer.follow()]
    assert box.viewer.ask("/events").status == 503
    streams.append(box.owner.follow())
    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(server, "MAX_CONNECTIONS", 2)
        box.owner.get("hello")
    monkeypatch.setattr(guard, "MAX_REQUESTS", 5)
    assert 429 in [box.owner.ask("/api/hello").status for _ in range(12)]
    box.emit("still")
    assert [wait_for(stream.texts) for stream in streams] == [["still"]] * 2


def test_a_stalled_viewer_holds_up_nobody_and_is_dropped(box, monkeypatch):
    stalled = box.viewer.send("/events")
    wait_for(lambda: box.server.site.streams)
    reading = box.viewer.follow()
    words = [f"{number}{'x' * 50_000}" for number in range(30)]  # More than the kernel will hold for it.
    box.emit(*words)
    wait_for(lambda: reading.texts() == words)
    monkeypatch.setattr(server, "TICKS_A_HEARTBEAT", 5)
    wait_for(lambda: len(box.server.site.streams) == 1 and reading.beats)
    assert not reading.ended
    stalled.close()


def test_a_stream_resumes_after_the_last_word_that_it_had(box):
    before = box.viewer.follow()
    box.emit("one")
    wait_for(before.texts)
    last_id = before.last_id
    box.emit("two", "three")
    after = box.viewer.follow(headers={"Last-Event-ID": last_id})
    assert wait_for(lambda: len(after.texts()) > 1 and after.texts()) == ["two", "three"]


def test_a_taken_port_stops_nothing_and_is_used_once_free(unserved, caplog):
    with socket.create_server(("127.0.0.1", 0)) as other:
        box = unserved.serve(other.getsockname()[1])
        box.show("ok ")
        assert wait_for(box.words) == ["ok"]
        wait_for(lambda: f"port {box.port}" in caplog.text)
    assert wait_for(box.pair().viewer.follow().texts) == ["ok"]
    assert caplog.text.count("No captions page") == 1


def test_run_serves_the_last_word_of_a_file_paired_after_it_started(pi):
    port, clip = free_port(), Path(server.__file__).parents[1] / "assets/demo.mp4"
    run = pi.start("run", "--camera", str(clip), "--always", "--port", str(port), real_reader=True)
    wait_for(lambda: answers(port))
    key = pair("--local")["viewer_key"]
    stream = Visitor(port).follow(f"/events?key={key}")
    printed, logged = run.communicate(timeout=60)
    wait_for(lambda: stream.ended)
    assert run.returncode == 0 and stream.texts() == printed.split() != []
    assert key not in logged and "Traceback" not in logged


def test_the_voice_is_changed_at_once_and_saved_with_the_comments(box):
    settings_path().write_bytes(
        b"\xef\xbb\xbf# mine\r\n[Speech]\r\nVolume = 90 # quiet\r\n\r\n[lights]\r\nred = 25\r\n"
    )
    assert box.owner.post("speech", volume=40, voice="en-gb").status == 200
    saved, content = load_settings(), settings_path().read_bytes()
    assert saved.speech == box.service.speech.settings and (saved.speech.volume, saved.speech.voice) == (40, "en-gb")
    assert not saved.problems and content.startswith(b"# mine\r\n[Speech]\r\nVolume = 40 # quiet\r\n")
    for wrong in {"volume": 201}, {"volume": True}, {"voice": "--help"}, {"card": "x"}:
        assert box.owner.post("speech", **wrong).status == 409
    assert settings_path().read_bytes() == content
    settings_path().write_text("[speech\n")
    assert "not saved" in box.owner.post("speech", volume=50).text and settings_path().read_text() == "[speech\n"


def test_words_are_saved_as_typed_and_a_file_that_cannot_be_shown_is_kept(box):
    assert box.owner.post("words", text="# family\nJosé, Anna").status == 200
    assert load_words() == ("jose", "anna") and box.owner.get("words")["text"] == "# family\nJosé, Anna"
    words_path().write_bytes(b"PK\3\4\0\0")
    assert "not a text file" in box.owner.post("words", text="").text and words_path().read_bytes() == b"PK\3\4\0\0"


def test_the_display_shows_the_viewer_link_on_request_until_spelling_starts(unserved, tmp_path, monkeypatch):
    glass, oled = Oled(), OledListener(DisplaySettings())
    (tmp_path / "i2c-1").touch()
    monkeypatch.setattr(display, "DEVICES", tmp_path)
    monkeypatch.setattr(smbus2, "SMBus", glass.bus)
    oled.interval = 0.05
    box = unserved.serve(show_link=oled.show_link).pair()
    assert "no display" in box.owner.post("share/display").text
    box.service.broadcast.add(oled)
    wait_for(lambda: glass.pixels.any())
    assert not scanned(glass.pixels) and box.owner.key not in box.owner.ask("/api/share").text
    assert box.owner.post("share/display").status == 200
    assert wait_for(lambda: scanned(glass.pixels)) == box.viewer.link
    box.show("a")
    wait_for(lambda: not scanned(glass.pixels))


def test_the_longest_address_still_scans_from_the_display():
    longest = link("192.168.100.100", 65535, new_key())
    lit = np.array(draw(Screen(link=longest)))
    assert scanned(lit[:, 28:100]) == longest and (~lit[:, 28:100]).any(axis=1).sum() == 58


def test_a_mistyped_password_is_not_repeated():
    (problem,) = parse_settings("[mqtt]\npassword = 4711").problems
    assert "mqtt.password" in problem and "4711" not in problem


@pytest.mark.parametrize("how", ["correct", "clear"])
def test_a_word_that_was_taken_back_leaves_the_display_and_is_not_repeated(box, how):
    stream, cat, later = box.owner.follow(), Voice().wav("cat", spelled=True), Voice().wav("later")
    box.show("cat ")
    wait_for(lambda: stream.texts() and cat in box.card.sounds())
    assert box.owner.post(how, ref=stream.last_id, text="").status == 200
    wait_for(lambda: not box.status.word)
    box.owner.post("repeat")
    box.service.say("later")
    wait_for(lambda: later in box.card.sounds())
    assert box.card.sounds().count(cat) == 1

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from handspell.events import Word
from handspell.web import captions as module
from handspell.web.captions import Captions


def with_words(*texts, captions=None, kind="word"):
    captions = captions or Captions()
    for text in texts:
        captions.add(Word(kind, text, 2.0, 1, 1.0, 0.9, (), ()))
    return captions


def read(captions, last_id):
    """The messages that a viewer gets on connecting, and the id that it would come back with."""
    place = captions.resume(last_id)
    stream = b"id: %s\n" % captions.ref(place).encode()
    while place < captions.last:
        batch, place = captions.after(place, replies=False)
        stream += batch
    messages = [json.loads(data) for data in re.findall(rb"(?m)^data: (.*)", stream)]
    return messages, re.findall(rb"(?m)^id: (.*)", stream)[-1].decode()


@given(st.lists(st.one_of(st.text(), st.integers(0, 450), st.none())))
def test_whenever_a_viewer_comes_back_it_misses_and_repeats_nothing(steps):
    captions, said, seen = Captions(), [], []
    _, last_id = read(captions, None)
    for step in [*steps, None]:
        if step is None:
            messages, last_id = read(captions, last_id)
            seen += [message["text"] for message in messages]
        else:
            texts = [step] if isinstance(step, str) else list(map(str, range(step)))
            with_words(*texts, captions=captions).reply("not for viewers")
            said += texts
    assert seen == said


def test_a_viewer_of_an_earlier_run_gets_all_of_this_one():
    _, last_id = read(with_words("a", "b"), None)
    assert [message["text"] for message in read(with_words("c", "d", "e"), last_id)[0]] == ["c", "d", "e"]


def test_only_the_newest_entries_are_kept(monkeypatch):
    monkeypatch.setattr(module, "MAX_ENTRIES", 3)
    captions = with_words(*"abcde")
    assert captions.transcript("txt", replies=True) == b"c d e\n"
    assert [message["text"] for message in read(captions, "old-1")[0]] == ["c", "d", "e"]


def test_what_was_corrected_removed_or_cleared_is_not_sent_to_a_latecomer():
    captions = with_words("helo", "oops", kind="unsure")
    for number, text in (1, "first"), (1, "hello"), (2, ""):
        captions.correct(captions.ref(number), text)
    messages = [(message["kind"], message["text"]) for message in read(captions, None)[0]]
    assert messages == [("word", "hello"), ("correction", "hello"), ("correction", "")]
    assert captions.transcript("txt", replies=True) == b"hello\n"
    captions.clear()
    assert [message["kind"] for message in read(captions, None)[0]] == ["clear"]
    assert captions.transcript("txt", replies=True) == b""


def test_transcripts_are_timed_from_their_start_and_leave_out_unsure_words(monkeypatch):
    clock = iter([100, 102, 103, 104, 105, 130])
    with monkeypatch.context() as patch:
        patch.setattr(module, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
        captions = with_words("wrld", captions=with_words("hi", "anna"), kind="unsure")
        captions.reply("<b> -->")
        with_words("bye", captions=captions)
    assert captions.transcript("txt", replies=False) == b"hi anna\nbye\n"
    assert captions.transcript("txt", replies=True) == b"hi anna\nReply: <b> -->\nbye\n"
    assert captions.transcript("vtt", replies=True).decode().split("\n\n") == [
        "WEBVTT",
        "00:00:01.000 --> 00:00:04.500\nhi anna",
        "00:00:05.000 --> 00:00:09.500\nReply: &lt;b&gt; --&gt;",
        "00:00:29.000 --> 00:00:31.500\nbye",
        "",
    ]

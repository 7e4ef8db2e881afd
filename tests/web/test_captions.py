import json
import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from handspell.events import Word
from handspell.web import captions as module
from handspell.web.captions import Captions


def with_words(*texts, captions=None, kind="word"):
    captions = captions or Captions()
    for text in texts:
        captions.add(Word(kind, text, 2.0, 1, 1.0, 0.9, (), ()))
    return captions


def read(captions, last_id, page=False):
    """The messages that a viewer gets on connecting, and the id that it would come back with."""
    stream, place = captions.resume(last_id)
    while place < captions.last:
        batch, place = captions.after(place, owner=False, page=page)
        stream += batch
    messages = [json.loads(data) for data in re.findall(rb"(?m)^data: (.*)", stream)]
    return messages, re.findall(rb"(?m)^id: (.*)", stream)[-1].decode()


def kinds_and_texts(captions, last_id=None, page=False):
    return [(message["kind"], message["text"]) for message in read(captions, last_id, page)[0]]


def revise(captions, number, **changes):
    return captions.revise(replace(captions.line(captions.ref(number)), **changes))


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


def test_a_viewer_of_an_earlier_run_keeps_its_words_only_if_the_conversation_goes_on():
    earlier = with_words("a", "b")
    _, last_id = read(earlier, None)
    assert kinds_and_texts(with_words("c", captions=Captions(earlier.bookmark)), last_id) == [("word", "c")]
    earlier.end_conversation()
    assert kinds_and_texts(with_words("c", captions=Captions(earlier.bookmark)), last_id) == [
        ("clear", ""),
        ("word", "c"),
    ]


def test_of_the_lines_handed_back_after_a_restart_the_latest_of_the_present_conversation_stand():
    earlier = with_words("ended")
    ended = earlier.line(earlier.ref(1))
    earlier.end_conversation()
    with_words("helo", "oops", captions=earlier)
    old = [earlier.line(earlier.ref(number)) for number in (3, 4)]
    new = [revise(earlier, 3, text="hello"), revise(earlier, 4, removed=True)]
    for screens in (old, new), (new, old):
        captions = with_words("now", captions=Captions(earlier.bookmark))
        for lines in (*screens, [ended, replace(ended, ref=captions.ref(captions.last), version=9)]):
            captions.restore(lines)
        assert captions.transcript("txt", owner=True) == b"hello now\n"
        assert kinds_and_texts(captions, page=True) == [("word", "now"), ("word", "hello"), ("correction", "")]


def test_only_the_newest_entries_are_kept(monkeypatch):
    monkeypatch.setattr(module, "MAX_ENTRIES", 3)
    captions = with_words(*"abcde")
    assert captions.transcript("txt", owner=True) == b"c d e\n"
    assert [text for _, text in kinds_and_texts(captions, captions.ref(0))] == ["c", "d", "e"]


def test_what_was_corrected_removed_or_cleared_is_not_sent_to_a_latecomer():
    captions = with_words("helo", "oops", kind="unsure")
    revise(captions, 1, kind="word", text="first")
    revise(captions, 1, text="hello")
    revise(captions, 2, removed=True)
    assert kinds_and_texts(captions) == [("word", "hello"), ("correction", "hello"), ("correction", "")]
    assert captions.transcript("txt", owner=True) == b"hello\n"
    captions.clear()
    assert kinds_and_texts(captions) == [] and kinds_and_texts(captions, captions.ref(1)) == [("clear", "")]
    assert captions.transcript("txt", owner=True) == b""


def test_transcripts_are_timed_from_their_start_and_leave_out_unsure_words(monkeypatch):
    clock = iter([100, 102, 103, 104, 105, 130])
    with monkeypatch.context() as patch:
        patch.setattr(module, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
        captions = with_words("wrld", captions=with_words("hi", "anna"), kind="unsure")
        captions.reply("<b> -->")
        with_words("bye", captions=captions)
    assert captions.transcript("txt", owner=False) == b"hi anna\nbye\n"
    assert captions.transcript("txt", owner=True) == b"hi anna\nReply: <b> -->\nbye\n"
    assert captions.transcript("vtt", owner=True).decode().split("\n\n") == [
        "WEBVTT",
        "00:00:01.000 --> 00:00:04.500\nhi anna",
        "00:00:05.000 --> 00:00:09.500\nReply: &lt;b&gt; --&gt;",
        "00:00:29.000 --> 00:00:31.500\nbye",
        "",
    ]

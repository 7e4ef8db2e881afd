from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from media.samples import ffmpeg, word

from handspell.media.subtitles import LINE_CHARACTERS, cues, srt, webvtt

WORDS = [word("hi", 0.5, 1.0), word("ana", 1.5, 2.25, "unsure"), word("bye", 3599.9996, 3601)]


def test_srt():
    assert srt(WORDS) == "1\n00:00:00,500 --> 00:00:03,750\nhi [ana?]\n\n2\n01:00:00,000 --> 01:00:02,500\nbye\n\n"


def test_webvtt():
    assert webvtt([word("a<b&", 0, 1)]) == "WEBVTT\n\n00:00:00.000 --> 00:00:02.500\na&lt;b&amp;\n\n"
    assert webvtt([]) == "WEBVTT\n\n"


@pytest.mark.parametrize(("writer", "suffix"), [(srt, "srt"), (webvtt, "vtt")])
def test_ffmpeg_reads_them_back(tmp_path, writer, suffix):
    (tmp_path / f"a.{suffix}").write_text(writer(WORDS))
    back = ffmpeg("-i", tmp_path / f"a.{suffix}", "-f", "srt", "-", capture_output=True, text=True).stdout
    assert back == srt(WORDS)


@pytest.mark.parametrize(("writer", "suffix"), [(srt, "srt"), (webvtt, "vtt")])
def test_with_no_word_ffmpeg_still_takes_them_and_nothing_shows(tmp_path, writer, suffix):
    (tmp_path / f"a.{suffix}").write_text(writer([]), encoding="utf-8")
    back = ffmpeg("-i", tmp_path / f"a.{suffix}", "-f", "srt", "-", capture_output=True, text=True).stdout
    assert not "".join(back.splitlines()[2:]).strip()


@given(st.lists(st.tuples(st.text("abc", min_size=1, max_size=20), st.floats(0, 3), st.floats(0.1, 5))))
def test_lines_keep_every_word_and_never_overlap(spelled):
    words, clock = [], 0.0
    for text, pause, length in spelled:
        words.append(word(text, clock + pause, clock := clock + pause + length))
    lines = cues(words)
    assert " ".join(line.text for line in lines).split() == [text for text, _, _ in spelled]
    assert all(line.start < line.end and len(line.text) <= LINE_CHARACTERS for line in lines)
    assert all(line.end <= following.start for line, following in pairwise(lines))

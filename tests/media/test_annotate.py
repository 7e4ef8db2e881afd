import os
import resource
import signal

import numpy as np
import pytest
from media.samples import ffmpeg, looks_like, quadrants, word

from handspell.events import Event
from handspell.media import MediaError, annotate
from handspell.media.annotate import annotate_photo, annotating_video
from handspell.media.drawing import annotated
from handspell.media.photos import load_photo
from handspell.media.videos import read_frames
from handspell.vision.hand import Hand

GREY = np.full((360, 640, 3), 128, np.uint8)
HAND = Hand(np.random.default_rng(0).uniform(150, 250, (21, 3)).astype(np.float32))


def changed(picture):
    return (picture != GREY).any(2)


def test_the_skeleton_letter_and_caption_each_have_their_place():
    assert not changed(annotated(GREY, None, "", "")).any()
    skeleton = changed(annotated(GREY, HAND, "", ""))
    assert all(skeleton[round(y), round(x)] for x, y, _ in HAND.points)
    assert not skeleton[:140].any()
    assert not skeleton[260:].any()
    assert changed(annotated(GREY, HAND, "b", ""))[:140].any()
    assert changed(annotated(GREY, None, "", "bear"))[300:].any()
    assert (GREY == 128).all()


def test_a_long_caption_keeps_its_end_in_the_picture():
    picture = annotated(GREY, None, "", "x" * 80 + " bear")
    assert not changed(picture)[:, [0, -1]].any()
    assert np.array_equal(picture, annotated(GREY, None, "", "yyy" + "x" * 80 + " bear"))
    assert not np.array_equal(picture, annotated(GREY, None, "", "x" * 80 + " beat"))


def test_a_photo(tmp_path):
    annotate_photo(tmp_path / "a.PNG", GREY, HAND, "b")
    assert np.array_equal(load_photo(tmp_path / "a.PNG"), annotated(GREY, HAND, "b", "b"))
    with pytest.raises(MediaError, match=r"must be named \.jpg"):
        annotate_photo(tmp_path / "a.mp4", GREY, HAND, "b")


def test_uneven_frames_keep_their_times_and_ffmpeg_plays_the_copy(tmp_path, capfd):
    with annotating_video(tmp_path / "a.mp4", 10) as copy:
        for seconds, flip in [(0, 1), (0.3, -1), (0.31, -1), (0.4, 1)]:
            copy.add(quadrants()[::flip], seconds, None, [])
        copy.finish([])
    upright = [looks_like(rgb, quadrants()) for rgb, _ in read_frames(tmp_path / "a.mp4")]
    assert upright == [True, True, True, False, True]
    ffmpeg("-xerror", "-i", tmp_path / "a.mp4", "-f", "null", "-")
    assert capfd.readouterr().err == ""
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_the_caption_follows_the_events(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(annotate, "annotated", lambda rgb, hand, *texts: drawn.append(texts) or rgb)
    steps = [[Event("partial", "h", 0)], [word("hi", 0, 1)], [Event("partial", "yo", 2)], [word("yo", 2, 3, "unsure")]]
    with annotating_video(tmp_path / "a.mp4", 1) as copy:
        for seconds, events in [*enumerate(steps), (9, []), (10, [Event("partial", "a", 10)])]:
            copy.add(quadrants(), seconds, None, events)
        copy.finish([word("a", 9, 10)])
    assert drawn == [("h", "h_"), ("", "hi"), ("o", "hi yo_"), ("", "hi [yo?]"), ("", ""), ("", "a")]


def test_a_failed_write_is_reported_and_leaves_the_old_file(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    noise = np.random.default_rng(0).integers(0, 256, (30, 360, 640, 3), np.uint8)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(MediaError, match="disk"), annotating_video(tmp_path / "a.mp4", 1) as copy:
            for seconds, rgb in enumerate(noise):
                copy.add(rgb, seconds, None, [])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_folder_name_that_would_crash_opencv_is_refused(tmp_path):
    (folder := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    with pytest.raises(MediaError, match="UTF-8"), annotating_video(folder / "a.mp4", 10) as copy:
        copy.add(quadrants(), 0, None, [])
        copy.finish([])

import os
import resource
import signal

import av
import numpy as np
import pytest
from media.samples import ffmpeg, looks_like, quadrants, word

from handspell.events import Event
from handspell.media import MediaError, annotate
from handspell.media.annotate import annotate_photo, annotating_video
from handspell.media.drawing import annotated
from handspell.media.photos import load_photo
from handspell.media.videos import open_video, read_frames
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
        for seconds, flip in [(0, 1), (0.3, -1), (0.41, -1), (0.9, 1)]:
            copy.add(quadrants()[::flip], seconds, None, [])
        copy.finish([])
    frames = list(read_frames(tmp_path / "a.mp4"))
    assert [seconds for _, seconds in frames] == pytest.approx([0, 0.3, 0.41, 0.9])
    assert [looks_like(rgb, quadrants()) for rgb, _ in frames] == [True, False, False, True]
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
        with (
            pytest.raises(MediaError, match="cannot be written: file too large"),
            annotating_video(tmp_path / "a.mp4", 1) as copy,
        ):
            for seconds, rgb in enumerate(noise):
                copy.add(rgb, seconds, None, [])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_any_folder_name(tmp_path):
    (folder := tmp_path / os.fsdecode(b"10:30 %d caf\xe9")).mkdir()
    with annotating_video(folder / "a.mp4", 10) as copy:
        copy.add(quadrants(), 0, None, [])
        copy.finish([])
    assert looks_like(next(read_frames(folder / "a.mp4"))[0], quadrants())


def copied(source, target):
    video = open_video(source)
    with annotating_video(target, video.rate, video.sound) as copy:
        for rgb, seconds in video.frames:
            copy.add(rgb, seconds, None, [])
        copy.finish([])
    return target


def beep(path):
    """When the sound is loud, on the pictures' clock."""
    raw = ffmpeg("-i", path, "-ac", 1, "-ar", 8000, "-f", "f32le", "-", capture_output=True).stdout
    loud = np.flatnonzero(np.abs(np.frombuffer(raw, np.float32)) > 0.03) / 8000
    return loud[0], loud[-1]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("phone.mov", "-c:a aac -ar 48000 -ac 2"),
        ("camcorder.mts", "-c:v libx264 -c:a ac3 -ac 6"),
        ("browser.webm", "-c:v libvpx -c:a libopus"),
        ("old.mkv", "-c:a pcm_u8 -ar 8000"),
        ("old.wmv", ""),
    ],
)
@pytest.mark.parametrize("late", ["sound", "pictures"])
def test_the_copy_is_h264_with_its_sound_in_step(tmp_path, name, options, late):
    pictures = "-itsoffset", 0.5 * (late == "pictures"), "-f", "lavfi", "-i", "testsrc2=s=96x64:r=10:d=2"
    sound = "-itsoffset", 0.5 * (late == "sound"), "-f", "lavfi", "-i", "sine=d=0.5,adelay=1000,apad=pad_dur=0.5"
    ffmpeg(*pictures, *sound, "-fps_mode", "passthrough", *options.split(), tmp_path / name)
    copy = copied(tmp_path / name, tmp_path / "copy.mp4")
    with av.open(copy) as written:
        assert [stream.cctx.name for stream in written.streams] == ["h264", "aac"]
    assert beep(copy) == pytest.approx((1.5, 2) if late == "sound" else (0.5, 1), abs=0.06)


@pytest.mark.parametrize(("height", "width"), [(65, 97), (1, 1), (1280, 1)])
def test_an_odd_size(tmp_path, height, width):
    with annotating_video(tmp_path / "a.mp4", 10) as copy:
        copy.add(np.full((height, width, 3), (200, 40, 40), np.uint8), 0, None, [])
        copy.finish([])
    even = np.full((height + height % 2, width + 1, 3), (200, 40, 40))
    assert looks_like(next(read_frames(tmp_path / "a.mp4"))[0], even)

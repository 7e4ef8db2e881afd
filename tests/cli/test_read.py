"""The command's own logic, with scripted readers. The last tests put the real ones behind it."""

import json
import os
import pty
import shutil
import subprocess
import sys
import termios
import wave
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from fakes.pupil import FPS, SIZE, save_clip, save_photo
from media.samples import ffmpeg, quadrants, rotate, word
from PIL import Image
from rendered_hand import spell

from handspell.cli import main
from handspell.cli import read as read_command
from handspell.events import Event
from handspell.hardware.speaker import Speaker, SpeechError
from handspell.media import DEMO_CLIP
from handspell.media.photos import load_photo
from handspell.media.videos import read_frames
from handspell.speech.voice import Voice


class ScriptedReader:
    """Sees "hi", a doubtful "zq", and then "a" still in progress, unless the picture is black."""

    hand = None

    def __init__(self, settings):
        ScriptedReader.spelling = settings.spelling
        self.hint, self._seconds, self._pending = None, -1, []

    def feed(self, rgb, seconds):
        assert seconds > self._seconds
        self._seconds = seconds
        if not rgb.any():
            self.hint = "too dark"
            return []
        self._pending = [word("a", 0.7, 0.9)]
        script = {0.3: word("hi", -0.1, 0.3), 0.6: word("zq", 0.4, 0.6, "unsure"), 0.8: Event("unheard-of", "x", 0.8)}
        return [script[round(seconds, 1)]] if round(seconds, 1) in script else []

    def finish(self):
        events, self._seconds, self._pending = self._pending, -1, []
        return events


class ScriptedPhotoReader:
    def __init__(self, settings):
        pass

    def read(self, rgb, digits=False):
        return SimpleNamespace(text=("2" if digits else "v") if rgb.any() else "", confidence=0.87654, hand=None)


def read(*arguments):
    return CliRunner().invoke(main, ["read", *map(str, arguments)], catch_exceptions=False)


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def sound(path):
    with wave.open(str(path)) as file:
        return file.readframes(file.getnframes())


def spoken(*words):
    return b"".join(Voice().wav(text, spelled=True)[44:] for text in words)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(read_command, "build_reader", ScriptedReader)
    monkeypatch.setattr(read_command, "build_photo_reader", ScriptedPhotoReader)
    monkeypatch.chdir(tmp_path)
    picture = Image.fromarray(quadrants())
    picture.save("photo.jpg")
    picture.save("clip.gif", save_all=True, append_images=[picture.rotate(i * 9) for i in range(1, 10)], duration=100)
    Image.new("RGB", (64, 64)).save("black.png")
    return tmp_path


@pytest.fixture
def played(monkeypatch):
    sounds = []
    monkeypatch.setattr(Speaker, "play", lambda self, wav: sounds.append(wav[44:]))
    return sounds


def test_one_file_prints_only_its_text(files):
    assert read("photo.jpg").output == "v\n"
    assert read("photo.jpg", "--digits").output == "2\n"


def test_several_files_are_named(files):
    assert read("photo.jpg", "clip.gif", "black.png").stdout == "photo.jpg: v\nclip.gif: hi a\nblack.png:\n"


def test_an_unsure_word_is_shown_apart_from_the_text(files):
    result = read("clip.gif")
    assert (result.stdout, result.exit_code) == ("hi a\n", 0)
    assert 'unsure of "zq" at 0.4 s' in result.stderr


def test_no_hand_is_not_an_error_and_comes_with_the_hint(files):
    ffmpeg("-f", "lavfi", "-i", "color=s=64x64:r=10:d=0.5", "dark.mp4")
    result = read("dark.mp4")
    assert (result.stdout, result.stderr, result.exit_code) == ("\n", "dark.mp4: no hand seen (too dark)\n", 0)


def test_json(files):
    photo, clip, black = records(read("--json", "./photo.jpg", "clip.gif", "black.png"))
    assert photo == {"file": "./photo.jpg", "text": "v", "letters": [dict(text="v", start=0, end=0, confidence=0.877)]}  # noqa: C408
    assert clip["text"] == "hi a"
    assert [(letter["text"], letter["start"]) for letter in clip["letters"]] == [("h", 0), ("i", 0.1), ("a", 0.7)]
    assert clip["unsure"] == [{"text": "zq", "start": 0.4, "end": 0.6, "confidence": 0.9}]
    assert black == {"file": "black.png", "text": "", "letters": []}


def test_each_bad_file_gets_one_line_and_the_rest_are_read(files):
    Path("empty.mp4").touch()
    Path("notes.txt").write_text("hello")
    Path("cut.jpg").write_bytes(Path("photo.jpg").read_bytes()[:-60])
    causes = {"empty.mp4": "empty", "gone.png": "no such file", "notes.txt": "not a photo", "cut.jpg": "truncated"}
    result = read(*causes, "photo.jpg")
    assert (result.stdout, result.exit_code) == ("photo.jpg: v\n", 1)
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert line.startswith(f"Error: {name}: ")
        assert cause in line.removeprefix(f"Error: {name}")
    shapes = [list(record) for record in records(read("--json", *causes, "photo.jpg"))]
    assert shapes == [["file", "error"]] * 4 + [["file", "text", "letters"]]


def test_a_video_that_fails_midway_leaves_nothing_behind(files):
    whole = Path("clip.gif").read_bytes()
    Path("bad.gif").write_bytes(whole[: len(whole) * 3 // 4] + b"\0;")
    bad, good = records(read("--json", "bad.gif", "clip.gif", "--annotate", "out", "--srt", "out"))
    assert "damaged" in bad["error"]
    assert good["text"] == "hi a"
    assert sorted(os.listdir("out")) == ["clip.annotated.mp4", "clip.srt"]  # noqa: PTH208


def test_other_files_in_a_folder_are_skipped_with_a_note(files):
    Path("labels.csv").write_text("file,letter")
    Path("photo.jpg").rename("scan")
    result = read(".")
    assert (result.stdout, result.exit_code) == ("./black.png:\n./clip.gif: hi a\n./scan: v\n", 0)
    assert "Skipped ./labels.csv" in result.stderr


def test_a_folder_with_nothing_to_read_fails(files):
    Path("in").mkdir()
    assert read("in").exit_code == 1
    Path("in/notes.txt").write_text("hello")
    assert read("in").exit_code == 1


def test_odd_names_stay_on_one_line_and_exact_in_json(files):
    name = os.fsdecode("é \n\x1b[2J".encode() + b"\xff.jpg")
    shutil.copy("photo.jpg", name)
    assert read(name, "photo.jpg").stdout.splitlines()[0] == "é ??[2J?.jpg: v"
    assert records(read("--json", name))[0]["file"] == name


def test_the_options_stand_over_the_settings(files, home):
    def spelling(*options):
        assert read("clip.gif", *options).exit_code == 0
        return ScriptedReader.spelling.literal, ScriptedReader.spelling.profile, ScriptedReader.spelling.model_path

    assert spelling() == (False, "", None)
    assert spelling("--literal", "--profile", "ben", "--model", "a.tflite") == (True, "ben", files / "a.tflite")
    (home / "settings.toml").write_text('[spelling]\nliteral = true\nprofile = "anna"\nmodel = "b.tflite"\n')
    assert spelling() == (True, "anna", home / "b.tflite")
    assert spelling("--no-literal", "--profile", "", "--model", "") == (False, "", None)


def test_a_mistake_in_the_settings_is_named_once(files, home, played):
    (home / "settings.toml").write_text("[signs]\nno = 7\n")
    assert read("clip.gif", "--speak").stderr.count("signs.no") == 1


def test_an_odd_name_for_a_result_cannot_command_the_terminal(files):
    assert "so a?]0;b?.srt must" in read(".", "--srt", "a\x1b]0;b\a.srt").stderr


def test_nor_can_a_folder_or_label_to_record(files):
    arguments = ["record", "set\a", "--signer", "bo", "--labels", "\x1b]0;x\a", "--camera", "clip.gif"]
    printed = CliRunner().invoke(main, arguments).stderr
    assert "in set?/bo" in printed and ": ?]0;x?" in printed and not {"\a", "\x1b"} & set(printed)


def test_subtitles_and_copies_of_one_file(files):
    assert read("clip.gif", "--srt", "a.srt", "--vtt", "new/a.vtt", "--annotate", "a.mp4").exit_code == 0
    assert Path("a.srt").read_text() == "1\n00:00:00,000 --> 00:00:02,400\nhi [zq?] a\n\n"
    assert Path("new/a.vtt").read_text().startswith("WEBVTT\n\n00:00:00.000")
    assert len(list(read_frames("a.mp4"))) == 10
    result = read("photo.jpg", "--annotate", "a.png", "--srt", "b.srt")
    assert (load_photo("a.png") != load_photo("photo.jpg")).any()
    assert "a photo has no subtitles" in result.stderr


def test_several_files_fill_a_folder_and_equal_names_do_not_clash(files):
    Path("in/deep").mkdir(parents=True)
    for name in ("in/deep/v1.2.gif", "in/clip.gif"):
        shutil.copy("clip.gif", name)
    assert read("in", "clip.gif", "photo.jpg", "--srt", "out", "--annotate", "copies").exit_code == 0
    assert {str(path) for path in Path().rglob("*.srt")} == {"out/clip.srt", "out/clip-2.srt", "out/deep/v1.2.srt"}
    assert Path("copies/photo.annotated.jpg").exists()
    assert read("in", "--srt", "one.srt").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("photo.jpg --annotate photo.jpg --overwrite", "one of the files to read"),
        ("photo.jpg --annotate link.jpg --overwrite", "one of the files to read"),
        ("--annotate photo.jpg black.png", "already exists"),
        ("--srt photo.jpg clip.gif", "already exists"),
        ("--wav photo.jpg clip.gif", "not a .wav"),
        ("clip.gif --srt photo.jpg/a.srt", "cannot be written"),
    ],
)
def test_no_file_is_lost(files, arguments, cause):
    Path("link.jpg").symlink_to("photo.jpg")
    before = Path("photo.jpg").read_bytes()
    result = read(*arguments.split())
    assert result.exit_code == 1
    assert cause in result.stderr
    assert Path("photo.jpg").read_bytes() == before


def test_two_results_cannot_share_a_name(files):
    result = read("clip.gif", "--srt", "out.txt", "--vtt", "out.txt")
    assert result.exit_code == 1 and "two results" in result.stderr and not Path("out.txt").exists()


def test_overwrite(files):
    Path("a.srt").write_text("old")
    assert read("clip.gif", "--srt", "a.srt", "--overwrite").exit_code == 0
    assert "hi" in Path("a.srt").read_text()


def test_speak_says_each_sure_word_alone(files, played):
    assert read("clip.gif", "black.png", "photo.jpg", "--speak").exit_code == 0
    assert played == [spoken("hi"), spoken("a"), spoken("v")]


def test_wav_is_written_instead_of_played(files, played):
    assert read("clip.gif", "photo.jpg", "--speak", "--wav", "a.wav").exit_code == 0
    assert sound("a.wav") == spoken("hi", "a", "v")
    assert not played
    assert read("black.png", "--wav", "a.wav").exit_code == 0
    assert not any(sound("a.wav"))


def test_a_phrase_is_said_as_written_and_a_word_as_spelled(files, played, monkeypatch):
    phrase = replace(word("Take 0.5 mg", 0.7, 0.8), letters=())
    monkeypatch.setattr(ScriptedReader, "finish", lambda self: [phrase, word("ekg", 0.8, 0.9)])
    expected = [spoken("hi"), Voice().wav("Take 0.5 mg")[44:], spoken("ekg")]
    assert read("clip.gif", "--speak").exit_code == read("clip.gif", "--wav", "a.wav").exit_code == 0
    assert played == expected and sound("a.wav") == b"".join(expected)


def test_speech_follows_the_settings(files, home, played):
    (home / "settings.toml").write_text("[speech]\nrate = 300\n")
    read("photo.jpg", "--speak")
    assert played == [Voice(rate=300).wav("v", spelled=True)[44:]]


def test_a_failure_to_speak_is_reported_once_and_reading_goes_on(files, monkeypatch):
    def play(self, wav):
        raise SpeechError("No speaker.")

    monkeypatch.setattr(Speaker, "play", play)
    result = read("photo.jpg", "photo.jpg", "--speak")
    assert (result.stdout, result.exit_code) == ("photo.jpg: v\n" * 2, 1)
    assert result.stderr.count("No speaker.") == 1


def test_without_espeak_the_text_is_printed_and_no_wav_is_left(files, monkeypatch):
    monkeypatch.setenv("PATH", str(files))
    result = read("photo.jpg", "--wav", "a.wav")
    assert (result.stdout, result.exit_code) == ("v\n", 1)
    assert "espeak-ng" in result.stderr
    assert not Path("a.wav").exists()


def test_progress_shows_on_a_terminal_and_stays_out_of_the_results():
    script = "import handspell.cli._report as r, handspell.cli as c; r.PROGRESS_DELAY_SECONDS = 0; c.main()"
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as stderr:  # noqa: PTH123
        command = [sys.executable, "-c", script, "read", "--json", DEMO_CLIP]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, timeout=120, check=True)
        stderr.write(b"end")
        stderr.flush()
        assert b"%|" in terminal.read(4096)
    assert json.loads(done.stdout)["text"]


def test_the_real_reader_reads_variants_of_a_clip_alike(tmp_path):
    ffmpeg("-i", DEMO_CLIP, "-vf", "transpose=1", "-preset", "ultrafast", tmp_path / ".sideways.mp4")
    rotate(tmp_path / ".sideways.mp4", 90, tmp_path / "Téléphone 1.MOV")
    uneven = "select='lt(mod(n,20),10)+mod(n,2)'"
    ffmpeg("-i", DEMO_CLIP, "-vf", uneven, "-fps_mode", "vfr", "-preset", "ultrafast", tmp_path / "uneven.mkv")
    ffmpeg("-i", DEMO_CLIP, "-q:v", 3, "-c:v", "mjpeg", tmp_path / "old.avi")
    clean, *variants = records(read("--json", DEMO_CLIP, tmp_path))
    assert len(clean["text"]) > 2
    assert [variant["text"] for variant in variants] == [clean["text"]] * 3


def test_the_real_reader_reads_variants_of_a_photo_alike(tmp_path):
    letter = records(read("--json", DEMO_CLIP))[0]["letters"][0]
    middle = (letter["start"] + letter["end"]) / 2
    picture = Image.fromarray(next(rgb for rgb, seconds in read_frames(DEMO_CLIP) if seconds >= middle))
    picture.convert("CMYK").save(tmp_path / "cmyk.jpg")
    picture.convert("RGBA").save(tmp_path / "alpha.webp")
    picture.resize((picture.width * 6, picture.height * 6)).save(tmp_path / "large.JPG")
    picture.save(tmp_path / "IMG_0001.HEIC")
    picture.save(tmp_path / "web.avif", speed=10)
    (exif := Image.Exif())[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.jpg", exif=exif)
    assert [record["text"] for record in records(read("--json", tmp_path))] == [letter["text"]] * 6


def test_digits_applies_to_videos_and_photos_in_every_output(tmp_path):
    save_clip(tmp_path / "in" / "a.avi", (rgb for rgb, _ in spell("206", fps=FPS, size=SIZE)))
    save_photo(tmp_path / "in" / "b.jpg", "v")
    shutil.copy(tmp_path / "in" / "a.avi", tmp_path / "in" / "c.avi")
    out = tmp_path / "out"
    result = read(tmp_path / "in", "--digits", "--json", "--srt", out, "--annotate", out)
    assert [record["text"] for record in records(result)] == ["206", "2", "206"]
    assert "\n206\n" in (out / "c.srt").read_text() and (out / "c.annotated.mp4").exists()
    assert not any(map(str.isalpha, read(DEMO_CLIP, "--digits").stdout))


def test_a_real_signer(data, played):
    assert read(data / "videos/v02/word-bear.mp4", "--speak").stdout == "bear\n"
    assert played == [spoken("bear")]


@pytest.mark.parametrize("size", [(10, 40_000), (40_000, 10), (1, 1)])
def test_the_real_reader_finds_no_hand_in_a_thin_picture(tmp_path, size):
    Image.effect_noise(size, 60).save(tmp_path / "thin.png")
    result = read(tmp_path / "thin.png", "--annotate", tmp_path / "copy.jpg")
    assert (result.stdout, result.exit_code) == ("\n", 0)
    assert "no hand seen" in result.stderr


def test_the_real_reader_has_the_users_words(home):
    (home / "words.txt").write_bytes(b"PK\3\4\0\0")
    result = read(DEMO_CLIP)
    assert result.exit_code == 1 and "words.txt: not a text file" in result.stderr


def test_the_built_in_signs_are_read_as_the_settings_say(data, home):
    clip = data / "videos/v01/sign-no.mp4"
    assert read(clip).stdout == "no\n"
    (home / "settings.toml").write_text("[signs]\nno = false\n")
    assert read(clip).stdout != "no\n"

import os
import select
import shutil
import socket
import subprocess
import sys

import av
import numpy as np
import pytest
from media.samples import ffmpeg, looks_like, quadrants, rotate
from PIL import Image

from handspell.media import MediaError
from handspell.media.videos import open_video, read_frames

ENCODINGS = {
    "a.mp4": "-pix_fmt yuv420p -movflags faststart",
    "index-last.mp4": "-pix_fmt yuv420p",
    "fragments.mp4": "-pix_fmt yuv420p -movflags frag_keyframe+empty_moov",
    "10-bit.mov": "-c:v libx265 -pix_fmt yuv420p10le -x265-params log-level=none",
    "a.webm": "-c:v libvpx-vp9 -pix_fmt yuv420p -deadline realtime",
    "browser.webm": "-c:v libvpx -pix_fmt yuv420p -live 1",
    "a.mkv": "-pix_fmt yuv420p",
    "a.avi": "-c:v mjpeg",
    "h264.avi": "-c:v libx264 -pix_fmt yuv420p",
    "a.gif": "",
    "a.apng": "",
    "av1.mp4": "-c:v libaom-av1 -cpu-used 8 -usage realtime -pix_fmt yuv420p",
    "hdr.mov": "-pix_fmt yuv420p10le -color_trc arib-std-b67 -color_primaries bt2020",
    "a.flv": "-q:v 2",
    "h264.flv": "-c:v libx264 -pix_fmt yuv420p",
}
# Cut short, these may be no different from a shorter recording.
STREAMS = {
    "a.mts": "-c:v libx264 -pix_fmt yuv420p -flags +ildct",
    "a.m2ts": "-c:v mpeg2video -q:v 2",
    "a.mpg": "-c:v mpeg2video -q:v 2",
    "a.wmv": "-c:v wmv2 -q:v 2",
    "a.ogv": "-q:v 8",
    "a.h264": "-pix_fmt yuv420p",
}


@pytest.fixture(scope="module")
def still(tmp_path_factory):
    path = tmp_path_factory.mktemp("videos") / "still.png"
    Image.fromarray(quadrants()).save(path)
    return path


@pytest.fixture(scope="module")
def encode(still):
    """Makes 2 s at 10 frames a second. Noise gives each frame some bytes of its own."""

    def encode(name, options=None, filters="null"):
        path = still.with_name(name)
        if not path.exists():
            if path.suffix == ".gif":
                filters += ",split[a][b];[a]palettegen[p];[b][p]paletteuse"
            source = ("-loop", 1, "-framerate", 10, "-t", 2, "-i", still, "-vf", f"noise=alls=6:allf=t,{filters}")
            ffmpeg(*source, *(options or (ENCODINGS | STREAMS)[name]).split(), path)
        return path

    return encode


def times(path):
    return [seconds for _, seconds in read_frames(path)]


@pytest.mark.parametrize("name", ENCODINGS | STREAMS)
def test_each_format_gives_the_same_frames_at_the_same_times(encode, capfd, name):
    frames = list(read_frames(encode(name)))
    assert [seconds for _, seconds in frames] == pytest.approx(np.arange(20) / 10)
    assert looks_like(np.mean([rgb for rgb, _ in frames], 0).astype(np.uint8), quadrants())
    assert not np.shares_memory(frames[0][0], frames[1][0])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "gif"])
def test_variable_frame_rate(encode, suffix):
    path = encode(f"variable.{suffix}", "-fps_mode vfr", "select='lt(n,4)+not(mod(n,5))'")
    assert times(path) == pytest.approx([0, 0.1, 0.2, 0.3, 0.5, 1, 1.5])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_video_is_as_ffmpeg_shows_it(encode, tmp_path, degrees):
    turned = tmp_path / "turned.mp4"
    rotate(encode("a.mp4"), degrees, turned)
    ffmpeg("-i", turned, "-frames:v", 1, tmp_path / "shown.png")
    shown = np.asarray(Image.open(tmp_path / "shown.png"))
    assert not looks_like(shown, quadrants())
    assert looks_like(next(read_frames(turned))[0], shown)


def test_pixels_that_are_not_square(encode):
    path = encode("squeezed.mp4", "-pix_fmt yuv420p", "scale=48:64,setsar=2")
    assert next(read_frames(path))[0].shape == quadrants().shape


@pytest.mark.parametrize("size", ["1920:1080", "3840:2160"])
def test_4k_is_halved_and_1080p_is_not(encode, size):
    options = "-frames:v 2 -preset ultrafast -pix_fmt yuv420p"
    path = encode(f"{size[:4]}.mp4", options, f"scale={size}:flags=neighbor,setsar=1")
    (first, _), (second, _) = read_frames(path)
    assert looks_like(first, quadrants(1920, 1080)) and not np.shares_memory(first, second)


def test_frames_above_8k_are_refused(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=s=8000x5000", "-frames:v", 1, "-c:v", "mjpeg", tmp_path / "a.avi")
    with pytest.raises(MediaError, match="too large"):
        read_frames(tmp_path / "a.avi")


def test_a_trimmed_video_and_a_longer_sound_track_are_not_truncation(encode, tmp_path):
    ffmpeg("-ss", 0.5, "-i", encode("a.mp4"), "-c", "copy", tmp_path / "trimmed.mp4")
    assert times(tmp_path / "trimmed.mp4") == pytest.approx(np.arange(15) / 10)
    ffmpeg("-i", encode("a.mp4"), "-f", "lavfi", "-i", "sine=d=6", "-c:v", "copy", tmp_path / "sound.mkv")
    assert len(times(tmp_path / "sound.mkv")) == 20


def test_data_after_the_last_box(encode, tmp_path):
    (tmp_path / "a.mp4").write_bytes(encode("a.mp4").read_bytes() + b"\x7f\0\0\0Image_UTC_Data SEFT")
    assert len(times(tmp_path / "a.mp4")) == 20


@pytest.mark.parametrize(
    "name",
    [
        "Mon Été.MP4",
        "10:30 %03d.mp4",
        "pipe:0",
        "concat:a|b",
        "file:a.mp4",
        "no suffix",
        "a.jpg",
        os.fsdecode(b"caf\xe9.mp4"),
    ],
)
def test_any_name(encode, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(encode("a.mp4"), name)
    assert len(times(name)) == 20


@pytest.mark.parametrize("name", ENCODINGS)
def test_truncated(encode, tmp_path, capfd, name):
    whole = encode(name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(MediaError, match=rf"{name}: .*truncated"):
        times(tmp_path / name)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "avi", "mts", "flv", "ogv"])
def test_a_hole_in_the_middle(tmp_path, capfd, suffix):
    path = tmp_path / f"a.{suffix}"
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=96x64:r=20:d=2", "-g", 10, path)
    damaged = np.fromfile(path, np.uint8)
    damaged[len(damaged) // 2 : len(damaged) * 3 // 4] = 0
    damaged.tofile(path)
    with pytest.raises(MediaError, match="damaged"):
        times(path)
    assert capfd.readouterr().err == ""


def test_sound_alone_and_text_are_not_videos(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", tmp_path / "a.mp4")
    with pytest.raises(MediaError, match="only sound"):
        read_frames(tmp_path / "a.mp4")
    (tmp_path / "a.txt").write_text("FFmpeg would play this.\n" * 200)
    with pytest.raises(MediaError, match="not a photo or video"):
        read_frames(tmp_path / "a.txt")


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "clip.mp4"])
@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.ts\n",
    ],
)
def test_a_playlist_opens_no_other_file(encode, tmp_path, playlist, name):
    shutil.copy(encode("a.mts"), tmp_path / "other.ts")
    (tmp_path / name).write_text(playlist)
    with pytest.raises(MediaError, match="not a photo or video"):
        read_frames(tmp_path / name)


def test_an_address_is_only_a_name_and_a_playlist_reaches_no_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n")
        for name, cause in (address, "no such file"), (tmp_path / "a.m3u8", "not a photo or video"):
            with pytest.raises(MediaError, match=cause):
                read_frames(name)
        assert not select.select([server], [], [], 0)[0]


def test_a_recording_that_begins_and_ends_in_the_middle_of_a_frame(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x120:r=10:d=4", "-c:v", "libx264", "-g", 10, tmp_path / "a.mts")
    whole = (tmp_path / "a.mts").read_bytes()
    (tmp_path / "part.mts").write_bytes(whole[len(whole) // 8 : len(whole) * 7 // 8])
    found = times(tmp_path / "part.mts")
    assert 20 < len(found) < 30 and found[:20] == pytest.approx(np.arange(20) / 10)


@pytest.mark.parametrize("kind", ["avi", "matroska"])
def test_a_file_that_was_written_to_a_pipe(encode, tmp_path, kind):
    (tmp_path / "a").write_bytes(ffmpeg("-i", encode("a.mp4"), "-f", kind, "-", capture_output=True).stdout)
    assert len(times(tmp_path / "a")) == 20


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_mirrored_video_is_as_a_player_shows_it(encode, tmp_path, degrees):
    with av.open(encode("a.mp4")) as source, av.open(tmp_path / "selfie.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams[0])
        stream.set_display_rotation(degrees, hflip=True)
        for packet in source.demux():
            packet.stream = stream
            target.mux([packet] if packet.size else [])
    assert looks_like(next(read_frames(tmp_path / "selfie.mp4"))[0], np.rot90(quadrants(), degrees // 90)[:, ::-1])


@pytest.mark.parametrize("suffix", ["gif", "webp", "avif"])
def test_one_frame_is_a_photo_and_two_are_a_video(tmp_path, suffix):
    first, second = Image.fromarray(quadrants()), Image.fromarray(quadrants()[::-1])
    first.save(tmp_path / f"one.{suffix}")
    first.save(tmp_path / f"two.{suffix}", save_all=True, append_images=[second], duration=0)
    assert open_video(tmp_path / f"one.{suffix}") is None
    (one, start), (two, later) = read_frames(tmp_path / f"two.{suffix}")
    assert looks_like(one, quadrants())
    assert looks_like(two, quadrants()[::-1])
    assert (start, later) == (0, 0.1)


def test_playing_a_movie_does_not_load_pillow(encode):
    script = "import sys, handspell.media.videos as v; list(v.read_frames(sys.argv[1])); sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, encode("a.mp4")]).returncode == 0


def test_the_service_loads_no_decoder_until_it_plays_a_file():
    script = "import sys, handspell.media.videos; sys.exit('av' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media.samples import ffmpeg, looks_like, quadrants
from PIL import Image, ImageOps

from handspell.media import MediaError
from handspell.media.photos import load_photo
from handspell.media.videos import open_video

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF"]


def encoded(kind):
    noise = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    Image.fromarray(noise).save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [*((kind, "RGB") for kind in FORMATS), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("WEBP", "RGBA"), ("HEIF", "RGBA")],
)
def test_each_format_gives_the_same_picture_whatever_its_name(tmp_path, kind, mode):
    path = tmp_path / "Ma Photo é.MP4"
    Image.fromarray(quadrants()).convert(mode).save(path, kind)
    assert open_video(path) is None
    rgb = load_photo(path)
    assert looks_like(rgb, quadrants())
    assert rgb.flags.c_contiguous
    assert rgb.flags.writeable


@pytest.mark.parametrize("pixels", ["gray", "gray16be", "ya8", "ya16be", "rgb48be", "rgba64be"])
def test_grey_and_16_bit(tmp_path, pixels):
    grey = quadrants()[..., :1].repeat(3, 2)
    Image.fromarray(grey).save(tmp_path / "clean.png")
    ffmpeg("-i", tmp_path / "clean.png", "-pix_fmt", pixels, tmp_path / "other.png")
    assert looks_like(load_photo(tmp_path / "other.png"), grey)


def test_what_is_transparent_is_white(tmp_path):
    rgba = np.dstack([quadrants(), np.full((64, 96), 255, np.uint8)])
    rgba[:32, :, 3] = 0
    Image.fromarray(rgba).save(tmp_path / "a.png")
    expected = quadrants()
    expected[:32] = 255
    assert np.array_equal(load_photo(tmp_path / "a.png"), expected)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(10))
def test_exif_orientation(tmp_path, orientation, suffix):
    image = Image.fromarray(quadrants())
    image.getexif()[0x0112] = orientation
    image.save(tmp_path / f"a.{suffix}", exif=image.getexif())
    assert looks_like(load_photo(tmp_path / f"a.{suffix}"), np.asarray(ImageOps.exif_transpose(image)))


@pytest.mark.parametrize("suffix", ["heic", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_phone_photo_is_turned_once(tmp_path, orientation, suffix):
    image = Image.fromarray(quadrants())
    image.getexif()[0x0112] = orientation
    image.save(tmp_path / f"a.{suffix}", exif=image.getexif().tobytes())
    assert looks_like(load_photo(tmp_path / f"a.{suffix}"), np.asarray(ImageOps.exif_transpose(image)))


def test_a_tiled_heic_with_a_second_picture_is_one_whole_photo(tmp_path):
    image = Image.fromarray(quadrants(192, 128))
    image.save(tmp_path / "a.heic", tile_size=64, save_all=True, append_images=[image.rotate(180)])
    assert open_video(tmp_path / "a.heic") is None
    assert looks_like(load_photo(tmp_path / "a.heic"), quadrants(192, 128))


def test_faulty_exif_is_no_obstacle(tmp_path):
    Image.fromarray(quadrants()).save(tmp_path / "a.jpg", exif=b"Exif\0\0nonsense", dpi=(72, 72))
    assert looks_like(load_photo(tmp_path / "a.jpg"), quadrants())


@pytest.mark.parametrize("suffix", ["jpg", "bmp"])
def test_a_large_photo_is_reduced(tmp_path, suffix):
    Image.fromarray(quadrants(4000, 3000)).save(tmp_path / f"a.{suffix}")
    assert looks_like(load_photo(tmp_path / f"a.{suffix}"), quadrants(1280, 960))


@pytest.mark.parametrize(("size", "reduced"), [((10, 40_000), (1280, 1, 3)), ((40_000, 1), (1, 1280, 3))])
def test_a_thin_picture(tmp_path, size, reduced):
    Image.new("RGB", size, "red").save(tmp_path / "a.png")
    assert np.array_equal(load_photo(tmp_path / "a.png"), np.full(reduced, (255, 0, 0)))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_large_picture_is_white_where_transparent(tmp_path, mode):
    image = Image.new("RGBA", (2600, 1300), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 2600, 650))
    image.convert(mode).save(tmp_path / "a.png", compress_level=1)
    assert looks_like(load_photo(tmp_path / "a.png"), np.repeat([0, 255], 640 * 1280 * 3 // 2).reshape(640, 1280, 3))


CAPPED = """
import resource, sys
from handspell.media.photos import MediaError, load_photo
load_photo(sys.argv[1])
for spare in 100e6, 30e6:
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + int(spare), resource.RLIM_INFINITY))
    try:
        print(load_photo(sys.argv[2]).shape)
    except MediaError as error:
        print(error.cause)
"""


def test_a_huge_picture_is_held_once_and_too_little_memory_is_named(tmp_path):
    Image.new("RGBA", (1400, 1400)).save(tmp_path / "warm-up.png", compress_level=1)
    Image.new("RGBA", (4000, 4000)).save(tmp_path / "64 MB.png", compress_level=1)
    command = [sys.executable, "-c", CAPPED, tmp_path / "warm-up.png", tmp_path / "64 MB.png"]
    roomy, tight = subprocess.check_output(command, text=True).splitlines()
    assert roomy == "(1280, 1280, 3)"
    assert "not enough memory" in tight


@pytest.mark.parametrize("side", [9_000, 100_000])
def test_an_absurd_png_is_refused_on_its_header(tmp_path, side):
    header = b"IHDR" + struct.pack(">II", side, side) + encoded("PNG")[24:29]
    (tmp_path / "a.png").write_bytes(
        encoded("PNG")[:12] + header + zlib.crc32(header).to_bytes(4) + encoded("PNG")[33:]
    )
    with pytest.raises(MediaError, match=r"a\.png: .*too large"):
        load_photo(tmp_path / "a.png")


def test_an_absurd_jpeg_is_refused_on_its_header(tmp_path):
    (tmp_path / "a.jpg").write_bytes(
        encoded("JPEG").replace(struct.pack(">HH", 48, 64), struct.pack(">HH", 15000, 15000))
    )
    with pytest.raises(MediaError, match="too large"):
        load_photo(tmp_path / "a.jpg")


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
def test_truncated(tmp_path, capfd, kind, share):
    (tmp_path / "cut").write_bytes(encoded(kind)[: round(len(encoded(kind)) * share)])
    with pytest.raises(MediaError, match=r"cut: .*truncated"):
        load_photo(tmp_path / "cut")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"name,letter\n", "not a photo"), (b"\0\0\0\x18ftypheic" + bytes(12), "truncated")],
)
def test_other_files_are_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(MediaError, match=rf"a\.jpg: .*{cause}"):
        load_photo(tmp_path / "a.jpg")


def test_missing_files_and_pipes(tmp_path):
    with pytest.raises(MediaError, match="no such file"):
        load_photo(tmp_path / "a.jpg")
    os.mkfifo(tmp_path / "a.jpg")
    with pytest.raises(MediaError, match="not a regular file"):
        load_photo(tmp_path / "a.jpg")


@given(st.sampled_from(FORMATS), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_damage_gives_a_picture_or_a_media_error(tmp_path_factory, kind, place, junk):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(encoded(kind)[:place] + junk + encoded(kind)[place + len(junk) :])
    try:
        assert load_photo(path).shape[2] == 3
    except MediaError as error:
        assert error.path == path

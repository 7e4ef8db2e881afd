"""Decodes photos, and the animated kinds of picture, into upright 8-bit RGB."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from handspell.media import FilePath, MediaError, UnrecognisedError
from handspell.media.files import check_readable
from handspell.media.frames import reduced_size, resize

# A JPEG is decoded at an eighth of its size, so the largest phone photo is cheap. Other formats are decoded whole.
MAX_JPEG_MEGAPIXELS = 210
MAX_MEGAPIXELS = 64
_TOO_LARGE = f"the picture is too large: the limit is {MAX_MEGAPIXELS} megapixels, or {MAX_JPEG_MEGAPIXELS} for JPEG"

# Pillow refuses twice this many pixels as it reads a header, which by default is fewer than such a phone has.
Image.MAX_IMAGE_PIXELS = MAX_JPEG_MEGAPIXELS * 1_000_000 // 2
# Its warnings are of that size, which is checked here, and of faulty EXIF, which phones often write.
warnings.filterwarnings("ignore", module=r"PIL\.")
pillow_heif.register_heif_opener(depth_images=False, aux_images=False)

_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, LookupError, RuntimeError, struct.error)
_STRIP_PIXELS = 1_000_000
# For each EXIF orientation: whether to mirror the picture, and then how many quarter turns to the left it needs.
_ORIENTATIONS = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 1), 6: (False, 3), 7: (True, 3), 8: (False, 1)}


def load_photo(path: FilePath) -> np.ndarray:
    """The photo as a viewer shows it, HxWx3 uint8 RGB, and reduced if it is large. Raises MediaError."""
    with _open(path) as image:
        return _to_rgb(image)


def is_animation(path: FilePath) -> bool:
    with _open(path) as image:
        return image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False)


def animation_frames(path: FilePath) -> Iterator[tuple[np.ndarray, float]]:
    milliseconds = 0.0
    with _open(path) as image:
        for frame in ImageSequence.Iterator(image):
            yield _to_rgb(frame), milliseconds / 1000
            milliseconds += _delay(frame)


def animation_pace(path: FilePath) -> tuple[float, int]:
    """Frames a second, going by the first frame, and the number of frames."""
    with _open(path) as image:
        image.load()
        return 1000 / _delay(image), getattr(image, "n_frames", 1)


def _delay(frame: Image.Image) -> float:
    milliseconds = frame.info.get("duration", 0)
    return milliseconds if milliseconds > 10 else 100  # As browsers play a frame that asks for no delay.


@contextmanager
def _open(path: FilePath) -> Iterator[Image.Image]:
    check_readable(path)
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.format not in ("JPEG", "MPO") and image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise MediaError(path, _TOO_LARGE)
            yield image
    except Image.DecompressionBombError as error:
        raise MediaError(path, _TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnrecognisedError(path, "not a photo that Handspell reads, or a truncated one") from error
    except MemoryError as error:
        raise MediaError(path, "there is not enough memory for a picture this large; reduce it first") from error
    except _DECODING_ERRORS as error:
        raise MediaError(path, "the picture is truncated or damaged") from error


def _to_rgb(image: Image.Image) -> np.ndarray:
    image.draft(None, reduced_size(*image.size))
    image.load()
    mirrored, turns = _ORIENTATIONS.get(_orientation(image), (False, 0))
    size = reduced_size(*image.size)
    rgb = resize(_shrunk(image, image.width // size[0], image.height // size[1]), size)
    return np.ascontiguousarray(np.rot90(rgb[:, ::-1] if mirrored else rgb, turns))


def _shrunk(image: Image.Image, across: int, down: int) -> np.ndarray:
    """By whole factors, and in strips, since each change of mode would otherwise copy the whole picture."""
    if across == down == 1:
        return np.array(_flattened(image))
    rows = down * max(_STRIP_PIXELS // (image.width * down), 1)
    strips = (image.crop((0, top, image.width, min(top + rows, image.height))) for top in range(0, image.height, rows))
    return np.vstack([np.asarray(_flattened(strip).reduce((across, down))) for strip in strips])


def _flattened(image: Image.Image) -> Image.Image:
    """8-bit RGB, over white."""
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _orientation(image: Image.Image) -> int:
    if image.format == "TIFF":  # Pillow turns these as it loads them.
        return 1
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except _DECODING_ERRORS:  # Viewers show such a photo as it is stored.
        return 1

"""A z-buffer in numpy."""

import numpy as np


def rasterise(xy: np.ndarray, values: np.ndarray, triangles: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Spreads each vertex's `values` over the triangles, as one picture a value.

    The first value must be positive. Where triangles overlap, the greatest wins; where there are none, all are 0.
    """
    width, height = size
    corners = xy[triangles]
    sides = corners[:, 1:] - corners[:, :1]
    area = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    # Drawn from back to front, most pixels are right after the first pass below.
    order = np.argsort(values[triangles, 0].sum(axis=1))
    order = order[np.abs(area[order]) > 1e-6]
    corners, triangles = corners[order], triangles[order]
    # Cramer's rule, as np.linalg.solve would wake BLAS's threads.
    (x1, y1), (x2, y2) = (sides[order] / area[order, None, None]).transpose(1, 2, 0)[..., None]
    first, second, third = values[triangles.T]
    per_x = (second - first) * y2 - (third - first) * y1
    per_y = (third - first) * x1 - (second - first) * x2
    at_origin = first - per_x * corners[:, 0, :1] - per_y * corners[:, 0, 1:]

    owner, y, left, lengths = _spans(corners, size)
    along = _count_within(lengths)
    pixels = np.repeat(y * width + left, lengths) + along
    slopes = per_x[owner]
    starts = slopes * left[:, None] + per_y[owner] * y[:, None] + at_origin[owner]
    spread = np.repeat(slopes.T.astype(np.float32), lengths, axis=1)
    spread *= along.astype(np.float32)
    spread += np.repeat(starts.T.astype(np.float32), lengths, axis=1)

    pictures = np.zeros((len(spread), height * width), np.float32)
    while len(pixels):
        for picture, value in zip(pictures, spread, strict=True):
            picture[pixels] = value
        wrongly_hidden = np.flatnonzero(spread[0] > pictures[0, pixels])
        pixels, spread = pixels[wrongly_hidden], spread[:, wrongly_hidden]
    return pictures.reshape(-1, height, width)


def _spans(corners: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Cuts triangles into rows of pixels: each row's triangle, y, first x and length."""
    corners = np.take_along_axis(corners, corners[..., 1:].argsort(axis=1), axis=1)
    top, bottom = np.clip(np.ceil(corners[:, ::2, 1]), 0, size[1]).astype(np.intp).T
    owner = np.repeat(np.arange(len(corners)), bottom - top)
    y = top[owner] + _count_within(bottom - top)
    x0, y0, x1, y1, x2, y2 = corners.reshape(-1, 6).T[:, owner]
    long_side = x0 + (x2 - x0) * (y - y0) / (y2 - y0)
    far_x, far_y = np.where(y < y1, x0, x2), np.where(y < y1, y0, y2)
    short_side = x1 + (far_x - x1) * (y - y1) / (far_y - y1)
    ends = np.minimum(long_side, short_side), np.maximum(long_side, short_side)
    left, right = np.clip(np.ceil(ends), 0, size[0]).astype(np.intp)
    return owner, y, left, right - left


def _count_within(lengths: np.ndarray) -> np.ndarray:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)

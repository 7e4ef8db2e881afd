"""The takes of personal signs as steps, and what a stretch of the stream costs as each.

Each step of a take is a hand's shape together with the way it is moving. A sign is there when every recent step is
near some step of its takes, and every step of one take has been seen. That holds at any speed, and however often
the movement is repeated.
"""

import math
from collections.abc import Sequence

import numpy as np

from handspell.signs.sign import SignTake
from handspell.signs.trace import (
    JUMP_PALMS,
    LONGEST_SECONDS,
    STEP,
    TIPS,
    Resampler,
    course,
    extents,
)
from handspell.spelling.features import MIRROR, lengths, states_of
from handspell.spelling.invariance import turns_discounted

LAG = 4  # steps over which movement is measured
_FIRST = 63 + 2 + len(TIPS)  # columns of a row that describe the signing hand
LONGEST, SHORTEST, _STILL_STEPS = round(LONGEST_SECONDS / STEP), 6, 10  # steps
_LOWERED_PALMS, _SETTLED_PALMS, _FALL_STEPS = 1.5, 0.08, 4
_OUT_OF_PLAY_PALMS = 3.0
_ONE_WAY_PALMS = 1.5

# What each kind of difference costs.
_POSE, _TRAVEL, _RESHAPING, _OTHER_POSE, _OTHER_PLACE, _EXTENT = 0.23, 0.25, 0.35, 0.04, 0.3, 0.03
_PARTING, _OTHER_MISSING, _WORST_STEP = 0.2, 0.08, 0.3
_POSE_NOISE = 0.03  # variance of a joint's place that no turning of the hand explains
_STRAY = 0.72  # the share that falls on steps that are not in the sign; the rest is on steps that were left out
_TREMOR = 0.08  # the speed, and
STILL_EXTENT = 0.15  # the extent, of a hand that is held still

_HALF = 0.09  # the cost of a step that may be one hand's part in a sign of two


def describe(now: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """(..., 2, n) states to rows whose squared distances are costs. Speeds are squashed: direction matters more."""
    first, other, change = now[..., 0, :], now[..., 1, :], now[..., 0, :] - earlier[..., 0, :]
    size = first[..., 2:3]
    travel, reshaping = change[..., :2] / size, change[..., TIPS]
    place = (other[..., :2] - first[..., :2]) / size
    parting = np.nan_to_num(lengths(place)[..., None] - lengths(np.diff(earlier[..., :2], axis=-2)) / size)
    parts = [
        _POSE * first[..., 3:],
        _TRAVEL * travel / (lengths(travel)[..., None] + 0.3),
        _RESHAPING * reshaping / (lengths(reshaping)[..., None] + 1),
        _PARTING * parting / (np.abs(parting) + 0.5),
        _OTHER_POSE * other[..., 3:],
        _OTHER_PLACE * place / (lengths(place)[..., None] + 2),
    ]
    return np.concatenate(parts, -1, dtype=np.float32)


def steps_of(take: SignTake, busier_first: bool = True) -> np.ndarray:
    resampler, seen = Resampler(busier_first), take.seen(0)
    frames = zip(take.times[seen], states_of(take.hands[seen]), take.seen(1)[seen], strict=True)
    steps = (resampler.add(time, first, other if two else None) for time, (first, other), two in frames)
    return np.array([states for frame in steps for _, states in frame])


def _led_by_either(take: SignTake) -> list[np.ndarray]:
    """The steps of a two-handed take, with each hand that does much of the moving as the first."""
    steps = steps_of(take, busier_first=False)
    both = steps[~np.isnan(steps[:, 1, 0])]
    if len(both) < max(len(steps) / 2, SHORTEST):
        return [steps]
    first, other = extents(both[:, 0])[-1], extents(both[:, 1])[-1]
    return [steps] * bool(first >= 0.4 * other) + [both[:, ::-1]] * bool(other >= 0.4 * first)


def _raised(steps: np.ndarray) -> np.ndarray:
    """Without the hand's rise and fall. Many signs end downwards, so only a hand that rose is expected to fall."""
    depth = (steps[:, 0, 1] - np.median(steps[:, 0, 1])) / np.median(steps[:, 0, 2])
    first, last = np.flatnonzero(depth < _LOWERED_PALMS)[[0, -1]]
    while last - first > SHORTEST and depth[first] > max(_SETTLED_PALMS, depth[first + 1] + _SETTLED_PALMS):
        first += 1
    for _ in range(_FALL_STEPS if first else 0):
        last -= last - first > SHORTEST and depth[last] > max(_SETTLED_PALMS, depth[last - 1] + _SETTLED_PALMS)
    return steps[first : last + 1]


def sign_itself(steps: np.ndarray) -> np.ndarray:
    """Also without the waiting before and after a movement."""
    steps = _raised(steps)
    if extents(steps[:, 0])[-1] > STILL_EXTENT:
        path = course(steps[:, 0])
        from_start, from_end = lengths(path), lengths(path - path[-1])
        first = np.argmax(from_start > 0.15 * from_start.max())
        last = len(steps) - np.argmax(from_end[::-1] > 0.15 * from_end.max())
        steps = steps[max(min(first, last) - 4, 0) : max(first, last) + 4]
    return steps[:LONGEST]


def _rows(steps: np.ndarray) -> np.ndarray:
    return describe(steps, steps[(np.arange(len(steps)) - LAG).clip(0)])


def other_in_play(steps: np.ndarray) -> np.ndarray:
    """A hand that lies on the desk is no part of a sign."""
    in_play: np.ndarray = steps[:, 1, 1] - steps[:, 0, 1] < _OUT_OF_PLAY_PALMS * steps[:, 0, 2]
    return in_play


def _partings(steps: np.ndarray) -> np.ndarray:
    """How many palms the hands have moved apart since each step. Steps run from the newest back."""
    apart = lengths(steps[:, 1, :2] - steps[:, 0, :2]) / steps[:, 0, 2].mean()
    changes = -np.diff(apart, prepend=apart[0])
    return np.where(np.abs(changes) < JUMP_PALMS, changes, 0).cumsum()


def uses_both_hands(takes: Sequence[np.ndarray]) -> bool:
    return bool(np.median([other_in_play(steps).mean() for steps in takes]) > 0.5)


def _squared_distances(rows: np.ndarray, known: np.ndarray, known_squares: np.ndarray) -> np.ndarray:
    result: np.ndarray = (rows**2).sum(-1, keepdims=True) - 2 * (rows @ known.T) + known_squares
    return result


class Examples:
    """The takes of some signs, end to end, as either hand would make them."""

    def __init__(self, signs: Sequence[Sequence[SignTake]]) -> None:
        examples, owners, both = [], [], []
        for number, takes in enumerate(signs):
            own = [steps_of(take) for take in takes]
            both.append(uses_both_hands(own))
            if both[-1]:
                own = [steps for take in takes for steps in _led_by_either(take)]
            examples += [view for steps in map(sign_itself, own) for view in (steps, steps * MIRROR)]
            owners += [number] * 2 * len(own)
        self.both, self.owners = np.array(both), np.array(owners)
        sizes = np.array([len(steps) for steps in examples])
        starts = np.cumsum(sizes) - sizes
        self._spans = list(map(slice, starts, starts + sizes))
        self._sign_starts = starts[self.owners.searchsorted(np.arange(len(signs)))]
        reach = np.array([extents(steps[:, 0])[-1] for steps in examples])
        # One feeble take must not let a moving sign be matched by a held letter.
        self._extents = np.maximum(reach, [0.8 * np.median(reach[self.owners == number]) for number in owners])
        self.still = self._extents < STILL_EXTENT
        partings = np.array([_partings(steps[::-1])[-1] for steps in examples])
        usual = np.array([np.median(partings[self.owners == number]) for number in range(len(signs))])
        self._parting = np.sign(usual) * (self.both & (np.abs(usual) > _ONE_WAY_PALMS))
        self._needed = np.where(self.still, _STILL_STEPS, np.maximum(sizes / 2, SHORTEST))

        rows = np.concatenate([_rows(steps) for steps in examples])
        poses = np.concatenate(examples[::2])[:, 0, 3:].reshape(-1, 21, 3)
        self._metric = np.eye(_FIRST, dtype=np.float32)
        self._metric[:63, :63] = turns_discounted(poses, lambda turned: turned.reshape(-1, 63), _POSE_NOISE)
        self._first, self._other = rows[:, :_FIRST] @ self._metric, np.nan_to_num(rows[:, _FIRST:])
        self._first_squares, self._other_squares = (self._first**2).sum(1), (self._other**2).sum(1)
        self._row_both, self._has_other = self.both[self.owners].repeat(sizes), ~np.isnan(rows[:, -1])
        speeds = lengths(rows[:, 63:_FIRST]) + _TREMOR
        self._weights = speeds / np.add.reduceat(speeds, starts).repeat(sizes)

        # The tracker may be following either hand of a pair, also the one that keeps still.
        pairs = [(n, steps) for n, steps in zip(owners, examples, strict=True) if both[n]]
        halves = [(n, _rows(view)[:, :_FIRST]) for n, steps in pairs for view in (steps, steps[:, ::-1])]
        self._half_owners = np.array([n for n, own in halves for _ in own], int)
        self._halves = np.concatenate([rows[:0, :_FIRST], *(own for _, own in halves)]) @ self._metric
        self._half_squares = (self._halves**2).sum(1)

    def half_made_by(self, row: np.ndarray) -> set[int]:
        """The two-handed signs in which one of the hands has a step like this."""
        costs = _squared_distances(row[:_FIRST] @ self._metric, self._halves, self._half_squares)
        return set(self._half_owners[costs < _HALF].tolist())

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """From each row to each step of the examples."""
        costs = _squared_distances(rows[..., :_FIRST] @ self._metric, self._first, self._first_squares)
        if self.both.any():
            other: np.ndarray | float = _OTHER_MISSING
            if not np.isnan(rows[..., -1]).all():
                other = np.fmin(_squared_distances(rows[..., _FIRST:], self._other, self._other_squares), other)
            costs = np.where(self._row_both, 0.7 * costs + np.where(self._has_other, other, _OTHER_MISSING / 2), costs)
        return np.minimum(costs, _WORST_STEP)

    def nearest(self, distances: np.ndarray) -> np.ndarray:
        """From each row to each sign."""
        return np.minimum.reduceat(distances, self._sign_starts, -1)

    def costs(self, distances: np.ndarray, steps: np.ndarray, limits: np.ndarray | float = math.inf) -> np.ndarray:
        """Both run from the newest step back. Gives the cost of each example, over each number of steps.

        Costs over their sign's limit are infinite.
        """
        counts = np.arange(1, len(steps) + 1)[:, None]
        strays = _STRAY * self.nearest(distances).cumsum(0) / counts
        two_seen = (~np.isnan(steps[:, 1, :1])).cumsum(0) > counts / 4
        possible = ~self.both | two_seen
        if not (possible & (strays <= limits))[SHORTEST - 1 :].any():
            return np.full((len(steps), len(self.owners)), np.inf)
        if two_seen.any():
            possible &= _partings(steps)[:, None] * self._parting >= np.abs(self._parting) * _ONE_WAY_PALMS / 3
        scale = np.log((extents(steps[:, 0])[:, None] + STILL_EXTENT) / (self._extents + STILL_EXTENT))
        costs = np.where(possible, strays, np.inf)[:, self.owners] + _EXTENT * scale**2
        limits = np.broadcast_to(limits, self.both.shape)[self.owners]
        costs[(counts < self._needed) | (costs > limits)] = np.inf
        # What was left out of a take is the dearest to work out, and seldom needed.
        for example in np.flatnonzero(costs.min(0) < np.inf):
            own = self._spans[example]
            costs[:, example] += (1 - _STRAY) * (np.minimum.accumulate(distances[:, own]) @ self._weights[own])
        return np.where(costs > limits, np.inf, costs)

    def cost_of(self, take: SignTake) -> np.ndarray:
        """The least that a whole take costs, as each sign."""
        steps = sign_itself(steps_of(take))
        steps = steps[np.arange(max(len(steps), int(self._needed.max()) + 1)).clip(0, len(steps) - 1)]
        distances = self.distances(_rows(steps))
        ends = range(len(steps), SHORTEST - 1, -3)
        least = np.min([self.costs(distances[:end][::-1], steps[:end][::-1]).min(0) for end in ends], 0)
        return np.array([least[self.owners == number].min() for number in range(len(self.both))])

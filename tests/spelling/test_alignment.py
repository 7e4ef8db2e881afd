"""Aligning, and the habits that are fitted on it, on steps that are written by hand."""

import numpy as np
import pytest

from handspell.spelling.alignment import align
from handspell.spelling.decoder import TOKENS, Step
from handspell.spelling.habits import Habits
from handspell.spelling.weights import Weights
from handspell.spelling.wording import Expected, Wording

LABELS = [*"3abcelnotv", "none", "sch"]
NAMES = [*TOKENS, *LABELS]
WEIGHTS = Weights(1.0, 1.0, 1.0, 0.0, 0.0, 0.0, (0.0,) * 8, 0.5)


def aligned(text, *signs):
    """A sign every half second. Each is a name, or the chances of some."""
    steps = []
    for sign in signs:
        for chances in ({}, {}, {sign: 0.99} if isinstance(sign, str) else sign, {}, {}):
            emission = np.array([chances.get(name, 1e-7) for name in NAMES])
            emission[0] = 1 - emission[1:].sum()
            time = len(steps) / 10
            steps.append(Step(time, np.log(emission), time, [0, 1, 0], 0, *[np.empty(0)] * 4))
    return align(text, steps, LABELS, asl=True)


def places(alignment):
    return [(each.shape, round(each.time, 1)) for each in alignment.shapes]


def test_each_letter_is_found_also_in_a_form_that_reads_as_another():
    alignment = aligned("cat", "c", "a", "l")
    assert places(alignment) == [("c", 0.2), ("a", 0.7), ("t", 1.2)]
    assert alignment.fits and [each.is_unlike for each in alignment.made] == [False, False, True]
    assert alignment.pace == pytest.approx(0.5)


def test_a_missed_or_extra_letter_leaves_the_others_in_their_places():
    assert places(missed := aligned("coat", "c", "a", "t")) == [("c", 0.2), ("a", 0.7), ("t", 1.2)]
    assert places(extra := aligned("cat", "c", "o", "a", "t")) == [("c", 0.2), ("a", 1.2), ("t", 1.7)]
    assert missed.fits and extra.fits and (missed.extra, extra.extra) == (0, 1)


@pytest.mark.parametrize(
    ("text", "signs", "shapes"),
    [
        ("anna", "a n again a", "ana"),
        ("jazz", "j a z z", "a"),
        ("203", "v o 3", "vo3"),
        ("1133", "11 3 again", "3"),
        ("300", "3 c", "3c"),
        ("23", "l 3", "l3"),
        ("café", "c a b e", "ca"),
        ("schal", "sch a l", "schal"),
    ],
)
def test_only_a_still_shape_that_the_text_names_is_learned(text, signs, shapes):
    alignment = aligned(text, *signs.split())
    assert "".join(each.shape for each in alignment.shapes) == shapes and not alignment.extra


@pytest.mark.parametrize("signs", ["", "c", "b o t", "c a t t o b e l o n"])
def test_another_word_does_not_fit(signs):
    assert not aligned("cat", *signs.split()).fits


def habits(text, *signs):
    return Habits().updated([aligned(text, *signs)] * 6, Wording(None, True, WEIGHTS))


def test_faint_doubles_earn_a_bonus_and_a_wobble_loses_one():
    assert habits("bee", "b", "e", {"again": 0.1}).double > 1.5
    assert habits("be", "b", "e", {"again": 0.8}).double < -1
    assert habits("bee", "b", "e", "again").double == pytest.approx(0, abs=0.1)


def test_faint_letters_earn_a_bonus_and_strays_lose_one():
    assert habits("cat", "c", {"a": 0.2}, "t").letter > 0.3 > -0.3 > habits("cat", "c", {"o": 0.8}, "a", "t").letter


def test_a_double_gets_its_own_bonus_and_not_a_letters():
    wording = Wording(None, True, Habits(letter=-1.0, double=2.0).applied_to(WEIGHTS))
    assert [wording.prior(tuple(shapes), Expected.ANYTHING) for shapes in ("b", "be", "bee")] == [-1, -2, 0]

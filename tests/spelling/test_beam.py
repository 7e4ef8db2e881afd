import math
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspell.spelling.beam import Beam, Hypothesis, pooled
from handspell.spelling.decoder import TOKENS
from handspell.spelling.ticks import STEP

CLASSES = [*TOKENS, "a", "b"]


def searched(steps, prior=lambda shapes: 0.0, before=(), seconds=1.0):
    beam = Beam(["a", "b"], prior, before)
    for number, chances in enumerate(steps):
        time = number * seconds
        beam.add(np.log([chances.get(name, 1e-12) for name in CLASSES]), time, time - 0.5)
    return beam


def sure(*names):
    return [{name: 1.0} for name in names]


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (["a", "a", "blank", "b"], "ab"),
        (["a", "blank", "a"], "a"),
        (["a", "again", "again", "b"], "aab"),
        (["a", "again", "blank", "again"], "aaa"),
        (["z", "again"], "zz"),
        (["a", "b", "wipe", "j"], "aj"),
        (["wipe", "again", "a"], "a"),
    ],
)
def test_tokens_become_letters(names, text):
    assert "".join(searched(sure(*names)).best.shapes) == text


def test_a_word_may_begin_by_repeating_the_letter_that_ended_the_last():
    assert searched(sure("again", "a"), before=("b",)).best.shapes == ("b", "a")


def test_several_readings_of_a_word_each_have_a_share():
    first, second = searched([{"a": 0.9, "b": 0.1}]), searched([{"blank": 1}, {"b": 0.6, "j": 0.4}])
    found = {each.shapes: each for each in pooled([first.hypotheses(), second.hypotheses()])}
    chances = {shapes: math.exp(each.score) for shapes, each in found.items()}
    assert chances == pytest.approx({("a",): 0.45, ("b",): 0.35, ("j",): 0.2})
    assert found["b",].times == second.best.times


def test_a_still_letter_is_timed_by_its_hold():
    assert searched(sure("a", "blank", "j")).best.times == (-0.5, 2)


@given(st.lists(st.tuples(*[st.floats(0.2, 1)] * 3), min_size=1, max_size=3))
def test_each_reading_gets_the_chance_of_all_its_alignments_within_a_moment(weights):
    steps = [dict(zip(("blank", "a", "b"), np.divide(row, sum(row)), strict=True)) for row in weights]
    wanted = Counter()
    for path in product(*steps):
        shapes = tuple(name for name, _ in groupby(name for name in path if name != "blank"))
        wanted[shapes] += math.prod(step[name] for step, name in zip(steps, path, strict=True))
    found = searched(steps, seconds=STEP).hypotheses()
    assert {each.shapes: math.exp(each.score) for each in found} == pytest.approx(wanted)


def test_a_faint_doubt_does_not_add_up_over_a_long_hold():
    assert searched(sure("a") + [{"blank": 0.99, "again": 0.01}] * 200, seconds=STEP).best.shapes == ("a",)


@pytest.mark.parametrize(("chance", "text"), [(0.3, "b"), (1e-5, "a")])
def test_the_prior_settles_a_doubt_but_brings_in_no_letter_that_was_not_seen(chance, text):
    beam = searched([{"a": 1 - chance, "b": chance}], lambda shapes: 100.0 * (shapes == ("b",)))
    assert beam.best.shapes == (text,)


def test_only_a_shape_that_comes_sooner_than_the_others_is_haste():
    def haste(shapes, *times):
        return Hypothesis(tuple(shapes), 0.0, times).haste

    assert haste("quit", 0, 1, 2, 3) == haste("quit", 0, 1, 2, 9) == 0
    assert haste("hall", 0, 1, 2, 2.1) == haste("a", 0) == 0
    assert haste("quilt", 0, 1, 2, 2.8, 3) > haste("quilt", 0, 1, 2, 2.5, 3) > 0

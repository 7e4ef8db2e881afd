"""Where the natural voice parts a sentence that is too long to make at once."""

import pytest

from handspell.speech.synthesis import breaths


@pytest.mark.parametrize(
    ("sentence", "pieces"),
    [
        ("one two.", ["one two."]),
        ("", []),
        ("no, not the blue.", ["no,", "not the blue."]),
        ("one two three four.", ["one two", "three four."]),
        ("a" * 30, ["a" * 15] * 2),
    ],
)
def test_it_is_parted_at_a_clause_or_else_evenly(sentence, pieces):
    assert breaths(sentence, 15) == pieces

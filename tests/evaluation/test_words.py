from pathlib import Path

import pytest

from handspell.dataset import Recording
from handspell.evaluation.report import as_text, summarise
from handspell.evaluation.scoring import DICTIONARY, Result
from handspell.evaluation.words import kinds_of_error, word_figures
from handspell.events import Word, transcript


def result(label, said="", unsure="", signer="x", part=""):
    texts = [("word", text) for text in said.split()] + [("unsure", text) for text in unsure.split()]
    words = tuple(Word(kind, text, 0, 0, 0, 0.5, (), ()) for kind, text in texts)
    recording = Recording(Path("clip.mp4"), signer, label, "word")
    return Result(recording, "clip", transcript(words), False, words=words, part=part)


def test_an_unsure_word_is_unread_and_a_wrong_one_is_counted():
    figures = word_figures([result("cat", "cat"), result("dog", unsure="dog"), result("bee", "be")])
    assert [figures[key] for key in ("right", "errors", "said", "wrong_said", "unsure")] == [1, 4, 2, 1, 1]
    assert (figures["with_unsure"]["right"], figures["with_unsure"]["errors"]) == (2, 1)


@pytest.mark.parametrize("said", ["x ray", "xray"])
def test_only_a_dictionary_entry_is_scored_without_its_spaces(said):
    assert word_figures([result("x ray", said, part=DICTIONARY)])["errors"] == 0
    assert word_figures([result("x ray", said)])["errors"] == (said == "xray")


@pytest.mark.parametrize(
    ("read", "kind"),
    [
        ("rof", "double lost"),
        ("oof", "first letter lost"),
        ("roo", "letter lost"),
        ("roofs", "extra letter"),
        ("root", "wrong letter"),
        ("ro of", "word split"),
        ("", "word not read"),
    ],
)
def test_each_kind_of_error_is_named(read, kind):
    assert kinds_of_error([("roof", read)])["kinds"] == {kind: 1}


def test_the_interval_is_over_signers_however_many_words_each_spelled():
    good = [result("cat", "cat", signer=signer) for signer in "ab" for _ in range(100)]
    assert word_figures(good)["interval"] is None
    low, high = word_figures(good + [result("cat", signer="c")] * 100)["interval"]
    assert low == 0 and high > 0.6


def test_the_report_names_the_swaps():
    assert "e as o 1" in as_text(summarise([result("bee", "boe")]))

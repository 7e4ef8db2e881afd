"""The word list and labels.csv, as people save and type them."""

import pytest

from handspell.dataset import listed_clips
from handspell.errors import HandspellError
from handspell.signs.sign import SignError, check_phrase
from handspell.user_words import load_words, parse_words

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
HEADER = "file,kind,text,signer\n"


def labels(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return [(clip.path.name, clip.kind, clip.text, clip.signer) for clip in listed_clips(folder)]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_they_were_saved(home, encoding, line_end):
    (home / "words.txt").write_bytes("# friends\nO\u2018Neil\nSøren\nJosé\n".replace("\n", line_end).encode(encoding))
    assert load_words() == ("oneil", "soren", "jose")
    table = f"{HEADER}é.mp4,word,Café,Søren\n".replace("\n", line_end)
    assert labels(home, table, encoding) == [("é.mp4", "word", "café", "Søren")]


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("O'Neil O\u2019Neil O\u2018Neil O`Neil O\xb4Neil O\u02bcNeil", "oneil"),
        ("Anne-Marie Anne\u2011Marie Anne\xadMarie Anne\u200dMarie", "annemarie"),
        ("Jose\u0301 JOSÉ \uff2aose", "jose"),
        ("Łukasz, Strauß; Ærø\tÞóra\xa0Nguyễn Hawai\u02bbi Иван", "lukasz strauss aero thora nguyen hawaii ivan"),
        ("# only\rR2D2 © 😀 # me", "r2d2"),
    ],
)
def test_names_keep_their_letters(typed, spelled):
    assert parse_words(typed) == tuple(spelled.split())


def test_what_is_no_text_is_refused_by_name(home):
    (home / "words.txt").write_bytes(b"PK\3\4\0\0")
    with pytest.raises(HandspellError, match=r"words\.txt: not a text file"):
        load_words()
    with pytest.raises(HandspellError, match=r"labels\.csv: not a text file"):
        labels(home, "PK\3\4\0\0")


@pytest.mark.parametrize(
    ("label", "spelled"),
    [("X-ray!", "xray"), ('"Hi, “O\u2019Neil”."', "hi oneil"), ("a - b", "a b"), ("?", "?"), ('"hi\nyou"', "hi you")],
)
def test_a_word_clips_punctuation_is_not_spelled(tmp_path, label, spelled):
    assert labels(tmp_path, f"{HEADER}a.mp4,word,{label},x\n") == [("a.mp4", "word", spelled, "x")]


def test_punctuation_that_is_a_letter_stays(tmp_path):
    (tmp_path / "x/%3F").mkdir(parents=True)
    (tmp_path / "x/%3F/1.jpg").touch()
    found = labels(
        tmp_path, f"{HEADER}a.mp4,letter,@,x\nb.mp4,word,a@b?!,x\nc.mp4,sign,food/eat,x\nd.mp4,number,0.5,x\n"
    )
    assert [text for _, _, text, _ in found] == ["@", "a@b?", "food/eat", "0.5"]


def test_a_table_that_was_typed_or_pasted(tmp_path):
    table = "```csv\nFile:,Kind,Text,Signer\na.mp4,Word.,hi,x\nb.mp4,\uff57ord,yo,x\n```\n"
    assert labels(tmp_path, table) == [("a.mp4", "word", "hi", "x"), ("b.mp4", "word", "yo", "x")]


@pytest.mark.parametrize(
    ("table", "cause"), [("file;text;signer\n", "it lacks kind$"), (f"{HEADER}a.mp4,word,,x\n", r"a\.mp4 has no text")]
)
def test_what_a_table_lacks_is_named(tmp_path, table, cause):
    with pytest.raises(HandspellError, match=cause):
        labels(tmp_path, table)


def test_a_phrase_may_hold_a_no_break_space_or_a_joiner():
    check_phrase("5\xa0mg for 👩\u200d👧")
    for phrase in "two\nlines", "\x1b[2J", "\xa0":
        with pytest.raises(SignError, match="one line"):
            check_phrase(phrase)

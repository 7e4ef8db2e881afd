"""What the real espeak-ng says, judged by its phonemes."""

import io
import re
import subprocess
import wave

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspell.hardware.speaker import SpeechError
from handspell.speech import voice
from handspell.speech.initials import is_initials
from handspell.speech.spelled import spelled_form
from handspell.speech.voice import Voice
from handspell.web.preferences import voices

LETTER_NAMES = "eI bi: si: di: i: Ef dZi: eItS aI dZeI keI El Em En oU pi: kju: A@ Es ti: ju: vi: dVb@Lju: Eks waI zi:"


def bare(phonemes):
    """Without stress, pauses and gaps, or the marks for a variant of a sound."""
    return re.sub(r"_[:!|]?|[\s',;_]|(?<=t)2|(?<=I)#", "", phonemes)


def said(text, spelled=False):
    return bare(Voice().phonemes(text, spelled))


def plainly(words):
    return bare(subprocess.check_output(["espeak-ng", "-q", "-x", "-v", "en-us", words], text=True))


def letter_by_letter(word):
    return "".join(LETTER_NAMES.split()[ord(letter) - ord("a")] for letter in word.lower())


def samples(wav):
    with wave.open(io.BytesIO(wav)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2")


@pytest.mark.parametrize("word", ["asl", "er", "ekg", "nyc", "vri", "dui", "icu", "iv", "xiv", "dr", "adhd", "a"])
def test_spelled_initials_are_said_letter_by_letter(word):
    assert said(word, spelled=True) == letter_by_letter(word)


def test_the_rule_tells_initials_from_words_and_names_whether_listed_or_not():
    initials = "uti api uk tv dna atm ssi irs cia ceo usb url nba emt mri ssdi ymca espn hvac fdic iep iou lgbtq"
    words = "us it am no oh egg ask the fly eye bee app wifi nasa vlog ipad rhythm strengths"
    names = "al jo ty li ian zoe amy ann kai raj uma sven zhao anya ravi priya nguyen dmitri"
    assert [word for word in f"{initials} {words} {names}".split() if is_initials(word)] == initials.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [("us", "us"), ("zoe", "zoe"), ("a1", "a, one"), ("a b", "a, b"), ("a cat", "a cat")],
)
def test_spelled_words_stay_words(text, words):
    assert said(text, spelled=True) == plainly(words)


def phrases(text, spelled=True):
    """What is said between pauses."""
    return [bare(line) for line in Voice().phonemes(text, spelled).split("\n") if line.strip()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0", "zero"),
        ("24", "twenty four"),
        ("100", "one hundred"),
        ("206", "two hundred six"),
        ("5000", "five thousand"),
        ("02", "zero two"),
        ("007", "zero zero seven"),
        ("1990", "nineteen ninety"),
        ("1905", "nineteen oh five"),
        ("1900", "nineteen hundred"),
        ("2005", "two thousand five"),
        ("2024", "twenty twenty four"),
        ("4821", "four eight two one"),
        ("98101", "nine eight one, zero one"),
        ("5550100", "five five five, zero one zero zero"),
        ("2065550100", "two zero six, five five five, zero one zero zero"),
        ("12065550100", "one, two zero six, five five five, zero one zero zero"),
        ("206-555-0100", "two zero six, five five five, zero one zero zero"),
        ("206.555.0100", "two zero six, five five five, zero one zero zero"),
        ("123456789012", "one two three four, five six seven eight, nine zero one two"),
        ("2-26-1990", "two, dash, twenty six, dash, nineteen ninety"),
        ("02/26/1990", "zero two, slash, twenty six, slash, nineteen ninety"),
        ("1990-2005", "nineteen ninety, dash, two thousand five"),
        ("20 4", "twenty, four"),
        ("-5", "minus five"),
        ("0.25mg", "zero point two five, m, g"),
        ("5mg/ml", "five, m, g, slash, m, l"),
        ("6f", "six, f"),
        ("2b", "two, b"),
        ("2am", "two, a, m"),
        ("room12", "room, twelve"),
        ("21st", "twenty first"),
        ("11st", "eleven, s, t"),
        ("anna@mail.com", "a, n, n, a, at, m, a, i, l, dot, c, o, m"),
        ("my-site.org/24", "m, y, dash, s, i, t, e, dot, o, r, g, slash, two, four"),
        ("mary-jane", "mary, dash, jane"),
    ],
)
def test_spelled_numbers_codes_and_addresses_are_said_as_people_say_them(text, words):
    assert phrases(text) == [plainly(part) if len(part) > 1 else letter_by_letter(part) for part in words.split(", ")]


@given(st.text("0123456789", min_size=1, max_size=40), st.booleans())
def test_a_code_keeps_every_digit_in_its_order(digits, english):
    script = spelled_form(f"0{digits}", english)
    assert re.sub("[ ,]", "", script) == f"0{digits}" and not re.search(r"\d\d|(\d ){4}", script)


@pytest.mark.parametrize("spelled", [False, True])
@pytest.mark.parametrize(("symbol", "name"), [("@", "at"), (".", "dot"), ("-", "dash"), ("/", "slash")])
def test_a_lone_symbol_is_said_by_its_name(symbol, name, spelled):
    assert said(symbol, spelled) == plainly(name)


@pytest.mark.parametrize("text", ["24", "1990", "2065550100", "Anna.B@mail.com", "www.example.io/a", "example.org"])
def test_a_typed_number_or_address_sounds_as_a_spelled_one_does(text):
    assert phrases(text, spelled=False) == phrases(text)


def test_an_address_in_a_sentence_is_spelled_out_and_the_rest_is_not():
    assert said("Write to jo@x.io.") == said("Write to j, o, at, x, dot, i, o.")
    assert said("tea and/or milk, e.g. now") == plainly("tea and/or milk, e.g. now")


@pytest.mark.parametrize(
    ("text", "words"), [("24", "24"), ("1905", "1905"), ("0.5", "null, Punkt, fünf"), (".", "Punkt")]
)
def test_another_language_has_its_own_names_for_numbers_and_symbols(text, words):
    german = Voice("de")
    assert bare(german.phonemes(text, spelled=True)) == bare(german.phonemes(words))


def test_another_language_keeps_its_short_words():
    assert bare(Voice("de").phonemes("auf", spelled=True)) == "aUf"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0.5 mg", "zero point five mg"),
        ("Take .5", "take zero point five"),
        ("-5", "minus five"),
        ("(\u20135)", "minus five"),
        ("$12.50", "twelve dollars and fifty cents"),
        ("-$1", "minus one dollar"),
        ("£0.05", "five pence"),
        ("$2.5 million", "two point five million dollars"),
        ("3:30", "three thirty"),
        ("3:05", "three oh five"),
        ("AT 10:00 AM", "at ten o'clock AM"),
        ("2nd", "second"),
        ("Mrs", "misses"),
        ("Ms Lee", "miz lee"),
        ("in the US", "in the U.S."),
        ("HELP US NOW", "help us now"),
        ("555-0199", "five five five, zero one nine nine"),
        ("Thank you, José", "Thank you, José"),
    ],
)
def test_written_text_keeps_its_meaning(text, words):
    assert said(text) == plainly(words)


@pytest.mark.parametrize("word", ["US", "ASL", "ER", "IV", "asl"])
def test_written_initials_are_said_letter_by_letter(word):
    assert said(word) == letter_by_letter(word)


@pytest.mark.parametrize("spelled", [False, True])
def test_text_is_never_an_option_or_a_code(spelled):
    assert said("--help", spelled) == plainly("help")
    assert said("[[h@loU]]", spelled) != plainly("hello")
    assert said("one\0two\ud800", spelled) == plainly("one two")


def test_rate_and_leading_silence_apply():
    plain = len(samples(Voice().wav("hello")))
    assert len(samples(Voice(rate=320).wav("hello"))) < plain * 0.7
    assert len(samples(Voice(lead_seconds=2).wav("hello"))) == plain + 2 * 22_050
    assert not samples(Voice().wav("")).any()


def test_every_voice_on_offer_makes_a_sound():
    assert {"en-us", "en-gb"} < voices().keys()
    assert [name for name in voices() if samples(Voice(name).wav("hi")).max() < 1000] == []


def test_an_unknown_voice_and_endless_text_are_errors():
    with pytest.raises(SpeechError, match="espeak-ng --voices"):
        Voice("zzz").wav("hello")
    with pytest.raises(SpeechError, match="limit"):
        Voice().wav("a" * 10_001)


def test_espeak_that_is_missing_or_never_answers_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SpeechError, match="apt install espeak-ng"):
        Voice().wav("hello")
    (tmp_path / "espeak-ng").write_text("#!/bin/sh\nexec /bin/sleep 60")
    (tmp_path / "espeak-ng").chmod(0o755)
    monkeypatch.setattr(voice, "TIMEOUT_SECONDS", 0.01)
    with pytest.raises(SpeechError, match="did not answer"):
        Voice().wav("hello")

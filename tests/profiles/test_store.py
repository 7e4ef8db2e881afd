import json
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from fakes.pupil import handspell, save_photo
from hypothesis import given
from hypothesis import strategies as st

from handspell.appliance.active_profile import delete_profile
from handspell.appliance.settings import load_settings
from handspell.errors import HandspellError
from handspell.profiles import store
from handspell.profiles.classifier import personalised
from handspell.profiles.encoding import MAX_BYTES, decode, encode
from handspell.profiles.profile import MAX_WORDS, LetterTake, Profile, ProfileError
from handspell.profiles.record import Practised
from handspell.profiles.words import Form, WordTake
from handspell.revisions import StaleError
from handspell.signs.sign import Sign, SignTake
from handspell.spelling.classifier import Classifier
from handspell.spelling.habits import Habits
from handspell.vision.hand import Hand

POINTS = np.arange(63, dtype=np.float32).reshape(1, 21, 3)
HANDS = np.tile([POINTS[0], POINTS[0] * np.nan], (4, 1, 1, 1))
EXAMPLE = Profile(
    (LetterTake("ñ", POINTS), LetterTake("a", POINTS + 1, correction=1)),
    (Sign("Water, please", (SignTake(np.arange(4) / 4, HANDS),)),),
)


def save(name, profile=EXAMPLE):
    store.update(name, lambda _: profile)
    return store.path_of(name)


def test_a_file_of_the_first_format_still_opens():
    profile = decode(Path(__file__).with_name("format-1.json").read_bytes(), "old")
    assert [(take.label, take.correction) for take in profile.letters] == [("ñ", 0), ("a", 1)]
    np.testing.assert_array_equal(profile.letters[0].points, POINTS)
    np.testing.assert_array_equal(profile.sign("water, please").takes[0].hands, HANDS)


@given(st.text(min_size=1, max_size=40).filter(str.strip))
def test_any_label_survives_saving(label):
    assert decode(encode(Profile((LetterTake(label, POINTS),))), "saved").labels == [label]


@given(st.integers(0, len(encode(EXAMPLE)) - 1), st.integers(0, 255))
def test_a_changed_byte_is_refused_or_changes_no_landmark(place, byte):
    content = bytearray(encode(EXAMPLE))
    content[place] = byte
    try:
        profile = decode(bytes(content), "anna.json")
    except ProfileError as error:
        assert str(error).startswith("anna.json: ")
    else:
        np.testing.assert_array_equal(profile.letters[0].points, POINTS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "damaged"),
        (lambda: encode(EXAMPLE)[:-50], "damaged"),
        (lambda: b"[" * 100_000, "damaged"),
        (lambda: b'{"kind": "model", "format": 1}', "not a Handspell profile"),
        (lambda: json.dumps(json.loads(encode(EXAMPLE)) | {"format": 3}).encode(), "format 3"),
        (lambda: encode(EXAMPLE).ljust(MAX_BYTES + 1), "limit"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_left_alone(content, cause, tmp_path):
    path = save("anna")
    path.write_bytes(content())
    for arguments in (
        ["read", "--profile", "anna", save_photo(tmp_path / "photo.jpg", "a")],
        ["teach", "--profile", "anna", "--from", tmp_path],
        ["teach", "--profile", "anna"],
        ["profile", "use", "anna"],
        ["profile", "forget", "anna", "a"],
        ["profile", "import", path, "bo"],
        ["profile"],
    ):
        result = handspell(*arguments)
        assert result.exit_code == 1 and str(path) in result.stderr and cause in result.stderr
    assert path.read_bytes() == content() and store.names() == ["anna"]


def test_a_save_that_is_cut_short_loses_only_its_own_take(monkeypatch):
    save("anna")

    def power_cut(descriptor):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(os, "fsync", power_cut)
    with pytest.raises(HandspellError):
        store.update("anna", lambda profile: profile.with_letters([LetterTake("b", POINTS)]))
    assert store.load("anna").labels == ["a", "ñ"]


def test_two_writers_lose_nothing():
    save("anna", Profile())
    with ThreadPoolExecutor(4) as pool:
        for label in "abcdefgh":
            pool.submit(store.update, "anna", lambda old, label=label: old.with_letters([LetterTake(label, POINTS)]))
    assert store.load("anna").labels == list("abcdefgh")


@pytest.mark.parametrize("name", ["", " ", "../keys", "a/b", ".hidden", "x" * 51, "a\0"])
def test_a_name_cannot_leave_the_folder(name):
    with pytest.raises(ProfileError, match="cannot name a profile"):
        save(name)


def test_forgetting_takes_a_letter_or_a_sign_and_never_both():
    profile = EXAMPLE.with_sign(Sign("A", EXAMPLE.signs[0].takes))
    assert (profile.without("A").labels, profile.without("A").sign("A")) == (["a", "ñ"], None)
    assert (profile.without("a").labels, profile.without("a").signs) == (["ñ"], profile.signs)
    assert profile.without("N\u0303").labels == ["a"]


def word(text, **learned):
    forms = tuple(Form(letter, (0,)) for letter in text)
    return WordTake(text, np.arange(2.0), HANDS[0], np.zeros((2, 3)), "some model", forms, **learned)


PRACTISED = Profile(
    words=(word("cat"), word("cab", habits=Habits(0.5, -0.2, 1.0), correction=1)),
    practices=(Practised("2027-01-31", 6, 1, 1.5, {"a": 2}, {"a": 1}),),
)


def test_words_and_practices_survive_saving_and_only_they_need_the_second_format():
    saved = decode(encode(PRACTISED), "saved")
    assert (saved.practices, saved.habits, saved.last_correction) == (PRACTISED.practices, Habits(0.5, -0.2, 1.0), 1)
    assert [each.forms for each in saved.words] == [each.forms for each in PRACTISED.words]
    np.testing.assert_array_equal(saved.words[0].points, HANDS[0])
    assert [json.loads(encode(profile))["format"] for profile in (EXAMPLE, PRACTISED)] == [1, 2]


def test_a_file_of_the_second_format_opens_and_reads_with_a_model_that_did_not_see_it():
    profile = decode(Path(__file__).with_name("format-2.json").read_bytes(), "saved")
    assert ([each.text for each in profile.words], profile.practices) == (["cat", "cab"], PRACTISED.practices)
    chances = np.exp(personalised(Classifier(), (), profile.words).log_probabilities(Hand(POINTS[0])))
    assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"pace": 0.5', '"pace": -1'), ('"double": 1.0', '"double": NaN'), ("2027-01-31", "soon"), ("      0\n", "1\n")],
)
def test_nonsense_in_what_was_learned_is_refused(old, new):
    with pytest.raises(ProfileError, match=r"^anna\.json: "):
        decode(encode(PRACTISED).replace(old.encode(), new.encode()), "anna.json")


def test_old_words_make_room_but_for_one_with_a_rare_letter():
    profile = Profile().with_words([word("qat"), *(word("cat") for _ in range(MAX_WORDS)), word("act")])
    assert len(profile.words) == MAX_WORDS and (profile.words[0].text, profile.words[-1].text) == ("qat", "act")


def test_a_letter_a_word_or_a_correction_is_forgotten_with_what_it_taught():
    assert PRACTISED.without("A").labels == ["b", "c", "t"]
    assert PRACTISED.without("Cat").labels == ["a", "b", "c"]
    assert PRACTISED.without_correction().habits == Habits()


def test_the_profile_command_switches_exports_imports_and_deletes(home, tmp_path):
    (home / "settings.toml").write_text("# mine\n[speech]\nrate = 200\n")
    save("Zoë")
    assert handspell("profile", "use", "ZOE\u0308").exit_code == 0
    assert handspell("profile").stdout == "* Zoë: a ñ\n    sign: Water, please\n"
    assert handspell("profile", "export", "zoë", tmp_path / "Bo.json").exit_code == 0
    assert "exists" in handspell("profile", "export", "zoë", tmp_path / "Bo.json").stderr
    assert handspell("profile", "import", tmp_path / "Bo.json").exit_code == 0
    assert "already" in handspell("profile", "import", tmp_path / "Bo.json").stderr
    for arguments in (["undo", "bo"], ["forget", "bo", "WATER, please"], ["delete", "zoë"]):
        assert handspell("profile", *arguments).exit_code == 0
    assert handspell("profile", "list").stdout == "  Bo: ñ\n"
    assert "The profiles are: bo" in handspell("profile", "use", "zoë").stderr
    settings = load_settings()
    assert (settings.spelling.profile, settings.speech.rate, settings.problems) == ("", 200, ())
    assert (home / "settings.toml").read_text().startswith("# mine\n")


def test_an_export_that_fails_leaves_no_file(tmp_path):
    save("anna")
    export = subprocess.run(
        [sys.executable, "-m", "handspell", "profile", "export", "anna", tmp_path / "anna.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
    )
    assert export.returncode == 1 and "too large" in export.stderr and not list(tmp_path.iterdir())


def test_a_change_from_a_stale_view_is_refused():
    save("anna")
    seen = store.revision_of("anna")
    store.update("anna", Profile.without_correction, seen)
    with pytest.raises(StaleError):
        store.update("anna", lambda profile: profile.without("ñ"), seen)
    with pytest.raises(StaleError):
        delete_profile("anna", seen)
    assert store.load("anna").labels == ["ñ"]


def test_a_damaged_file_that_was_copied_in_can_be_deleted_whatever_its_name():
    save("anna").with_name(f"{'X' * 60}.json").write_text("{")
    assert handspell("profile", "delete", "x" * 60).exit_code == 0 and store.names() == ["anna"]

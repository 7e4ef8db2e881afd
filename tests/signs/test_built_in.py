from collections import defaultdict

import pytest
from rendered_hand import Performance
from signs.acting import HORNS, chained, joints, play, spelled

from handspell import Reader
from handspell.appliance.settings import SignSettings
from handspell.clips.replay import replay, replay_with_track
from handspell.dataset import listed_clips
from handspell.evaluation import landmark_files
from handspell.evaluation.scoring import frames_of
from handspell.events import Word, transcript
from handspell.media.videos import read_frames
from handspell.signs.built_in import available
from handspell.signs.sign import Sign, SignError
from handspell.spelling.features import palm_size

from models.recipes.sign_takes import labelled_takes


@pytest.fixture(scope="module")
def takes(data):
    by_sign = defaultdict(list)
    for take in labelled_takes(data):
        if (take.signer, take.kind) == ("s01b", "sign"):
            by_sign[take.text].append(take)
    return by_sign


def test_only_the_signs_that_are_on_are_read(takes):
    def read(reader):
        return [text for text in available() if text in takes and takes[text][5].read_by(reader.arbiter) == text]

    assert read(Reader()) == []
    assert read(Reader(built_in_signs=["yes"])) == ["yes"]
    assert read(Reader(built_in_signs=available())) == ["hello", "thank you", "yes", "no", "please"]


def test_i_love_you_is_read_and_the_letters_that_it_is_made_of_are_not():
    arbiter = Reader(literal=True, built_in_signs=["i love you"]).arbiter
    assert transcript(play(arbiter, joints(chained([HORNS] * 45)))) == "i love you"
    assert transcript(play(arbiter, joints(chained(spelled("ily"))))) == "ily"


def test_no_built_in_sign_in_mid_word(takes):
    word, nod = joints(spelled("cab")), takes["yes"][5].hands[1:, 0].repeat(2, 0)
    nod = list((nod - nod[0, 0]) * palm_size(word[-1]) / palm_size(nod[0]) + word[-1][0])
    arbiter = Reader(built_in_signs=["yes"]).arbiter
    assert transcript(play(arbiter, nod)) == "yes"
    assert transcript(play(arbiter, word + nod[:30])).startswith("cab")
    assert "yes" not in transcript(play(arbiter, word + nod[:30]))


def test_a_personal_sign_wins_over_a_built_in_one(takes):
    reader = Reader(built_in_signs=["yes"])
    reader.set_signs([Sign("Come in", tuple(take.timed() for take in takes["yes"][:3]))])
    assert takes["yes"][5].read_by(reader.arbiter) == "Come in"
    reader.set_signs([])
    assert takes["yes"][5].read_by(reader.arbiter) == "yes"


@pytest.mark.parametrize("pace", [0.7, 2, 5])
@pytest.mark.parametrize("text", ["sass mass", "no note", "bob zoo", "jazz 55"])
def test_every_sign_on_leaves_spelling_as_it_was(text, pace):
    hands = [points for points, _ in Performance(text, pace, "bounce").joints()]
    on, off = (transcript(play(Reader(built_in_signs=names).arbiter, hands)) for names in (available(), ()))
    assert on == off != ""


def test_a_wave_says_nothing_by_default():
    arbiter = Reader(built_in_signs=SignSettings().names).arbiter
    assert transcript(play(arbiter, [points for points, _ in Performance("~").joints()])) == ""


def test_names_are_checked_in_any_letter_case():
    Reader(built_in_signs=["Thank  You"])
    with pytest.raises(SignError, match="no built-in sign 'sorry'; they are: hello, "):
        Reader(built_in_signs=["sorry"])


def test_the_settings_offer_the_same_signs_and_defaults():
    assert SignSettings().names == ["yes", "no", "i love you"]
    assert SignSettings(**dict.fromkeys(vars(SignSettings()), True)).names == list(available())


def test_real_clips_of_people_not_trained_on(data):
    reader = Reader(built_in_signs=["yes", "no", "please"])
    texts, missed = ("yes", "no", "please", "milk"), []
    clips = [clip for clip in listed_clips(data) if clip.kind == "sign" and clip.text in texts]
    assert len(clips) == 8
    for clip in clips:
        events = replay(reader, read_frames(clip.path))
        signs = [event.text for event in events if isinstance(event, Word) and not event.letters]
        assert signs in ([], [clip.text]), clip.path.name
        missed += [(clip.signer, clip.text)] * (clip.text != "milk" and not signs)
    assert not missed


@pytest.mark.parametrize("word", ["museum", "rare", "tuna"])
def test_a_word_that_opens_and_closes_two_fingers_is_not_taken_for_no(data, word):
    (clip,) = (clip for clip in listed_clips(data / "dictionary") if (clip.signer, clip.text) == ("d01", word))
    assert transcript(replay(Reader(built_in_signs=["no"]), read_frames(clip.path))) == word


def test_no_sign_or_word_is_read_into_typing_or_talk(data):
    reader, without_signs = Reader(built_in_signs=available()), Reader().arbiter
    clips = [clip for clip in listed_clips(data) if clip.kind == "negative"]
    assert len(clips) == 8
    for clip in clips:
        events, track = replay_with_track(reader, read_frames(clip.path))
        assert transcript(replay(without_signs, track)) == "", clip.path.name
        signs = {event.text for event in events if isinstance(event, Word) and not event.letters}
        # One swing of a wave is HELLO, which is why that sign is off by default.
        assert signs <= ({"hello"} if "wave" in clip.path.name else set()), clip.path.name


def test_real_takes_of_ten_personal_signs(takes):
    texts = sorted(takes)[:10]
    signs = [Sign(text, tuple(take.timed() for take in takes[text][4::8])) for text in texts]
    arbiter = Reader(signs=signs, built_in_signs=()).arbiter
    right = [take.read_by(arbiter) == text for text in texts for take in takes[text][1::4]]
    assert sum(right) >= 0.9 * len(right)


def test_a_word_that_the_decoder_is_sure_of_is_not_taken_for_no(data):
    arbiter = Reader(built_in_signs=["no"]).arbiter
    spelled = [frames_of(take) for take in landmark_files.takes(data, "dictionary") if take.text in ("nov", "tv")]
    words = [event for frames in spelled for event in replay(arbiter, frames) if isinstance(event, Word)]
    assert len(words) >= 3 and all(word.letters for word in words)

import json
import shutil

from fakes.pupil import FPS, SIZE, handspell, holding, save_clip, save_photo
from rendered_hand import draw, spell
from signs.acting import signed

from handspell.dataset import listed_clips
from handspell.evaluation.words import character_error
from handspell.profiles import store


def read(*arguments):
    return [json.loads(line)["text"] for line in handspell("read", "--json", *arguments).stdout.splitlines()]


def spelled(path, text):
    return save_clip(path, (rgb for rgb, _ in spell(text, fps=FPS, size=SIZE)))


def test_a_form_wins_where_the_model_is_sure_of_something_else(tmp_path):
    forms = {"A": "w", "n\u0303": "l", "e": "5"}
    for label, shape in forms.items():
        save_photo(tmp_path / "mine" / label / "1.JPG", shape)
    result = handspell("teach", "--profile", "Anna", "--from", tmp_path / "mine")
    assert (result.exit_code, result.stdout) == (0, "Learned A, E, Ñ, from 3 takes.\n")
    photos = [save_photo(tmp_path / f"{shape}.jpg", shape, turn=12) for shape in "wl5bvyf"]
    assert read(*photos) == ["w", "l", "", "b", "v", "y", "f"]
    assert read("--profile", "anna", *photos) == ["a", "ñ", "e", "b", "v", "y", "f"]
    assert read("--profile", "anna", spelled(tmp_path / "word.avi", "bwl")) == ["bañ"]


def test_one_clip_is_enough_and_j_and_z_spoil_nothing(tmp_path):
    for label, shape in {"t": "l", "J": "j", "z": "z"}.items():
        spelled(tmp_path / "mine" / label / "take.avi", shape)
    result = handspell("teach", "--profile", "anna", "--from", tmp_path / "mine")
    assert result.exit_code == 0 and "J is read by its movement" in result.stderr
    assert store.load("anna").labels == ["t"]
    assert read("--profile", "anna", spelled(tmp_path / "word.avi", "dilj")) == ["ditj"]


def test_what_is_left_out_is_named_and_the_rest_is_learned(tmp_path):
    for name, shape in {"b/1.jpg": "b", "a/stray.jpg": "b", "c/empty.jpg": None, "loose.jpg": "c"}.items():
        save_photo(tmp_path / name, shape)
    (tmp_path / "b" / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    result = handspell("teach", "--profile", "anna", "--from", tmp_path)
    assert result.exit_code == 1 and store.load("anna").labels == ["b"]
    for message in ("stray.jpg: it cannot be told from your B", "empty.jpg: no hand", "loose.jpg: not in", "cut.jpg"):
        assert message in result.stderr


def test_teaching_again_redoes_only_those_letters(tmp_path):
    for name, shape in {"first/a/1.jpg": "w", "first/b/1.jpg": "l", "second/a/1.jpg": "y"}.items():
        save_photo(tmp_path / name, shape)
    for folder in ("first", "second"):
        handspell("teach", "--profile", "anna", "--from", tmp_path / folder)
    assert read("--profile", "anna", tmp_path / "first", tmp_path / "second") == ["w", "b", "a"]


def test_a_folder_named_with_a_phrase_or_a_command_is_a_sign(tmp_path):
    save_clip(tmp_path / "mine" / "Some water%3F" / "1.avi", holding(("5", 1.5)))
    save_clip(tmp_path / "mine" / "DEL" / "1.avi", (draw(pose, SIZE) for pose in signed("knock")[::2]))
    assert handspell("teach", "--profile", "anna", "--from", tmp_path / "mine").exit_code == 0
    signs = [(sign.text, sign.is_command) for sign in store.load("anna").signs]
    assert signs == [("delete", True), ("Some water?", False)]
    assert read("--profile", "anna", tmp_path / "mine" / "Some water%3F") == ["Some water?"]


def test_a_symbol_is_taught_from_a_folder_or_the_camera_and_its_name_alone_is_a_phrase(tmp_path):
    save_clip(tmp_path / "mine" / "symbol-at" / "1.avi", (draw(pose, SIZE) for pose in signed("knock")[::2]))
    save_clip(tmp_path / "mine" / "Dot" / "1.avi", holding(("5", 1.5)))
    assert handspell("teach", "--profile", "anna", "--from", tmp_path / "mine").exit_code == 0
    assert read("--profile", "anna", tmp_path / "mine") == ["Dot", "@"]
    camera = save_clip(tmp_path / "camera.avi", holding(("5", 9)))
    handspell("teach", "--profile", "ben", "--command", "slash", "--camera", camera)
    assert read("--profile", "ben", tmp_path / "mine" / "Dot") == ["/"]


def test_a_sign_from_files_cannot_take_the_place_of_a_letter_or_another_sign(tmp_path):
    for name, shape in {"Hi/1.jpg": "5", "Stop/1.jpg": "5", "space/1.jpg": "l"}.items():
        save_photo(tmp_path / name, shape)
    result = handspell("teach", "--profile", "anna", "--from", tmp_path)
    assert "how L is spelled" in result.stderr and "too like the sign for 'Hi'" in result.stderr
    assert [sign.text for sign in store.load("anna").signs] == ["Hi"]


def test_a_folder_of_signers_is_not_taken_for_signs(tmp_path):
    save_photo(tmp_path / "anna" / "a" / "1.jpg", "a")
    result = handspell("teach", "--profile", "anna", "--from", tmp_path)
    assert result.exit_code == 1 and "nothing to learn" in result.stderr and not store.names()
    assert handspell("teach", "--from", tmp_path).exit_code == 2


def test_a_real_signer_with_forms_of_their_own_is_read_once_taught(data, tmp_path):
    clips = [clip for clip in listed_clips(data) if clip.signer == "v03a"]
    for clip in clips:
        if clip.kind == "letter":
            (tmp_path / clip.text).mkdir()
            shutil.copy(clip.path, tmp_path / clip.text)
    handspell("teach", "--profile", "signer", "--from", tmp_path)
    words = [clip for clip in clips if clip.kind == "word" and clip.text in ("at", "but", "be", "as")]
    texts = read("--profile", "signer", *(clip.path for clip in words))
    assert character_error(zip((clip.text for clip in words), texts, strict=True))["errors"] == 0

from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rendered_hand import POSES, Performance, draw, joint_pixels, rig, spell
from rendered_hand.__main__ import DEMO_TEXT
from rendered_hand.pictures import SIGNS, sign_picture
from rendered_hand.raster import rasterise

from handspell import PhotoReader, Reader
from handspell.media.videos import read_frames

ASSETS = Path(__file__).parents[1] / "device/handspell/assets"
THUMB, INDEX, MIDDLE, RING, LITTLE = 4, 8, 12, 16, 20


def is_skin(rgb):
    return rgb[..., 0] > rgb[..., 2]


def path_of(joint, performance):
    letter = performance.letters[-1]
    return np.array([p[joint, :2] for p, time in performance.joints(100) if letter.start <= time <= letter.formed])


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_crossing_triangles_each_show_their_nearer_half(order):
    xy = np.array([(-1, -1), (30, -1), (-1, 30)] * 2, float)
    nearness = np.concatenate([50 + (xy[:3, 0] - 4.5), 50 - (xy[:3, 0] - 4.5)])
    values = np.column_stack([nearness, [1, 1, 1, 2, 2, 2]])
    _, which = rasterise(xy, values, np.array([(0, 1, 2), (3, 4, 5)])[order], (10, 8))
    assert which.round().tolist() == [[2] * 5 + [1] * 5] * 8


@pytest.mark.parametrize(("signs", "tip"), [("of9", INDEX), ("d8", MIDDLE), ("7", RING), ("w6", LITTLE)])
def test_the_thumb_touches_the_right_finger(signs, tip):
    for sign in signs:
        points = rig.landmarks(POSES[sign])
        assert np.linalg.norm(points[THUMB] - points[tip]) < 0.016


def test_only_the_signs_that_share_a_shape_look_alike():
    points = {sign: rig.landmarks(POSES[sign]) for sign in SIGNS}
    alike = {a + b for a, b in combinations(SIGNS, 2) if np.abs(points[a] - points[b]).max() < 0.012}
    assert alike == {"ij", "z1", "o0", "v2", "w6", "f9"}


@pytest.mark.parametrize(("size", "left"), [((640, 480), False), ((240, 426), True), ((1280, 720), True)])
def test_joints_lie_on_the_drawn_hand_and_the_arm_leaves_the_picture(size, left):
    for pose in POSES.values():
        skin = is_skin(draw(pose, size, left))
        x, y, _ = joint_pixels(pose, size, left).round().astype(int).T
        assert skin.shape == size[::-1]
        assert skin[y, x].all()
        assert skin[-1].any() or skin[:, -1].any()


def test_a_clip_starts_and_ends_empty_and_its_joints_match_its_frames():
    frames = list(spell("Al", fps=10, size=(320, 240)))
    joints = list(Performance("al").joints(fps=10, size=(320, 240)))
    assert [time for _, time in frames] == [time for _, time in joints] == [n / 10 for n in range(len(frames))]
    for end in 0, -1:
        assert joints[end][0] is None
        assert not is_skin(frames[end][0]).any()
    seen = [
        is_skin(rgb)[int(p[5, 1]), int(p[5, 0])]
        for (rgb, _), (p, _) in zip(frames, joints, strict=True)
        if p is not None
    ]
    assert len(seen) > 8
    assert all(seen)


@given(st.text(SIGNS + " <", max_size=8), st.floats(0.3, 6), st.sampled_from(["slide", "bounce", "reform"]))
def test_each_letter_is_in_shape_when_it_is_said_to_be(text, pace, doubles):
    performance = Performance(text, pace, doubles)
    assert "".join(letter.text for letter in performance.letters) == text.replace(" ", "")
    assert all(first.end < second.start for first, second in pairwise(performance.letters))
    for letter in performance.letters:
        for time in letter.start, letter.formed, letter.end:
            assert np.allclose(performance.pose(time)[:5], POSES.get(letter.text, POSES["open"])[:5])


def test_letters_come_at_the_pace_asked_for():
    assert np.diff([letter.formed for letter in Performance("abcc", 4).letters]) == pytest.approx([0.25] * 3)


@pytest.mark.parametrize("doubles", ["slide", "bounce", "reform"])
def test_a_double_letter_moves_and_a_held_one_does_not(doubles):
    performance = Performance("nn", doubles=doubles)
    first, second = performance.letters

    def travel(start, end):
        return np.ptp([points for points, time in performance.joints() if start <= time <= end], axis=0).max()

    assert 0 < travel(first.start, first.end) < 6
    assert travel(first.end, second.start) > 25


@pytest.mark.parametrize("lower", [True, False])
def test_the_hand_lowers_between_words_unless_told_not_to(lower):
    performance = Performance("a b", lower_between_words=lower)
    a, b = performance.letters
    assert any(points is None for points, time in performance.joints() if a.start < time < b.start) == lower


def test_j_dips_and_hooks_up():
    x, y = path_of(LITTLE, Performance("j")).T
    assert y.max() > max(y[0], y[-1]) + 40
    assert x[-1] > x[0] + 80


def test_z_has_three_strokes_from_the_signers_left():
    path = path_of(INDEX, Performance("z"))
    strokes = np.diff(path[np.linspace(0, len(path) - 1, 4).astype(int)], axis=0)
    assert (np.sign(strokes) * (np.abs(strokes) > 40)).tolist() == [[-1, 0], [1, 1], [-1, 0]]


def test_a_wipe_goes_sideways():
    across, down = np.ptp(path_of(0, Performance("a<")), axis=0)
    assert across > 200 > 10 * down


@pytest.mark.parametrize(
    ("arguments", "message"), [(["a?"], r"\?"), (["a", 0], "letters_per_second"), (["a", 2, "hop"], "slide")]
)
def test_what_cannot_be_performed_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Performance(*arguments)


@pytest.mark.parametrize("left", [False, True])
def test_the_still_signs_are_read_from_photos(left):
    reader = PhotoReader()
    readings = {sign: reader.read(draw(POSES[sign], left=left), sign.isdigit()) for sign in set(SIGNS) - {"j", "z"}}
    misread = {sign: reading.text for sign, reading in readings.items() if reading.text != sign}
    assert len(misread) <= 2, misread
    for sign in readings.keys() - misread:
        off_by = readings[sign].hand.points[:, :2] - joint_pixels(POSES[sign], left=left)[:, :2]
        assert np.linalg.norm(off_by, axis=1).mean() < 15, sign


def test_the_demo_clip_says_what_it_was_built_from():
    reader = Reader(literal=True)
    events = [event for frame in read_frames(ASSETS / "demo.mp4") for event in reader.feed(*frame)]
    assert [event.text for event in events if event.kind == "word"] == DEMO_TEXT.split()
    assert (ASSETS / "demo.mp4").stat().st_size < 200_000


@pytest.mark.parametrize("sign", SIGNS)
def test_the_shipped_picture_is_of_the_present_pose(sign):
    shipped = Image.open(ASSETS / "letters" / f"{sign}.png").convert("RGBA")
    outlines = [np.asarray(picture)[..., 3] > 127 for picture in (shipped, sign_picture(sign, shipped.width))]
    assert (outlines[0] ^ outlines[1]).mean() < 0.01, "run python -m rendered_hand"

import numpy as np
import pytest
from rendered_hand import POSES, Performance, draw

from handspell import Reader
from handspell.clips.replay import replay
from handspell.events import Word

SIZE = 320, 300


def words(text, beside):
    """The other hand, if there is one, is a fist that rises and falls with the first."""
    performance, frames = Performance(text, letters_per_second=1.2), []
    for seconds in np.arange(0, performance.seconds, 1 / 15):
        pose = performance.pose(seconds)
        other = np.vstack([POSES["s"][:5], pose[5] * (0, 0, 0, 0, 1) - (0, 0, 0, 0, 3 if beside else 60)])
        frames.append((np.hstack([draw(pose, SIZE)[:, :240], draw(other, SIZE)[:, 239::-1]]), seconds))
    return [(event.kind, event.text) for event in replay(Reader(), frames) if isinstance(event, Word)]


@pytest.mark.parametrize(
    ("text", "beside", "kind"), [("y", False, "word"), ("y", True, "unsure"), ("bye", True, "word")]
)
def test_a_lone_letter_beside_the_other_hand_is_not_said(text, beside, kind):
    assert words(text, beside) == [(kind, text)]

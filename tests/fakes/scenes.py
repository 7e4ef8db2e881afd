"""Plays rendered scenes to a Reader."""

from rendered_hand import POSES, draw

from handspell import Reader
from handspell.clips.replay import hand_of, replay, replay_with_track
from handspell.events import transcript
from handspell.spelling.classifier import Classifier
from handspell.spelling.speller import Speller


def events_of(frames, **options):
    reader = Reader(**options)
    return replay(reader, frames)


def read(frames, **options):
    return transcript(events_of(frames, **options))


def read_and_seen(frames):
    """The text, and in what share of the frames a hand was followed. With no hand, silence would show nothing."""
    events, track = replay_with_track(Reader(), frames)
    return transcript(events), sum(hand is not None for hand, _ in track) / len(track)


def spelled_from_joints(performance, language, fps=30):
    hands = ((hand_of(points), seconds) for points, seconds in performance.joints(fps))
    return transcript(replay(Speller(Classifier(), language), hands))


def cut_together(*shapes_and_seconds, fps=30):
    """Each shape follows the last with no frames between them."""
    pictures = [draw(POSES[shape]) for shape, seconds in shapes_and_seconds for _ in range(round(seconds * fps))]
    return [(picture, number / fps) for number, picture in enumerate(pictures)]

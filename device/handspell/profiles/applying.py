"""Gives a profile to a reader."""

from typing import TYPE_CHECKING

from handspell.events import Event
from handspell.profiles.classifier import personalised
from handspell.profiles.profile import Profile
from handspell.spelling.classifier import Classifier

if TYPE_CHECKING:
    from handspell.reader import Reader


def apply_profile(reader: "Reader", profile: Profile, base: Classifier | None = None) -> list[Event]:
    """Replaces any profile before it. The word in progress is dropped only if the set of letters changes."""
    before = reader.speller.classifier
    reader.speller.classifier = personalised(base or before, profile.letters)
    reader.set_signs(profile.signs)
    return [] if reader.speller.classifier.labels == before.labels else reader.discard()

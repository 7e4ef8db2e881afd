"""The one place where the settings become a reader, so that a command reads a clip as the box would."""

from collections.abc import Callable
from dataclasses import dataclass

from handspell.appliance.settings import Settings
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.photo import PhotoReader
from handspell.profiles import store
from handspell.profiles.classifier import personalised
from handspell.profiles.profile import Profile
from handspell.reader import Reader
from handspell.signs.built_in import available
from handspell.spelling.classifier import Classifier
from handspell.user_words import load_words


@dataclass(frozen=True)
class Setup:
    """What the settings give a reader to know. A file that cannot be used is left out, and named in `problems`."""

    settings: Settings
    words: tuple[str, ...]
    model: Classifier | None  # The user's own.
    profile: Profile | None
    problems: tuple[str, ...] = ()

    def apply(self, reader: Reader, shipped: Classifier) -> list[Event]:
        events = reader.set_profile(self.profile or Profile(), self.model or shipped)
        reader.set_signs(self.profile.signs if self.profile else (), built_in_signs(self.settings))
        reader.set_words(self.words, self.settings.spelling.literal)
        return events


def built_in_signs(settings: Settings) -> list[str]:
    """A rebuilt model offers only the signs that it reads well, which may not be all that are on."""
    return [name for name in available() if name in settings.signs.names]


def load_setup(settings: Settings) -> Setup:
    problems = []

    def attempt[T](load: Callable[[], T], instead: str) -> T | None:
        try:
            return load()
        except HandspellError as error:
            problems.append(f"{str(error).rstrip('.')}. {instead}")
            return None

    words = attempt(load_words, "None of your own words is in use.")
    model = attempt(lambda: _model(settings), "The shipped model is in use.")
    profile = attempt(lambda: _profile(settings), "No profile is in use.")
    return Setup(settings, words or (), model, profile, tuple(problems))


def build_reader(settings: Settings) -> Reader:
    """Raises HandspellError if the words, the model or the profile cannot be used."""
    setup = Setup(settings, load_words(), _model(settings), _profile(settings))
    reader = Reader(literal=settings.spelling.literal)
    setup.apply(reader, reader.speller.classifier)
    return reader


def build_photo_reader(settings: Settings) -> PhotoReader:
    """Raises HandspellError if the model or the profile cannot be used."""
    reader = PhotoReader(settings.spelling.model_path)
    if profile := _profile(settings):
        reader.classifier = personalised(reader.classifier, profile.letters, profile.words)
    return reader


def _model(settings: Settings) -> Classifier | None:
    return Classifier(path) if (path := settings.spelling.model_path) else None


def _profile(settings: Settings) -> Profile | None:
    return store.load(name) if (name := settings.spelling.profile) else None

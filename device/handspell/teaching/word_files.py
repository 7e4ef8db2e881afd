"""Makes takes from clips that are named for their words, such as maria.mp4 and maria 2.mp4."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from tqdm import tqdm

from handspell.clips.keyframes import spread
from handspell.clips.replay import HandLog
from handspell.media import MediaError
from handspell.media.finding import find_inputs
from handspell.media.videos import Frames, open_video
from handspell.profiles.profile import MAX_WORDS
from handspell.profiles.words import WordError, WordTake, check_word, word_take
from handspell.reader import Reader
from handspell.teaching.files import check_length
from handspell.teaching.words import as_spelled

# What people and their file managers add to a name that is taken: " 2", "_2", " (2)", " - Copy", " copy 2".
_COPY = re.compile(r"(?<=\S)(?:[ _-]+(?:copy|\d{1,2})| ?\((?:\d+|copy)\))+$", re.IGNORECASE)


@dataclass
class WordClips:
    paths: dict[WordTake, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    errors: list[str] = field(default_factory=list)  # files that could not be read


def word_named(path: str, labels: Sequence[str] = ()) -> str:
    return as_spelled(_COPY.sub("", unquote(Path(path).stem).strip()), labels)


def take_from(reader: Reader, text: str, frames: Frames) -> WordTake:
    log = HandLog()
    reader.discard()
    reader.digits = text.isdigit()
    for rgb, seconds in frames:
        log.see(reader, seconds, reader.feed(rgb, seconds))
    return word_take(text, list(log.frames))


def read_word_clips(folder: Path, reader: Reader) -> WordClips:
    clips, found = WordClips(), find_inputs([str(folder)])
    if len(named := [source for source in found if not source.incidental]) > MAX_WORDS:
        clips.notes.append(f"all but {MAX_WORDS} of the {len(named)} clips, as a profile holds no more")
        found = [named[index] for index in spread(list(range(len(named))), MAX_WORDS)]
    for source in tqdm(found, "Finding hands", disable=None, leave=False):
        try:
            if source.problem:
                raise source.problem
            if not (video := open_video(source.path)):
                raise WordError("a photo, where a clip of a word was expected")
            check_length(source.path, video)
            check_word(text := word_named(source.path, reader.speller.classifier.labels))
            clips.paths[take_from(reader, text, video.frames)] = source.path
        except MediaError as error:
            clips.errors += [] if source.incidental else [str(error)]
        except WordError as error:
            clips.notes.append(f"{source.path}: {error}")
    return clips

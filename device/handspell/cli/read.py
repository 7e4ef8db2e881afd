"""`handspell read`: photos, videos and folders."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from handspell.appliance.readers import build_photo_reader, build_reader
from handspell.cli._report import Report, reported_settings
from handspell.cli._speech import Speech, check_wav_path, spoken_parts
from handspell.hardware.speaker import SpeechError
from handspell.media import MediaError, subtitles
from handspell.media.finding import Input, find_inputs
from handspell.media.outputs import Outputs, drafting
from handspell.media.reading import FileReader, Reading
from handspell.media.videos import Video, open_video
from handspell.text import printable

_SUBTITLE_WRITERS = {".srt": subtitles.srt, ".vtt": subtitles.webvtt}
_FILE_SUFFIXES = {*_SUBTITLE_WRITERS, ".mp4", ".mov", ".jpg", ".jpeg", ".png", ".webp"}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a file, with each letter's timing.")
@click.option("--speak", is_flag=True, help="Say what was read.")
@click.option("--wav", type=click.Path(dir_okay=False, path_type=Path), help="Save the speech instead of playing it.")
@click.option("--srt", metavar="OUT", help="Write a video's subtitles as SRT.")
@click.option("--vtt", metavar="OUT", help="Write a video's subtitles as WebVTT.")
@click.option("--annotate", metavar="OUT", help="Write a copy with the skeleton, letter and caption drawn on.")
@click.option("--overwrite", is_flag=True, help="Let --srt, --vtt and --annotate replace files, though never an input.")
@click.option("--digits", is_flag=True, help="Read numbers: nothing but digits, in photos and videos.")
@click.option("--literal/--no-literal", default=None, help="Read videos without, or with, the language model.")
@click.option("--profile", metavar="NAME", help='Read with the letters and signs that this person taught; "" for none.')
@click.option("--model", type=click.Path(), help='Use a classifier that `train` made; "" for the shipped one.')
def command(
    paths: tuple[str, ...],
    as_json: bool,
    speak: bool,
    wav: Path | None,
    srt: str | None,
    vtt: str | None,
    annotate: str | None,
    overwrite: bool,
    digits: bool,
    literal: bool | None,
    profile: str | None,
    model: str | None,
) -> None:
    """Read the fingerspelling in photos, videos and folders.

    A photo reads as one letter, and a video as words. OUT is a file when PATH is one file, and otherwise a folder.
    The signs, the words, and whatever no option names are as in the settings, so it reads as the appliance does.
    """
    inputs = find_inputs(paths)
    outputs = Outputs(inputs, overwrite)
    for destination in filter(None, (srt, vtt, annotate)):
        if outputs.several and Path(destination).suffix.lower() in _FILE_SUFFIXES:
            raise click.UsageError(f"There are several files to read, so {printable(destination)} must be a folder.")
    if wav:
        check_wav_path(wav)
    given = {"literal": literal, "profile": profile, "model": model and str(Path(model).absolute())}
    settings = reported_settings().changed("spelling", **{key: x for key, x in given.items() if x is not None})
    speech = Speech(settings) if speak or wav else None
    readers = partial(build_reader, settings), partial(build_photo_reader, settings)
    reader = FileReader(*readers, digits, [source.path for source in inputs])
    texts = []

    with closing(Report(len(inputs), as_json, named=outputs.several)) as report:
        destinations = {suffix: path for suffix, path in ((".srt", srt), (".vtt", vtt)) if path}
        job = _Job(reader, outputs, report, annotate, destinations)
        for number, source in enumerate(inputs):
            report.start(number, source.path)
            parts = job.read(source)
            texts += parts
            if speech and not wav:
                try:
                    for part in parts:
                        speech.say(part)
                except SpeechError as error:
                    report.failure(SpeechError(f"{error} To save the speech instead, use --wav FILE."))
                    speech = None
    if not report.results and not report.failed:
        raise click.ClickException("Found no photos or videos.")
    if speech and wav and report.results:
        speech.save(texts, wav)
    if report.failed:
        raise SystemExit(1)


@dataclass
class _Job:
    reader: FileReader
    outputs: Outputs
    report: Report
    annotate: str | None
    subtitles: dict[str, str]  # The destination for each suffix that is wanted.

    def read(self, source: Input) -> list[str]:
        """Reports one file, whether or not it can be read, and returns what there is to say."""
        try:
            if source.problem:
                raise source.problem
            video = open_video(source.path)
        except MediaError as error:
            if source.incidental:
                self.report.note(f"Skipped {error}")
            else:
                self.report.unreadable(source.path, error)
            return []
        try:
            reading = self._read_video(source, video) if video else self._read_photo(source)
        except MediaError as error:
            self.report.unreadable(source.path, error)
            return []
        self.report.result(source.path, reading)
        return spoken_parts(reading)

    def _read_photo(self, source: Input) -> Reading:
        if self.subtitles and not self.outputs.several:
            self.report.note(f"{source.path}: a photo has no subtitles")
        return self.reader.read_photo(source.path, self._claim_copy(source, ".annotated.jpg"))

    def _read_video(self, source: Input, video: Video) -> Reading:
        # Claimed first, so that a name in use is refused before an hour's work rather than after.
        paths = {suffix: self.outputs.claim(place, source, suffix) for suffix, place in self.subtitles.items()}
        copy = self._claim_copy(source, ".annotated.mp4")
        length = video.seconds or float("inf")
        reading = self.reader.read_video(video, copy, lambda seconds: self.report.advance(seconds / length))
        for suffix, path in paths.items():
            with drafting(path) as draft:
                draft.write_text(_SUBTITLE_WRITERS[suffix](reading.words), encoding="utf-8")
        return reading

    def _claim_copy(self, source: Input, ending: str) -> Path | None:
        return self.outputs.claim(self.annotate, source, ending) if self.annotate else None

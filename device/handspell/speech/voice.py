"""Turns text into WAV audio with espeak-ng."""

import io
import re
import subprocess
import wave

from handspell.hardware.speaker import SpeechError
from handspell.speech.addresses import NAMES
from handspell.speech.spelled import spelled_form
from handspell.speech.written import written_form
from handspell.symbols import SYMBOL_NAMES

MAX_CHARACTERS = 10_000
TIMEOUT_SECONDS = 10.0
_NAME_SYMBOLS = f"--punct={''.join(NAMES)}"


class Voice:
    """`rate` is in words a minute, and `volume` from 0 to 200."""

    def __init__(self, name: str = "en-us", rate: int = 160, volume: int = 100, lead_seconds: float = 0.0) -> None:
        self._name = name
        self._lead_seconds = lead_seconds
        self._options = ["-v", name, "-s", str(rate), "-a", str(volume), "-b", "1", "--stdin"]
        self._english = bool(re.search(r"(?i)(^|[/-])en(glish)?(\b|_)", name))

    def wav(self, text: str, spelled: bool = False) -> bytes:
        """`spelled` is for letters and digits from the hand. Anything else is written text."""
        made = self._render(["--stdout"], text, spelled)
        try:
            return _after_silence(made, self._lead_seconds)
        except (EOFError, wave.Error):
            raise SpeechError(
                f'espeak-ng made no sound with the voice "{self._name}". Choose one from `espeak-ng --voices`.'
            ) from None

    def phonemes(self, text: str, spelled: bool = False) -> str:
        """What `wav` would say, in espeak-ng's notation."""
        return self._render(["-q", "-x"], text, spelled).decode()

    def clauses(self, text: str, spelled: bool = False) -> list[str]:
        """The same in the International Phonetic Alphabet."""
        lines = self._render(["-q", "--ipa"], text, spelled).decode(errors="ignore").splitlines()
        return [re.sub(r"\(.*?\)", "", line).strip() for line in lines if line.strip()]  # It names other languages.

    def pieces(self, text: str) -> list[str]:
        """What to make and play in turn, so that a long text starts soon."""
        return [text]

    def _render(self, output: list[str], text: str, spelled: bool) -> bytes:
        if len(text) > MAX_CHARACTERS:
            raise SpeechError(f"Cannot say {len(text):,} characters at once; the limit is {MAX_CHARACTERS:,}.")
        # Brackets start phoneme codes, and control characters start commands.
        text = re.sub(r"[\[\]\x00-\x1f]", " ", text)
        if spelled or text.strip() in SYMBOL_NAMES:
            return _espeak([*self._options, *output, _NAME_SYMBOLS], spelled_form(text, self._english))
        return _espeak([*self._options, *output], written_form(text) if self._english else text)


def voices() -> dict[str, str]:
    """The name of each of espeak-ng's voices, by the code that the setting takes."""
    rows = [line.split() for line in _espeak(["--voices"]).decode(errors="replace").splitlines()[1:]]
    # espeak-ng lists a language whose code has capitals, but finds its voice only by the file's name.
    return {
        code if code.islower() else file: name.replace("_", " ").strip()
        for _, code, _, name, file, *_ in filter(lambda row: len(row) >= 5, rows)
    }


def _espeak(options: list[str], text: str = "") -> bytes:
    """The text goes through a pipe, so it is never an option, in a file, or in the list of processes."""
    try:
        return subprocess.run(
            ["espeak-ng", *options],
            input=f" {text}\n".encode(errors="replace"),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired:
        raise SpeechError(f"espeak-ng did not answer in {TIMEOUT_SECONDS:g} s.") from None
    except FileNotFoundError as error:
        raise SpeechError(
            "Cannot speak without espeak-ng. Run `sudo apt install espeak-ng`, `brew install espeak-ng` "
            "or `winget install eSpeak-NG.eSpeak-NG`."
        ) from error
    except OSError as error:
        raise SpeechError(f"Cannot make speech: {error.strerror}.") from error


def _after_silence(wav: bytes, seconds: float) -> bytes:
    """Also sets the length, which a piped WAV's header cannot give."""
    with wave.open(io.BytesIO(wav)) as source:
        return as_wav(source.getframerate(), source.readframes(len(wav)), seconds)


def as_wav(rate: int, samples: bytes, lead_seconds: float = 0.0) -> bytes:
    """Of 16-bit samples, in one channel."""
    made = io.BytesIO()
    with wave.open(made, "wb") as sink:
        sink.setparams((1, 2, rate, 0, "NONE", ""))
        sink.writeframes(bytes(2 * round(lead_seconds * rate)) + samples)
    return made.getvalue()

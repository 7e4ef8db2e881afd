"""The speech models: where each file comes from, where it is kept, and what is still missing."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from handspell.errors import ModelError
from handspell.revisions import has_digest
from handspell.state import state_dir

LIBRARIES = ("onnx", "onnxruntime", "pymicro_vad", "webrtcvad")
GET_LIBRARIES = (
    "The speech libraries are not installed. Run `sudo ./install.sh` on a Pi with 2 GB or more, "
    "or `pip install '.[speech]'` in Handspell's folder; then run `handspell download`."
)
GET_MODELS = "The speech models are not downloaded. Run `handspell download`."


@dataclass(frozen=True)
class ModelFile:
    repository: str
    revision: str
    source: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.source).name

    @property
    def path(self) -> Path:
        return state_dir() / "speech" / self.name

    def matches(self, path: Path) -> bool:
        return has_digest(path, self.size, self.sha256)

    def checked(self) -> Path:
        if not self.matches(self.path):
            raise ModelError(f"{self.path} is missing or damaged. Run `handspell download`.")
        return self.path


_MOONSHINE = "onnx-community/moonshine-base-ONNX", "b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad"
_PIPER = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
RECOGNISER = (
    ModelFile(
        *_MOONSHINE,
        "onnx/encoder_model_quantized.onnx",
        20513063,
        "1dd9ab0a7f987113d30affcba5a068d11c8f90fa0223caa3e491ade431ad9751",
    ),
    ModelFile(
        *_MOONSHINE,
        "onnx/decoder_model_merged_quantized.onnx",
        42498870,
        "cc9f3cd6698a369c6008b41aa60aa3fb3322e7f03c9bdf19d8e6b7200afca4f3",
    ),
    ModelFile(
        *_MOONSHINE, "tokenizer.json", 3761754, "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f"
    ),
)
VOICES = {
    "female": (
        ModelFile(
            *_PIPER,
            "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
            63531379,
            "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        ),
        ModelFile(
            *_PIPER,
            "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json",
            4972,
            "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
        ),
    ),
    "male": (
        ModelFile(
            *_PIPER,
            "en/en_US/john/medium/en_US-john-medium.onnx",
            63531379,
            "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        ),
        ModelFile(
            *_PIPER,
            "en/en_US/john/medium/en_US-john-medium.onnx.json",
            4965,
            "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
        ),
    ),
}
FILES = (*RECOGNISER, *VOICES["female"], *VOICES["male"])


def what_is_missing(files: tuple[ModelFile, ...] = FILES) -> str | None:
    """And how to get it. This is cheap: a file's content is checked as it is loaded."""
    if not all(map(find_spec, LIBRARIES)):
        return GET_LIBRARIES
    try:
        return None if all(file.path.is_file() for file in files) else GET_MODELS
    except OSError as error:
        return f"Cannot open the speech models: {error.strerror}."

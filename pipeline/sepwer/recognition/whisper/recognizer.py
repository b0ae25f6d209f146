"""Whisper, as a recogniser."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from sepwer.digest import code_digest, digest
from sepwer.errors import require
from sepwer.languages import language_code
from sepwer.models import devices, notebook
from sepwer.models.folder import settings_files, stated_languages
from sepwer.models.hub import revision_of
from sepwer.models.weights import tensors_digest
from sepwer.recognition.whisper.checkpoint import Checkpoint, find_checkpoint
from sepwer.recognition.whisper.generation import Generation, read_generation
from sepwer.recognition.whisper.padding import POSITION_SAMPLES, Padding
from sepwer.recognition.whisper.transcriber import Decode, WhisperTranscriber
from sepwer.recognition.whisper.vocabulary import read_vocabulary
from sepwer.types import Transcriber

if TYPE_CHECKING:
    from sepwer.recognition.whisper.engine import Engine

_PROMPT_ROOM = 8  # of the decoder's positions
_FULL = {"groups": [], "precision": "float32"}


@dataclass(frozen=True)
class Whisper:
    """Greedy Whisper in one language, without timestamps.

    `model` is a size, a Hugging Face repository or a local checkpoint; by default base.en for
    English and base otherwise. `window="auto"` lets a few weighted positions stand for the padding,
    in the cheapest precision that keeps the words; `"full"` encodes all 30 s in float32.
    `device="auto"` takes a GPU that works.
    """

    model: str | None = None
    engine: Literal["sepwer", "openai"] = "sepwer"
    window: Literal["auto", "full"] = "auto"
    language: str = "en"
    device: str = "auto"

    def __post_init__(self) -> None:
        require(
            self.engine in ("sepwer", "openai"),
            f"engine must be sepwer (the default) or openai, not {self.engine!r}",
        )
        require(
            self.window in ("auto", "full"), f"window must be auto or full, not {self.window!r}"
        )
        devices.check_device(self.device)
        object.__setattr__(self, "language", language_code(self.language))

    @property
    def name(self) -> str:
        return str(self.model or ("base.en" if self.language == "en" else "base"))

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.name)

    @cached_property
    def chosen_device(self) -> str:
        return devices.choose_device(self.device)

    @property
    def max_workers(self) -> int:
        return devices.copies_that_fit(self.checkpoint.files, self.chosen_device)

    def describe(self) -> dict[str, Any]:
        groups, folder = self._calibration["groups"], self.checkpoint.folder
        return {
            "model": self.name,
            "identity": self._contents["identity"],
            "weights": self.checkpoint.digest,
            "revision": folder and revision_of(folder),
            "language": self.language,
            "engine": self.engine,
            "window": f"{len(groups[-1][0])} weighted positions" if groups else "full",
            "precision": self._calibration["precision"],
            "device": self.chosen_device,
        }

    @property
    def fingerprint(self) -> str:
        ways = (self.language, self.engine, self.chosen_device, self._calibration)
        return digest(self._contents["identity"], ways, _code())

    def prepare(self) -> None:
        """Download, check and calibrate, so that a problem shows before any other work."""
        for found in ("checkpoint", "_contents", "_calibration"):
            self.__dict__.pop(found, None)  # a local one may have been retrained since
        self.describe()

    def load(self) -> Transcriber:
        """It uses as many threads as PyTorch is set to."""
        devices.require_device(self.chosen_device)
        sizes, window = self.checkpoint.dimensions, self.checkpoint.dimensions["n_audio_ctx"]
        decode: Decode
        if self.engine == "openai":
            from sepwer.recognition.whisper.reference import load_reference

            decode = load_reference(
                self.checkpoint, self._generation, language=self.language, device=self.chosen_device
            )
        else:
            padding = Padding(window, self._calibration["groups"])
            decode = self._engine(padding, self._calibration["precision"], self.language)
        vocabulary, tokens = read_vocabulary(self.checkpoint), sizes["n_text_ctx"] - _PROMPT_ROOM
        samples = window * POSITION_SAMPLES
        return WhisperTranscriber(decode, vocabulary, self.language, samples, tokens)

    @cached_property
    def _contents(self) -> dict[str, Any]:
        """Its identity and generation settings, which take every tensor and token to work out."""
        checkpoint, folder = self.checkpoint, self.checkpoint.folder
        key = digest(checkpoint.digest, folder and settings_files(folder), _code())
        contents = notebook.work_out_once("whisper", key, lambda: _read_contents(checkpoint))
        known = list(contents["generation"]["languages"]) or ["en"]
        if self.language != "en":
            require(
                ["en"] not in (known, folder and stated_languages(folder)),
                f"model {self.name} knows only English, not {self.language}: use one such as base",
            )
        require(self.language in known, f"model {self.name} has no language {self.language!r}")
        return dict(contents)

    @property
    def _generation(self) -> Generation:
        return Generation(**self._contents["generation"])

    @cached_property
    def _calibration(self) -> dict[str, Any]:
        if self.engine == "openai" or self.window == "full":
            return _FULL
        cheap = devices.cheapest_precision(self.chosen_device)
        key = digest(self._contents["identity"], cheap, _code())
        return dict(notebook.work_out_once("calibration", key, lambda: self._calibrate(cheap)))

    def _calibrate(self, cheap: str) -> dict[str, Any]:
        from sepwer.recognition.whisper.calibration import calibrate

        known = self._generation.languages
        language = "en" if "en" in known else next(iter(known), "en")
        # Where only a cluster's workers have the GPU, this machine's CPU stands in for it.
        device = self.chosen_device if devices.has_device(self.chosen_device) else "cpu"
        found = calibrate(
            lambda padding, precision: self._engine(padding, precision, language, device),
            window=self.checkpoint.dimensions["n_audio_ctx"],
            cheap=cheap,
            name=self.name,
        )
        devices.release_memory(device)
        return found

    def _engine(
        self, padding: Padding, precision: str, language: str, device: str = ""
    ) -> "Engine":
        from sepwer.recognition.whisper.engine import load_engine

        return load_engine(
            self.checkpoint,
            self._generation,
            padding,
            language=language,
            device=device or self.chosen_device,
            precision=precision,
        )


def _read_contents(checkpoint: Checkpoint) -> dict[str, Any]:
    vocabulary, sizes = read_vocabulary(checkpoint), checkpoint.dimensions
    generation = asdict(read_generation(checkpoint, vocabulary))
    controls = set(vocabulary.controls.values())
    spellings = ["" if n in controls else vocabulary.decode([n]) for n in range(sizes["n_vocab"])]
    identity = digest(tensors_digest(checkpoint.tensors()), sizes, generation, spellings)
    return {"identity": identity[:16], "generation": generation}


def _code() -> str:
    libraries = ("numba", "openai-whisper", "tokenizers", "torch")
    return code_digest("recognition/whisper", "recognition/listening.py", libraries=libraries)

"""Any speech-to-text model that transformers can run, as a recogniser."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sepwer.audio import resample
from sepwer.digest import code_digest, digest
from sepwer.errors import SepwerError, require
from sepwer.models.devices import check_device, choose_device, copies_that_fit, require_device
from sepwer.models.hub import fetch_config, fetch_model, weight_files
from sepwer.recognition.whisper.decoding import split
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_PIECE_SECONDS = 30  # attention's memory grows with the square of a clip's length
_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "README.md"]
_PROCESSOR = "*processor_config.json"


@dataclass(frozen=True)
class HuggingFace:
    """A repository or a local folder, decoded greedily in float32. Its own code is never run."""

    model: str | Path
    language: str = "en"
    device: str = "auto"

    def __post_init__(self) -> None:
        check_device(self.device)

    @property
    def name(self) -> str:
        return str(self.model)

    @cached_property
    def _folder(self) -> Path:
        return _local(self.name) or fetch_model(self.name, extras=_DESCRIPTIONS, needs=_PROCESSOR)

    @property
    def _weights(self) -> list[Path]:
        return weight_files(self._folder, model=self.name)

    @cached_property
    def _content(self) -> str:
        described = (file for name in _DESCRIPTIONS[:-1] for file in self._folder.glob(name))
        return digest(sorted([*described, *self._weights]))[:16]

    @cached_property
    def chosen_device(self) -> str:
        return choose_device(self)

    @property
    def max_workers(self) -> int:
        return copies_that_fit(self._weights, self.chosen_device)

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "weights": self._content,
            "language": self.language,
            "engine": "transformers",
            "device": self.chosen_device,
        }

    @property
    def fingerprint(self) -> str:
        sources = ("recognition/huggingface.py", "recognition/whisper/decoding.py")
        code = code_digest(*sources, libraries=("transformers", "torch"))
        return digest(self.describe() | {"model": None}, code)

    def prepare(self) -> None:
        """Download it and check its language, so that a problem shows before any other work."""
        self.__dict__.pop("_content", None)  # a local one may have been retrained since
        require(
            self._weights and any(self._folder.glob(_PROCESSOR)),
            f"model {self.name} is not a speech model: it has no preprocessor_config.json",
        )
        known = self._languages()
        require(
            not known or self.language in known,
            f"model {self.name} knows only {', '.join(known[:8])}, not {self.language}",
        )

    def _languages(self) -> list[str]:
        """What its model card says, or English if it can write only English letters."""
        from huggingface_hub import metadata_load

        card, vocabulary = self._folder / "README.md", self._folder / "vocab.json"
        stated = (metadata_load(card) or {}).get("language") or [] if card.exists() else []
        codes = [
            str(code).partition("-")[0] for code in [stated] * isinstance(stated, str) or stated
        ]
        if codes:
            return codes if all(len(code) == 2 for code in codes) else []
        is_plain = vocabulary.exists() and "".join(json.loads(vocabulary.read_bytes())).isascii()
        return ["en"] if is_plain else []

    def load(self) -> Transcriber:
        import transformers

        require_device(self.chosen_device)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        pipeline = transformers.pipeline(
            "automatic-speech-recognition",
            str(self._folder),
            device=self.chosen_device,
            dtype="float32",
            trust_remote_code=False,
        )
        require(
            self.language == "en" or not getattr(pipeline.model.config, "adapter_attn_dim", None),
            f"model {self.name} needs an adapter for {self.language}: load it in a plug-in",
        )
        options = {}
        if pipeline.type.startswith("seq2seq"):
            greedy = {"num_beams": 1, "do_sample": False}
            has_languages = getattr(pipeline.model.generation_config, "is_multilingual", False)
            options["generate_kwargs"] = greedy | (
                {"language": self.language} if has_languages else {}
            )
        rate = pipeline.feature_extractor.sampling_rate

        def transcribe(clips: Sequence[Array], /) -> list[str]:
            # One at a time: in a batch, padding changes what many of these models hear.
            pieces = (split(clip, _PIECE_SECONDS * SAMPLE_RATE) for clip in clips)
            return [
                " ".join(
                    pipeline(resample(x, SAMPLE_RATE, rate), **options)["text"] for x in clip
                ).strip()
                for clip in pieces
            ]

        return transcribe


def _local(model: str) -> Path | None:
    folder = Path(model).expanduser()
    return folder.absolute() if folder.is_dir() else None


def is_whisper(model: str) -> bool:
    """Whether `Whisper` should run it: a size, a .pt file, or a checkpoint of that type."""
    if model.endswith(".pt") or not ("/" in model or _local(model)):
        return True
    config = (_local(model) or fetch_config(model)) / "config.json"
    try:
        return bool(json.loads(config.read_bytes()).get("model_type") == "whisper")
    except (OSError, ValueError):
        raise SepwerError(f"model {model!r} has no config.json of transformers") from None

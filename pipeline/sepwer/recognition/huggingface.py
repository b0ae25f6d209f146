"""Any speech-to-text model that transformers can run, as a recogniser."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sepwer.audio import resample
from sepwer.digest import code_digest, digest
from sepwer.errors import require
from sepwer.languages import language_code
from sepwer.models import notebook
from sepwer.models.devices import check_device, choose_device, copies_that_fit, require_device
from sepwer.models.folder import find_folder, read_settings, settings_files, stated_languages
from sepwer.models.hub import revision_of
from sepwer.models.weights import read_weights, tensors_digest, weight_files
from sepwer.recognition.listening import split
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_PIECE_SECONDS = 30  # attention's memory grows with the square of a clip's length
_BATCH_SECONDS = 60
_PROCESSOR = "*processor_config.json"
_HOW_SAVED = {"transformers_version", "_name_or_path", "torch_dtype", "dtype"}


@dataclass(frozen=True)
class HuggingFace:
    """A repository or a local folder, decoded greedily in float32. Its own code is never run."""

    model: str | Path
    language: str = "en"
    device: str = "auto"

    def __post_init__(self) -> None:
        check_device(self.device)
        object.__setattr__(self, "language", language_code(self.language))

    @property
    def name(self) -> str:
        return str(self.model)

    @cached_property
    def _folder(self) -> Path:
        return find_folder(self.name)

    @property
    def _weights(self) -> list[Path]:
        return weight_files(self._folder, model=self.name)

    @cached_property
    def _hashes(self) -> dict[str, str]:
        """`identity` is of its tensors and settings; `weights` of its files, as they are."""
        kinds = ("*.json", "*.txt", "*.model")
        files = digest(sorted([*(f for k in kinds for f in self._folder.glob(k)), *self._weights]))
        tensors = notebook.work_out_once(
            "tensors", files, lambda: tensors_digest(read_weights(self._weights))
        )
        settings = {file.name: _essence(file) for file in settings_files(self._folder)}
        return {"identity": digest(tensors, settings)[:16], "weights": files[:16]}

    @cached_property
    def chosen_device(self) -> str:
        return choose_device(self.device)

    @property
    def max_workers(self) -> int:
        return copies_that_fit(self._weights, self.chosen_device)

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.name,
            **self._hashes,
            "revision": revision_of(self._folder),
            "language": self.language,
            "engine": "transformers",
            "device": self.chosen_device,
        }

    @property
    def fingerprint(self) -> str:
        sources = ("recognition/huggingface.py", "recognition/listening.py")
        code = code_digest(*sources, libraries=("transformers", "torch"))
        return digest(self._hashes["identity"], self.language, self.chosen_device, code)

    def prepare(self) -> None:
        """Download it and check its language, so that a problem shows before any other work."""
        self.__dict__.pop("_hashes", None)  # a local one may have been retrained since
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
        vocabulary = read_settings(self._folder / "vocab.json")
        is_plain = vocabulary and "".join(vocabulary).isascii()
        return stated_languages(self._folder) or (["en"] if is_plain else [])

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

        def hear(clips: list[Array]) -> list[str]:
            audio = [resample(clip, SAMPLE_RATE, rate) for clip in clips]
            return [found["text"] for found in pipeline(audio, batch_size=len(audio), **options)]

        def transcribe(clips: Sequence[Array], /) -> list[str]:
            pieces = [split(clip, _PIECE_SECONDS * SAMPLE_RATE) for clip in clips]
            texts = iter(_in_equal_batches(hear, [piece for clip in pieces for piece in clip]))
            return [" ".join(next(texts) for _ in clip).strip() for clip in pieces]

        return transcribe


def _in_equal_batches(hear: Callable[[list[Array]], list[str]], clips: list[Array]) -> list[str]:
    """Padding changes what many models hear, so only clips of one length, as a scene's, share."""
    by_length, texts = defaultdict(list), dict[int, str]()
    for index, clip in enumerate(clips):
        by_length[len(clip)].append(index)
    for length, indices in by_length.items():
        size = _BATCH_SECONDS * SAMPLE_RATE // max(length, SAMPLE_RATE)
        for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
            texts |= zip(batch, hear([clips[index] for index in batch]), strict=True)
    return [texts[index] for index in range(len(clips))]


def _essence(file: Path) -> object:
    """What of a file of settings decides the model's text."""
    if file.suffix != ".json":
        return file
    return {name: value for name, value in read_settings(file).items() if name not in _HOW_SAVED}


def is_whisper(model: str) -> bool:
    """Whether `Whisper` should run it: a size, a .pt file, or a checkpoint of that type."""
    if model.endswith(".pt") or not ("/" in model or Path(model).is_dir()):
        return True
    config = read_settings(find_folder(model) / "config.json")
    require(config, f"model {model!r} has no config.json of transformers")
    return config.get("model_type") == "whisper"

"""An experiment: scenes x methods x recognisers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer import reporting
from sepwer.audio import check_audio
from sepwer.digest import digest, library_versions
from sepwer.errors import SepwerError, require
from sepwer.metrics import NORMALIZER
from sepwer.metrics.bss import FILTER_LENGTH, Engine, check_options
from sepwer.mixtures import Estimates
from sepwer.paths import EMBEDDED
from sepwer.points import sweep_points
from sepwer.recognition import Whisper, as_recognizer
from sepwer.results.folder import check_run_folder
from sepwer.runner.identity import describe
from sepwer.runner.plan import CONDITIONS, Part, Plan
from sepwer.runner.table import run_plan
from sepwer.separation import parse_method, parse_methods
from sepwer.separation.calling import check_applies
from sepwer.store import Store
from sepwer.types import MAX_MICS, Method, Oracle, Recognizer, Scene

_BY_LANGUAGE = Whisper()
Listener = Recognizer | Callable[..., str]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Every method on every scene, heard by every recogniser beside clean and mixed speech.

    `methods` maps labels to methods or `Estimates`; text is read as `--methods` reads it. The
    default recogniser is Whisper in the scenes' language. With
    `recognizer=None` the rows have signal metrics alone. `settings` goes into run.json.
    """

    scenes: Sequence[Scene]
    methods: Mapping[str, Method | Estimates | str] | Sequence[str] | str
    recognizer: Listener | Sequence[Listener] | Mapping[str, Listener] | None = _BY_LANGUAGE
    bss_engine: Engine = "sepwer"
    filter_length: int = FILTER_LENGTH
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.recognizer is _BY_LANGUAGE:
            language = self.scenes[0].utterances[0].language if self.scenes else "en"
            object.__setattr__(self, "recognizer", Whisper(language=language))

    def run(
        self,
        *,
        out: str | Path | None = None,
        jobs: int | None = None,
        scheduler: Any = None,
        cache: str | Path | None = None,
        show: bool = False,
    ) -> pd.DataFrame:
        """One row per scene, method, recogniser and talker. Stored work is not done again.

        `out` is a run folder to write, `cache` the store's folder, and `show` prints the
        comparison. `jobs` is the number of cores: by default all; 0 stays in this process.
        `scheduler` is a Dask cluster or its address, to run on instead.
        """
        require(jobs is None or scheduler is None, "give jobs or a scheduler, not both")
        methods, recognizers = self._methods(), self._recognizers()
        self._check(methods, recognizers)
        for recognizer in recognizers.values():
            getattr(recognizer, "prepare", lambda: None)()
        description = self._describe_scenes() | self._describe_work(methods, recognizers)
        if out is not None:
            check_run_folder(Path(out), description)
        store = Store.at(cache)
        store.root.mkdir(parents=True, exist_ok=True)
        plan = Plan(
            methods={label: Part(method) for label, method in methods.items()},
            recognizers={name: Part(recognizer) for name, recognizer in recognizers.items()},
            store=store,
            bss_engine=self.bss_engine,
            filter_length=self.filter_length,
        )
        rows = run_plan(plan, self.scenes, jobs=jobs, scheduler=scheduler)
        if out is not None:
            reporting.write_run(Path(out), rows, description, load_clip=store.get_clip)
        if show:
            reporting.print_comparison(rows, description)
        return rows

    def identity(self) -> str:
        """A short hash that tells it from other experiments, to name its folder by."""
        parts = describe((self.methods, self.recognizer, self.bss_engine, self.filter_length))
        return digest(list(self.scenes), parts)[:8]

    def _methods(self) -> dict[str, Any]:
        if not isinstance(self.methods, Mapping):
            text = self.methods if isinstance(self.methods, str) else ",".join(self.methods)
            return parse_methods(text)
        methods = dict(self.methods)
        for label, method in methods.items():
            if isinstance(method, str):
                methods[label] = parse_method(method)
            elif isinstance(method, Estimates):
                methods[label] = method.found_for(self.scenes)
        return methods

    def _recognizers(self) -> dict[str, Recognizer]:
        if isinstance(self.recognizer, Mapping):
            return {name: as_recognizer(value) for name, value in self.recognizer.items()}
        given = self.recognizer if isinstance(self.recognizer, Sequence) else [self.recognizer]
        named: dict[str, Recognizer] = {}
        for recognizer in map(as_recognizer, filter(None, given)):
            name = getattr(recognizer, "name", type(recognizer).__name__)
            require(name not in named, f"two recognisers are named {name}: give a dict of labels")
            named[name] = recognizer
        return named

    def _check(self, methods: dict[str, Method], recognizers: dict[str, Recognizer]) -> None:
        require(self.scenes, "an experiment needs at least one scene")
        name, count = Counter(scene.name for scene in self.scenes).most_common(1)[0]
        require(count == 1, f"scene {name} is there {count} times: does a sweep repeat a value?")
        shapes = sorted({(scene.mics, len(scene.utterances)) for scene in self.scenes})
        require(shapes[-1][0] <= MAX_MICS, f"a scene may have at most {MAX_MICS} microphones")
        check_options(self.bss_engine, self.filter_length, max(talkers for _, talkers in shapes))
        for label, method in methods.items():
            require(label and label not in CONDITIONS, f"{label!r} cannot label a method")
            try:
                if isinstance(method, Oracle):
                    require(all(s.has_images for s in self.scenes), "it needs the talkers' images")
                elif not isinstance(method, Estimates):
                    require(callable(method) or hasattr(method, "load"), "it is not callable")
                for mics, talkers in shapes:
                    check_applies(method, mics=mics, n_sources=talkers)
            except SepwerError as error:
                raise SepwerError(f"method {label} cannot apply: {error}") from None
        spoken = {u.language for scene in self.scenes for u in scene.utterances if u.text}
        for name, recognizer in recognizers.items():
            language = getattr(recognizer, "language", None)
            require(
                language is None or spoken <= {language},
                f"recogniser {name} is set to {language}, but the speech is {', '.join(spoken)}",
            )
        for path in dict.fromkeys(path for scene in self.scenes for path in scene.files()):
            check_audio(path)  # damage shows only when a file is decoded

    def _describe_scenes(self) -> dict[str, Any]:
        synthetic = any(EMBEDDED in path.parents for path in self.scenes[0].files())
        return {
            "settings": {"synthetic": synthetic, **self.settings},
            "factors": list(sweep_points(self.scenes)[0]),
            "scenes": {
                scene.name: {"fingerprint": digest(scene)[:16], "geometry": scene.geometry()}
                for scene in self.scenes
            },
        }

    def _describe_work(
        self, methods: dict[str, Method], recognizers: dict[str, Recognizer]
    ) -> dict[str, Any]:
        return {
            "versions": library_versions(),
            "methods": {label: describe(method) for label, method in methods.items()},
            "recognizers": {
                name: value.describe() if hasattr(value, "describe") else {"model": describe(value)}
                for name, value in recognizers.items()
            },
            "scoring": {
                "normalizer": NORMALIZER,
                "bss_engine": self.bss_engine,
                "filter_length": self.filter_length,
            },
        }

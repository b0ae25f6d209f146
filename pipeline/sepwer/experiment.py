"""An experiment: scenes x methods x recognisers."""

import contextlib
import functools
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer import reporting
from sepwer.audio import check_audio
from sepwer.digest import digest, library_versions, own_source_has_changed
from sepwer.errors import SepwerError, SepwerWarning, require
from sepwer.metrics import NORMALIZER
from sepwer.metrics.bss import FILTER_LENGTH, Engine, check_options
from sepwer.mixtures import Estimates
from sepwer.paths import EMBEDDED
from sepwer.plugins import parse_method, parse_methods
from sepwer.plugins.methods import Method, as_method
from sepwer.plugins.recognizers import Listener, as_listener
from sepwer.points import point_label, sweep_points
from sepwer.recognition import Whisper
from sepwer.results.folder import check_run_folder
from sepwer.results.table import result_table
from sepwer.runner.plan import CONDITIONS, Plan
from sepwer.runner.reuse import Reuse
from sepwer.runner.schedule import run_plan
from sepwer.store import Store
from sepwer.types import MAX_MICS, Guided, Oracle, Recognizer, Scene, Separator

_BY_LANGUAGE = Whisper()
AnyRecognizer = Recognizer | Callable[..., str]
Methods = dict[str, Method | Estimates]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Every method on every scene, heard by every recogniser beside clean and mixed speech.

    `methods` maps labels to methods or `Estimates`; text is read as `--methods` reads it. The
    default recogniser is Whisper in the scenes' language. With
    `recognizer=None` the rows have signal metrics alone. `time_limit` is in seconds, for one call
    of a plug-in. `settings` goes into run.json.
    """

    scenes: Sequence[Scene]
    methods: Mapping[str, Separator | Oracle | Guided | Estimates | str] | Sequence[str] | str
    recognizer: AnyRecognizer | Sequence[AnyRecognizer] | Mapping[str, AnyRecognizer] | None = (
        _BY_LANGUAGE
    )
    bss_engine: Engine = "sepwer"
    filter_length: int = FILTER_LENGTH
    time_limit: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limit = self.time_limit
        require(limit is None or 0 < limit < 1e8, f"time_limit must be some seconds, not {limit}")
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
        skipped = self._skipped(methods)
        description = self._describe_scenes() | self._describe_work(methods, recognizers)
        if out is not None:  # before a model is downloaded or calibrated
            check_run_folder(Path(out), description)
        for name, listener in recognizers.items():
            listener.plug_in.ask("prepare")
            description["recognizers"][name] = listener.describe()
            _ = listener.identity  # here, so that every worker has the same
        if out is not None:
            check_run_folder(Path(out), description)
        with _opened_store(cache) as store:
            plan = Plan(
                methods=methods,
                recognizers=recognizers,
                skipped=skipped,
                reuse=Reuse(store, in_this_process=jobs == 0),
                bss_engine=self.bss_engine,
                filter_length=self.filter_length,
            )
            works, from_store = run_plan(plan, self.scenes, jobs=jobs, scheduler=scheduler)
            rows = result_table(self.scenes, {work.scene.name: work.rows or [] for work in works})
            rows.attrs["from_store"] = from_store
            if out is not None:
                reporting.write_run(
                    Path(out), rows, description, load_clip=store.get_clip, store=store
                )
        if show:
            reporting.print_comparison(rows, description)
            counts = (f"{n} of {total} {kind}" for kind, (n, total) in from_store.items())
            print(f"From the store: {', '.join(counts) or 'nothing'}.")
        return rows

    def identity(self) -> str:
        """A short hash that tells it from other experiments, to name its folder by."""
        methods = {label: _description(method) for label, method in self._methods().items()}
        recognizers = {name: each.description for name, each in self._recognizers().items()}
        scoring = (self.bss_engine, self.filter_length)
        return digest(list(self.scenes), list(methods.items()), recognizers, scoring)[:8]

    def _methods(self) -> Methods:
        given = self.methods
        if not isinstance(given, Mapping):
            given = parse_methods(given if isinstance(given, str) else ",".join(given))
        methods: Methods = {}
        for label, method in given.items():
            require(label and label not in CONDITIONS, f"{label!r} cannot label a method")
            if isinstance(method, Estimates):
                methods[label] = method
                continue
            method = parse_method(method) if isinstance(method, str) else method
            try:
                methods[label] = as_method(method, time_limit=self.time_limit)
            except SepwerError as error:
                raise SepwerError(f"method {label} cannot apply: {error}") from None
        return methods

    def _recognizers(self) -> dict[str, Listener]:
        adapt = functools.partial(as_listener, time_limit=self.time_limit)
        if isinstance(self.recognizer, Mapping):
            return {name: adapt(value) for name, value in self.recognizer.items()}
        given = self.recognizer if isinstance(self.recognizer, Sequence) else [self.recognizer]
        named: dict[str, Listener] = {}
        for listener in map(adapt, filter(None, given)):
            name = listener.plug_in.name
            require(name not in named, f"two recognisers are named {name}: give a dict of labels")
            named[name] = listener
        return named

    def _check(self, methods: Methods, recognizers: dict[str, Listener]) -> None:
        require(self.scenes, "an experiment needs at least one scene")
        name, count = Counter(scene.name for scene in self.scenes).most_common(1)[0]
        require(count == 1, f"scene {name} is there {count} times: does a sweep repeat a value?")
        mics, talkers = (max(s.mics for s in self.scenes), max(s.talkers for s in self.scenes))
        require(mics <= MAX_MICS, f"a scene may have at most {MAX_MICS} microphones")
        check_options(self.bss_engine, self.filter_length, talkers)
        for label, method in methods.items():
            if isinstance(method, Estimates):
                methods[label] = method.found_for(self.scenes)
        spoken = {u.language for scene in self.scenes for u in scene.utterances if u.text}
        for name, listener in recognizers.items():
            language = listener.plug_in.language
            require(
                language is None or spoken <= {language},
                f"recogniser {name} is set to {language}, but the speech is {', '.join(spoken)}",
            )
        for path in dict.fromkeys(path for scene in self.scenes for path in scene.files()):
            check_audio(path)  # damage shows only when a file is decoded

    def _skipped(self, methods: Methods) -> dict[tuple[str, str], str]:
        """Why a method is left out of a scene: it cannot apply at that point of the sweep."""
        points = defaultdict[str, list[Scene]](list)
        for scene, point in zip(self.scenes, sweep_points(self.scenes), strict=True):
            points[point_label(point)].append(scene)
        skipped: dict[tuple[str, str], str] = {}
        for label, method in methods.items():
            reasons = [(_obstacle(method, scenes), scenes) for scenes in points.values()]
            require(
                not all(why for why, _ in reasons), f"method {label} cannot apply: {reasons[0][0]}"
            )
            skipped |= {(label, s.name): why for why, scenes in reasons if why for s in scenes}
        return skipped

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

    def _describe_work(self, methods: Methods, recognizers: dict[str, Listener]) -> dict[str, Any]:
        return {
            "versions": library_versions(),
            "methods": {label: _description(method) for label, method in methods.items()},
            "recognizers": dict.fromkeys(recognizers),  # each is known once it is prepared
            "scoring": {
                "normalizer": NORMALIZER,
                "bss_engine": self.bss_engine,
                "filter_length": self.filter_length,
            },
        }


def _description(method: Method | Estimates) -> str:
    return repr(method) if isinstance(method, Estimates) else method.identity.description


def _obstacle(method: Method | Estimates, scenes: Sequence[Scene]) -> str:
    """Why it cannot apply to all of these scenes; nothing if it can."""
    if isinstance(method, Estimates):
        return ""
    try:
        has_images = all(scene.has_images for scene in scenes)
        require(has_images or not method.is_oracle, "it needs the talkers' images")
        # A built-in method never gets the microphone that a scene's settings make dead.
        dead = method.steps[-1].is_built_in and bool(scenes[0].point().get("dead_mic"))
        for mics, talkers in sorted({(scene.mics, scene.talkers) for scene in scenes}):
            method.check(mics=mics - dead, n_sources=talkers)
    except SepwerError as error:
        return str(error)
    return ""


@contextlib.contextmanager
def _opened_store(cache: str | Path | None) -> Iterator[Store]:
    if own_source_has_changed():
        message = (
            "sepwer's source has changed since it was imported: restart Python to use the store"
        )
        warnings.warn(message, SepwerWarning, stacklevel=4)
        with tempfile.TemporaryDirectory() as folder:
            yield Store(Path(folder))
    else:
        (store := Store.at(cache)).root.mkdir(parents=True, exist_ok=True)
        yield store

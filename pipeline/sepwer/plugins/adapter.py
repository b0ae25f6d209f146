"""The one place that looks at what a method, a step or a recogniser declares."""

import contextlib
import copy
import functools
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeVar

from sepwer.digest import digest
from sepwer.errors import SepwerError, explain, require
from sepwer.plugins.failures import LOADING_SECONDS, supervised, usual_time_limit
from sepwer.plugins.identity import Identity, home_module, identify, identify_built_in
from sepwer.plugins.modules import Imported, Modules

Number = TypeVar("Number", int, float)
_HOOKS = ("load", "check", "prepare", "describe", "from_references", "from_turns", "find_turns")


@dataclass
class PlugIn:
    """One object, built in or a user's own, with its declarations as typed values."""

    text: str | None  # as it was named on the command line
    name: str
    file: str
    is_built_in: bool
    is_callable: bool  # as it is, or once it is loaded
    hooks: frozenset[str]  # which of the optional methods it has
    sample_rate: int | None
    channels: int | None
    language: str | None
    time_limit: float | None  # seconds for one call
    modules: Modules
    _value: Any = field(repr=False)
    _packed: bytes | None = field(default=None, repr=False)

    @property
    def value(self) -> Any:
        """In a worker it is unpacked at first use, so that one that never runs it loads nothing."""
        if self._packed is not None:
            with self.running(LOADING_SECONDS):
                self._value, self._packed = pickle.loads(self._packed), None
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        import cloudpickle

        try:
            with self.modules.entered():
                return vars(self) | {"_value": None, "_packed": cloudpickle.dumps(self.value)}
        except Exception as error:  # pickling passes on whatever an attribute raises
            reason = explain(error)
            raise SepwerError(f"it cannot be sent to a worker ({reason}): use load()") from None

    @contextlib.contextmanager
    def running(self, usual_limit: float) -> Iterator[None]:
        """Around any of its code. A user's gets its own modules, and a time limit."""
        with contextlib.ExitStack() as stack:
            if not self.is_built_in:
                stack.enter_context(self.modules.entered())
                stack.enter_context(supervised(self.time_limit or usual_limit, file=self.file))
            yield

    def ask(self, hook: str, **options: Any) -> Any:
        """Call one of its optional methods, if it has it."""
        if hook not in self.hooks:
            return None
        value = self.value
        with self.running(LOADING_SECONDS):
            return getattr(_declaring(value), hook)(**options)

    def load(self) -> Any:
        """It, ready to call. Its `load()` may ready it in place or return a callable."""
        value = self.value
        if "load" not in self.hooks:
            return value
        with self.running(LOADING_SECONDS):
            own = copy.copy(_declaring(value))  # the user's object keeps its identity
            ready = own.load()
        ready = ready if callable(ready) else own
        if isinstance(value, functools.partial):
            return functools.partial(ready, *value.args, **value.keywords)
        return ready

    # A recogniser knows these two only once it is prepared.

    @functools.cached_property
    def max_workers(self) -> int | None:
        with self.running(LOADING_SECONDS):
            return _number(_declaring(self.value), "max_workers", int)

    @functools.cached_property
    def identity(self) -> Identity:
        with self.running(LOADING_SECONDS):
            declared = getattr(_declaring(self.value), "fingerprint", None)
            declared = declared() if callable(declared) else declared
            fingerprint = None if declared is None else str(declared)
            if self.is_built_in:
                return identify_built_in(self.value, fingerprint)
            return identify(
                self.value, text=self.text, fingerprint=fingerprint, modules=self.modules
            )


@dataclass
class Part:
    """A method or a recogniser of an experiment: one plug-in, or a chain of them."""

    steps: tuple[PlugIn, ...]
    hangs: int = 0  # how often it has passed its time limit in this process

    @property
    def max_workers(self) -> int | None:
        return min(filter(None, (step.max_workers for step in self.steps)), default=None)

    @property
    def is_built_in(self) -> bool:
        return all(step.is_built_in for step in self.steps)

    @functools.cached_property
    def identity(self) -> Identity:
        parts = [step.identity for step in self.steps]
        if len(parts) == 1:
            return parts[0]
        keys = [part.key for part in parts]
        return Identity(
            f"Chain(steps=({', '.join(part.description for part in parts)}))",
            digest(keys) if all(keys) else None,
            {file: time for part in parts for file, time in part.files.items()},
        )

    @functools.cached_property
    def may_run_old_code(self) -> bool:
        """Whether a module of it was edited after this process could have imported it."""
        import psutil

        started = psutil.Process().create_time()
        return any(s.identity.code_changed_at > max(started, s.modules.since) for s in self.steps)

    def time_limit(self, audio_seconds: float) -> float | None:
        """Seconds in which it must have loaded and run. sepwer's own have no limit."""
        usual = LOADING_SECONDS + usual_time_limit(audio_seconds)
        limits = [
            2 * s.time_limit if s.time_limit else usual for s in self.steps if not s.is_built_in
        ]
        return sum(limits) or None


def adapt(thing: Any, *, time_limit: float | None = None) -> PlugIn:
    """`time_limit` is the run's, and comes before one that the plug-in declares."""
    text, modules = None, Modules(since=0)
    if isinstance(thing, Imported):
        text, thing, modules = thing.text, thing.target, thing.modules
    with modules.entered(), supervised(LOADING_SECONDS):
        source = _declaring(thing)
        own_name = getattr(source, "__name__", type(source).__name__)
        return PlugIn(
            text=text,
            file=getattr(sys.modules.get(home_module(thing)), "__file__", None) or "",
            name=str(getattr(source, "name", own_name)),
            is_built_in=type(thing).__module__.startswith("sepwer."),
            is_callable=callable(thing) or hasattr(source, "load"),
            hooks=frozenset(hook for hook in _HOOKS if hasattr(source, hook)),
            sample_rate=_number(source, "sample_rate", int),
            channels=_number(source, "channels", int),
            language=getattr(source, "language", None),
            time_limit=time_limit or _number(source, "time_limit", float),
            modules=modules,
            _value=thing,
        )


def _declaring(thing: Any) -> Any:
    """A function that is given options keeps what it declares."""
    is_bare = isinstance(thing, functools.partial) and not vars(thing)
    return _declaring(thing.func) if is_bare else thing


def _number(source: Any, name: str, kind: type[Number]) -> Number | None:
    value = getattr(source, name, None)
    if value is None:
        return None
    usable = isinstance(value, Real) and 0 < float(value) < 1e8 and kind(float(value)) == value
    require(
        usable, f"its {name} must be a positive {'whole ' * (kind is int)}number, not {value!r}"
    )
    return kind(value)

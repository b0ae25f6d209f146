"""Any recogniser, or a function of one clip, under one contract."""

import inspect
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sepwer.errors import require
from sepwer.plugins.adapter import Part, PlugIn, adapt
from sepwer.plugins.failures import usual_time_limit
from sepwer.recognition import hear, listen
from sepwer.recognition.listening import transcribe_whole
from sepwer.types import SAMPLE_RATE, Array, Transcriber


class Listener(Part):
    """It loads its recogniser when there is first something to hear."""

    @property
    def plug_in(self) -> PlugIn:
        return self.steps[0]

    @property
    def description(self) -> str:
        """Its identity's, without the download that a built-in one needs for the rest of that."""
        return repr(self.plug_in.value) if self.is_built_in else self.identity.description

    def describe(self) -> dict[str, Any]:
        """Its entry in run.json, by which gate baselines know it too."""
        if "describe" in self.plug_in.hooks:
            return dict(self.plug_in.ask("describe"))
        # Baselines of release 0.1.0 know a plug-in by exactly this text.
        model = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(self.plug_in.value))
        model = model if "load" in self.plug_in.hooks else f"EachClip(function={model})"
        return {"model": model, "identity": self.identity.description}

    def __call__(self, clips: Sequence[Array]) -> list[str]:
        return listen(self._transcribe, clips)

    def pieces(self, clips: Sequence[Array]) -> list[list[tuple[float, float, str]]]:
        return hear(self._transcribe, clips)

    def whole(self, clips: Sequence[Array]) -> list[str]:
        """For clips that are already cut to their speech."""
        return transcribe_whole(self._transcribe, clips)

    def _transcribe(self, clips: Sequence[Array], /) -> list[str]:
        ready = self._ready
        with self.plug_in.running(usual_time_limit(sum(map(len, clips)) / SAMPLE_RATE)):
            return ready(clips)

    @cached_property
    def _ready(self) -> Transcriber:
        ready = self.plug_in.load()
        if "load" in self.plug_in.hooks:
            return ready  # type: ignore[no-any-return]
        takes_rate = "sample_rate" in inspect.signature(ready).parameters
        rate = {"sample_rate": SAMPLE_RATE} if takes_rate else {}
        return lambda clips: [ready(clip, **rate) for clip in clips]


def as_listener(thing: Any, *, time_limit: float | None = None) -> Listener:
    plug_in = adapt(thing, time_limit=time_limit)
    require(plug_in.is_callable, f"{thing!r} is not a recogniser")
    return Listener((plug_in,))

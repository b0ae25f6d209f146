"""Any Python value as text that differs whenever the value does, and is the same in every run."""

import functools
import inspect
import os
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from sepwer.digest import digest
from sepwer.plugins.modules import is_library

_LONGEST = 200  # characters. A longer text is cut, and ends in its hash
_PLAIN = (type(None), bool, int, float, complex, bytes, range)


@dataclass
class Rendering:
    """Renders values, and notes what else decides how they behave."""

    modules: set[str] = field(default_factory=set)  # the user's, in which their code lies
    code: list[str] = field(default_factory=list)  # what no import could give a worker
    files: set[Path] = field(default_factory=set)  # that they name
    is_whole: bool = True  # False once there is a part that cannot be looked into
    _open: list[int] = field(default_factory=list)

    def text(self, value: Any) -> str:
        if id(value) in self._open:
            return f"<up {self._open[::-1].index(id(value))}>"
        self._open.append(id(value))
        try:
            text = self._render(value)
        except Exception:  # a lock, an open file, a compiled model: each refuses in its own way
            self.is_whole = False
            text = f"<{type(value).__name__}>"
        self._open.pop()
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 20]}...#{digest(text)[:16]}"

    def _render(self, value: Any) -> str:
        kind = type(value)
        if kind in _PLAIN:
            return repr(value)
        if kind is str or isinstance(value, Path):
            if os.path.isfile(value):  # noqa: PTH113, as Path's raises on a long text
                self.files.add(Path(value))
            return repr(value) if kind is str else f"Path({str(value)!r})"
        if kind in (list, tuple):
            return ("[{}]" if kind is list else "({})").format(", ".join(map(self.text, value)))
        if kind in (set, frozenset):
            return f"{kind.__name__}({', '.join(sorted(map(self.text, value)))})"
        if kind is dict:
            return (
                "{" + ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in value.items()) + "}"
            )
        if isinstance(value, np.generic):
            return f"{value.dtype}({value})"
        if kind is np.ndarray:
            content = self.text(value.tolist()) if value.dtype.hasobject else digest(value)[:16]
            return f"array({value.dtype}, {value.shape}, #{content})"
        if any(f"{c.__module__}.{c.__name__}" == "torch.Tensor" for c in kind.__mro__):
            import torch

            content = value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy()
            return f"tensor({value.dtype}, {tuple(value.shape)}, #{digest(content)[:16]})"
        return self._render_object(value)

    def _render_object(self, value: Any) -> str:
        if isinstance(value, functools.partial):
            return self._call(value.func, value.args, value.keywords)
        if isinstance(value, MethodType):
            return f"{self.text(value.__self__)}.{value.__name__}"
        if isinstance(value, ModuleType):
            self._note_module(value)
            return value.__name__
        if isinstance(value, CodeType):
            return self.text((value.co_code, value.co_consts, value.co_names))
        if isinstance(value, type):
            for parent in value.__mro__:
                self._note_code(parent)
            return value.__qualname__
        if isinstance(value, FunctionType):
            self._note_code(value)
            cells = (cell.cell_contents for cell in value.__closure__ or ())
            held = dict(zip(value.__code__.co_freevars, cells, strict=True)) | _options(vars(value))
            if "<" in value.__qualname__:  # made by a call, which may have set its defaults
                parameters = inspect.signature(value, follow_wrapped=False).parameters.values()
                held |= {p.name: p.default for p in parameters if p.default is not p.empty}
            held.pop("__class__", None)
            return value.__qualname__ + (f"<{self._arguments((), held)}>" if held else "")
        # Any other object is what pickle would make it again from.
        if isinstance(value, np.ufunc) or isinstance(recipe := value.__reduce_ex__(4), str):
            return self._call(getattr(value, "__wrapped__", type(value)), (value.__name__,), {})
        _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        parts = [part for part in arguments or () if part is not type(value)]
        parts += [*(items or ()), *(pairs or ())]
        if isinstance(state, dict):
            return self._call(type(value), parts, _options(state))
        return self._call(type(value), parts if state is None else [*parts, state], {})

    def _call(self, function: Any, arguments: Any, options: dict[str, Any]) -> str:
        return f"{self.text(function)}({self._arguments(arguments, options)})"

    def _arguments(self, arguments: Any, options: dict[str, Any]) -> str:
        named = (f"{name}={self.text(value)}" for name, value in options.items())
        return ", ".join([*map(self.text, arguments), *named])

    def _note_module(self, module: ModuleType | None) -> None:
        if module and not is_library(vars(module).get("__file__") or Path.cwd()):
            self.modules.add(module.__name__)

    def _note_code(self, owner: type | FunctionType) -> None:
        self._note_module(inspect.getmodule(owner))
        is_local = "<" in owner.__qualname__ and owner.__module__ in self.modules
        if owner.__module__ != "__main__" and not is_local:
            return
        # Such code reaches a worker as it is in memory, with the variables that it uses.
        if isinstance(owner, type):
            members = {name: _function_of(member) for name, member in vars(owner).items()}
            used = {k: v for k, v in members.items() if callable(v) or not k.startswith("__")}
            used.pop("_abc_impl", None)
        else:
            names = _names_in(owner.__code__)
            used = {name: value for name, value in owner.__globals__.items() if name in names}
            used["code"] = owner.__code__, owner.__defaults__, owner.__kwdefaults__
        self.code.append(self.text(used))


def _options(attributes: dict[str, Any]) -> dict[str, Any]:
    """A declared fingerprint tells versions apart, and not experiments."""
    return {name: value for name, value in attributes.items() if name != "fingerprint"}


def _function_of(member: Any) -> Any:
    """What a property, or a static or class method, wraps."""
    return getattr(member, "fget", None) or getattr(member, "__func__", member)


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)

"""Methods written as text: `auxiva`, `wpe+auxiva`, `quick=auxiva(iterations=5)`, `module:name`."""

import ast
import difflib
import functools
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, require
from sepwer.plugins.failures import LOADING_SECONDS, supervised
from sepwer.plugins.methods import Chain
from sepwer.plugins.modules import Imported, Modules
from sepwer.separation.registry import FRONT_ENDS, METHODS


def parse_methods(text: str) -> dict[str, Any]:
    """Label -> method, from a comma-separated list. The text itself is the default label."""
    methods = {}
    for label, body in labelled_items(text):
        require(label not in methods, f"method {label} is listed twice")
        methods[label] = parse_method(body)
    return methods


def labelled_items(text: str) -> Iterator[tuple[str, str]]:
    """The label and body of each `body` or `label=body` in a comma-separated list."""
    for item in filter(None, _split(text, ",")):
        labelled = re.fullmatch(r"([^=(]+)=(.*)", item)
        yield (labelled[1].strip(), labelled[2].strip()) if labelled else (item, item)


def parse_plug_in(text: str) -> Any:
    """`module:name`, with options if any. A class is instantiated."""
    return _build(text, {})


def parse_method(text: str) -> Any:
    *front_ends, last = _split(text, "+")
    method = _build(last, METHODS)
    return (
        Chain(*(_build(step, FRONT_ENDS) for step in front_ends), method) if front_ends else method
    )


def _split(text: str, separator: str) -> list[str]:
    """Split outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|.""", text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    require(depth == 0, f"unbalanced brackets in {text!r}")
    return [part.strip() for part in parts]


def _build(text: str, known: Mapping[str, Callable[..., Any]]) -> Any:
    name, _, arguments = (part.strip() for part in text.partition("("))
    options = _parse_options(arguments) if arguments else {}
    if ":" in name:
        return _import(name, options)
    name = name.lower()
    require(name in known, _unknown(name, known))
    choices = inspect.signature(known[name]).parameters
    for option in options:
        require(option in choices, f"{name} has no option {option}; it has {', '.join(choices)}")
    try:
        return known[name](**options)
    except (TypeError, ValueError) as error:
        raise SepwerError(f"{text}: {error}") from None


def _unknown(name: str, known: Mapping[str, object]) -> str:
    if known is FRONT_ENDS:
        return f"{name!r} cannot come before a +; only {', '.join(known)} and plug-ins can"
    if name in FRONT_ENDS:
        return f"{name} separates nothing by itself: chain it, as in {name}+auxiva"
    similar = difflib.get_close_matches(name, known, 1)
    hint = f"did you mean {similar[0]}? " if similar else ""
    return f"no method {name!r}; {hint}`sepwer methods` lists them"


def _parse_options(arguments: str) -> dict[str, Any]:
    """Values are Python literals or bare words. Nothing is executed."""
    require(arguments.endswith(")"), f"unexpected text after the options in ({arguments}")
    options = {}
    for item in filter(None, _split(arguments[:-1], ",")):
        name, equals, value = (part.strip() for part in item.partition("="))
        require(equals and name.isidentifier(), f"write options as name=value, not {item!r}")
        try:
            options[name] = ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
        except (ValueError, SyntaxError):
            options[name] = value
    return options


def _import(place: str, options: dict[str, Any]) -> Imported:
    """`module:name` or `file.py:name`. The working folder is searched after installed modules."""
    module, _, name = place.rpartition(":")
    file, modules = None, Modules(since=0)
    if module.endswith(".py"):
        file = Path(module).expanduser().resolve()
        require(file.is_file(), f"{module}: no such file")
        module, modules = file.stem, Modules([str(file.parent)])
    elif str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    with modules.entered(), supervised(LOADING_SECONDS, f"cannot load {place}: "):
        imported = importlib.import_module(module)
        require(
            not file or Path(getattr(imported, "__file__", None) or "").resolve() == file,
            f"another module is named {module}; rename the file",
        )
        target: Any = functools.reduce(getattr, name.split("."), imported)
        if inspect.isclass(target):
            target = target(**options)
        elif options:
            target = functools.partial(target, **options)
    given = ", ".join(f"{option}={value!r}" for option, value in options.items())
    return Imported(f"{place}({given})" if given else place, target, modules)

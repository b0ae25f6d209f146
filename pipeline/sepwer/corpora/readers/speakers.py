"""Who speaks, where only the names of files and folders tell.

One person under two names gets mixed with themselves, so a doubtful name is no speaker.
"""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from sepwer.errors import SepwerWarning

Branch = tuple[str, ...]  # the folders from the corpus's root to a file

# Words for a part of a corpus, each with any number that follows it.
_PART = re.compile(
    r"""(?<![^\W_])(
        train(ing)?|test(ing)?|valid(ation|ated)?|devel(opment)?|eval(uation)?|holdout|split|fold
        |(train|dev|test|sub|data)?set|data|corpus|wavs?|flacs?|audios?|clips|files|rec(ording)?s?
        |sess?(ion)?|chap(ter)?|book|part|batch|shard|take|dis[ck]|episode|meeting
        |(ch|cd|dr|day|mic)(?=[-_ ]?\d)|channel|room|clean|other|noisy|raw|processed|near|far
        |angry|happy|neutral|sad|surprised?
        |\d{4}-\d\d-\d\d
    )([-_ .]*\d+[hk]?)?(?![^\W_])""",
    re.VERBOSE | re.IGNORECASE,
)
_SEXES = {"female", "females", "women", "male", "males", "men"}
_SPLITS_OR_PEOPLE = re.compile(r"(dev|val|tr|cv|tt|dt|et)[-_ ]?\d*")


def speaker_in_name(audio: Path) -> str:
    """The start of a name like SPEAKER_CHAPTER_..., as LibriTTS and its relatives have them."""
    if libritts := re.fullmatch(r"(\d+)_\d+_\d{6}_\d{6}", audio.stem):
        return libritts[1]
    match = re.match(r"([^-_]+)[-_](\d+)[-_]\d", audio.stem)
    if match and match[2] == audio.parent.name:
        return match[1] if match[1].isdecimal() or match[1] == audio.parent.parent.name else ""
    return ""


def speakers_of_folders(branches: Collection[Branch]) -> dict[Branch, str]:
    """Each branch's first folder that is not a part of the corpus, such as train or session2."""
    children = defaultdict[Branch, set[str]](set)
    for branch in branches:
        for depth, name in enumerate(branch):
            children[branch[:depth]].add(name)
    people = {parent: _people(names) for parent, names in children.items()}
    found = {
        branch: [name for depth, name in enumerate(branch) if name in people[branch[:depth]]]
        for branch in branches
    }
    _warn_if_crossed({(names[0], names[1]) for names in found.values() if len(names) > 1})
    firsts = {names[0] for names in found.values() if names}
    # ann_train and ann_test are both ann.
    uses = Counter(map(_person, firsts))
    speakers = {name: _person(name) if uses[_person(name)] > 1 else name for name in firsts}
    return {branch: speakers[names[0]] if names else "" for branch, names in found.items()}


def _person(name: str) -> str:
    """What is left of a folder's name without the words for parts of a corpus."""
    return "" if name.lower() in _SEXES else _PART.sub("", name).strip("-_ .")


def _people(siblings: set[str]) -> set[str]:
    """Those of these folders that name a person."""
    left = {name: _person(name) for name in siblings}
    parts = {name for name in siblings if not left[name]}
    doubtful = {name for name in siblings if _SPLITS_OR_PEOPLE.fullmatch(left[name].lower())}
    if parts or doubtful == siblings:
        parts |= doubtful
    is_one_name = len(set(left.values())) == 1 and len(set(map(str.casefold, siblings))) > 1
    return set() if is_one_name or len(parts) > len(siblings) / 2 else siblings - parts


def _warn_if_crossed(pairs: set[tuple[str, str]]) -> None:
    """With kitchen/ann and office/ann, either level could be the speakers."""
    for inner, count in Counter(sorted(b for _, b in pairs if not b.isdecimal())).most_common(1):
        if count > 1:
            outer = " and ".join(sorted(a for a, b in pairs if b == inner)[:2])
            message = f"{outer} are taken for speakers, but both hold a folder {inner}; "
            message += "if that is the speaker, give a table with a speaker column"
            warnings.warn(message, SepwerWarning, stacklevel=2)

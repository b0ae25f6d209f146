"""From a path to a corpus."""

import warnings
from dataclasses import replace
from pathlib import Path

from sepwer.audio import check_audio, duration
from sepwer.corpora.corpus import Corpus
from sepwer.corpora.download import ARCHIVES, fetched_folder
from sepwer.corpora.languages import is_foreign
from sepwer.corpora.layouts import read_listing
from sepwer.corpora.listing import Listing
from sepwer.errors import SepwerWarning, require
from sepwer.languages import language_code
from sepwer.paths import EMBEDDED
from sepwer.types import MAX_UTTERANCE_SECONDS, Utterance


def load_corpus(
    path: str | Path | None = None, *, language: str | None = None, skip_bad: bool = False
) -> Corpus:
    """The corpus at a path, a fetched one by its name, or by default the embedded one.

    `language` picks one from a corpus of several, and otherwise says what the corpus is in.
    `skip_bad` opens every audio file, and leaves out with a warning all that has a problem.
    """
    root, listing = survey(path)
    if skip_bad:
        measure(listing)
    if problems := listing.problems:
        others = f" (and {len(problems) - 1} more: `sepwer corpus info` lists them)"
        first = problems[0] + others * (len(problems) > 1)
        require(skip_bad and listing.utterances, first)
        warnings.warn(f"left out: {first}", SepwerWarning, stacklevel=2)
    if unpaired := listing.unpaired:
        message = f"left out {len(unpaired)} without both audio and text, such as {unpaired[0]}"
        warnings.warn(message, SepwerWarning, stacklevel=2)
    utterances = _in_one_language(listing, language and language_code(language), root)
    return Corpus(root.name, tuple(utterances), root == EMBEDDED, listing.layout)


def survey(path: str | Path | None) -> tuple[Path, Listing]:
    """Where the corpus is and all that it lists, problems included. No audio is opened."""
    root = EMBEDDED if path is None else Path(path).expanduser().absolute()
    root = root.resolve() if root.is_dir() else root  # a linked manifest's audio is by the link
    if not root.exists() and str(path) in ARCHIVES:
        root = fetched_folder(str(path))
        require(root.exists(), f"{path} is not here yet: run `sepwer corpus fetch {path}`")
    require(root.exists(), f"{path}: no such corpus folder or manifest")
    listing = read_listing(root)
    require(
        listing.utterances or listing.problems,
        f"{path}: found no audio with transcripts"
        + "".join(f"; {x}" for x in listing.unpaired[:1]),
    )
    return root, listing


def measure(listing: Listing) -> list[float]:
    """Each utterance's seconds. Those whose audio is unusable move to the listing's problems."""
    usable, seconds, checked = {}, [], set()
    for name, utterance in listing.utterances.items():
        with listing.at(listing.places[name]):
            length = duration(utterance)
            require(
                length <= MAX_UTTERANCE_SECONDS,
                f"{name} lasts {length:.0f} s; the limit is {MAX_UTTERANCE_SECONDS} s",
            )
            if utterance.path and utterance.path not in checked:
                check_audio(utterance.path, seconds=0.2)
                checked.add(utterance.path)
            usable[name] = utterance
            seconds.append(length)
    listing.utterances = usable
    return seconds


def _in_one_language(listing: Listing, language: str | None, root: Path) -> list[Utterance]:
    utterances = [listing.utterances[name] for name in sorted(listing.utterances)]
    stated = sorted({utterance.language for utterance in utterances} - {""})
    if len(stated) > 1:
        require(language in stated, f"{root}: choose one of {', '.join(stated)} with --language")
        return [utterance for utterance in utterances if utterance.language == language]
    if language and stated not in ([], [language]):
        message = f"{root.name} says that it is in {stated[0]}, but is taken to be in {language}"
        warnings.warn(message, SepwerWarning, stacklevel=3)
    require(
        language or stated or not is_foreign(u.text or "" for u in utterances[:1000]),
        f"{root}: its text does not look English; give its --language",
    )
    language = language or "".join(stated) or "en"
    return [replace(utterance, language=language) for utterance in utterances]

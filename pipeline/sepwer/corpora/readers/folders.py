"""Audio files with a text file beside each, as TIMIT and LibriTTS have them too."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from sepwer.corpora.languages import folder_language, is_bare_code, is_foreign
from sepwer.corpora.listing import AUDIO_SUFFIXES, Listing
from sepwer.corpora.readers.librispeech import find_sexes
from sepwer.corpora.readers.speakers import speaker_in_name, speakers_of_folders
from sepwer.text_files import read_text

_TEXT_SUFFIXES = (".txt", ".lab", ".normalized.txt")


def read_folders(contents: Mapping[Path, Sequence[str]], listing: Listing) -> None:
    """Subfolders name the speakers, unless they name languages or parts of the corpus."""
    listing.layout = "audio with text files"
    found = {folder: _transcripts(folder, names, listing) for folder, names in contents.items()}
    found = {folder: texts for folder, texts in found.items() if texts}
    if not found:
        return
    root = Path(os.path.commonpath(list(found)))
    branches = {folder: folder.relative_to(root).parts for folder in found}
    samples = defaultdict[str, list[str]](list)
    for folder, branch in branches.items():
        samples[branch[0] if branch else root.name] += found[folder].values()
    languages = _languages(samples)
    speakers = speakers_of_folders({branch[bool(languages) :] for branch in branches.values()})
    sexes = None
    for folder, branch in branches.items():
        language = languages.get(branch[0] if branch else root.name, "")
        is_timit = re.fullmatch(r"[FM][A-Z]{3}\d", folder.name.upper())
        for file, text in found[folder].items():
            speaker, sex = speakers[branch[bool(languages) :]], ""
            if reader := speaker_in_name(folder / file):
                sexes = find_sexes(folder) if sexes is None else sexes
                speaker, sex = reader, sexes.get(reader, "")
            if is_timit and (timed := re.fullmatch(r"\s*\d+ \d+ (.*)", text, re.DOTALL)):
                listing.layout, text = "TIMIT", timed[1]
                speaker, sex = folder.name.upper(), folder.name[0]
            name = "/".join([*branch, file.rpartition(".")[0]])
            with listing.at(audio := folder / file):
                listing.add(name, audio, text, speaker=speaker, sex=sex, language=language)


def _languages(samples: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each top folder's language, if all of them name one. `samples` has their texts."""
    named = {name: folder_language(name, texts[:1000]) for name, texts in samples.items()}
    if all(named.values()):
        return named
    # A speaker's initials look like a code, so the text has to bear it out.
    are_codes = all(named[name] or is_bare_code(name) for name in samples)
    is_borne_out = are_codes and any(is_foreign(texts[:1000]) for texts in samples.values())
    return {name: named[name] or name for name in samples} if is_borne_out else {}


def _transcripts(folder: Path, names: Sequence[str], listing: Listing) -> dict[str, str]:
    """Each audio file's name -> its text."""
    spelled, texts = {name.lower(): name for name in names}, {}
    for name in (name for name in names if name.lower().endswith(AUDIO_SUFFIXES)):
        wanted = [name.rpartition(".")[0] + suffix for suffix in _TEXT_SUFFIXES] + [f"{name}.txt"]
        if transcript := next(filter(None, (spelled.get(w.lower()) for w in wanted)), None):
            with listing.at(path := folder / transcript):
                texts[name] = read_text(path)
        else:
            listing.unpaired.append(f"{folder / name}: no transcript {wanted[0]}")
    return texts

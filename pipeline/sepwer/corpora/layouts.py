"""Telling from a path how its corpus is listed."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sepwer.corpora.listing import AUDIO_SUFFIXES, Listing
from sepwer.corpora.readers import (
    fleurs,
    folders,
    kaldi,
    lhotse,
    librispeech,
    mls,
    parquet,
    records,
    studio,
)
from sepwer.errors import SepwerError, require
from sepwer.text_files import read_json

_JSON = r".*\.(jsonl?|ndjson)(\.gz)?"
_TABLE = r".*\.[ct]sv(\.gz)?"
_DEPTH = 5  # of folders: a wrong path is not searched to the bottom


def read_listing(path: Path) -> Listing:
    listing = Listing()
    if path.is_dir():
        _read_folder(path, listing)
    else:
        _read_file(path, listing)
    return listing


def _read_file(path: Path, listing: Listing, prefix: str = "") -> None:
    require(path.suffix.lower() not in AUDIO_SUFFIXES, f"{path}: give its folder, or a manifest")
    if path.name in ("wav.scp", "text", "segments") and path.with_name("wav.scp").is_file():
        kaldi.read_kaldi(path.parent, listing)
    elif path.name.endswith(".trans.txt"):
        librispeech.read_librispeech(path.parent, [path], listing)
    elif mls.is_mls(path):
        mls.read_mls([path], listing)
    elif fleurs.is_fleurs(path):
        fleurs.read_fleurs([path], listing)
    elif path.suffix.lower() == ".parquet":
        parquet.read_parquet(path.parent, [path], listing)
    elif studio.is_ljspeech(path):
        studio.read_ljspeech(path, listing)
    elif re.fullmatch(_JSON, path.name.lower()):
        objects = list(read_json(path, listing.problems.append))
        if objects and lhotse.is_lhotse(objects[0][1]) and not records.lists_speech(objects[0][1]):
            lhotse.read_lhotse(path, objects, listing)
        else:
            require(
                not objects or any(records.lists_speech(record) for _, record in objects),
                f"{path}: no record has both audio_filepath and text",
            )
            listing.layout = "JSON Lines"
            records.read_records(path, objects, listing, prefix)
    else:
        records.read_delimited(path, listing, prefix)


def _read_folder(root: Path, listing: Listing) -> None:
    names, subfolders = _entries(root)
    if not names and len(subfolders) == 1:  # as an archive unpacks
        return _read_folder(root / subfolders[0], listing)
    if "wav.scp" in names:
        return kaldi.read_kaldi(root, listing)
    if "txt" in subfolders and any(root.glob("txt/*/*.txt")) and any(root.glob("wav*/*/")):
        return studio.read_vctk(root, listing)
    for name in ("test.tsv", "validated.tsv"):
        if name in names and "clips" in subfolders:
            return _read_file(root / name, listing)
    if transcripts := list(filter(mls.is_mls, _near(root, mls.TRANSCRIPTS))):
        return mls.read_mls(transcripts, listing)
    contents = dict(_walk(root, _DEPTH))

    if transcripts := _named(contents, r".*\.trans\.txt"):
        return librispeech.read_librispeech(root, transcripts, listing)
    if prompts := _named(contents, r".*txt\.done\.data"):
        return studio.read_arctic(prompts, listing)
    tables = [root / name for name in names if re.fullmatch(f"{_JSON}|{_TABLE}", name.lower())]
    manifests = list(filter(_is_manifest, tables))
    require(
        len(manifests) < 2,
        f"{root}: holds several manifests; name one of {', '.join(m.name for m in manifests[:6])}",
    )
    if manifests:
        return _read_file(manifests[0], listing)
    folders.read_folders(contents, listing)
    if not listing.utterances and not listing.problems:
        _read_dataset(root, contents, listing)
    if tables and not listing.utterances and not listing.problems:
        _read_file(tables[0], listing)  # the user needs to hear why it is no manifest
    return None


def _read_dataset(root: Path, contents: Mapping[Path, Sequence[str]], listing: Listing) -> None:
    """A dataset from Hugging Face, with a list for each split or shard, if this is one."""
    unpaired, listing.unpaired = listing.unpaired, []  # its audio needs no text files
    if splits := list(filter(fleurs.is_fleurs, _named(contents, r".*\.tsv"))):
        fleurs.read_fleurs(splits, listing)
    elif manifests := list(filter(_is_manifest, _named(contents, r"metadata\.(csv|jsonl)"))):
        for manifest in manifests:
            _read_file(manifest, listing, f"{manifest.parent.relative_to(root).as_posix()}/")
    elif shards := _named(contents, r".*\.parquet"):
        parquet.read_parquet(root, shards, listing)
    else:
        listing.unpaired = unpaired


def _named(contents: Mapping[Path, Sequence[str]], pattern: str) -> list[Path]:
    matches = re.compile(pattern).fullmatch
    return [folder / name for folder, names in contents.items() for name in filter(matches, names)]


def _near(root: Path, name: str) -> list[Path]:
    """The files of this name up to two folders down, without listing the audio below."""
    return sorted(path for depth in range(3) for path in root.glob("[!.]*/" * depth + name))


def _is_manifest(path: Path) -> bool:
    """Whether it lists any speech, usable or not. Lhotse's recordings go with its supervisions."""
    try:
        if re.fullmatch(_JSON, path.name.lower()):
            first = next(read_json(path), ("", {}))[1]
            return records.lists_speech(first) or (
                lhotse.is_lhotse(first) and "sources" not in first
            )
        return studio.is_ljspeech(path) or bool(records.read_rows(path, lambda problem: None))
    except SepwerError:
        return False


def _walk(folder: Path, depth: int) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its files. Links are followed."""
    names, subfolders = _entries(folder)
    yield folder, names
    for name in subfolders if depth else ():
        yield from _walk(folder / name, depth - 1)


def _entries(folder: Path) -> tuple[list[str], list[str]]:
    """The names of its files and of its folders, without hidden ones."""
    _, subfolders, names = next(os.walk(folder), ("", [], []))
    return (
        sorted(name for name in names if not name.startswith(".")),
        sorted(name for name in subfolders if not name.startswith((".", "__MACOSX"))),
    )

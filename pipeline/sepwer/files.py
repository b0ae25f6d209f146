"""Writing files so that each appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from sepwer.errors import SepwerError


def write_files(files: Mapping[Path, str | bytes], *, replacing: Iterable[Path] = ()) -> None:
    """Write all under other names, then rename: no reader ever sees half a file.

    The files of `replacing` are deleted only once all the new ones are there.
    """
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            draft.replace(path)
        for path in set(replacing) - set(files):
            path.unlink()
    except OSError as error:
        raise SepwerError(f"{path}: cannot write it ({error.strerror})") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def drafted(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in, for more than memory holds. Its files move up if all goes well.

    The deepest move first, so a list at the top appears after the files that it names.
    """
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".tmp", ".", folder, ignore_cleanup_errors=True) as draft:
            yield Path(draft)
            for parent, _, names in os.walk(draft, topdown=False):
                target = folder / Path(parent).relative_to(draft)
                target.mkdir(parents=True, exist_ok=True)
                for name in names:
                    Path(parent, name).replace(target / name)
    except OSError as error:
        raise SepwerError(f"{folder}: cannot write there ({error.strerror})") from None
    finally:
        if is_new:
            with suppress(OSError):  # it is empty only after a failure
                folder.rmdir()

"""Writing files so that each appears whole or not at all."""

import os
from collections.abc import Mapping
from pathlib import Path

from sepwer.errors import SepwerError


def write_files(files: Mapping[Path, str | bytes]) -> None:
    """Write all under other names, then rename: no reader ever sees half a file."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
        raise SepwerError(f"{path}: cannot write it ({error.strerror})") from None

"""A model's folder in transformers' format: its settings and its card."""

import json
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, require
from sepwer.languages import language_code
from sepwer.models.hub import fetch_model

# Whatever else lies in the folder, such as a trainer's logs, does not change what the model does.
_SETTINGS = (
    *("config.json", "generation_config.json", "*processor_config.json", "tokenizer.*"),
    *("tokenizer_config.json", "vocab.*", "merges.txt", "added_tokens.json", "*.model"),
    "special_tokens_map.json",
)


def find_folder(model: str) -> Path:
    """The local folder of this name, or else this repository's, downloaded at need."""
    folder = Path(model).expanduser()
    return folder.absolute() if folder.is_dir() else fetch_model(model)


def settings_files(folder: Path) -> list[Path]:
    return sorted({file for pattern in _SETTINGS for file in folder.glob(pattern)})


def read_settings(file: Path) -> dict[str, Any]:
    """A JSON object; empty if the file is not there."""
    try:
        settings = json.loads(file.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise SepwerError(f"{file}: not JSON, or cut short ({error})") from None
    require(isinstance(settings, dict), f"{file}: not the settings of a model")
    return dict(settings)


def stated_languages(folder: Path) -> list[str]:
    """The codes on its card; none if it has no card, or one that is not that definite."""
    import yaml
    from huggingface_hub import metadata_load

    try:
        stated = (metadata_load(folder / "README.md") or {}).get("language") or []
    except (FileNotFoundError, ValueError, yaml.YAMLError):
        return []
    names = stated if isinstance(stated, list) else [stated]
    try:  # YAML reads Norwegian's code as false
        codes = list(dict.fromkeys(language_code(str(name or "no")) for name in names))
    except SepwerError:  # such as "multilingual"
        return []
    return [] if "mul" in codes else codes

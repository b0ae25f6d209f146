"""`sepwer corpus`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="Inspect or download clean speech.", no_args_is_help=True)


@app.command()
def info(
    path: Annotated[Path | None, Argument(help="Default: the embedded corpus.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Summarise a corpus, and list all its problems. Exits with 2 if it has any."""
    from sepwer.corpora.loading import measure, survey
    from sepwer.paths import EMBEDDED

    root, listing = survey(path)
    seconds, utterances = measure(listing), listing.utterances.values()
    sexes = [*{u.speaker.casefold(): u.facts["sex"] for u in utterances if u.speaker}.values()]
    facts = {
        "name": root.name,
        "layout": listing.layout,
        "synthetic": root == EMBEDDED,
        "utterances": len(seconds),
        "speakers": len(sexes),
        "female": sexes.count("F"),
        "male": sexes.count("M"),
        "seconds": round(sum(seconds), 3),
        "shortest": round(min(seconds, default=0), 3),
        "longest": round(max(seconds, default=0), 3),
    }
    languages = sorted({utterance.language for utterance in utterances} - {""})
    if as_json:
        lists = {"languages": languages, "left_out": listing.unpaired, "problems": listing.problems}
        typer.echo(json.dumps(facts | lists))
    else:
        facts["languages"] = ", ".join(languages) or "not stated"
        typer.echo("\n".join(f"{name:12}{value}" for name, value in facts.items()))
        for kind, lines in ("left out", listing.unpaired), ("problem", listing.problems):
            for line in lines:
                typer.echo(f"{kind}: {line}", err=True)
    if listing.problems:
        raise typer.Exit(2)


@app.command()
def fetch(
    name: Annotated[str, Argument(help="test-clean or dev-clean, of LibriSpeech.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Unpack to DIR/NAME. Default: sepwer's cache.")
    ] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder with NAME.tar.gz. Default: OpenSLR.")
    ] = None,
) -> None:
    """Download a corpus (about 350 MB), check it and unpack it."""
    from sepwer.corpora.download import MIRROR, fetch_corpus

    folder = fetch_corpus(name, parent=out, mirror=mirror or MIRROR)
    typer.echo(f"{name} is in {folder}. Use it with --corpus {folder if out else name}")

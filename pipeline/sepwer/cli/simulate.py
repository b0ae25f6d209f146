"""`sepwer simulate`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from sepwer.cli import options
from sepwer.cli.scene_options import SceneOptions, with_scene_options
from sepwer.errors import require


@with_scene_options
def simulate(
    asked: SceneOptions,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    scenes: options.Scenes = None,
    seed: options.Seed = 0,
    language: options.Language = None,
    jobs: options.Jobs = None,
) -> None:
    """Write mixtures and references as WAV, with the manifest that `run --mixtures` reads."""
    from sepwer.audio import check_audio
    from sepwer.cli.scenes import draw
    from sepwer.mixtures import write_mixtures
    from sepwer.progress import with_progress
    from sepwer.runner.workers import in_order, in_workers

    require(out.is_dir() or not out.exists(), f"{out}: is not a folder")
    require(
        not out.exists() or not any(out.iterdir()), f"{out}: is not empty; choose another --out"
    )
    drawn, used = draw(asked, count=scenes, seed=seed, language=language)
    for path in dict.fromkeys(path for scene in drawn for path in scene.files()):
        check_audio(path)

    def on_cores(write: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        finished = in_workers(lambda scene, guard: write(scene), items, jobs=jobs)
        return with_progress(in_order(finished), total=len(items), unit="scenes")

    manifest = write_mixtures(drawn, out, apply=on_cores)
    typer.echo(f"Speech: {used['speech']}.\nWrote {manifest}")

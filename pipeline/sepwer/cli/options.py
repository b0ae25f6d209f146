"""The options that commands and recipes share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Recording = Annotated[
    list[Path],
    Argument(
        metavar="AUDIO...",
        help="A multichannel audio file; or a mono file for each microphone, or their folder.",
    ),
]
CorpusPath = Annotated[
    Path | None,
    Option("--corpus", metavar="PATH", help="Clean speech. Default: embedded synthetic speech."),
]
Scenes = Annotated[int | None, Option(metavar="N", min=1, help="Scenes at each point of a sweep.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="Decides every random choice.")]
Model = Annotated[
    str | None,
    Option(
        metavar="A[,B]",
        help="Whisper sizes, Hugging Face models or module:callable. "
        "Default: base.en for English, else base.",
    ),
]
Engine = Annotated[str, Option(metavar="NAME", help="sepwer, or openai (the reference).")]
Window = Annotated[
    str, Option(metavar="KIND", help="auto (weighted padding), or full: 30 s in float32.")
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="Of the speech. Default: as stated, or en.")
]
Device = Annotated[
    str,
    Option(metavar="NAME", help="For recognition: auto (a GPU that works), cpu, cuda or cuda:N."),
]
Jobs = Annotated[
    int | None, Option(metavar="N", min=0, help="Cores. Default: all. 0: no worker processes.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, not on local cores.")
]
Cache = Annotated[Path | None, Option(metavar="DIR", help="The store of finished work.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The run folder. Default: under runs/.")]

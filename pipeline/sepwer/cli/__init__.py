"""The `sepwer` command. Each command imports what it needs when it runs, so help is instant."""

import typer

from sepwer.cli import cache, check, corpus, files, gate, meeting, methods, report, run, simulate
from sepwer.cli.exits import invoke

app = typer.Typer(
    help="Measure what speech separation does for speech recognition.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command()(meeting.meeting)
app.command()(files.separate)
app.command()(files.transcribe)
app.command()(simulate.simulate)
app.command()(report.report)
app.command()(gate.gate)
app.command()(methods.methods)
app.command()(check.check)
app.add_typer(corpus.app, name="corpus")
app.add_typer(cache.app, name="cache")


def main() -> None:
    invoke(app)

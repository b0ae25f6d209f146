"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import sepwer
from sepwer.audio import write_audio
from sepwer.cli import app
from sepwer.paths import EMBEDDED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "corpora/README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need a download, a cluster or the reader's own data, so only their options are checked.
OUTSIDE = re.compile("fetch|Libri2Mix|common_voice|--language|--model|--scheduler|--estimates")
PLUG_IN = """
def separate(audio, *, sample_rate, n_sources, rng):
    return audio[:n_sources]

def hear(audio):
    return "the"
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


def succeed(*arguments):
    """One scene, heard by a stand-in, is enough to show that a command works."""
    quick = {
        "run": ["--scenes=1", "--jobs=0", "--model=my_module:hear", "--cache=store"],
        "simulate": ["--scenes=1"],
        "meeting": ["--jobs=0", "--model=my_module:hear"],
        "transcribe": ["--jobs=0", "--model=my_module:hear"],
    }
    result = CliRunner().invoke(app, [*arguments, *quick.get(arguments[0], [])])
    assert result.exit_code == 0, (arguments, result.output, result.exception)


@pytest.fixture(scope="module")
def belongings(tmp_path_factory):
    """What the examples take a reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("my_module.py").write_text(PLUG_IN)
        for name in ("test-clean", "speech"):
            shutil.copytree(EMBEDDED, name)
        mixture = sepwer.draw_scenes(sepwer.load_corpus(), count=1)[0].render()
        write_audio(Path("meeting.wav"), mixture.observed[:, :48_000], sample_rate=16_000)
        succeed("simulate", "--out=recordings")
        succeed("run", "--out=runs/mine", "--methods=auxiva")
        succeed("gate", "runs/mine", "--baseline=wer.json", "--update")
        for name in ("before", "after"):
            shutil.copytree("runs/mine", f"runs/{name}")
    return folder


@pytest.fixture
def at_home(belongings, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(belongings, tmp_path / "reader"))
    monkeypatch.setattr("sepwer.store.cache_home", lambda: tmp_path)


@pages_with("python")
def test_python_examples_run(page, at_home):
    for code in blocks(page, "python"):
        exec(compile(code, str(page), "exec"), {"__name__": "__main__"})


@pages_with("sh")
def test_commands_run(page, at_home):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program == "python":
            assert (ROOT / arguments[0]).exists()
        elif program == "sepwer" and OUTSIDE.search(line):
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context(line, arguments)
        elif program == "sepwer":
            succeed(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]

import pytest

from sepwer import SepwerError, read_mixtures
from sepwer.cli.scene_options import SceneOptions
from sepwer.cli.scenes import draw
from sepwer.points import sweep_points


def drawn(count=None, **options):
    return draw(SceneOptions(**options), count=count, seed=0, language=None)[0]


def test_the_benchmark_has_twelve_meetings_of_five_reporting_speakers(data):
    scenes = drawn(benchmark="meeting", corpus=data / "librispeech")
    assert [(s.talkers, s.mics, s.seconds) for s in scenes] == [(5, 7, 180)] * 12
    assert all(0 <= scene.overlap <= 0.4 for scene in scenes)
    assert scenes[0].name == "s0000-530087dc"  # published figures are of these scenes


def test_the_benchmark_shrinks_to_the_embedded_corpus(capsys):
    assert {(s.talkers, s.mics, s.seconds) for s in drawn(benchmark="meeting")} == {(3, 7, 60)}
    assert "has 3 speakers" in capsys.readouterr().err


def test_options_are_swept():
    scenes = drawn(1, mixing="meeting", seconds="40", pause="0.2,1-2", shift="0,20cm", mics="4")
    points = [(point["pause"], point["shift"]) for point in sweep_points(scenes)]
    assert points == [(0.2, 0), (0.2, 0.2), ("1.0-2.0", 0), ("1.0-2.0", 0.2)]
    assert {scene.mics for scene in scenes} == {4} and len({scene.name for scene in scenes}) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pause": "1"}, "--pause needs --mixing meeting"),
        ({"mixing": "meeting", "rttm": "a.rttm", "overlap": "0.1"}, "does not go with --rttm"),
        ({"mixing": "meeting", "talkers": 5}, "5 talkers need as many speakers"),
    ],
)
def test_options_that_do_not_fit_are_named(options, message):
    with pytest.raises(SepwerError, match=message):
        drawn(**options)


def test_simulate_writes_meetings(sepwer):
    options = ("--mixing=meeting", "--talkers=2", "--seconds=20", "--scenes=1", "--jobs=0")
    assert sepwer("simulate", *options, "--out=made").code == 0
    (scene,) = read_mixtures("made")
    assert (scene.takes_turns, scene.talkers, scene.mics) == (True, 2, 7)

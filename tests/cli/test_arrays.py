import numpy as np
import pytest

from sepwer import Circle, Explicit, Line, Room, SepwerError, draw_scenes, load_corpus
from sepwer.cli.coordinates import read_coordinates
from sepwer.cli.scene_options import SceneOptions
from sepwer.cli.scenes import draw
from sepwer.points import point_label, sweep_points

TRIANGLE = ((0.04, 0, 0.01), (-0.02, 0.035, 0.01), (-0.02, -0.035, -0.02))


def drawn(**options):
    return draw(SceneOptions(**options), count=1, seed=0, language=None)[0]


def labels(scenes):
    return list(map(point_label, sweep_points(scenes)))


def gap(scene):
    first, second, *_ = np.array(scene.geometry()["mics"])
    return np.linalg.norm(first - second)


def test_named_arrays_and_files_are_swept_and_labelled(tmp_path):
    np.savetxt(file := tmp_path / "glasses.txt", TRIANGLE)
    scenes = drawn(array=f"phone=line(mics=2, spacing=2cm), puck=Circle(radius=0.03),{file}")
    assert labels(scenes) == ["array=phone, mics=2", "array=puck, mics=6", "array=glasses, mics=3"]
    assert list(map(gap, scenes)) == pytest.approx([0.02, 0.03, np.hypot(0.06, 0.035)], abs=1e-4)
    assert len({str(scene.geometry()["talkers"]) for scene in scenes}) == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"radius": "0.02,5cm"}, ["radius=0.02", "radius=0.05"]),
        ({"array": "line", "mics": "2,4"}, ["mics=2", "mics=4"]),
        ({"array": "circle,line"}, ["array=circle", "array=line"]),
        (
            {"array": "circle,line", "spacing": "0.02,0.035"},
            ["array=circle 10 cm", "array=line 2 cm", "array=line 3.5 cm"],
        ),
        ({"dead_mic": "none,2", "drift": "5-10"}, ["dead_mic=None", "dead_mic=2"]),
        ({"codec": "None,Opus:12"}, ["codec=None", "codec=opus:12"]),
        (
            {"gain_mismatch": "0,3", "phase_mismatch": "5"},
            ["gain_mismatch=0.0", "gain_mismatch=3.0"],
        ),
    ],
)
def test_a_sweep_is_labelled_by_what_was_asked(options, expected):
    assert labels(drawn(**options)) == expected


def test_unnamed_coordinates_are_numbered_and_not_spelt_out():
    arrays = [Explicit(TRIANGLE), Explicit(2 * np.array(TRIANGLE)), Line(mics=3), Circle(mics=3)]
    scenes = draw_scenes(load_corpus(), [Room(array=array) for array in arrays], count=1)
    names = ["explicit 1", "explicit 2", "line 5 cm", "circle 10 cm"]
    assert labels(scenes) == [f"array={name}" for name in names]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"array": "square"}, "'square' is none of them"),
        ({"array": "line(radius=1)"}, "a line takes mics=N and spacing=METRES"),
        ({"array": "a=line,a=circle"}, "arrays of the same name"),
        ({"spacing": "0.02"}, "--spacing applies to none of --array circle"),
        ({"array": "line(mics=2)", "mics": "4"}, "--mics applies to none"),
        ({"radius": "5"}, "does not fit in a room"),
        ({"radius": "0.05", "benchmark": "six-mics"}, "--radius does not go with --benchmark"),
    ],
)
def test_unclear_arrays_are_refused(options, message):
    with pytest.raises(SepwerError, match=message):
        drawn(**options)


@pytest.mark.parametrize(
    "text",
    [
        "0.04,0,0.01\n-0.02,0.035,0.01\n-0.02,-0.035,-0.02",
        "# in the room\n3.04 2 1.01\n\n2.98 2.035 1.01\n2.98 1.965 0.98\n",
        "# x_cm y_cm z_cm\n4 0 1\n# 9 9 9\n\N{MINUS SIGN}2 3.5 1\n-2 -3.5 -2",
        "0,04 0 0,01\n-0,02 0,035 0,01\n-0,02 -0,035 -0,02",
        "\ufeffOur array;;\r\nZ;Y;X\r\n0,01;0;0,04\r\n;;\r\n0,01;0,035;-0,02\r\n-0,02;-0,035;-0,02",
        'mic,"x (mm)",y_mm,z [cm]\n1,40,0,1\n2,-20,35,1\n3,-20,-35,-2',
    ],
)
def test_coordinates_as_people_save_them(tmp_path, text):
    (tmp_path / "array.csv").write_text(text, "utf-8")
    assert read_coordinates(tmp_path / "array.csv") == TRIANGLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4,0,1\n-2,3.5,1", "say the unit"),
        ("1,0.04,0,0\n2,0,0,0", "under a header"),
        ("x,y,z\n0,0,0\n0.1,,0", "line 3: has no number for y"),
        ("x,y\n0,04,0\n0,0", "line 2: more cells than columns"),
        ("0.04,0,n/a\n0,0,0", "line 1: has no number for z"),
        ("#REF!,0,0\n0,0,0", "line 1: has no number for x"),
        ("x,y,z", "lists 0 microphones"),
        ("", "a line for each microphone"),
    ],
)
def test_unclear_coordinates_are_refused(tmp_path, text, message):
    (tmp_path / "array.csv").write_text(text)
    with pytest.raises(SepwerError, match=message):
        read_coordinates(tmp_path / "array.csv")

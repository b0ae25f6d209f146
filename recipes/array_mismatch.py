"""Which array should a product have, when its microphones do not match? Three, side by side."""

from dataclasses import replace

from sepwer import Circle, Corpus, Experiment, Line, Room, draw_scenes
from sepwer.cli.recipe import run_recipe

ARRAYS = (
    Line(mics=2, spacing=0.08, name="laptop"),
    Circle(mics=4, radius=0.032, name="speaker"),
    Circle(mics=6, radius=0.1, name="conference"),
)


def experiment(speech: Corpus, scenes: int, seed: int) -> Experiment:
    rooms = []
    for array in ARRAYS:
        matched = Room(array=array)
        mismatched = replace(matched, gain_mismatch=3.0, phase_mismatch=10.0)
        rooms += [matched, mismatched, replace(mismatched, drift=20.0)]
    return Experiment(
        scenes=draw_scenes(speech, rooms, count=scenes, seed=seed), methods="wpe+auxiva,best"
    )


if __name__ == "__main__":
    run_recipe(experiment, scenes=12)

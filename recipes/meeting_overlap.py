"""How much does overlap cost in a meeting, and how much of that does separation win back?"""

from sepwer import Corpus, Experiment, Meeting, draw_scenes
from sepwer.cli.recipe import run_recipe


def experiment(speech: Corpus, scenes: int, seed: int) -> Experiment:
    seconds = 40 if speech.synthetic else 180  # the embedded corpus has little speech
    meetings = [Meeting(overlap=share, seconds=seconds) for share in (0, 0.1, 0.2, 0.3, 0.4)]
    talkers = min(5, len(speech.speakers))
    drawn = draw_scenes(speech, meetings, talkers=talkers, count=scenes, seed=seed)
    return Experiment(scenes=drawn, methods="gss,best")


if __name__ == "__main__":
    run_recipe(experiment, scenes=12)

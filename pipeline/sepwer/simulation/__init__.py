"""From clean utterances to what a microphone array hears."""

from sepwer.simulation.anechoic import Anechoic
from sepwer.simulation.arrays import Circle, Explicit, Line
from sepwer.simulation.benchmarks import BENCHMARKS
from sepwer.simulation.drawing import draw_scenes, make_scene
from sepwer.simulation.instantaneous import Instantaneous
from sepwer.simulation.measured import Measured
from sepwer.simulation.meeting import Meeting
from sepwer.simulation.moving import Moving
from sepwer.simulation.noise import Noise
from sepwer.simulation.room import Room
from sepwer.simulation.scene import SimulatedScene
from sepwer.simulation.setting import Setting

__all__ = [
    "BENCHMARKS",
    "Anechoic",
    "Circle",
    "Explicit",
    "Instantaneous",
    "Line",
    "Measured",
    "Meeting",
    "Moving",
    "Noise",
    "Room",
    "Setting",
    "SimulatedScene",
    "draw_scenes",
    "make_scene",
]

"""The named benchmark settings: SMS-WSJ's geometry, which `Room` has by default."""

from dataclasses import dataclass

from sepwer.simulation.arrays import Circle
from sepwer.simulation.room import Room


@dataclass(frozen=True)
class Benchmark:
    talkers: int
    mics: int

    @property
    def room(self) -> Room:
        return Room(array=Circle(mics=self.mics))


BENCHMARKS = {
    "six-mics": Benchmark(talkers=2, mics=6),
    "two-mics": Benchmark(talkers=2, mics=2),
    "three-talkers": Benchmark(talkers=3, mics=4),
}
MEETING_TALKERS = 5  # the rest of the meeting benchmark is `Meeting`'s defaults

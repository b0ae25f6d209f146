from dataclasses import dataclass

from hypothesis import given
from hypothesis import strategies as st

from runner.toys import Channels, Hasher, log, same_numbers
from sepwer.runner.schedule import share


@given(st.integers(1, 500), st.integers(1, 64))
def test_shares_cover_the_scenes_in_order_and_leave_no_worker_out(count, workers):
    found = []
    while size := share(count - sum(found), workers):
        found.append(size)
    assert sum(found) == count
    assert len(found) >= min(count, workers)
    assert set(found[-workers:]) == {1}


@dataclass(frozen=True)
class Counting(Hasher):
    def load(self):
        transcribe = super().load()
        return lambda clips: log(f"batch-of-{len(clips)}") or transcribe(clips)


def test_scenes_share_a_batch_until_their_audio_is_long(run, calls, monkeypatch):
    def largest():
        return max(int(name[9:]) for name in calls() if name.startswith("batch-of-"))

    together = run({"a": Channels()}, count=6, recognizer=Counting())
    assert largest() > 14  # a scene has seven clips
    monkeypatch.setattr("sepwer.runner.stages._BATCH_SECONDS", 10)
    apart = run({"a": Channels()}, count=6, recognizer=Counting(), cache="other")
    assert largest() == 7
    same_numbers(together, apart)

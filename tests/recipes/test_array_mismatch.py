from sepwer import load_corpus
from sepwer.points import sweep_points


def test_three_named_arrays_meet_the_same_talkers_under_each_mismatch(recipe):
    scenes = recipe("array_mismatch").experiment(load_corpus(), scenes=1, seed=0).scenes
    found = {(p["array"], p["gain_mismatch"], p["drift"]) for p in sweep_points(scenes)}
    arrays, faults = ("laptop", "speaker", "conference"), ((0, 0), (3, 0), (3, 20))
    assert found == {(array, *fault) for array in arrays for fault in faults}
    assert len({scene.geometry()["talkers"] for scene in scenes}) == 1

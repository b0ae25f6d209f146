from sepwer import load_corpus
from sepwer.points import sweep_points


def test_the_same_meeting_is_held_at_each_overlap(recipe):
    experiment = recipe("meeting_overlap").experiment(load_corpus(), scenes=1, seed=0)
    shares = [0, 0.1, 0.2, 0.3, 0.4]
    assert sweep_points(experiment.scenes) == [{"overlap": share} for share in shares]
    assert experiment.methods == "gss,best"
    assert len({scene.acoustics for scene in experiment.scenes}) == 1
    assert experiment.scenes[-1].render().facts["overlap"] == 0.4

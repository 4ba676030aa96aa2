from hydra.utils import instantiate

from tarazu.study.targets import build, seeded

PIPELINE = {
    "_target_": "sklearn.pipeline.make_pipeline",
    "_args_": [
        {"_target_": "sklearn.decomposition.TruncatedSVD", "n_components": 5, "random_state": 9},
        {
            "_target_": "sklearn.multiclass.OneVsRestClassifier",
            "estimator": {"_target_": "sklearn.svm.LinearSVC", "class_weight": {0: 2.0, 1: 1.0}},
        },
    ],
}


def test_nested_targets_are_built_as_hydra_builds_them():
    ours = build("key", PIPELINE | {"_input_": "words"})
    assert repr(ours) == repr(instantiate(PIPELINE, _convert_="all"))


def test_the_seed_reaches_every_part_that_has_none():
    pipeline = seeded(build("key", PIPELINE), 4)
    assert (pipeline[0].random_state, pipeline[1].estimator.random_state) == (9, 4)

import pytest
from hydra.utils import instantiate

from tarazu.errors import InputError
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


@pytest.mark.parametrize(
    "entry",
    [
        {"_target_": "builtins.dict", "a": {"b": [{"_target_": "builtins.int", "_args_": ["7"]}]}},
        {"_target_": "builtins.dict", "a": {"_target_": "builtins.int"}, "_recursive_": False},
    ],
)
def test_hydras_own_keys_mean_the_same(entry):
    assert repr(build("key", entry)) == repr(instantiate(entry, _convert_="all"))


def test_a_partial_waits_for_its_other_arguments():
    assert (
        build("key", {"_target_": "builtins.round", "ndigits": 1, "_partial_": True})(0.26) == 0.3
    )


def test_a_fault_names_the_nested_setting():
    entry = {"_target_": "builtins.dict", "a": [{"_target_": "builtins.int", "_args_": ["x"]}]}
    with pytest.raises(InputError, match=r"key\.a\.0: invalid literal"):
        build("key", entry)


def test_the_seed_reaches_every_part_that_has_none():
    pipeline = seeded(build("key", PIPELINE), 4)
    assert (pipeline[0].random_state, pipeline[1].estimator.random_state) == (9, 4)

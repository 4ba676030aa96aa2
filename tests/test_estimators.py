"""What every estimator in the package promises."""

import importlib
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier

import tarazu
from tarazu.errors import InputError

PACKAGE = Path(tarazu.__file__).parent


def estimator_classes():
    """Those of the modules that mention scikit-learn, which spares importing the extras."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if re.search(r"\bsklearn\b|Classifier\)", path.read_text()):
            name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            for _, found in inspect.getmembers(importlib.import_module(name), inspect.isclass):
                is_ours = found.__module__ == name and issubclass(found, BaseEstimator)
                if is_ours and not inspect.isabstract(found):
                    yield found


ESTIMATORS = [found() for found in estimator_classes()]
CHECKED = [estimator for estimator in ESTIMATORS if hasattr(estimator, "check_settings")]


def test_the_search_finds_each_family():
    names = {type(estimator).__name__ for estimator in ESTIMATORS}
    assert names >= {"NewsClassifier", "Stack", "PooledVectors", "CNNRNN", "SparseGaussianNB"}


@pytest.mark.parametrize("estimator", list(filter(is_classifier, ESTIMATORS)), ids=repr)
def test_a_class_that_claims_to_be_a_classifier_is_one(estimator):
    y = np.array(["sport", "money"] * 10)
    if estimator.__sklearn_tags__().input_tags.string:
        X = [f"{label} {label}{row} news" for row, label in enumerate(y)]
    else:
        X = np.column_stack([y == "sport", y == "money"]) * 3 + np.linspace(0, 1, len(y))[:, None]
    fitted = clone(estimator).fit(X, y)
    assert fitted.classes_.tolist() == ["money", "sport"]
    assert fitted.predict(X).tolist() == y.tolist()
    assert fitted.score(X, y) == 1


@pytest.mark.parametrize("estimator", CHECKED, ids=repr)
@pytest.mark.parametrize("value", [-1, "many", float("nan"), float("inf"), True])
def test_every_setting_refuses_a_bad_value_by_name(estimator, value):
    estimator.check_settings()
    for name, default in estimator.get_params().items():
        if default is value:
            continue
        changed = clone(estimator).set_params(**{name: value})
        with pytest.raises(InputError, match=f"^{name} must be"):
            changed.fit(None, None) if hasattr(changed, "fit") else changed.check_settings()


def test_nothing_private_is_imported_from_scikit_learn():
    private = re.compile(r"from sklearn[\w.]*(\._| import (.*, )?_)")
    assert not [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())]

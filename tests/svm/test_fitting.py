from dataclasses import replace

import numpy as np
import pytest
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from tarazu import InputError
from tarazu.corpus.numeric import read_numeric_table
from tarazu.corpus.split import split_rows
from tarazu.corpus.table import identify_table
from tarazu.svm.fitting import fit_table
from tarazu.svm.preprocessing import Preprocessor
from tarazu.svm.probabilities import _coupled
from tarazu.svm.training import train_svc


def settings(**svc):
    return {"seed": 0, "platt": {}, "svc": {"kernel": "rbf", "C": 1, "gamma": "search"} | svc}


@pytest.fixture
def load(tmp_path):
    def load(frame, **choices):
        frame.to_csv(tmp_path / "a.csv", index=False)
        table = identify_table(*read_numeric_table(tmp_path / "a.csv", **choices), source="a.csv")
        return table, split_rows(table.labels, 0, 0.2, 0.2)

    return load


def test_preprocessing_equals_scikit_learns(tmp_path, patients):
    patients.to_csv(tmp_path / "a.csv", index=False)
    values, y, _, columns = read_numeric_table(tmp_path / "a.csv")
    told = []
    ours = Preprocessor.fit(values[:100], columns, y[:100], told.append)
    assert told == ['Left out "story" (ids or free text).']
    theirs = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["dose", "income"]),
        (MissingIndicator(), ["dose", "income"]),
        (OneHotEncoder(), ["ward"]),
    ).fit(patients.fillna({"ward": ""})[:100])
    expected = theirs.transform(patients.fillna({"ward": ""}))
    np.testing.assert_allclose(ours.transform(values, columns), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_real_tables_beat_a_scaled_and_calibrated_svc(load, name):
    table, split = load(getattr(datasets, f"load_{name}")(as_frame=True).frame)
    train, validation, test = (
        (table.values[split.rows(subset)], split.y[split.rows(subset)])
        for subset in ("train", "validation", "test")
    )
    peer = make_pipeline(StandardScaler(), SVC()).fit(*train)
    peer = CalibratedClassifierCV(FrozenEstimator(peer)).fit(*validation)
    model, _ = fit_table(table, split, settings(C="search"))
    ours, theirs = (log_loss(test[1], each.predict_proba(test[0])) for each in (model, peer))
    assert ours <= theirs


def test_test_rows_decide_nothing(load, patients, tmp_path):
    table, split = load(patients)
    rows, values, y = split.rows("test"), table.values.copy(), split.y.copy()
    values[rows], y[rows] = values[rows[0]] * [1e3, np.nan, 1, 1], 0
    fit_table(table, split, settings())[0].save(tmp_path / "one")
    fit_table(replace(table, values=values), replace(split, y=y), settings())[0].save(
        tmp_path / "other"
    )
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def test_no_row_is_scored_by_an_svc_that_learnt_from_it(load, patients):
    table, split = load(patients)
    svc, _ = train_svc(table, split, settings()["svc"], 0)

    def learnt(machine, subset):
        vectors = {row.tobytes() for row in svc.machines[machine].support_vectors}
        return any(row.tobytes() in vectors for row in svc.features(table, split.rows(subset)))

    assert learnt("test", "validation")
    assert not learnt("validation", "validation")
    assert not learnt("test", "test")


def test_a_given_setting_is_kept_and_a_chosen_one_can_be_typed(load, patients):
    table, split = load(patients)
    model, predictions = fit_table(table, split, settings(C=0.5))
    assert list(model.searched) == ["gamma"]
    assert np.abs(model.machine.dual_coefficients).max() == 0.5
    _, again = fit_table(table, split, settings(C=0.5, gamma=float(f"{model.machine.gamma:g}")))
    np.testing.assert_array_equal(again.probabilities, predictions.probabilities)


def test_every_form_of_row_gets_the_same_probabilities(load, patients):
    model, _ = fit_table(*load(patients), settings())
    expected = model.predict_proba(patients)
    assert model.score(patients, patients["label"]) > 0.8
    for rows in (
        patients[patients.columns[::-1]].rename(columns=str.upper),
        patients.convert_dtypes(),
        [{k: v for k, v in row.items() if v == v} for row in patients.to_dict("records")],
        patients[list(model.column_names)].to_numpy(),
    ):
        np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(patients[5:6]), expected[5:6], atol=1e-9)
    assert model.predict_proba(patients[:0]).shape == (0, 3)
    unseen = [model.predict_proba(patients.assign(ward=ward)) for ward in ("new", "newer")]
    np.testing.assert_array_equal(*unseen)
    with pytest.raises(InputError, match='the model reads "income"'):
        model.predict(patients.drop(columns="income"))
    with pytest.raises(InputError, match='"dose" holds "high" among numbers'):
        model.predict(patients.assign(dose="high"))


def test_a_class_of_one_row_keeps_its_column(load, patients):
    patients.loc[0, "label"] = "rare"
    model, predictions = fit_table(*load(patients), settings())
    assert "rare" in model.classes
    np.testing.assert_allclose(predictions.probabilities.sum(axis=1), 1)


def test_text_columns_alone_are_enough(load, patients):
    model, _ = fit_table(*load(patients[["ward", "label"]]), settings())
    assert model.predict([{"ward": "North"}, {"ward": "south"}]).tolist() == ["mild", "severe"]


def test_the_label_under_another_name_is_left_out_unless_named(load, patients):
    patients["code"] = patients["label"].map(len)
    for features, kept in ((None, False), (["dose", "code"], True)):
        model, _ = fit_table(*load(patients, features=features), settings())
        assert ("code" in [column.name for column in model.preprocessor.columns]) == kept


def test_a_new_category_changes_no_other_rows_id(load, patients):
    before = load(patients)[0].labels.ids
    patients.loc[0, "ward"] = "annex"
    assert len(np.setdiff1d(before, load(patients)[0].labels.ids)) == 1


def test_coupling_recovers_probabilities_from_their_pairs():
    probabilities = np.random.default_rng(0).dirichlet(np.ones(5), 20)
    first, second = np.triu_indices(5, 1)
    log_odds = np.log(probabilities[:, first] / probabilities[:, second])
    np.testing.assert_allclose(np.exp(_coupled(log_odds)), probabilities)

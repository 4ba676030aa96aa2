import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import linear_model, naive_bayes, svm
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from tarazu.classifiers.export import export_head
from tarazu.classifiers.gaussian_nb import SparseGaussianNB
from tarazu.classifiers.logistic import OneVsRestLogistic, cost_and_gradient
from tarazu.classifiers.naive_bayes import NaiveBayes
from tarazu.errors import InputError
from tarazu.model import training
from tarazu.model.training import train
from tarazu.study.targets import seeded


def counts(classes=3):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(90) % (classes + 1) % classes)
    return csr_array(rng.poisson(rng.gamma(0.5, size=(classes, 30))[y]).astype(float)), y


def fitted(estimator, rows, y, tfidf=False):
    return train(seeded(estimator, 3), rows, y, np.arange(len(y)), range(y.max() + 1), tfidf)


@parametrize_with_checks([NaiveBayes(), OneVsRestLogistic(), SparseGaussianNB()])
def test_ours_are_scikit_learn_estimators(estimator, check):
    check(estimator)


def test_our_naive_bayes_equals_scikit_learns():
    rows, y = counts()
    expected = naive_bayes.MultinomialNB(alpha=0.1).fit(rows, y).predict_proba(rows)
    np.testing.assert_allclose(NaiveBayes().fit(rows, y).predict_proba(rows), expected)


def test_sparse_gaussian_naive_bayes_equals_the_dense_one():
    rows, y = counts()
    dense = naive_bayes.GaussianNB().fit(rows.toarray(), y).predict_joint_log_proba(rows.toarray())
    np.testing.assert_allclose(SparseGaussianNB().fit(rows, y).head_.scores(rows), dense)


def test_logistic_cost_and_gradient_have_their_known_values():
    design = np.column_stack([np.ones(5), np.arange(1, 16).reshape(3, 5).T / 10])
    theta, targets = np.c_[[-2.0, -1, 1, 2]], np.c_[[1.0, 0, 1, 0, 1]]
    cost, gradient = cost_and_gradient(theta, csr_array(design), targets, l2=3)
    assert cost == pytest.approx([2.5348193961])
    assert gradient.ravel() == pytest.approx([0.14656137, -0.54855841, 0.72472227, 1.39800296])


def test_our_logistic_regression_finds_scikit_learns_optimum():
    rows, y = counts()
    theirs = linear_model.LogisticRegression(alpha=0.1, solver="newton-cg", tol=1e-10)
    expected = OneVsRestClassifier(theirs).fit(rows, y).predict_proba(rows)
    ours = OneVsRestLogistic(tol=1e-9).fit(rows, y).predict_proba(rows)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "estimator",
    [
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(norm=True),
        naive_bayes.BernoulliNB(binarize=1),
        linear_model.LogisticRegression(),
        linear_model.RidgeClassifier(fit_intercept=False),
        linear_model.RidgeClassifierCV(),
        linear_model.SGDClassifier(random_state=0),
        linear_model.Perceptron(),
        svm.LinearSVC(C=0.01, fit_intercept=False),
        svm.SVC(kernel="linear", decision_function_shape="ovo"),
        svm.NuSVC(nu=0.2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_an_exported_head_scores_as_its_estimator_does(estimator, classes):
    rows, y = counts(classes)
    scores = export_head(estimator.fit(rows, y)).scores(rows)
    score = getattr(estimator, "predict_joint_log_proba", None) or estimator.decision_function
    expected = score(rows)
    ours = scores[:, 1] - scores[:, 0] if expected.ndim == 1 else scores
    np.testing.assert_allclose(ours, expected, atol=1e-8)


def test_tfidf_equals_the_stock_pipeline():
    rows, y = counts()
    stock = make_pipeline(TfidfTransformer(sublinear_tf=True), svm.LinearSVC(random_state=3))
    scores = fitted(svm.LinearSVC(), rows, y, tfidf=True).head.scores(rows)
    np.testing.assert_allclose(scores, stock.fit(rows, y).decision_function(rows), atol=1e-9)


@pytest.mark.parametrize("family", [RandomForestClassifier, HistGradientBoostingClassifier])
def test_any_other_classifier_is_seeded_and_scored_but_not_saved(family):
    rows, y = counts()
    first, second = fitted(family(), rows, y), fitted(family(), rows, y)
    assert not first.saveable
    assert np.mean(first.head.scores(rows).argmax(axis=1) == y) > 0.9
    np.testing.assert_array_equal(first.head.scores(rows), second.head.scores(rows))


def test_a_large_matrix_is_not_made_dense(monkeypatch):
    monkeypatch.setattr(training, "MAX_DENSE_CELLS", 100)
    with pytest.raises(InputError, match="dense matrix"):
        fitted(naive_bayes.GaussianNB(), *counts())


@pytest.mark.parametrize("family", [OneVsRestLogistic, linear_model.LogisticRegression])
def test_a_fit_that_did_not_converge_is_marked(family):
    assert fitted(family(), *counts()).converged
    assert not fitted(family(max_iter=1), *counts()).converged


def test_arguments_that_clash_only_in_fit_give_a_plain_error():
    with pytest.raises(InputError, match="newton-cg"):
        fitted(linear_model.LogisticRegression(solver="newton-cg", l1_ratio=1), *counts())

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from tarazu.errors import InputError
from tarazu.neural.networks import CNN, CNNRNN, MLP, RNN, early_stopping_rows
from tarazu.text.ngrams import fit_ngrams

QUICK = {"learning_rate": 0.02, "max_epochs": 6, "batch_size": 16}
NETWORKS = {
    "mlp": MLP(hidden=16, **QUICK),
    "cnn": CNN(filters=8, **QUICK),
    "lstm": RNN(hidden=8, **QUICK),
    "gru": RNN(hidden=8, cell="gru", **QUICK),
    "cnn_rnn": CNNRNN(filters=8, hidden=8, **QUICK),
}


@pytest.fixture(scope="module", params=NETWORKS)
def network(request, needs):
    needs("networks")
    return NETWORKS[request.param]


@pytest.fixture(scope="module")
def rows_of(network, documents, vectors, encode):
    counter, _ = fit_ngrams(documents, (1, 1), 1, 1, {"body": 1})
    extractor = counter if isinstance(network, MLP) else vectors
    return lambda texts: extractor.transform(encode(texts))


@pytest.fixture(scope="module")
def fitted(network, rows_of, texts, y):
    return clone(network).fit(rows_of(texts[:120]), y[:120])


def test_it_learns_the_topics(fitted, rows_of, texts, y, saved):
    _, head = saved(fitted.head_)
    assert (head.scores(rows_of(texts[120:])).argmax(1) == y[120:]).mean() > 0.9
    first, *_, last = fitted.loss_curve_
    assert list(first) == ["epoch", "training_loss", "held_out_loss"]
    assert last["training_loss"] < first["training_loss"]


def test_padding_never_changes_a_rows_scores(fitted, rows_of, texts):
    words = texts[0].split() * 50
    batch = [" ".join(words[:length]) for length in (0, 1, 2, 3, 4, 5, 9, 300)]
    alone = [fitted.head_.scores(rows_of([text]))[0] for text in batch]
    np.testing.assert_allclose(fitted.head_.scores(rows_of(batch)), alone, atol=1e-5)
    assert fitted.head_.scores(rows_of([])).shape == (0, 3)


def test_the_seed_alone_decides_the_bytes(fitted, rows_of, texts, y, saved):
    import torch

    def weights(seed, threads):
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        torch.rand(1)
        again = clone(fitted).set_params(random_state=seed, max_epochs=1)
        head = again.fit(rows_of(texts), y).head_
        torch.set_num_threads(before)
        return saved(head)[0]

    assert weights(1, threads=1) == weights(1, threads=3) != weights(2, threads=1)


@pytest.mark.parametrize("tiny", [["فوتبال", "بانک", ""], ["", "", ""]])
def test_classes_of_one_row_and_empty_articles_train(network, rows_of, tiny):
    rows = rows_of(tiny)
    scores = clone(network).fit(rows, np.arange(3)).head_.scores(rows)
    assert scores.shape == (3, 3)
    assert np.isfinite(scores).all()


def test_training_stops_early_and_keeps_the_best_epoch(needs, vectors, documents, y):
    needs("networks")
    rows, noise = vectors.transform(documents), np.random.default_rng(0).permutation(y)
    fitted = CNN(learning_rate=0.02, held_out_share=0.3, max_epochs=100).fit(rows, noise)
    losses = [epoch["held_out_loss"] for epoch in fitted.loss_curve_]
    assert fitted.converged_
    assert len(losses) < 100
    assert min(losses) < losses[-1]
    held_out = np.flatnonzero(early_stopping_rows(noise, None, 0.3, seed=0))
    scores = fitted.head_.scores(rows[held_out])
    loss = np.logaddexp.reduce(scores, 1) - scores[np.arange(len(scores)), noise[held_out]]
    assert loss.mean() == pytest.approx(min(losses), abs=1e-4)
    assert not CNN(max_epochs=1).fit(rows, y).converged_


def test_divergence_names_the_setting_to_change(needs, vectors, documents, y):
    needs("networks")
    with pytest.raises(InputError, match="Lower learning_rate"):
        CNN(learning_rate=1e30).fit(vectors.transform(documents), y)


def test_weights_that_do_not_fit_are_refused(fitted, rows_of):
    with pytest.raises(InputError, match="do not fit"):
        replace(fitted.head_, weights={}).scores(rows_of([""]))


def test_held_out_rows_come_in_whole_groups_and_spare_small_classes():
    y = np.repeat([0, 1, 2], [100, 60, 4])
    groups = np.arange(len(y)) // 2
    held_out = early_stopping_rows(y, groups, 0.1, seed=0)
    assert np.bincount(y[held_out], minlength=3).tolist() == [10, 6, 0]
    assert not set(groups[held_out]) & set(groups[~held_out])


@pytest.mark.parametrize(
    ("name", "value"), [("dropout", 1), ("cell", "elman"), ("stride", 0), ("learning_rate", 0)]
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        CNNRNN(**{name: value}).fit(None, None)

import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest

from tarazu import storage
from tarazu.errors import InputError
from tarazu.evaluation.metrics import accuracy, log_loss
from tarazu.stack import classifier, ridge
from tarazu.stack.bags import EDITION, count_pairs, count_words, distinct_keys, parts_of_words
from tarazu.stack.bayes import Bayes
from tarazu.stack.classifier import Stack
from tarazu.stack.embeddings import class_texts
from tarazu.stack.features import Vocabulary
from tarazu.stack.head import StackHead
from tarazu.stack.labels import FoldedLabels
from tarazu.stack.neighbours import INVERSE_TEMPERATURE, Neighbours
from tarazu.stack.views import WordView
from tarazu.strings import strings_of
from tarazu.text.keys import byte_keys, gram_keys, string_keys
from tarazu.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer.build(normalize=False, lemmatize=False, stop_words=["the"])
WORDS = np.array(
    ["".join(word) for word in np.random.default_rng(0).choice(list("abcdefghijklmnop"), (900, 6))]
)


def encode(**fields):
    columns = {name: pa.array(texts, pa.large_string()) for name, texts in fields.items()}
    return TOKENIZER.encode(pa.table(columns))


def write(y, seed, length=12, on_topic=0.2):
    """Texts that take a share of their words from six of the class's own, and the rest from any."""
    rng = np.random.default_rng(seed)
    shape = (len(y), length)
    own = 6 * y[:, None] + rng.integers(6, size=shape)
    picks = np.where(rng.random(shape) < on_topic, own, rng.integers(len(WORDS), size=shape))
    return [" ".join(words) for words in WORDS[picks]]


def embed(y, seed):
    return (2 * np.eye(16)[y] + np.random.default_rng(seed).normal(size=(len(y), 16))).astype("f4")


def dense(features):
    return (features.rows @ features.parts).toarray().astype(float)


Y = np.arange(240) % 3
NEW_Y = np.arange(900) % 3


@pytest.fixture(params=["exact", "folds"])
def solver(request, monkeypatch):
    monkeypatch.setattr(ridge, "EXACT_ROWS", {"exact": 10**6, "folds": 0}[request.param])


@pytest.fixture(scope="module")
def small():
    """The features of 60 rows, and their labels in groups of one to three."""
    y = np.repeat(np.arange(30) % 3, np.arange(30) // 10 + 1)
    groups = np.repeat(np.arange(30), np.arange(30) // 10 + 1)
    counts, used = count_words(documents := encode(body=write(y, 1)))
    features = Vocabulary.fit(counts, parts_of_words(documents, used, EDITION), 10**6)[1]
    return features, FoldedLabels.of(y, groups, 0)


def test_gram_keys_are_equal_exactly_where_the_grams_are():
    words = ["کتاب", "کتابخانه", "و", "", "aaaaaa", "😀x"]
    padded = [f" {word} " for word in words]
    grams = [
        [w[i : i + n] for i in range(len(w)) for n in (3, 4, 5) if i + n <= len(w)] for w in padded
    ]
    keys, bounds = gram_keys(strings_of(words))
    assert np.diff(bounds).tolist() == [len(run) for run in grams]
    flat = np.array([gram for run in grams for gram in run])
    assert ((keys[:, None] == keys) == (flat[:, None] == flat)).all()


@pytest.mark.parametrize("n", [0, 1, 500])
def test_distinct_equals_numpys_unique_of_the_upper_halves(n):
    keys = string_keys(strings_of(WORDS[np.arange(n) % 170]))
    expected = np.unique(keys >> 32, return_inverse=True)
    for ours, theirs in zip(distinct_keys(keys), expected, strict=True):
        assert ours.tolist() == theirs.tolist()


def test_keys_never_change_because_saved_models_hold_them():
    assert string_keys(strings_of(["", "ترازو"])).tolist() == [0, 661800818643260166]
    assert gram_keys(strings_of(["و"]))[0].tolist() == [11662836606797551725]
    assert byte_keys(strings_of(["", "ترازو"])).tolist() == [0, 14545840507170064946]


def test_anagrams_share_no_feature():
    documents = encode(body=[" ".join(map("".join, permutations("abc")))])
    parts = parts_of_words(documents, np.arange(6), EDITION)
    assert parts.amounts.nnz == len(parts.keys) == 6 * 7


def test_words_fade_with_their_place_and_repeats_are_damped():
    documents = encode(title=["alpha beta"], body=["gamma gamma"], tags=["delta"])
    counts = sorted(count_words(documents)[0].data ** 2)
    assert counts == pytest.approx([15 / 17 + 15 / 18, 2, 2, 2])


def test_pairs_keep_their_order_and_stay_inside_an_article():
    documents = encode(body=["the cat", "cat the", "", "cat", "the cat"])
    rows = count_pairs(documents, EDITION)[0].toarray()
    assert rows.sum(axis=1).tolist() == [1, 1, 0, 0, 1]
    assert (rows[0] == rows[4]).all() and rows[0] @ rows[1] == 0


def test_punctuation_is_a_member_of_pairs_however_it_is_typed():
    documents = encode(body=["a b", "a, b", "a ،b", "a: b", "- a b", "a b?", "a b ؟"])
    rows = list(map(tuple, count_pairs(documents, EDITION)[0].toarray()))
    assert [rows.index(row) for row in rows] == [0, 1, 1, 3, 0, 5, 5]
    assert count_pairs(documents, 1)[0].shape == (7, 1)


@pytest.mark.parametrize("max_features", [2**18, 500])
def test_a_stored_word_scores_as_its_features_do(max_features):
    view = Stack(max_features=max_features).fit(encode(body=write(Y, 1)), Y).head_.views[0]
    bare = WordView(view.vocabulary, view.ridge, view.bayes, view.edition)
    new = encode(body=write(Y, 2))
    assert 0.8 < np.isin(new.keys, view.word_keys).mean() < 1
    for name, scores in view.scores(new).items():
        np.testing.assert_allclose(scores, bare.scores(new)[name], atol=1e-4)


@pytest.mark.parametrize("block_rows", [25, 60, 1000])
def test_the_kernel_equals_the_dense_product(small, monkeypatch, block_rows):
    monkeypatch.setattr(ridge, "BLOCK_ROWS", block_rows)
    X = dense(small[0])
    products = ridge.GramMatrix(small[0]).dot(np.eye(len(X), dtype=np.float32))
    np.testing.assert_allclose(products, X @ X.T, atol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3, 17])  # of 17, some are missing from a fold's fit
def test_ridge_equals_refitting_without_each_group_or_fold(small, solver, monkeypatch, n_classes):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-6)
    features, labels = small[0], FoldedLabels.of(small[1].groups % n_classes, small[1].groups, 0)
    X, targets = dense(features), labels.targets()

    def refit(rows):
        kernel = X[rows] @ X[rows].T + 1.5 * np.eye(rows.sum())
        return X[rows].T @ np.linalg.solve(kernel, targets[rows])

    weights, held_out = ridge.fit_ridge(features, labels, 1.5)
    np.testing.assert_allclose(weights, refit(np.ones(len(X), bool)), atol=1e-4)
    units = labels.groups if ridge.EXACT_ROWS else labels.folds
    for unit in np.unique(units):
        out = units == unit
        np.testing.assert_allclose(held_out[out], X[out] @ refit(~out), atol=1e-4)


def test_ridge_stops_within_a_hundredth_of_the_exact_scores(small, monkeypatch):
    monkeypatch.setattr(ridge, "EXACT_ROWS", 0)
    early = ridge.fit_ridge(*small, 1.5)[1]
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-6)
    assert 0 < np.abs(early - ridge.fit_ridge(*small, 1.5)[1]).max() < 0.01


def test_bayes_scores_a_fold_without_its_labels(small):
    features, labels = small
    out = labels.folds == 0
    relabelled = replace(labels, y=np.where(out, (labels.y + 1) % 3, labels.y))
    before, after = Bayes.fit(features, labels)[1], Bayes.fit(features, relabelled)[1]
    assert (before[out] == after[out]).all()
    assert not np.allclose(before[~out], after[~out])


def test_neighbours_equal_a_plain_vote_without_the_own_group(small):
    labels = small[1]
    directions = embed(labels.y, 0)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    say = np.exp(INVERSE_TEMPERATURE * directions @ directions.T) * (
        labels.groups[:, None] != labels.groups
    )
    expected = say @ labels.targets() / say.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(Neighbours.fit(directions, labels)[1], expected, atol=5e-3)


def test_held_out_probabilities_foretell_new_text_and_both_are_calibrated(solver):
    stack = Stack().fit(encode(body=write(Y, 1)), Y)
    new = np.exp(stack.head_.scores(encode(body=write(NEW_Y, 2))))
    np.testing.assert_allclose(new.sum(axis=1), 1)
    assert accuracy(NEW_Y, new) > 0.85
    assert new.max(axis=1).mean() == pytest.approx(accuracy(NEW_Y, new), abs=0.04)
    assert log_loss(Y, stack.held_out_probabilities_) == pytest.approx(
        log_loss(NEW_Y, new), abs=0.1
    )


def test_repeats_of_noise_teach_nothing_when_their_groups_are_given(solver):
    copies = np.repeat(np.arange(120), 3)
    documents, y = encode(body=write(Y[:120], 1, on_topic=0))[copies], Y[copies]
    stack = Stack().fit(documents, y, groups=7 * copies)
    assert log_loss(y, stack.held_out_probabilities_) == pytest.approx(np.log(3), abs=0.08)
    new = np.exp(stack.head_.scores(encode(body=write(NEW_Y, 2, on_topic=0))))
    assert new.max(axis=1).mean() < 0.5
    assert accuracy(y, Stack().fit(documents, y).held_out_probabilities_) > 0.9


def test_unused_words_do_not_change_a_byte_of_the_fit(tmp_path):
    texts = write(Y, 1)
    with_others = encode(body=["zzz yyy", *texts[::-1]])[np.arange(len(Y), 0, -1)]
    for name, documents in {"alone": encode(body=texts), "among": with_others}.items():
        storage.save(tmp_path / name, Stack().fit(documents, Y).head_)
    assert (tmp_path / "alone").read_bytes() == (tmp_path / "among").read_bytes()


def test_a_row_scores_the_same_bits_alone_in_a_batch_and_from_a_file(tmp_path):
    head = Stack().fit(replace(encode(body=write(Y, 1)), embeddings=embed(Y, 1)), Y).head_
    texts, embeddings = [*write(Y[:18], 2, length=300), "", "unheard"], embed(Y[:20], 2)
    together = head.scores(replace(encode(body=texts), embeddings=embeddings))
    storage.save(tmp_path / "head", head)
    loaded = storage.load(tmp_path / "head", StackHead)
    for row, text in enumerate(texts):
        alone = replace(encode(body=[text]), embeddings=embeddings[[row]])
        assert (loaded.scores(alone) == together[row]).all()
    assert head.scores(replace(encode(body=[]), embeddings=embeddings[:0])).shape == (0, 3)


def test_tags_help_and_either_side_may_lack_them():
    def articles(y, seed):
        body, tags = write(y, seed, length=40, on_topic=0.08), write(y, seed + 9, 2, on_topic=0.7)
        return {"plain": encode(body=body), "tagged": encode(body=body, tags=tags)}

    new, loss = articles(NEW_Y, 2), {}
    for trained, documents in articles(Y, 1).items():
        head = Stack().fit(documents, Y).head_
        for given in new:
            loss[trained, given] = log_loss(NEW_Y, np.exp(head.scores(new[given])))
    assert loss["tagged", "tagged"] < 0.6 * loss["plain", "plain"]
    assert loss["tagged", "plain"] < 1.2 * loss["plain", "plain"]
    assert loss["plain", "tagged"] < loss["plain", "plain"]


def test_embeddings_help_and_must_then_be_given(solver):
    documents, new = encode(body=write(Y, 1, length=5)), encode(body=write(NEW_Y, 2, length=5))
    plain = Stack().fit(documents, Y).head_
    head = Stack().fit(replace(documents, embeddings=embed(Y, 1)), Y).head_
    scores = head.scores(replace(new, embeddings=embed(NEW_Y, 2)))
    assert log_loss(NEW_Y, np.exp(scores)) < 0.7 * log_loss(NEW_Y, np.exp(plain.scores(new)))
    with pytest.raises(InputError, match="embeddings of 16 dimensions"):
        head.scores(new)


class Counted:
    """Embeddings that note which rows are asked for. A name's is that of the class it names."""

    def __init__(self, vectors, rows=None, asked=None):
        self.vectors, self.asked = vectors, set() if asked is None else asked
        self.rows = np.arange(len(vectors)) if rows is None else rows

    def __getitem__(self, rows):
        return Counted(self.vectors, self.rows[rows], self.asked)

    def __array__(self, dtype=None, copy=None):
        self.asked.update(self.rows.tolist())
        return self.vectors[self.rows]

    def of(self, names):
        return np.eye(16, dtype="f4")[[["red", "green", "blue"].index(n) for n in names]]


def test_only_unsure_articles_are_encoded_and_the_rest_keep_the_fast_result():
    documents, new = encode(body=write(Y, 1)), encode(body=write(NEW_Y, 2))
    fast = Stack().fit(documents, Y).head_.scores(new)
    head = Stack(encode_below=0.9).fit(replace(documents, embeddings=embed(Y, 1)), Y).head_
    scores = head.scores(replace(new, embeddings=(counted := Counted(embed(NEW_Y, 2)))))
    unsure = np.exp(fast.max(axis=1)) < 0.9
    assert 0.1 < unsure.mean() < 0.9
    assert counted.asked == set(np.flatnonzero(unsure))
    assert ((scores != fast).any(axis=1) == unsure).all()


def test_training_encodes_a_bounded_number_of_rows_and_some_of_each_class(monkeypatch):
    monkeypatch.setattr(classifier, "FIRST_ENCODED", 50)
    y = np.sort(NEW_Y)
    documents = replace(encode(body=write(y, 1)), embeddings=(counted := Counted(embed(y, 1))))
    stack = Stack(max_unsure=30).fit(documents, y)
    assert len(counted.asked) == 50 + 30 + 2 * classifier.ENCODED_BY_CLASS
    assert stack.head_.scores(documents).shape == (900, 3)


def test_names_help_with_few_rows_and_wrong_or_empty_ones_do_little_harm():
    def loss(names, seed, **settings):
        few = replace(encode(body=write(Y[:12], seed)), embeddings=Counted(embed(Y[:12], seed)))
        head = Stack(**settings).fit(few, Y[:12], class_names=names).head_
        return log_loss(NEW_Y, np.exp(head.scores(new)))

    new = replace(encode(body=write(NEW_Y, 2)), embeddings=embed(NEW_Y, 2))
    named, wrong, nameless = (
        np.mean([loss(names, seed) for seed in range(3, 9)])
        for names in (["red", "green", "blue"], ["green", "blue", "red"], ())
    )
    assert named < 0.85 * nameless and wrong < 1.05 * nameless
    assert loss([3, "12", "A"], 3) == loss((), 3)
    descriptions = {"0": "red", 1: "green", 2: "blue"}
    assert loss([0, 1, 2], 3, descriptions=descriptions) == loss(["red", "green", "blue"], 3)


def test_classes_that_fold_alike_keep_their_own_descriptions():
    texts = class_texts(["IT", "it"], {"IT": "computing", "it": "Italy"})
    assert texts == ["IT: computing", "it: Italy"]


def test_unknown_text_leans_to_the_larger_class():
    y = np.repeat([0, 1, 2], [160, 60, 20])
    head = Stack().fit(encode(body=write(y, 1)), y).head_
    for scores in head.scores(encode(body=["", "ناآشنا"])):
        assert scores[0] > scores[1] > scores[2]


def test_a_hundred_classes_fit_within_the_bound_on_weights(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_WEIGHTS", 500_000)
    y = np.arange(400) % 100
    head = Stack().fit(encode(body=write(y, 1, on_topic=0.6)), y).head_
    assert [view.ridge.shape for view in head.views] == [(5000, 100), (2500, 100)]
    assert accuracy(y, head.scores(encode(body=write(y, 2, on_topic=0.6)))) > 0.95


@pytest.mark.parametrize("bodies", [["", ""], ["same"] * 2, ["one", "other"], ["", "some words"]])
@pytest.mark.parametrize("groups", [None, [0, 0]])
def test_two_rows_give_valid_probabilities(bodies, groups, solver):
    documents = replace(encode(body=bodies), embeddings=np.ones((2, 4), np.float32))
    stack = Stack().fit(documents, np.array([0, 1]), groups)
    for probabilities in (stack.held_out_probabilities_, np.exp(stack.head_.scores(documents))):
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(
    "setting", [{"regularization": 0}, {"regularization": "1"}, {"max_features": 0.5}]
)
def test_impossible_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Stack(**setting).fit(encode(body=["a", "b"]), np.array([0, 1]))


def test_too_many_classes_are_refused():
    with pytest.raises(InputError, match="1,001 classes"):
        Stack().fit(encode(body=["a"] * 1001), np.arange(1001))


def test_importing_a_trained_stack_is_light():
    code = "import sys, tarazu.stack.head; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "hazm", "pandas", "scipy.optimize", "scipy.stats"} & set(loaded)

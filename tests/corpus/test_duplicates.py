from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
from scipy.sparse.csgraph import connected_components

from tarazu.corpus import duplicates
from tarazu.corpus.duplicates import duplicate_groups
from tarazu.text.clean import split_words


def groups_of(texts, **options):
    return duplicate_groups(*split_words(pa.array(texts, pa.large_string())), **options)


def together(groups):
    return groups[:, None] == groups


def random_texts(count, rng):
    return [[f"w{word}" for word in rng.integers(5000, size=80)] for _ in range(count)]


def test_groups_equal_those_of_comparing_every_pair(monkeypatch):
    monkeypatch.setattr(duplicates, "SHARD_WORDS", 1000)
    rng = np.random.default_rng(0)
    texts = random_texts(60, rng)
    texts += [["new", *text[:70], "ending"] for text in texts[:20]]
    texts += [["other", *first[:25], *second[25:50]] for first, second in pairwise(texts[20:40])]
    pairs = [set(pairwise(["", *text])) for text in texts]
    linked = np.zeros((len(texts), len(texts)))
    for a, b in combinations(range(len(texts)), 2):
        linked[a, b] = len(pairs[a] & pairs[b]) / len(pairs[a] | pairs[b]) >= 0.5
    expected = connected_components(linked, directed=False)[1]
    assert expected.max() == len(texts) - 21
    np.testing.assert_array_equal(together(groups_of(map(" ".join, texts))), together(expected))


def test_another_spelling_is_a_copy_and_texts_with_no_words_are_one_group():
    groups = groups_of(["کشتی ملی ۱۲", "", "<b>كشتي</b> ملي 12", "؟", "کشتی", "فوتبال"])
    np.testing.assert_array_equal(together(groups), together(np.array([0, 1, 0, 1, 2, 3])))


def test_the_order_of_rows_does_not_matter(sample):
    texts = [row["body"] for row in sample[:100]]
    texts += [text[: len(text) * 6 // 10] for text in texts]
    forward, backward = groups_of(texts), groups_of(texts[::-1])[::-1]
    assert forward.max() + 1 < 150
    np.testing.assert_array_equal(together(forward), together(backward))


def test_thousands_of_near_copies_cost_no_more_comparisons_than_rows(monkeypatch):
    compared, exact = [], duplicates._alike
    monkeypatch.setattr(duplicates, "_alike", lambda *a: compared.append(1) or exact(*a))
    text = " ".join(random_texts(1, np.random.default_rng(1))[0])
    assert groups_of([f"{text} copy{n}" for n in range(3000)]).max() == 0
    assert len(compared) < 3000


def test_a_shared_footer_makes_no_duplicates_and_hides_none(sample):
    footer = " ".join(random_texts(1, np.random.default_rng(2))[0] * 2)
    texts = [f"{row['body']} {footer}" for row in sample]
    groups = groups_of([*texts, f"فوری {texts[0]}"])
    assert (groups.max() + 1, groups[-1]) == (len(texts), groups[0])


def test_a_shortened_reprint_joins_its_source_but_a_shared_opening_does_not():
    source, other = random_texts(2, np.random.default_rng(3))
    groups = groups_of(map(" ".join, [source, source[:25]]))
    assert groups[0] == groups[1]
    groups = groups_of(map(" ".join, [source, source[:25] + other[:55]]))
    assert groups[0] != groups[1]

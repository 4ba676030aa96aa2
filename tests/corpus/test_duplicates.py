from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse.csgraph import connected_components

from tarazu.corpus import duplicates
from tarazu.corpus.articles import identify_articles
from tarazu.corpus.duplicates import HashedTexts, group_texts
from tarazu.text.words import split_words


def groups_of(texts, similarity=0.5):
    words = split_words(pa.array(texts, pa.large_string()))
    return group_texts(HashedTexts.of(*words), similarity)[0]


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


def passage(length, rng):
    """Words with Zipf's frequencies, so that unrelated texts share some pairs, as in prose."""
    return " ".join(str(int(word)) for word in 20_000 ** rng.random(int(length)))


def articles(count, median_length, rng):
    return [passage(max(n, 12), rng) for n in median_length * rng.lognormal(0, 0.4, count)]


@pytest.mark.parametrize("footer_length", [0, 60])
@pytest.mark.parametrize(
    ("reprints", "story_length", "others", "other_length"),
    [
        ([3], 400, 180, 300),
        ([12], 400, 180, 300),
        ([12], 400, 180, 25),
        ([100], 400, 180, 60),
        ([500], 400, 180, 300),
        ([1500], 400, 30, 300),
        ([70], 400, 1300, 60),
        ([12, 40, 300], 400, 180, 300),
        ([40, 40, 40], 400, 0, 0),
        ([12], 100, 180, 300),
        ([200, 200], 80, 100, 150),
    ],
)
def test_reprints_under_their_own_leads_are_one_group(
    reprints, story_length, others, other_length, footer_length
):
    rng = np.random.default_rng(4)
    texts = articles(others, other_length, rng)
    for count in reprints:
        story = passage(story_length, rng)
        texts += [f"{passage(25, rng)} {story}" for _ in range(count)]
    footer = passage(footer_length, rng)
    expected = np.repeat(np.arange(others + len(reprints)), [1] * others + reprints)
    order = rng.permutation(len(texts))
    groups = groups_of([f"{texts[row]} {footer}" for row in order])
    np.testing.assert_array_equal(together(groups), together(expected[order]))


@pytest.mark.parametrize(
    ("footed", "length", "footer_length", "others", "other_length"),
    [
        ([200], 300, 60, 0, 0),
        ([200], 25, 400, 0, 0),
        ([200], 25, 400, 2, 300),
        ([200], 15, 100, 0, 0),
        ([12], 60, 300, 180, 60),
        ([100], 30, 200, 100, 30),
        ([30], 60, 150, 180, 300),
        ([100, 100], 40, 200, 0, 0),
        ([30] * 8, 50, 200, 0, 0),
    ],
)
def test_long_footers_under_short_articles_join_nothing(
    footed, length, footer_length, others, other_length
):
    rng = np.random.default_rng(5)
    texts = articles(others, other_length, rng)
    for count in footed:
        footer = passage(footer_length, rng)
        texts += [f"{text} {footer}" for text in articles(count, length, rng)]
    assert groups_of(texts).max() + 1 == len(texts)


def test_a_story_stays_one_group_though_a_long_article_quotes_it():
    rng = np.random.default_rng(6)
    story = passage(400, rng)
    texts = [f"{passage(25, rng)} {story}" for _ in range(12)]
    groups = groups_of([*texts, f"{passage(900, rng)} {story}", *articles(180, 300, rng)])
    assert (len(set(groups[:12])), groups.max() + 1) == (1, 182)


@pytest.mark.parametrize(("items", "classes"), [(60, 7), (100, 7), (100, 2), (600, 3)])
def test_a_footer_under_one_line_items_is_told_from_a_story_by_their_classes(items, classes):
    rng = np.random.default_rng(7)
    footer, story = passage(120, rng), passage(120, rng)
    texts = [f"{passage(15, rng)} {footer}" for _ in range(items)] + articles(150, 300, rng)
    reprints = [f"{passage(15, rng)} {story}" for _ in range(50)]
    y = np.append(rng.integers(classes, size=len(texts)), [0] * 46 + [1] * 4)
    order, labels = identify_articles(pa.table({"body": texts + reprints}), y)
    expected = np.minimum(order, len(texts))
    np.testing.assert_array_equal(together(labels.groups), together(expected))


@pytest.mark.parametrize(("copies", "classes"), [(20, 3), (20, 17), (100, 3)])
def test_reprints_that_were_filed_in_several_sections_are_one_group(copies, classes):
    rng = np.random.default_rng(8)
    story = passage(300, rng)
    texts = [f"{passage(10, rng)} {story}" for _ in range(copies)] + articles(300, 300, rng)
    y = np.append(np.arange(copies) % classes, np.arange(300) % 17)
    order, labels = identify_articles(pa.table({"body": texts}), y)
    assert len(set(labels.groups[order < copies])) == 1

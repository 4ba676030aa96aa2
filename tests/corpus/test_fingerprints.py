import numpy as np
import pytest

from tarazu import as_articles, storage
from tarazu.corpus.articles import hash_articles, identify_articles
from tarazu.corpus.fingerprints import Fingerprints


def fingerprints_of(rows, **options):
    return identify_articles(as_articles(rows), np.zeros(len(rows)), **options)[1].fingerprints


def recognised(prints, rows):
    return prints.recognise(hash_articles(as_articles(rows))[1])


def texts(count, seed, length=80):
    words = np.random.default_rng(seed).integers(5000, size=(count, length))
    return [" ".join(f"w{word}" for word in row) for row in words]


@pytest.mark.parametrize(
    "change",
    [
        lambda title, body: f"{title} {body}",
        lambda title, body: {"id": "new", "title": body, "body": title},
        lambda title, body: {"title": title, "body": f"<p>{body.replace(' ', '  ')}</p>"},
        lambda title, body: f"{title}\n{body}".replace("ی", "ي").replace("ک", "ك"),
        lambda title, body: {"title": f"فوری: {title}", "body": f"{body} انتهای پیام"},
    ],
)
def test_an_article_is_recognised_in_another_export(sample, change):
    prints = fingerprints_of([{"title": r["title"], "body": r["body"]} for r in sample[::2]])
    found = recognised(prints, [change(row["title"], row["body"]) for row in sample])
    assert found[::2].all()
    assert found[1::2].mean() < 0.03


@pytest.mark.parametrize("words", [4, 5, 12, 41])
def test_a_headline_and_its_article_recognise_each_other(words):
    letters = str.maketrans("0123456789", "abcdefghij")  # a digit would start another word
    articles = [text.translate(letters) for text in texts(100, seed=1, length=300)]
    headlines = [" ".join(text.split()[:words]) for text in articles]
    for trained, asked in (articles, headlines), (headlines, articles):
        assert recognised(fingerprints_of(trained[::2]), asked).tolist() == [True, False] * 50


def test_a_shared_start_is_not_a_headline():
    old, new = texts(50, seed=1), texts(50, seed=2)
    alike = [f"{' '.join(a.split()[:9])} {b}" for a, b in zip(old, new, strict=True)]
    assert not recognised(fingerprints_of(old), alike).any()
    formula = "به گزارش خبرنگار ورزشی"
    prints = fingerprints_of([f"{formula} {text}" for text in old])
    assert not recognised(prints, [f"{formula} ما"]).any()


def test_a_footer_longer_than_the_articles_makes_none_of_them_known():
    [footer] = texts(1, seed=0, length=300)
    old, new = ([f"{text} {footer}" for text in texts(200, seed)] for seed in (1, 2))
    prints = fingerprints_of(old)
    assert recognised(prints, old).all()
    assert not recognised(prints, new).any()


def test_texts_of_one_word_are_not_mistaken_for_each_other():
    prints = fingerprints_of([f"a{n}" for n in range(2000)])
    assert not recognised(prints, [f"b{n}" for n in range(2000)]).any()


def test_a_similarity_of_one_recognises_copies_alone():
    old = texts(50, seed=1)
    prints = fingerprints_of(old, similarity=1)
    assert recognised(prints, old).all()
    assert not recognised(prints, [text[:330] for text in old]).any()


def test_they_are_small_and_their_hashing_is_part_of_the_model_format(tmp_path):
    storage.save(tmp_path / "prints", fingerprints_of(texts(1000, seed=1)))
    assert (tmp_path / "prints").stat().st_size < 85_000
    assert len(storage.load(tmp_path / "prints", Fingerprints).signatures) == 1000
    prints = fingerprints_of(["تیم ملی فوتبال ایران برد"])
    assert prints.signatures[0, ::8].tolist() == [197, 171, 195, 252, 97, 139]
    assert prints.prefixes[0, :3].tolist() == [3218144970, 1512118965, 0]

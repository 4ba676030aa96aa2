import hazm
import pytest

from tarazu.text.lexicon import hazm_lexicon, hazm_stop_words
from tarazu.text.spelling import HALF_SPACE, fold_letters


@pytest.fixture(scope="module")
def lemmatizer():
    """hazm's own, with its dictionary folded as our words are."""
    real = hazm.Lemmatizer(joined_verb_parts=False)
    folded = fold_letters("\n".join(real.words)).splitlines()
    real.words = {word.strip(HALF_SPACE) for word in folded}
    return real


@pytest.fixture(scope="module")
def words(lemmatizer):
    """The dictionary, a part of it with every suffix, and every one-word verb form."""
    listed = sorted(lemmatizer.words)
    inflected = [
        word + gap + suffix
        for word in listed[::150]
        for gap in ("", HALF_SPACE)
        for suffix in lemmatizer.stemmer.ends
    ]
    # hazm conjugates #هست's empty past root, and so takes bare endings for verbs.
    verbs = [form for form, verb in lemmatizer.verbs.items() if verb != "#هست"]
    folded = fold_letters("\n".join([*listed, *inflected, *verbs, "هستم", "هستیم"])).splitlines()
    return [word for word in folded if " " not in word and word == word.strip(HALF_SPACE)]


def test_stems_equal_hazms(words):
    stem, expected = hazm_lexicon().stem, hazm.Stemmer().stem
    assert len(words) > 250_000
    assert [word for word in words if stem(word) != expected(word)] == []


def test_lemmas_equal_hazms(words, lemmatizer):
    lemma = hazm_lexicon().lemma
    differing = {word: lemmatizer.lemmatize(word) for word in words}
    differing = {word: theirs for word, theirs in differing.items() if lemma(word) != theirs}
    # Ours are folded, and mend the few lines of hazm's verb list that hold a space.
    assert {
        word: theirs
        for word, theirs in differing.items()
        if " " not in theirs and lemma(word) != fold_letters(theirs)
    } == {}
    assert len(differing) < 500


def test_stop_words_equal_hazms():
    assert sorted(set(hazm_stop_words())) == hazm.stopwords_list()


def test_respelling_only_adds_half_spaces(words):
    respell = hazm_lexicon().respell
    closed = [word.replace(HALF_SPACE, "") for word in words[::10] if word]
    changed = [word for word in closed if respell(word).replace(HALF_SPACE, "") != word]
    # The exception is a hamza, for which another letter may stand.
    assert [word for word in changed if "ئ" not in word + respell(word)] == []

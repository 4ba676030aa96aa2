"""Whether an article is like those that a model learnt from. See docs/methods.md.

The conformity score is the top score of a small ridge regression on an article's opening words.
Unlike a softmax, it is low where no class fits. It is the same whatever the model's classifier.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from tarazu.arrays import Floats, Ints, Mask, find_sorted, with_values
from tarazu.calibration.cross_fit import FOLDS, assign_folds
from tarazu.calibration.solvers import conjugate_gradients
from tarazu.corpus.records import listing
from tarazu.model.language import LANGUAGES, kinds_of, languages_of
from tarazu.model.openings import MAX_WORDS, Openings, unit_tfidf
from tarazu.text.documents import Documents

# An article is ranked among held-out ones cut to the first of these numbers of words that holds
# it, so that a headline is set beside headlines.
LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, MAX_WORDS)
# With this confidence, no more than this share of ordinary articles is flagged. That is under the
# promised 5%, so that a batch of a few hundred keeps the promise too.
CONFIDENCE, FLAGGED_SHARE = 0.9, 0.035
# A batch is unlike the held-out rows if it shows, at this level, that over this share is flagged.
BATCH_LEVEL, BATCH_SHARE = 0.001, 0.1
# Or if half of it has a word that is rare in every class, as another agency's name is. The word is
# the best of thousands, so its level is stricter. So many articles are needed, and so many read.
_TELLTALE_LEVEL, _TELLTALE_FEWEST, _TELLTALE_MOST = 1e-6, 20, 300

_MAX_ROWS, _MAX_COLUMNS, _BLOCK_ROWS = 4000, 32, 10_000
_PENALTY, _STEPS = 1.0, 10
# A language is the model's own if this share of the rows is in it, or this share of one class.
_OWN_SHARE, _OWN_CLASS_SHARE = 0.01, 0.2
# So many words, with under this part of the usual share of them known, are another language too.
_WORDS_TO_TELL, _KNOWN_PART = 8, 0.25
# What is left of a foreign article's probabilities: enough to keep their order.
_FOREIGN_WEIGHT = 0.01


class Verdicts(NamedTuple):
    """(n,) masks. Every article that is `foreign`, or in another language, is `unfamiliar` too."""

    unfamiliar: Mask
    foreign: Mask


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A conformal test of whether articles are like a model's held-out rows.

    Attributes:
        keys: (n_words,) ascending, those of the words in the training rows' openings.
        kinds: (n_words,) as `language.kinds_of` gives them.
        frequencies: (n_words + 1,) how many of those rows have each. The last is any other word.
        class_shares: (n_words + 1,) each one's largest share of the rows of any class.
        ridge: (n_words + 1, n_columns) the mean of the folds' weights.
        scores: (len(LENGTHS), m) out-of-fold top scores of the rows at each length, ascending.
        least_rank: An article with fewer of those scores at or below its own is unfamiliar.
        own_languages: (len(LANGUAGES),) whether the training rows have each.
        known_share: The share of a held-out row's words that the other rows have.
    """

    keys: Ints
    kinds: Ints
    frequencies: Ints
    class_shares: Floats
    ridge: Floats
    scores: Floats
    least_rank: int
    own_languages: Mask
    known_share: float

    @classmethod
    def fit(
        cls, documents: Documents, y: Ints, groups: Ints, training: Ints, seed: int
    ) -> tuple[Self, Verdicts]:
        """Learn from the `training` rows of `documents`, with class codes `y` and `groups` (n,).

        Also return a verdict on every row, each from a ridge that never saw it or its duplicates.
        """
        rows = training[np.unique(groups[training], return_index=True)[1]]
        rows = np.sort(np.random.default_rng(seed).permutation(rows)[:_MAX_ROWS])
        openings = Openings.of(documents, rows)
        by_length = [openings.counts(length) for length in LENGTHS]
        frequencies = np.bincount(by_length[-1].indices)
        folds = assign_folds(y[rows], None, seed) if len(rows) > 1 else np.zeros(1, int)
        weights = _fit_folds(unit_tfidf(by_length[-1], frequencies, len(rows)), y[rows], folds)

        scores = np.empty((len(LENGTHS), len(rows)), np.float32)
        for at, counts in enumerate(by_length):
            # A new article is not among those counted, so a held-out one must not be either.
            features = unit_tfidf(counts, frequencies - 1, len(rows))
            for fold in range(FOLDS):
                scores[at, folds == fold] = (features[folds == fold] @ weights[fold]).max(axis=1)
        kinds = kinds_of(openings.words())
        fitted = cls(
            keys=openings.keys,
            kinds=kinds,
            frequencies=np.append(frequencies, 0).astype(np.int16),
            class_shares=np.append(_class_shares(by_length[-1], y[rows]), 0).astype(np.float16),
            ridge=np.pad(weights.mean(axis=0), ((0, 1), (0, 0))).astype(np.float16),
            scores=np.sort(scores, axis=1),
            least_rank=0,
            own_languages=_own_languages(languages_of(openings, kinds), y[rows]),
            known_share=float((frequencies[openings.ids] > 1).sum() / max(len(openings.ids), 1)),
        )
        own_scores = scores[np.searchsorted(LENGTHS, openings.lengths), np.arange(len(rows))]
        foreign = fitted._foreign(openings, fitted._places(openings))
        ranks = np.where(foreign, -1, fitted._ranks(own_scores, openings.lengths) - 1)
        allowed = _most_flagged(len(rows))
        fitted = replace(fitted, least_rank=int(np.sort(ranks)[allowed - 1]) if allowed else 0)

        unfamiliar, is_foreign = np.zeros((2, len(y)), bool)
        is_foreign[rows] = foreign
        others = np.setdiff1d(np.arange(len(y)), rows)
        for block in np.array_split(others, len(others) // _BLOCK_ROWS + 1):
            unfamiliar[block], is_foreign[block] = fitted.verdicts(documents, block)
        seen = np.isin(groups, groups[rows])
        unfamiliar[seen] = np.isin(groups[seen], groups[rows[ranks < fitted.least_rank]])
        return fitted, Verdicts(unfamiliar | is_foreign, is_foreign)

    def verdicts(self, documents: Documents, rows: Ints | slice = slice(None)) -> Verdicts:
        """Which of `documents`, or of its `rows`, are unfamiliar, and which foreign."""
        openings = Openings.of(documents, rows)
        places = self._places(openings)
        features = unit_tfidf(openings.counts(), self.frequencies[places], self.scores.shape[1])
        # Rounded as the held-out scores are, which also hides the order of a batch's sums.
        scores = (features @ self.ridge[places].astype(float)).max(axis=1).astype(np.float32)
        foreign = self._foreign(openings, places)
        return Verdicts(
            foreign | (self._ranks(scores, openings.lengths) < self.least_rank), foreign
        )

    def foreign(self, documents: Documents) -> Mask:
        """(n,) `verdicts(documents).foreign`, for less work."""
        openings = Openings.of(documents)
        return self._foreign(openings, self._places(openings))

    def telltale(self, documents: Documents) -> str:
        """A clause that names a word which shows `documents` to have another source, or ""."""
        if len(documents) < _TELLTALE_FEWEST:
            return ""
        from scipy.special import bdtrc

        openings = Openings.of(documents, slice(None, None, -(-len(documents) // _TELLTALE_MOST)))
        n, counts = len(openings.lengths), np.bincount(openings.counts().indices)
        usual = self.class_shares[self._places(openings)].astype(float)
        words = openings.words()
        # A new year is no new source.
        common = [at for at in np.flatnonzero(2 * counts >= n) if words[at].isalpha()]
        chances = bdtrc(counts[common] - 1, n, np.clip(2 * usual[common], 0.2, 1))
        if chances.min(initial=1) >= _TELLTALE_LEVEL:
            return ""
        at = common[chances.argmin()]
        return (
            f"{counts[at] / n:.0%} have the word {listing([words[at]])}, against at most"
            f" {usual[at]:.0%} in any class of its training rows"
        )

    def _places(self, openings: Openings) -> Ints:
        """Each word's position in `keys`, which for any other word is one past the end."""
        places = np.full(len(openings.keys), len(self.keys))
        known, found = find_sorted(self.keys, openings.keys)
        places[known] = found
        return places

    def _foreign(self, openings: Openings, places: Ints) -> Mask:
        is_known, kinds = places < len(self.keys), np.empty(len(places), np.int8)
        kinds[is_known] = self.kinds[places[is_known]]
        kinds[~is_known] = kinds_of(openings.words(~is_known))
        n, known = openings.lengths, openings.tally(is_known, 2)[:, 1]
        expected = n * self.known_share
        # Five standard deviations, so that a small vocabulary's gaps do not pass for a language.
        far = (expected - known) ** 2 > 25 * expected * (1 - self.known_share)
        unknown = (n >= _WORDS_TO_TELL) & (known < _KNOWN_PART * expected) & far
        return unknown | ~self.own_languages[languages_of(openings, kinds)]

    def _ranks(self, scores: Floats, lengths: Ints) -> Ints:
        ranks, tables = np.empty(len(scores), int), np.searchsorted(LENGTHS, lengths)
        for table in set(tables.tolist()):
            rows = tables == table
            ranks[rows] = np.searchsorted(self.scores[table], scores[rows], "right")
        return ranks


def hedged(probabilities: Floats, foreign: Mask) -> Floats:
    """`probabilities` (n, K), with the `foreign` (n,) rows made nearly even in the same order."""
    even = (1 - _FOREIGN_WEIGHT) / probabilities.shape[1] + _FOREIGN_WEIGHT * probabilities
    return np.where(foreign[:, None], even, probabilities)


def batch_notice(unfamiliar: int, articles: int, telltale: str = "") -> str | None:
    """What to tell of `articles` that have a `telltale` word, or too many that are `unfamiliar`."""
    evidence = [telltale] if telltale else []
    if unfamiliar > BATCH_SHARE * articles:
        from scipy.special import bdtrc

        if bdtrc(unfamiliar - 1, articles, BATCH_SHARE) < BATCH_LEVEL:
            count = f"{unfamiliar:,} of {articles:,} ({unfamiliar / articles:.0%})"
            evidence.insert(0, f"{count} are unfamiliar, where at most 5% should be")
    if not evidence:
        return None
    return (
        f"These articles are unlike the model's held-out rows: {'; and '.join(evidence)}. Its"
        " probabilities and any promised accuracy may not hold, even for those that are not"
        " flagged. Label a sample and run `tarazu evaluate`, or train on articles like these."
    )


def _class_shares(counts: csr_array, y: Ints) -> Floats:
    """(n_words,) each word's largest share of a class's rows, damped where a class has few."""
    shares = np.zeros(counts.shape[1])
    for code in np.unique(y):
        own = np.bincount(counts[y == code].indices, minlength=len(shares))
        np.maximum(shares, own / (np.sum(y == code) + 10), out=shares)
    return shares


def _fit_folds(features: csr_array, y: Ints, folds: Ints) -> Floats:
    """(FOLDS, n_words, n_columns) ridge weights, each fitted without one fold."""
    # Past the limit, classes share a column: it only matters that some class fits.
    columns = np.unique(y, return_inverse=True)[1] % _MAX_COLUMNS
    one_hot = np.eye(columns.max() + 1, dtype=np.float32)[columns]
    trains = np.repeat(folds[:, None] != np.arange(FOLDS), one_hot.shape[1], axis=1)
    features = with_values(features, features.data.astype(np.float32))

    def penalised(dual: Floats) -> Floats:
        return trains * (features @ (features.T @ dual)) + np.float32(_PENALTY) * dual

    dual = conjugate_gradients(penalised, trains * np.tile(one_hot, FOLDS), _STEPS, 1e-7)
    return np.array(np.hsplit(features.T @ dual, FOLDS), float)


def _own_languages(languages: Ints, y: Ints) -> Mask:
    counts = np.zeros((y.max() + 1, len(LANGUAGES)), int)
    np.add.at(counts, (y, languages), 1)
    totals = counts.sum(axis=0)
    in_a_class = (counts > 1) & (counts >= _OWN_CLASS_SHARE * counts.sum(axis=1, keepdims=True))
    # Rows with no letters show no language, so none is foreign to them.
    enough = min(max(2, _OWN_SHARE * len(y)), totals.max()) if totals[1:].any() else 0
    return (totals >= enough) | in_a_class.any(axis=0)


def _most_flagged(n_rows: int) -> int:
    """The highest order statistic of `n_rows` that is a lower tolerance limit, or 0 if none is."""
    from scipy.special import bdtr

    return int((bdtr(np.arange(n_rows), n_rows, FLAGGED_SHARE) <= 1 - CONFIDENCE).sum())

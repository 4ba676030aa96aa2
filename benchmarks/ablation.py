"""Print what each part of the default model adds: `python benchmarks/ablation.py`.

Each row of the table is the whole model less one part, scored on splits other than accuracy.py's.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import corpora
import numpy as np
from accuracy import measure, print_row, splits

from tarazu.corpus.duplicates import HashedTexts, group_texts
from tarazu.stack import bags, blend, views
from tarazu.stack.classifier import Stack
from tarazu.stack.labels import FoldedLabels
from tarazu.text.documents import Documents
from tarazu.text.tokenizer import Tokenizer, as_bodies

SEEDS = range(10, 15)
WHOLE = "nothing"


def no_grams(words: Any) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(0, np.uint64), np.zeros(len(words) + 1, int)


def no_matrix(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.eye(logits.shape[1]), np.zeros(logits.shape[1])


def without_terms(*terms: str) -> Any:
    return patch.object(blend, "PRIORS", {t: p for t, p in blend.PRIORS.items() if t not in terms})


VIEW_PARTS = {
    "lemmas": patch.object(bags, "LEMMA_WEIGHT", 0.0),
    "letter n-grams": patch.object(bags, "gram_keys", no_grams),
    "punctuation": patch.object(views, "count_pairs", lambda d, _: bags.count_pairs(d, 1)),
    "fading by place": patch.object(bags, "HALFWAY_WORD", 1e9),
}
BLEND_PARTS = {
    "ridge on words": without_terms("words", "log words"),
    "naive Bayes": without_terms("bayes", "complement"),
    "word pairs": without_terms("pairs", "log pairs"),
    "logarithms of scores": without_terms("log words", "log pairs"),
    "class size": without_terms("class size"),
    "matrix scaling": patch.object(blend, "fit_matrix", no_matrix),
    "every term but `words`": without_terms(*set(blend.PRIORS) - {"words"}),
}


def tasks() -> Iterator[tuple[str, list[str], list[str]]]:
    """The real corpora, and from them headlines and uneven classes."""
    for name in ("asriran", "sib200"):
        yield name, *corpora.texts(name)
    for name in ("asriran", "isna"):
        texts, labels = corpora.texts(name)
        yield f"{name} headlines", [text.strip().partition("\n")[0] for text in texts], labels
    texts, labels = corpora.texts("isna")
    sizes = zip(sorted(set(labels)), (30, 500, 600, 15, 150), strict=True)
    rows = [row for name, size in sizes for row in np.flatnonzero(np.array(labels) == name)[:size]]
    yield "isna uneven", [texts[row] for row in rows], [labels[row] for row in rows]


def variants(train: Documents, y: np.ndarray, test: Documents) -> dict[str, np.ndarray]:
    """Log-probabilities of the test rows, by the part that was left out."""
    texts = HashedTexts.of(train.words, train.ids, train.article_offsets)
    labels = FoldedLabels.of(y, group_texts(texts, 0.5)[0], seed=0)

    def view_scores() -> tuple[Any, Any]:
        fitted, held_out = Stack().fit_views(train, labels)
        return held_out, {k: v for view in fitted for k, v in view.scores(test).items()}

    def blended(held_out: Any, of_test: Any) -> np.ndarray:
        return blend.Blend.fit(held_out, labels)[0].log_probabilities(of_test)

    whole = view_scores()
    results = {WHOLE: blended(*whole)}
    for part, removal in (VIEW_PARTS | BLEND_PARTS).items():
        with removal:
            results[part] = blended(*(view_scores() if part in VIEW_PARTS else whole))
    return results


def main() -> None:
    names, table = [], defaultdict(list)
    for name, texts, labels in tasks():
        documents = Tokenizer.build().encode(as_bodies(texts))
        y = np.unique(labels, return_inverse=True)[1]
        figures = defaultdict(list)
        for train, test in splits(y, SEEDS):
            for part, scores in variants(documents[train], y[train], documents[test]).items():
                figures[part].append(measure(y[test], np.exp(scores)))
        names.append(name)
        for part, by_split in figures.items():
            table[part].append(np.mean(by_split, axis=0))
    print_row("Without", *names, "Log loss ratio")
    print_row("---", *["---:"] * (len(names) + 1))
    for part, row in table.items():
        ratio = np.exp(np.log(np.divide(row, table[WHOLE])[:, 2]).mean())
        print_row(part, *(f"{right:.3f} / {loss:.3f}" for right, _, loss in row), f"{ratio:.2f}")


if __name__ == "__main__":
    main()

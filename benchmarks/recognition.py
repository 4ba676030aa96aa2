"""Print how often `tarazu evaluate` takes an article for a training row, rightly and wrongly.

Run `python benchmarks/recognition.py`. Four in five groups of duplicates stand for training rows.
"""

import corpora
import numpy as np
from accuracy import print_row

import tarazu
from tarazu.corpus.articles import hash_articles, identify_articles

EDITS = {
    "Unchanged": lambda words: words,
    "Last fifth cut": lambda words: words[: -(-4 * len(words) // 5)],
    "One word in 20 dropped": lambda words: [w for at, w in enumerate(words, 1) if at % 20],
    "First 20 words": lambda words: words[:20],
    "First 8 words": lambda words: words[:8],
}


def main() -> None:
    print_row("Corpus", *EDITS, "Other articles", "Their first 8 words")
    print_row("---", *["---:"] * (len(EDITS) + 2))
    for name in corpora.PLACES:
        texts, names = (np.array(column, object) for column in corpora.texts(name))
        order, labels = identify_articles(tarazu.as_articles(texts), names)
        trained = labels.groups % 5 > 0
        own, known = texts[order[trained]][:1000], labels.fingerprints[np.flatnonzero(trained)]
        edited = ([" ".join(edit(text.split())) for text in own] for edit in EDITS.values())
        others = texts[order[~trained]]
        starts = [" ".join(text.split()[:8]) for text in others]
        hashed = (hash_articles(tarazu.as_articles(x))[1] for x in (*edited, others, starts))
        print_row(name, *(f"{known.recognise(words).mean():.1%}" for words in hashed))


if __name__ == "__main__":
    main()

"""Print how often `unfamiliar` is true, rightly and wrongly: `python benchmarks/unfamiliar.py`.

Every model is a `NewsClassifier`, trained on one of the 80/20 splits of accuracy.py.
"""

import json
import os
from pathlib import Path

import corpora
import numpy as np
from accuracy import print_row, splits

import tarazu
from tarazu.model.labelling import labeller_of
from tarazu.model.model import Model

LINES = json.loads((Path(__file__).parents[1] / "tests/model/languages.json").read_text())
FOREIGN = [line for lines in LINES["foreign"].values() for line in lines]
FARS = Path(os.environ.get("TARAZU_DATA", ""), "fars-sample/farsnewsdata.jsonl")
SPLITS = {"asriran": 5, "sib200": 5, "isna": 1}
HEADLINE_WORDS, OTHER_ROWS, ACCURACY = 8, 1000, 0.99


def corpus(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    texts, labels = corpora.texts(name)
    return np.array(texts, object), *np.unique(labels, return_inverse=True)


def fit(texts: np.ndarray, y: np.ndarray) -> Model:
    return tarazu.NewsClassifier().fit(texts, y).model_


def ordinary() -> None:
    """Held-out rows, their first words, foreign lines, and each corpus as a feed."""
    shuffled = np.random.default_rng(0).permutation
    feeds = {name: shuffled(corpus(name)[0])[:OTHER_ROWS] for name in SPLITS}
    feeds["fars"] = tarazu.read_corpus(FARS, label_level=1)["text"].to_numpy()
    columns = "Held-out", "Worst split", "Their first words", "Foreign", "Their top probability"
    print_row("Trained on", *columns, *(f"{name} feed" for name in feeds))
    print_row("---", *["---:"] * (len(columns) + len(feeds)))
    for name, count in SPLITS.items():
        texts, _, y = corpus(name)
        shares, top = [], 0.0
        for training, test in splits(y, range(count)):
            model = fit(texts[training], y[training])
            headlines = [" ".join(text.split()[:HEADLINE_WORDS]) for text in texts[test]]
            shares.append([model.unfamiliar(x).mean() for x in (texts[test], headlines, FOREIGN)])
            top = max(top, model.predict_proba(FOREIGN).max())
        own, short, foreign = (f"{share:.1%}" for share in np.mean(shares, axis=0))
        others = (as_feed(model, texts[test] if n == name else feeds[n]) for n in feeds)
        print_row(name, own, f"{max(shares)[0]:.1%}", short, foreign, f"{top:.2f}", *others)


def as_feed(model: Model, texts: np.ndarray) -> str:
    """The share of `texts` that `tarazu predict` flags, and whether it gives the notice."""
    labeller, notices = labeller_of(model), []
    results = labeller.stream(labeller.read(texts.tolist(), lambda _: None), 1, notices.append)
    return f"{np.mean([r['unfamiliar'] for r in results]):.0%}" + ", notice" * len(notices)


def left_out() -> None:
    """Each ISNA section, to a model of the other four."""
    texts, sections, y = corpus("isna")
    training, test = next(splits(y, [0]))
    passes = f"Passes `--accuracy {ACCURACY}`"
    print_row("Left out", "Flagged", passes, "Without the flag", "Other sections flagged")
    print_row("---", *["---:"] * 4)
    rows = []
    for code, section in enumerate(sections):
        kept = training[y[training] != code]
        model, unseen = fit(texts[kept], y[kept]), texts[y == code]
        flags, others = model.unfamiliar(unseen), model.unfamiliar(texts[test[y[test] != code]])
        sure = model.predict_proba(unseen).max(axis=1) >= model.track_record.threshold(ACCURACY)
        rows.append([flags.mean(), np.mean(sure & ~flags), sure.mean(), others.mean()])
        print_row(section, *(f"{share:.1%}" for share in rows[-1]))
    print_row("Mean", *(f"{share:.1%}" for share in np.mean(rows, axis=0)))


if __name__ == "__main__":
    ordinary()
    print()
    left_out()

"""Time and memory of each news stage on ISNA, and on ten times as much, spliced from it."""

import json
import sys
import tempfile
from pathlib import Path

import corpora
import numpy as np
from clone import Clone, Cost, fresh_clone

from tarazu.study.params import parse_yaml

FIT = """
import sys, time, tarazu
corpus = tarazu.read_corpus(sys.argv[1])
texts, labels = corpus["text"].tolist(), corpus["label"].tolist()
del corpus
start = time.perf_counter()
tarazu.NewsClassifier().fit(texts, labels)
open("seconds", "w").write(str(time.perf_counter() - start))
"""


def write_spliced(path: Path, copies: int) -> None:
    """Each new article joins a quarter of each of four articles of one class."""
    texts, labels = corpora.texts("isna")
    rng, words = np.random.default_rng(0), [text.split() for text in texts]
    members = {label: np.flatnonzero(np.array(labels) == label) for label in set(labels)}
    with path.open("w") as file:
        for label in labels * copies:
            parts = enumerate(words[row] for row in rng.choice(members[label], 4))
            text = " ".join(" ".join(w[k * len(w) // 4 : (k + 1) * len(w) // 4]) for k, w in parts)
            print(json.dumps({"text": text, "label": label}, ensure_ascii=False), file=file)


def measure(clone: Clone, corpus: Path) -> dict[str, Cost]:
    clone.choose(corpus, "large")
    sweep = parse_yaml((clone.path / "params.yaml").read_bytes(), "params.yaml")["classifiers"]
    stages = ["config", "ingest", "split_news", "preprocess", "bag_of_words"]
    stages += [f"classify {name}" for name in sweep]
    stages += ["leaderboard", "select", "check_labels", "report_news", "report_page"]
    costs = {stage: clone.run("python", "src/run.py", *stage.split()) for stage in stages}
    fit = clone.run("python", "-c", FIT, corpus)
    seconds = float((clone.path / "seconds").read_text())
    return costs | {"NewsClassifier.fit": fit._replace(seconds=seconds)}


def main(copies: int = 10) -> None:
    with tempfile.TemporaryDirectory() as folder, fresh_clone() as one, fresh_clone() as other:
        write_spliced(spliced := Path(folder, "spliced.jsonl"), copies)
        small, large = measure(one, corpora.path("isna")), measure(other, spliced)
    print(f"| Work | ISNA | {copies} times ISNA | Growth | Peak memory |\n" + "| --- " * 5 + "|")
    for work, (seconds, _, memory) in large.items():
        base = small[work].seconds
        times = f"{base:.1f} s | {seconds:.1f} s | {seconds / base:.1f}x"
        print(f"| `{work}` | {times} | {memory:.1f} GiB |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

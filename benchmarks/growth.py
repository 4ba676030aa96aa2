"""Time and memory of each news stage on articles spliced from ISNA's.

`python benchmarks/growth.py [COPIES]`, where each copy is 7,500 articles.
"""

import json
import sys
import tempfile
from pathlib import Path

import corpora
import numpy as np
from clone import Clone, Cost, fresh_clone

from tarazu.files import read_json
from tarazu.study.params import parse_yaml

# Saves the fit's seconds, and the GiB that were in use before it.
FIT = """
import json, resource, sys, time, tarazu
texts, labels = zip(*(json.loads(line).values() for line in open(sys.argv[1])))
model, before = tarazu.NewsClassifier(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
start = time.perf_counter()
model.fit(texts, labels)
json.dump([time.perf_counter() - start, before / 2**20], open("fit.json", "w"))
"""
SVM_STAGES = ("table", "split_table", "train_svc", "decision_function", "fit_platt", "report_svm")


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
    for stage in SVM_STAGES:  # the page shows that study too
        clone.run("python", "src/run.py", stage)
    costs = {stage: clone.run("python", "src/run.py", *stage.split()) for stage in stages}
    fit = clone.run("python", "-c", FIT, corpus)
    seconds, before = read_json(clone.path / "fit.json")
    beyond = fit._replace(seconds=seconds, peak_gib=fit.peak_gib - before)
    return {f"`{stage}`": cost for stage, cost in costs.items()} | {
        "`NewsClassifier.fit`, beyond its input and imports": beyond
    }


def main(copies: int = 10) -> None:
    with tempfile.TemporaryDirectory() as folder, fresh_clone() as clone:
        write_spliced(spliced := Path(folder, "spliced.jsonl"), copies)
        costs = measure(clone, spliced)
    print("| Work | Seconds | CPU seconds | Peak memory |\n| --- | ---: | ---: | ---: |")
    for work, cost in costs.items():
        print(f"| {work} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.peak_gib:.2f} GiB |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

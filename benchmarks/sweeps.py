"""Every classifier on the real corpora, through the pipeline: `sweeps.py SWEEP CORPUS ...`."""

import json
import sys

import corpora
from clone import fresh_clone

from tarazu.study import paths
from tarazu.study.params import parse_yaml


def main(sweep: str, *names: str) -> None:
    print("| Corpus | Stage | Validation accuracy | Accuracy | Macro-F1 | Log loss | CPU s | GiB |")
    print("| --- " * 8 + "|")
    for name in names:
        with fresh_clone() as clone:
            clone.choose(corpora.path(name), sweep)
            params = parse_yaml((clone.path / paths.PARAMS).read_bytes(), "params.yaml")
            stages = ["config", "ingest", "split_news", "preprocess", "bag_of_words"]
            stages += [f"embed {key}" for key in params["encoders"]]
            stages += [f"features {key}" for key in params["features"]]
            stages += [f"classify {key}" for key in params["classifiers"]]
            stages += ["leaderboard", "select", "report_news"]
            costs = {stage: clone.run("python", "src/run.py", *stage.split()) for stage in stages}
            figures = json.loads((clone.path / paths.DETAILS).read_text())["classifiers"]
        for stage, cost in costs.items():
            cells = [""] * 4
            if found := figures.get(stage.removeprefix("classify ")):
                test = (found["test"][metric] for metric in ("accuracy", "macro_f1", "log_loss"))
                cells = [f"{value:.3f}" for value in (found["validation"]["accuracy"], *test)]
            cells += f"{cost.cpu_seconds:.1f}", f"{cost.peak_gib:.1f}"
            print(f"| {name} | `{stage}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Time and memory of `tarazu predict` on ever more headlines, in each format that streams."""

from pathlib import Path

import corpora
import pandas as pd
from clone import fresh_clone

import tarazu

SIZES = (100_000, 1_000_000)


def write_rows(folder: Path, headlines: list[str], rows: int) -> list[Path]:
    """Each row ends in its own number, so that new words keep coming."""
    texts = [f"{headlines[row % len(headlines)]} {row}" for row in range(rows)]
    frame, stem = pd.DataFrame({"id": range(rows), "text": texts}), folder / str(rows)
    files = [stem.with_suffix(suffix) for suffix in (".jsonl", ".csv", ".parquet")]
    frame.to_json(files[0], orient="records", lines=True, force_ascii=False)
    frame.to_csv(files[1], index=False)
    frame.to_parquet(files[2])
    return files


def main() -> None:
    texts, labels = corpora.texts("isna")
    headlines = [text.strip().partition("\n")[0] for text in texts]
    print("| File | Seconds | Peak memory |\n" + "| --- " * 3 + "|")
    with fresh_clone() as clone:
        tarazu.NewsClassifier().fit(texts, labels).save(clone.path / "model")
        for file in [file for rows in SIZES for file in write_rows(clone.path, headlines, rows)]:
            cost = clone.run("tarazu", "predict", file, "--model", "model")
            print(f"| {file.name} | {cost.seconds:.1f} | {cost.peak_gib:.2f} GiB |", flush=True)


if __name__ == "__main__":
    main()

"""Print each topic's comparisons as a Markdown table: `python benchmarks/run.py [TOPIC ...]`."""

import sys
from importlib import import_module

from corpora import MissingCorpus
from timing import measure

TOPICS = (
    *("svm", "text", "library", "commands", "serve", "review"),
    *("rotations", "tune", "pipeline", "encoder"),
)


def main(topics: list[str]) -> None:
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"There is no topic {', '.join(sorted(unknown))}. Choose {', '.join(TOPICS)}.")
    print("| Work | Peer | Ours | Peer's | Result | Target |\n" + "| --- " * 6 + "|")
    for topic in topics or TOPICS:
        try:
            for comparison in import_module(topic).comparisons():
                print(measure(comparison), flush=True)
        except MissingCorpus as reason:
            print(f"Skipped the rest of {topic}: {reason}.", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])

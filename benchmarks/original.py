"""The original study's table on AsrIran, beside its notebook's: `python benchmarks/original.py`."""

import json

from accuracy import print_row
from clone import fresh_clone

from tarazu.study import paths

SETTINGS = (
    "corpus=asriran",
    "corpus.text=[title,body,tags]",
    "preprocess=original",
    "bag_of_words=original",
    "sweep=original",
    "calibration=none",
)
# Test accuracy in Nikronic/NLP-Fall18-UOG's notebook. Its own logistic regression does not run.
NOTEBOOK = {
    "own_nb": 0.665,
    "gaussian_nb": 0.51,
    "multinomial_nb": 0.70,
    "bernoulli_nb": 0.47,
    "complement_nb": 0.73,
    "logistic_newton": 0.62,
    "logistic_saga": 0.63,
    "own_logistic": None,
    "linear_svc": 0.53,
}


def main() -> None:
    with fresh_clone() as clone:
        clone.run("dvc", "exp", "run", "report_news", *(f"-S{setting}" for setting in SETTINGS))
        figures = json.loads((clone.path / paths.DETAILS).read_text())["classifiers"]
    print_row("Classifier", "The notebook", "Validation", "Its 95% interval", "Test")
    print_row("---", *["---:"] * 4)
    for name, theirs in NOTEBOOK.items():
        validation, test = (figures[name][side]["accuracy"] for side in ("validation", "test"))
        interval = "{:.3f} to {:.3f}".format(*figures[name]["validation_intervals"]["accuracy"])
        print_row(
            f"`{name}`",
            f"{theirs:.3f}" if theirs else "none",
            f"{validation:.3f}",
            interval,
            f"{test:.3f}",
        )


if __name__ == "__main__":
    main()

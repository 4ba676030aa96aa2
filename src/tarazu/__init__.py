"""Classifiers whose probabilities can be trusted.

Names load on first use: every pipeline stage is a new process, and pays for what it imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tarazu.calibration.platt import fit_platt as fit_platt
    from tarazu.corpus.in_memory import as_articles as as_articles
    from tarazu.corpus.read import read_corpus as read_corpus
    from tarazu.errors import InputError as InputError
    from tarazu.model.loading import load as load
    from tarazu.model.news_classifier import NewsClassifier as NewsClassifier
    from tarazu.svm.decision import decision_function as decision_function
    from tarazu.text.bag_of_words import BagOfWords as BagOfWords
    from tarazu.text.tokenizer import tokenize as tokenize

MODULES = {
    "BagOfWords": "text.bag_of_words",
    "InputError": "errors",
    "NewsClassifier": "model.news_classifier",
    "as_articles": "corpus.in_memory",
    "decision_function": "svm.decision",
    "fit_platt": "calibration.platt",
    "load": "model.loading",
    "read_corpus": "corpus.read",
    "tokenize": "text.tokenizer",
}
__all__ = list(MODULES)


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module 'tarazu' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"tarazu.{MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

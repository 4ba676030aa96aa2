"""Our multinomial naive Bayes."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative

from tarazu.arrays import Floats
from tarazu.classifiers.count_classifier import CountClassifier
from tarazu.classifiers.heads import Linear
from tarazu.validation import check_number


class NaiveBayes(CountClassifier):
    """P(word | class) = (count in the class + smoothing) / (the sum of that over all words).

    It reads word counts. In the pipeline's, rare and unseen words share the unknown column.
    """

    def __init__(self, smoothing: float = 0.1) -> None:
        self.smoothing = smoothing

    def check_settings(self) -> None:
        check_number("smoothing", self.smoothing)

    def _fit_head(self, rows: csr_array, one_hot: Floats) -> Linear:
        check_non_negative(rows, "NaiveBayes")
        counts = rows.T @ one_hot + self.smoothing
        return Linear(np.log(counts / counts.sum(axis=0)), np.log(one_hot.mean(axis=0)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on Gaussian blobs, which are not counts
        return tags

"""Print what more passages add to the encoder on AsrIran: `python benchmarks/passages.py`.

Logistic regression reads the embeddings alone, in five folds, over classes of ten rows or more.
"""

from collections import Counter
from dataclasses import replace

import corpora
import numpy as np
from accuracy import measure, print_row
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from tarazu.neural.encoder import EncoderSettings
from tarazu.text.tokenizer import as_bodies


def main() -> None:
    texts, labels = corpora.texts("asriran")
    sizes = Counter(labels)
    kept = [row for row, label in enumerate(labels) if sizes[label] >= 10]
    articles = as_bodies(texts[row] for row in kept)
    y = np.unique(np.array(labels)[kept], return_inverse=True)[1]
    encoder, folds = EncoderSettings().build(), StratifiedKFold(shuffle=True, random_state=0)
    print_row("Passages", "Accuracy", "Log loss")
    print_row(*["---:"] * 3)
    for passages in (1, 2, 3):
        vectors = replace(encoder, max_passages=passages).encode(articles)
        linear = LogisticRegression(alpha=0.1, max_iter=1000)
        probabilities = cross_val_predict(linear, vectors, y, cv=folds, method="predict_proba")
        accuracy, _, loss = measure(y, probabilities)
        print_row(str(passages), f"{accuracy:.3f}", f"{loss:.3f}")


if __name__ == "__main__":
    main()

"""The original news study as one plain script: `python plain_study.py ASRIRAN_FILE`.

It uses the hazm chain, CountVectorizer, dense matrices and scikit-learn's default settings.
"""

import json
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from peers import hazm_chain
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.svm import SVC

warnings.simplefilter("ignore")  # saga does not converge in its default 100 passes
rows = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
_, y = np.unique([row["newsPath"].split(" » ")[1] for row in rows], return_inverse=True)
titles, bodies = (hazm_chain(row[field] for row in rows) for field in ("title", "body"))
documents = [f"{title} {title} {body}".split() for title, body in zip(titles, bodies, strict=True)]

sides = np.empty(len(y), int)
for code in np.unique(y):
    members = np.random.default_rng(0).permutation(np.flatnonzero(y == code))
    sides[members] = np.resize([0, 0, 0, 1, 2], len(members))
train, validation = sides == 0, sides == 1
seen = Counter(word for row in np.flatnonzero(train) for word in documents[row])
texts = np.array([" ".join(w if seen[w] > 1 else "UNK" for w in d) for d in documents], object)
words = CountVectorizer().fit(texts[train]).transform(texts).toarray()
bag = CountVectorizer(ngram_range=(1, 4), min_df=0.005).fit(texts[train]).transform(texts).toarray()

report = {}
for name, model, matrix in [
    ("own_nb", naive_bayes.MultinomialNB(alpha=0.1), words),
    ("gaussian_nb", naive_bayes.GaussianNB(), bag),
    ("multinomial_nb", naive_bayes.MultinomialNB(), bag),
    ("bernoulli_nb", naive_bayes.BernoulliNB(), bag),
    ("complement_nb", naive_bayes.ComplementNB(), bag),
    ("logistic_newton", LogisticRegression(solver="newton-cg"), bag),
    ("logistic_saga", LogisticRegression(solver="saga"), bag),
    ("linear_svc", SVC(kernel="linear"), bag),
]:
    model.fit(matrix[train], y[train])
    scores = (getattr(model, "predict_joint_log_proba", None) or model.decision_function)(matrix)

    def loss(log_scale, scores=scores[validation], truth=y[validation]):
        return -log_softmax(scores * np.exp(log_scale), axis=1)[range(len(truth)), truth].mean()

    report[name] = {"log_loss": minimize_scalar(loss, bounds=(-30, 5)).fun}
    for side in range(3):
        pair = y[sides == side], scores[sides == side].argmax(axis=1)
        report[name][side] = classification_report(*pair, output_dict=True)
    report[name]["confusion"] = confusion_matrix(*pair).tolist()

Path("plain.json").write_text(json.dumps(report))
sweep, confusion = Figure(), Figure()
sweep.subplots().barh(list(report), [figures["log_loss"] for figures in report.values()])
sweep.savefig("plain_sweep.png")
confusion.subplots().imshow(min(report.values(), key=lambda r: r["log_loss"])["confusion"])
confusion.savefig("plain_confusion.png")

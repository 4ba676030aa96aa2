"""Runs in .venv-intelex: fits an SVC, then scores the rows once for each line of input."""

import sys

import numpy as np
from sklearnex.svm import SVC

table = dict(np.load(sys.argv[1]))
svc = SVC(gamma=float(table["gamma"]), C=float(table["C"])).fit(table["X"], table["y"])
svc.decision_function(table["rows"])
print("ready", flush=True)
for _ in sys.stdin:
    svc.decision_function(table["rows"])
    print("done", flush=True)

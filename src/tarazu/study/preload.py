"""What stages spend their start on. The fork server imports this once for them all."""

# ruff: noqa: F401
import jinja2
import matplotlib.backends.backend_agg
import matplotlib.figure
import numpy as np
import pyarrow.compute
import pyarrow.parquet
import ruamel.yaml
import safetensors.numpy
import sklearn.linear_model
import sklearn.svm
from sklearn.naive_bayes import MultinomialNB
from threadpoolctl import ThreadpoolController

# These look for plugins and libraries on first use, and remember what they found.
MultinomialNB().fit(np.eye(2), [0, 1])
ThreadpoolController()

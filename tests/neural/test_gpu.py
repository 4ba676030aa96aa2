"""Runs only where PyTorch finds a GPU."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tarazu.corpus.split import Labels
from tarazu.model.featurizer import Featurizer
from tarazu.model.fitting import Recipe, fit_model
from tarazu.neural.encoder import EncoderSettings
from tarazu.neural.networks import CNN, CNNRNN, MLP, RNN
from tarazu.neural.openings import TransformerSettings
from tarazu.neural.transformer import Transformer
from tarazu.stack.classifier import Stack
from tarazu.text.ngrams import fit_ngrams
from tarazu.text.tokenizer import as_bodies, default_tokenizer

PREDICT = """
import json, sys, tarazu, torch
assert not torch.cuda.is_available()
texts = json.load(sys.stdin)
print(json.dumps([tarazu.load(path).predict_proba(texts).tolist() for path in sys.argv[1:]]))
"""


def test_what_a_gpu_trained_predicts_alike_on_a_cpu(request, texts, y, tmp_path):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    folder = str(request.getfixturevalue("make_encoder")())

    def features_of(encoder=None):
        return Featurizer(default_tokenizer(), encoder).features(as_bodies(texts))

    plain, openings = features_of(), features_of(TransformerSettings(folder, max_tokens=24).build())
    counts = plain.extracted(fit_ngrams(plain.rows, (1, 1), 1, 1, {})[0])
    vectors = plain.extracted(request.getfixturevalue("vectors"))
    quick = {"learning_rate": 0.003, "output_learning_rate": 0.03, "epochs": 5}
    members = [
        (Transformer(**quick, layers=2), openings),
        (Transformer(**quick, layers="all"), openings),
        (Stack(), features_of(EncoderSettings(folder).build())),
        (MLP(learning_rate=0.02), counts),
        *((network(learning_rate=0.02), vectors) for network in (CNN, RNN, CNNRNN)),
    ]
    rows = np.arange(len(y))
    labels, files, on_gpu = Labels(rows, rows, y, ("sport", "economy", "arts")), [], []
    for place, (estimator, features) in enumerate(members):
        recipe = Recipe("member", estimator, calibration="temperature")
        model = fit_model(recipe, lambda _, own=features: own, labels, rows[:120]).model
        files.append(tmp_path / f"{place}.tarazu")
        model.save(files[-1])
        on_gpu.append(model.predict_proba(texts[120:]))
        assert np.mean(on_gpu[-1].argmax(1) == y[120:]) > 0.85, estimator
    assert torch.cuda.max_memory_allocated()

    on_cpu = subprocess.check_output(
        [sys.executable, "-c", PREDICT, *files],
        input=json.dumps(texts[120:]).encode(),
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    np.testing.assert_allclose(json.loads(on_cpu), on_gpu, atol=0.02)

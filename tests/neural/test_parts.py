import subprocess
import sys

import numpy as np
import pytest

from tarazu.errors import InputError
from tarazu.neural.encoder import SentenceEncoder
from tarazu.neural.network_head import NetworkHead, SequenceInput
from tarazu.text.tokenizer import as_bodies

OPTIONAL = {"torch", "gensim", "sentence_transformers", "transformers", "huggingface_hub"}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        (["encoder", "network_head", "pooling", "vector_training"], OPTIONAL | {"sklearn"}),
        (["openings", "transformer_head"], OPTIONAL | {"sklearn"}),
        (["networks", "pooled_classifier", "transformer"], OPTIONAL),
    ],
)
def test_importing_stays_light(modules, unwanted):
    imports = ", ".join(f"tarazu.neural.{module}" for module in modules)
    command = [sys.executable, "-c", f"import sys, {imports}; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())


def test_predicting_without_the_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"'networks' is not installed.*Install it with"):
        NetworkHead(SequenceInput(5), "sequence", {}, {}).scores(np.zeros(1))
    with pytest.raises(InputError, match=r"'encoder' is not installed.*Install it with"):
        SentenceEncoder("any", "", 80, 3, True).encode(as_bodies([""]))


def test_torch_still_has_the_private_check_for_bfloat16():
    """Older releases that we support have no public one. Without it, encoding on a CPU fails."""
    torch = pytest.importorskip("torch", reason="needs `make extras`")
    assert torch.cpu._is_avx512_bf16_supported() in (True, False)

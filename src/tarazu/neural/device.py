"""Where PyTorch computes, in what precision, and on how much at once."""

import numpy as np
import torch

from tarazu.arrays import Ints

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}  # on a CPU, a batch that stays in the cache is faster


def autocast(bfloat16: bool) -> torch.autocast:
    """A block that multiplies in bfloat16, if asked to and if the hardware has instructions for it.

    Emulating it is slower than float32. There is no int8, whose embeddings depend on the batch and
    have a cosine as low as 0.85 with float32's, where bfloat16's have over 0.9999.
    """
    if DEVICE == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=bfloat16 and native)


def unpadded_batches(lengths: Ints) -> list[Ints]:
    """Positions in `lengths` (n,), in batches whose rows all have the same number of tokens."""
    batches: list[Ints] = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        count = min(len(rows), 1 + len(rows) * length // _BATCH_TOKENS[DEVICE])
        batches += np.array_split(rows, count)
    return batches

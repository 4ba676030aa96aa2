"""Where PyTorch computes, and in what precision."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def autocast(bfloat16: bool) -> torch.autocast:
    """A block that multiplies in bfloat16, if asked to and if the hardware has instructions for it.

    Emulating it is slower than float32.
    """
    if DEVICE == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=bfloat16 and native)

"""The part of a transformer that learns: training it, and building it again from its changes."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tarazu.arrays import Floats, Ints
from tarazu.errors import InputError
from tarazu.neural.backbone import Backbone, Tokens
from tarazu.neural.device import DEVICE, autocast, unpadded_batches
from tarazu.neural.training import Schedule, learnt_arrays, tensors, train
from tarazu.parallel import progress


class TunedTransformer(nn.Module):
    """A backbone's top layers, the mean over the tokens, and a linear layer that starts at zero."""

    def __init__(self, backbone: Backbone, n_classes: int, token_dropout: float = 0.0) -> None:
        super().__init__()
        self.top, self.bfloat16 = backbone.top(), backbone.bfloat16
        self.token_dropout, width = token_dropout, backbone.model.config.hidden_size
        self.output = nn.utils.skip_init(nn.Linear, width, n_classes, device=DEVICE)
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Logits (n, K) for a batch as `Backbone.batch` gives it."""
        is_ids = inputs.dim() == 2
        if self.training and self.token_dropout and not is_ids:
            inputs, mask = _drop_tokens(inputs, mask, self.token_dropout)
        given = {"input_ids": inputs} if is_ids else {"inputs_embeds": inputs.float()}
        with autocast(self.bfloat16):
            states = self.top(**given, attention_mask=mask.long())[0]
        return self.output((states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    def scores(self, backbone: Backbone, rows: Tokens) -> Floats:
        """Logits (n, K). Nothing is padded, and rows that repeat are scored once."""
        places = {row: place for place, row in enumerate(dict.fromkeys(rows))}
        distinct, scores = list(places), np.zeros((len(places), self.output.out_features))
        with torch.no_grad():
            for batch in progress(unpadded_batches(backbone.lengths(distinct)), "Scoring"):
                scores[batch] = self(*tensors(backbone.batch(distinct, batch))).cpu().numpy()
        return scores[[places[row] for row in rows]]


def fine_tune(
    backbone: Backbone, rows: Tokens, y: Ints, schedule: Schedule, token_dropout: float
) -> tuple[dict[str, Floats], list[dict[str, Any]]]:
    """How training on class codes `y` (n,) changes each parameter, and each epoch's loss."""
    backbone.cache_activations(rows)
    make = partial(TunedTransformer, backbone, int(y.max()) + 1, token_dropout)
    trained, start = train(make, backbone, rows, y, schedule), learnt_arrays(make())
    changes = ((name, trained.weights[name] - start[name]) for name in start)
    return {name: x.astype(np.float16) for name, x in changes if x.any()}, trained.loss_curve


def restore(backbone: Backbone, changes: dict[str, Floats]) -> TunedTransformer:
    """The network that `fine_tune` ended with, ready to score."""
    try:
        network = TunedTransformer(backbone, len(changes["output.weight"]))
        learnt = {name: x for name, x in network.named_parameters() if x.requires_grad}
        with torch.no_grad():
            for name, change in changes.items():
                learnt[name] += torch.tensor(change, device=DEVICE).view_as(learnt[name])
    except (LookupError, TypeError, RuntimeError) as error:
        raise InputError("The model's weights do not fit its network. Train it again.") from error
    return network.requires_grad_(False).eval()


def _drop_tokens(states: Tensor, mask: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """Narrow a batch by `share`, keeping a random part of each row in order. Padding goes first."""
    draws = torch.rand(mask.shape, device=mask.device).masked_fill(~mask, 2)
    kept = draws.argsort(1)[:, : max(1, round(mask.shape[1] * (1 - share)))].sort(1).values
    return states.take_along_dim(kept[..., None], 1), mask.gather(1, kept)

"""The one loop that trains every network, and the one that scores with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError
from tarazu.neural.architectures import ARCHITECTURES
from tarazu.neural.device import DEVICE
from tarazu.neural.network_head import Batch, CountInput, SequenceInput, by_length
from tarazu.parallel import progress

type Input = CountInput | SequenceInput

_BATCHES_PER_SORT = 16  # sorting all rows at once would give the same batches in every epoch
_MIN_IMPROVEMENT = 0.01  # the share by which the held-out loss must fall to count as progress


@dataclass(frozen=True)
class Schedule:
    """The optimiser's and early stopping's settings. docs/neural.md describes them."""

    learning_rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int
    seed: int


@dataclass(frozen=True)
class Trained:
    """The best epoch's parameters, each epoch's losses, and whether training stopped early."""

    weights: dict[str, Floats]
    loss_curve: list[dict[str, Any]]
    converged: bool


def train(
    architecture: str,
    arguments: dict[str, Any],
    reader: Input,
    rows: Any,
    y: Ints,
    held_out: Mask,
    schedule: Schedule,
) -> Trained:
    """Train with AdamW until the held-out loss stops falling, and keep the best epoch's weights."""
    rng = np.random.default_rng(schedule.seed)
    lengths, labels = reader.lengths(rows), torch.tensor(y, dtype=torch.int64, device=DEVICE)
    training, validation = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    if not len(validation):  # a corpus too small to spare any rows
        validation = training
    curve: list[dict[str, Any]] = []
    with _one_thread(), torch.random.fork_rng():
        torch.manual_seed(schedule.seed)
        network = ARCHITECTURES[architecture](**arguments).to(DEVICE)
        optimizer = torch.optim.AdamW(
            network.parameters(),
            lr=schedule.learning_rate,
            weight_decay=schedule.weight_decay,
            fused=True,
        )
        best, best_weights, stalled = np.inf, {}, 0
        for epoch in progress(range(1, schedule.max_epochs + 1), "Epochs"):
            network.train()
            total = 0.0
            for chosen in _shuffled_batches(training, lengths, schedule.batch_size, rng):
                scores = network(*_tensors(reader.batch(rows, chosen)))
                loss = functional.cross_entropy(scores, labels[chosen], reduction="sum")
                optimizer.zero_grad()
                (loss / schedule.batch_size).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                total += loss.item()
            loss = _log_loss(score(network, reader, rows, validation), y[validation])
            if not np.isfinite(loss):
                raise InputError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
            curve.append(
                {
                    "epoch": epoch,
                    "training_loss": round(total / len(training), 4),
                    "held_out_loss": round(loss, 4),
                }
            )
            stalled = 0 if loss < best * (1 - _MIN_IMPROVEMENT) else stalled + 1
            if loss < best:
                best, best_weights = loss, _arrays(network)
            if stalled == schedule.patience:
                break
    return Trained(best_weights, curve, converged=stalled == schedule.patience)


def score(network: nn.Module, reader: Input, rows: Any, chosen: Ints) -> Floats:
    """(len(chosen), n_classes) logits."""
    lengths = reader.lengths(rows)
    scores = np.zeros((len(lengths), network.output.out_features))
    network.eval()
    with _one_thread(), torch.inference_mode():
        for batch in by_length(chosen, lengths):
            scores[batch] = network(*_tensors(reader.batch(rows, batch))).cpu().numpy()
    return scores[chosen]


def restore(architecture: str, arguments: dict[str, Any], weights: dict[str, Floats]) -> nn.Module:
    """The network `ARCHITECTURES[architecture](**arguments)`, with `weights` as its parameters."""
    try:
        with torch.device("meta"):  # allocates nothing, and draws no random numbers
            network = ARCHITECTURES[architecture](**arguments)
        state = {name: torch.tensor(array) for name, array in weights.items()}
        network.load_state_dict(state, assign=True)
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError("The model's weights do not fit its network. Train it again.") from error
    return network.to(DEVICE)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums run in another order on more threads, so the bytes would depend on the core count."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _shuffled_batches(rows: Ints, lengths: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    shuffled, step = rng.permutation(rows), size * _BATCHES_PER_SORT
    pools = (shuffled[start : start + step] for start in range(0, len(rows), step))
    batches = [batch for pool in pools for batch in by_length(pool, lengths, size)]
    return [batches[place] for place in rng.permutation(len(batches))]


def _tensors(batch: Batch) -> list[Tensor]:
    return [torch.from_numpy(array).to(DEVICE) for array in batch]


def _arrays(network: nn.Module) -> dict[str, Floats]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def _log_loss(scores: Floats, y: Ints) -> float:
    return float(np.mean(np.logaddexp.reduce(scores, 1) - scores[np.arange(len(y)), y]))

"""The one loop that trains every network, and the one that scores with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tarazu.arrays import Floats, Ints, Mask
from tarazu.errors import InputError
from tarazu.neural.architectures import ARCHITECTURES
from tarazu.neural.device import DEVICE
from tarazu.neural.network_head import by_length
from tarazu.parallel import progress

_BATCHES_PER_SORT = 16  # sorting all rows at once would give the same batches in every epoch
_MIN_IMPROVEMENT = 0.01  # the share by which the held-out loss must fall to count as progress
_WARMUP_SHARE = 0.1


class Input(Protocol):
    """Reads some kind of rows: each one's length, and the arrays that a network takes for some."""

    def lengths(self, rows: Any) -> Ints: ...

    def batch(self, rows: Any, chosen: Ints) -> tuple[Any, ...]: ...


@dataclass(frozen=True)
class EarlyStopping:
    """Stop after `patience` epochs with no progress on the `held_out` (n,) rows."""

    held_out: Mask
    patience: int


@dataclass(frozen=True)
class Schedule:
    """AdamW's settings. The network's `output` layer has a learning rate of its own."""

    learning_rate: float
    output_learning_rate: float
    weight_decay: float
    batch_size: int
    epochs: int
    seed: int


@dataclass(frozen=True)
class Trained:
    """The learnt parameters, each epoch's losses, and whether training came to its proper end."""

    weights: dict[str, Floats]
    loss_curve: list[dict[str, Any]]
    converged: bool


def train(
    make_network: Callable[[], nn.Module],
    reader: Input,
    rows: Any,
    y: Ints,
    schedule: Schedule,
    stopping: EarlyStopping | None = None,
) -> Trained:
    """Train a new network with AdamW on `rows` and class codes `y` (n,).

    With `stopping` the learning rate is constant, and the best epoch's weights are kept. Without,
    every row is learnt from, and the rate warms up and then falls linearly to zero.
    """
    rng = np.random.default_rng(schedule.seed)
    lengths, labels = reader.lengths(rows), torch.tensor(y, dtype=torch.int64, device=DEVICE)
    held_out = stopping.held_out if stopping else np.zeros(len(y), bool)
    training = np.flatnonzero(~held_out)
    validation = np.flatnonzero(held_out) if held_out.any() else training  # none could be spared
    steps = schedule.epochs * -(-len(training) // schedule.batch_size)
    curve: list[dict[str, Any]] = []
    with torch.random.fork_rng():
        torch.manual_seed(schedule.seed)
        network = make_network().to(DEVICE)
        optimizer = _optimizer(network, schedule)
        rate = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: 1.0 if stopping else _warmup_and_decay(step, steps)
        )
        best, best_weights, stalled = np.inf, {}, 0
        for epoch in progress(range(1, schedule.epochs + 1), "Epochs"):
            network.train()
            total = 0.0
            batches = _shuffled_batches(training, lengths, schedule.batch_size, rng)
            for chosen in progress(batches, "Batches"):
                scores = network(*tensors(reader.batch(rows, chosen)))
                loss = functional.cross_entropy(scores, labels[chosen], reduction="sum")
                optimizer.zero_grad()
                (loss / schedule.batch_size).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                rate.step()
                total += loss.item()
            losses = {"training_loss": total / len(training)}
            if stopping:
                scores = score(network, reader, rows, validation)
                losses["held_out_loss"] = _log_loss(scores, y[validation])
            if not np.isfinite(list(losses.values())).all():
                raise InputError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
            curve.append({"epoch": epoch} | {key: round(x, 4) for key, x in losses.items()})
            if stopping:
                latest = losses["held_out_loss"]
                stalled = 0 if latest < best * (1 - _MIN_IMPROVEMENT) else stalled + 1
                if latest < best:
                    best, best_weights = latest, learnt_arrays(network)
                if stalled == stopping.patience:
                    return Trained(best_weights, curve, converged=True)
    return Trained(best_weights or learnt_arrays(network), curve, converged=not stopping)


def score(network: nn.Module, reader: Input, rows: Any, chosen: Ints) -> Floats:
    """(len(chosen), n_classes) logits."""
    lengths = reader.lengths(rows)
    scores = np.zeros((len(lengths), network.output.out_features))
    network.eval()
    with one_thread(), torch.inference_mode():
        for batch in by_length(chosen, lengths):
            scores[batch] = network(*tensors(reader.batch(rows, batch))).cpu().numpy()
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
def one_thread() -> Iterator[None]:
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


def tensors(batch: tuple[Any, ...]) -> list[Tensor]:
    """A reader's batch, on the device."""
    return [torch.as_tensor(array, device=DEVICE) for array in batch]


def learnt_arrays(network: nn.Module) -> dict[str, Floats]:
    """Copies of the parameters that are not frozen, by name."""
    learnt = (item for item in network.named_parameters() if item[1].requires_grad)
    return {name: weight.detach().cpu().numpy().copy() for name, weight in learnt}


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    body = [weight for name, weight in network.named_parameters() if not name.startswith("output.")]
    groups = [
        {"params": body, "lr": schedule.learning_rate},
        {"params": network.output.parameters(), "lr": schedule.output_learning_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _warmup_and_decay(step: int, steps: int) -> float:
    warmup = _WARMUP_SHARE * steps
    return min((step + 1) / warmup, (steps - step) / (steps - warmup), 1.0)


def _log_loss(scores: Floats, y: Ints) -> float:
    return float(np.mean(np.logaddexp.reduce(scores, 1) - scores[np.arange(len(y)), y]))

"""The four networks. The names of their parameters are part of the model file's format.

Each layer that reads a sequence takes a mask and ignores padding, so a row's scores do not depend
on the lengths of the others in its batch.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_WORD_DROPOUT = 0.3  # the share of an article's words hidden in training


class FeedForward(nn.Module):
    """A multilayer perceptron with one hidden layer, over sparse rows."""

    def __init__(self, n_columns: int, hidden: int, dropout: float, n_classes: int) -> None:
        super().__init__()
        # A linear layer that reads sparse rows.
        self.first = nn.EmbeddingBag(n_columns, hidden, mode="sum", include_last_offset=True)
        nn.init.normal_(self.first.weight, std=0.02)
        self.bias = nn.Parameter(torch.zeros(hidden))
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden, n_classes)

    def forward(self, columns: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
        """Logits (n, K) for a CSR batch, as `CountInput.batch` gives it."""
        hidden = self.first(columns, offsets, self.dropout(weights)) + self.bias
        return self.output(self.dropout(hidden.relu()))


class SequenceNetwork(nn.Module):
    """Embeddings, then convolutions, a recurrent layer or both, then pooling over the words."""

    def __init__(
        self,
        dimensions: int,
        tuned_words: int,
        dropout: float,
        n_classes: int,
        widths: Sequence[int] = (),
        filters: int = 0,
        stride: int = 1,
        hidden: int = 0,
        cell: str = "lstm",
    ) -> None:
        super().__init__()
        self.embeddings = TunedEmbeddings(tuned_words, dimensions)
        self.layers = nn.ModuleList()
        if widths:
            self.layers.append(Convolutions(dimensions, widths, filters, stride))
            dimensions = len(widths) * filters
        if hidden:
            self.layers.append(Bidirectional(dimensions, hidden, cell))
            dimensions = 2 * hidden
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * dimensions, n_classes)

    def forward(self, vectors: Tensor, entries: Tensor, mask: Tensor) -> Tensor:
        """Logits (n, K) for a padded batch, as `SequenceInput.batch` gives it."""
        states = self.embeddings(vectors, entries, mask)
        for layer in self.layers:
            states, mask = layer(states, mask)
        return self.output(self.dropout(_mean_and_max(states, mask)))


class TunedEmbeddings(nn.Module):
    """A word's vector plus a learnt change, which starts at zero.

    Only the most frequent words are changed. The others, those made from subwords among them,
    keep their vectors, so the network stores no second copy of the table.
    """

    def __init__(self, tuned_words: int, dimensions: int) -> None:
        super().__init__()
        self.changes = nn.Parameter(torch.zeros(tuned_words + 1, dimensions))
        self.scale = dimensions**0.5  # the layers' initial weights suit inputs of unit variance

    def forward(self, vectors: Tensor, entries: Tensor, mask: Tensor) -> Tensor:
        """Fine-tuned embeddings (n, width, d), with word dropout in training."""
        untuned = len(self.changes) - 1
        changes = functional.embedding(entries.clamp(max=untuned), self.changes, untuned)
        kept = functional.dropout(mask.float(), _WORD_DROPOUT, self.training)
        return (vectors + changes) * (self.scale * kept[..., None])


class Convolutions(nn.Module):
    """Filters of several widths side by side, then the maximum of every `stride` steps."""

    def __init__(self, dimensions: int, widths: Sequence[int], filters: int, stride: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv2d(dimensions, filters, (1, width), padding=(0, width - 1)) for width in widths
        )
        self.stride = stride

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """States (n, width / stride, n_filters) and their mask, from states (n, width, d)."""
        # As an image one row high, the states keep their layout, which spares several copies.
        image = states[:, None].permute(0, 3, 1, 2)
        found = [each(image)[..., each.padding[1] :].permute(0, 2, 3, 1) for each in self.filters]
        states = (torch.cat(found, 3)[:, 0] * mask[..., None]).relu()
        if self.stride > 1:
            image = states[:, None].permute(0, 3, 1, 2)
            states = functional.max_pool2d(image, (1, self.stride), ceil_mode=True)[:, :, 0].mT
        return states, mask[:, :: self.stride]


class Bidirectional(nn.Module):
    """One recurrent layer each way.

    Mirroring each row within its own length leaves the padding last in both directions. Packed
    sequences would do the same, but they rule out PyTorch's fused CPU kernel.
    """

    def __init__(self, dimensions: int, hidden: int, cell: str) -> None:
        super().__init__()
        layer = {"lstm": nn.LSTM, "gru": nn.GRU}[cell]
        self.forwards = layer(dimensions, hidden, batch_first=True)
        self.backwards = layer(dimensions, hidden, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """States (n, width, 2 * hidden) and their mask, from states (n, width, d)."""
        steps = torch.arange(mask.shape[1], device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)[..., None]
        ahead, _ = self.forwards(states)
        behind, _ = self.backwards(states.gather(1, mirror.expand_as(states)))
        # Pooling ignores order, so the second half need not be mirrored back.
        return torch.cat([ahead, behind], 2), mask


def _mean_and_max(states: Tensor, mask: Tensor) -> Tensor:
    """(n, 2 * n_features), over the steps that are not padding. Zeros for an empty row."""
    lengths = mask.sum(1, keepdim=True)
    mean = (mask[:, None].float() @ states)[:, 0] / lengths.clamp(min=1)
    peak = states.masked_fill(~mask[..., None], -1).max(1).values  # no state is below -1
    return torch.cat([mean, peak * (lengths > 0)], 1)


ARCHITECTURES = {"feed_forward": FeedForward, "sequence": SequenceNetwork}

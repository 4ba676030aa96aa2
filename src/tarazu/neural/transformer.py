"""A pretrained transformer, fine-tuned on the training rows. Only `fit` imports PyTorch."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator

from tarazu.arrays import Ints
from tarazu.errors import InputError
from tarazu.neural.transformer_head import TransformerHead, shared_backbone
from tarazu.validation import check_choice, check_counts, check_number, check_seed


@dataclass(kw_only=True, eq=False, repr=False)
class Transformer(BaseEstimator):
    """Trains a linear layer on the mean over the tokens, together with the top `layers`.

    conf/classifiers/neural/transformer.yaml explains the settings.
    """

    extra: ClassVar[str] = "encoder"
    reads: ClassVar[str] = "openings"

    layers: int | str = 2
    epochs: int = 3
    learning_rate: float = 0.0001
    output_learning_rate: float = 0.002
    weight_decay: float = 0.01
    batch_size: int = 16
    token_dropout: float = 0.3
    bfloat16: bool = True
    random_state: int | None = None

    def check_settings(self) -> None:
        """Raise InputError, with its name, for a setting that is out of range."""
        if self.layers != "all" and (type(self.layers) is not int or self.layers < 1):
            raise InputError(f"layers must be all, or 1 or more, not {self.layers!r}.")
        check_counts(self, "epochs", "batch_size")
        check_number("learning_rate", self.learning_rate)
        check_number("output_learning_rate", self.output_learning_rate)
        check_number("weight_decay", self.weight_decay, at_least=0)
        check_number("token_dropout", self.token_dropout, at_least=0, below=1)
        check_choice("bfloat16", self.bfloat16, True, False)
        check_seed(self.random_state)

    def fit(self, rows: Any, y: Ints) -> Self:
        """Learn `head_` from Documents that hold a `TransformerInput`, and class codes `y` (n,).

        `loss_curve_` has each epoch's training loss.
        """
        self.check_settings()
        reader = rows.embeddings.reader
        backbone = shared_backbone(reader, self.layers, self.bfloat16)
        from tarazu.neural.fine_tuning import fine_tune
        from tarazu.neural.training import Schedule

        schedule = Schedule(
            self.learning_rate,
            self.output_learning_rate,
            self.weight_decay,
            self.batch_size,
            self.epochs,
            self.random_state or 0,
        )
        tokens = backbone.tokens(rows.embeddings.prompted())
        changes, self.loss_curve_ = fine_tune(backbone, tokens, y, schedule, self.token_dropout)
        self.head_ = TransformerHead(reader, self.layers, self.bfloat16, changes)
        return self

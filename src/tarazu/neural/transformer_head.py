"""A fine-tuned transformer as plain data: how its weights differ from the pretrained ones."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tarazu.arrays import Floats
from tarazu.installed import require
from tarazu.neural.encoder_files import LOADING
from tarazu.neural.openings import OpeningReader


@dataclass(frozen=True, eq=False)
class TransformerHead:
    """Scores rows with PyTorch, which it imports only then.

    Attributes:
        reader: Names the pretrained model.
        layers: How many were fine-tuned, from the top, or "all".
        bfloat16: Multiply in bfloat16 on a processor that has instructions for it.
        changes: What to add to each fine-tuned parameter, by name, as float16.
    """

    reader: OpeningReader
    layers: int | str
    bfloat16: bool
    changes: dict[str, Floats]

    def scores(self, rows: Any) -> Floats:
        """Logits (n, K) for Documents that hold a `TransformerInput`."""
        with LOADING:
            backbone, network = self._loaded
        return network.scores(backbone, backbone.tokens(rows.embeddings.prompted()))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        backbone = shared_backbone(self.reader, self.layers, self.bfloat16)
        from tarazu.neural.fine_tuning import restore

        return backbone, restore(backbone, self.changes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@lru_cache(maxsize=1)
def shared_backbone(reader: OpeningReader, layers: int | str, bfloat16: bool) -> Any:
    """The `Backbone`, loaded once, so that every fit finds the activations of the fits before."""
    require("encoder")
    from tarazu.neural.backbone import Backbone

    return Backbone(reader.checkpoint, layers, reader.max_tokens, bfloat16)

"""A large mapping between strings that a model file holds as one array."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tarazu.arrays import Ints


@dataclass(frozen=True, eq=False)
class WordTable:
    """Neither words nor values may hold a tab or a line end.

    Attributes:
        entries: uint8. Each is a line end, the word, a tab and the value, in UTF-8. One more line
            end follows the last.
    """

    entries: Ints

    @classmethod
    def of(cls, values: Mapping[str, str]) -> Self:
        """The table of each word in `values` and its value."""
        lines = "\n".join(["", *map("\t".join, values.items()), ""])
        table = cls(np.frombuffer(lines.encode(), np.uint8))
        vars(table)["values"] = values
        return table

    @cached_property
    def values(self) -> Mapping[str, str]:
        """Each word's value."""
        cells = str(self.entries.data, "utf-8").replace("\t", "\n").split("\n")[1:-1]
        return dict(zip(cells[::2], cells[1::2], strict=True))

    def __getstate__(self) -> dict[str, Any]:
        return {"entries": self.entries}

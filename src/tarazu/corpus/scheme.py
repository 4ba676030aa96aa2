"""How a corpus's labels were read. A model keeps this, to read a later export in the same way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LabelScheme:
    """The defaults are those of a model that never saw a file: everything is found by its name.

    Attributes:
        column: The column of labels.
        level: The level that is the class, where the labels are paths.
        date: The column of dates if one was named, or False where none were to be read.
        renamed: The new name of each class that was renamed or merged, or None if it was dropped.
    """

    column: str | None = None
    level: int | None = None
    date: str | bool | None = None
    renamed: dict[str, str | None] = field(default_factory=dict)

"""A YAML file as a tree of its own text, so that an edit changes no other byte.

ruamel.yaml's round trip keeps comments, but moves them, rewraps lines and respells null.
"""

import json
import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.tokens import AliasToken

from tarazu.study.nested import ABSENT, Key, with_value
from tarazu.study.params import parse_yaml

_PLAIN = re.compile(r"(?!(yes|no|on|off|true|false|null)\Z)[^\W\d][\w./-]*", re.IGNORECASE)


@dataclass
class Entry:
    """A whole file, a key with its value, or a list's item: a name, or one key with its value."""

    above: str = ""  # comments and blank lines
    indent: int = 0
    head: str = ""  # `key:`, `- key:` or `-`. With none, only `above` is written
    text: str = ""  # the value as written, unless `children` hold it
    comment: str = ""  # at the end of the line
    children: dict[str, "Entry"] = field(default_factory=dict)
    below: str = ""  # the comments that end a file
    value: Any = None  # as parsed

    def __str__(self) -> str:
        line = f"{' ' * self.indent}{self.head}{self.text}{self.comment}\n" if self.head else ""
        return self.above + line + "".join(map(str, self.children.values())) + self.below

    @property
    def child_indent(self) -> int:
        """The column at which a new child starts."""
        below = self.indent + (4 if self.head.startswith("-") else 2) if self.head else 0
        return next((child.indent for child in self.children.values() if child.head), below)

    def at_indent(self, indent: int) -> "Entry":
        """A copy that starts at that column, with all that it holds moved along."""
        step = indent - self.indent

        def move(lines: str) -> str:
            return re.sub(r"\n( *)(?=\S)", lambda at: "\n" + " " * (len(at[1]) + step), lines)

        children = {name: old.at_indent(old.indent + step) for name, old in self.children.items()}
        above, text = move(f"\n{self.above}")[1:], move(self.text)
        return replace(self, above=above, indent=indent, text=text, children=children)

    def set(self, key: Key, value: Any) -> None:
        """Give `key` that value, adding it if need be."""
        if not key:
            self.text, self.children, self.value = f" {flow(value)}", {}, value
        elif self.head and not self.children and self.value:  # as in `weights: {a: 1}`
            self.set((), with_value(self.value, key, value))
        else:
            if key[0] not in self.children:
                self.children[key[0]] = Entry(indent=self.child_indent, head=f"{flow(key[0])}:")
                self.text = ""
            self.children[key[0]].set(key[1:], value)

    def remove(self, key: Key) -> None:
        """Take `key` out, and leave the comments above it."""
        if not self.children:
            self.set((), with_value(self.value, key, ABSENT))
        elif key[1:]:
            self.children[key[0]].remove(key[1:])
        else:
            self.children[key[0]] = Entry(above=self.children[key[0]].above)
            if self.head and not any(child.head for child in self.children.values()):
                self.text = " {}"


def flow(value: Any) -> str:
    """`value` on one line, spelt so that Hydra's YAML 1.1 and DVC's 1.2 read the same."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(k)}: {flow(inner)}" for k, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return re.sub("(?=inf|nan)", ".", str(value))
    if value is ABSENT or (isinstance(value, str) and _PLAIN.fullmatch(value)):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def outline(text: str, name: str) -> Entry:
    """The tree of a YAML file that holds a mapping. `name` is the file's, for messages."""
    parse_yaml(text.encode(), name)
    return _Reader(text.removeprefix("\ufeff").removesuffix("\n") + "\n" if text else "").read(name)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.yaml = text, 0, YAML(typ="safe", pure=True)

    def read(self, name: str) -> Entry:
        # An alias would take the place in the text of its anchor, so read it as a plain word.
        masked = list(self.text)
        for token in YAML(pure=True).scan(self.text):
            if isinstance(token, AliasToken):
                masked[token.start_mark.index] = "_"
        node = self.yaml.compose("".join(masked))
        if node is None:
            return Entry(above=self.text, value={})
        if node.flow_style:
            lines = (f"{flow(k)}: {flow(inner)}\n" for k, inner in self._value(node).items())
            return outline(self.text[: node.start_mark.index] + "".join(lines), name)
        header = self._take(self._line_start(node))
        children = self._children(node)
        return Entry(header, children=children, below=self.text[self.at :], value=self._value(node))

    def _children(self, node: Node) -> dict[str, Entry]:
        children = {}
        for key, inner in self._members(node):
            start = self._line_start(key or inner)
            entry = Entry(self._take(start), value=self._value(inner))
            entry.indent = len(self.text[start:]) - len(self.text[start:].lstrip(" "))
            self._take(start + entry.indent)
            entry.head = self._take(
                self.text.index(":", key.end_mark.index) + 1 if key else self.at + 1
            )
            if not self._members(inner):
                entry.text = self._take(self._end(inner))
            entry.comment = self._take(self.text.index("\n", self.at) + 1)[:-1]
            entry.children = self._children(inner)
            children[(key or inner).value] = entry
        return children

    def _members(self, node: Node) -> list[tuple[Node | None, Node]]:
        """A block's keys and values, or none unless each has a line and a name of its own."""
        if not _is_block(node):
            return []
        if isinstance(node, MappingNode):
            return node.value
        members = [_member(item) for item in node.value]
        names = [key or inner for key, inner in members]
        named = all(
            str(name.tag).endswith(":str")
            and self.text[self._line_start(name) :].lstrip()[0] == "-"
            for name in names
        )
        return members if named and len({name.value for name in names}) == len(names) else []

    def _value(self, node: Node) -> Any:
        if isinstance(node, MappingNode):
            return {self._value(key): self._value(inner) for key, inner in node.value}
        if isinstance(node, SequenceNode):
            return [self._value(item) for item in node.value]
        return "<<" if node.value == "<<" else self.yaml.constructor.construct_object(node)

    def _end(self, node: Node) -> int:
        """Where its text ends. A block's own end mark lies past the comments that follow it."""
        if isinstance(node, ScalarNode) and not node.value and not node.style:
            return self.text.rindex(":", 0, node.end_mark.index) + 1
        if not _is_block(node):
            return len(self.text[: node.end_mark.index].rstrip())
        return self._end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])

    def _line_start(self, node: Node) -> int:
        return self.text.rfind("\n", 0, node.start_mark.index) + 1

    def _take(self, end: int) -> str:
        taken, self.at = self.text[self.at : end], max(self.at, end)
        return taken


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _member(item: Node) -> tuple[Node | None, Node]:
    single = isinstance(item, MappingNode) and not item.flow_style and len(item.value) == 1
    return item.value[0] if single else (None, item)

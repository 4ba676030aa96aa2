"""A fingerprint of the code that each stage runs, which is what makes the stage stale.

Imports are followed in the source, from the stage's module and from each `_target_` in its params.
Syntax trees are hashed, so comments, docstrings, layout and line ends count for nothing. Libraries
are left to requirements.lock.
"""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import tarazu
from tarazu import parts
from tarazu.study import paths, stages
from tarazu.study.launch import module_of
from tarazu.study.params import Params, is_ensemble, section

_DEFINES_RUN = re.compile(rb"(?m)^def run\(")
# The group of settings whose `_target_`s a stage calls.
_GROUP_OF_TARGETS = {"preprocess": "preprocess"} | dict.fromkeys(
    ("leaderboard", "select", "report_news", "report_svm"), "metrics"
)
_LIBRARY_FOLDERS = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
_TELLING = {ast.Import, ast.ImportFrom, ast.Call, ast.Constant}
_PINNED_TARGETS = ("sklearn",)
# Our own decision function scores these.
_SCORED_BY = dict.fromkeys(("sklearn.svm.SVC", "sklearn.svm.NuSVC"), "tarazu.svm.decision")
# What `import tarazu` can reach by name: its lazy attributes, and whatever a model file holds.
_REACHED_BY_NAME = [
    f"tarazu.{name}" for name in (*tarazu.MODULES.values(), *parts.CLASSES.values())
]


def fingerprints(params: Params) -> dict[str, str]:
    """The name and content of each file in paths.CODE, for the study in the current folder.

    The name is what follows `src/run.py`, with `@KEY` for a member of a `foreach`. Any module under
    src/ that defines `run` counts as a stage, which may read any of the study's own groups.
    """
    ours = {"classifiers", "features", *_GROUP_OF_TARGETS.values()}
    own_groups = [value for key, value in params.items() if key not in ours]
    features = section(params, "features")
    read: dict[str, Any] = dict.fromkeys(_own_stages(), own_groups)
    for stage in (module.name for module in iter_modules(stages.__path__)):
        read[stage] = params.get(_GROUP_OF_TARGETS.get(stage, ""))
    for stage in ("config", "classify", "pool", "features", "embed"):
        del read[stage]
    for name, entry in section(params, "classifiers").items():
        stage = "pool" if is_ensemble(entry) else "classify"
        read[f"{stage}@{name}"] = [entry, features.get(entry.get("_input_"))]
    for name, entry in features.items():
        read[f"features@{name}"] = entry
        read[f"embed@{name}"] = [entry, params["preprocess"]]
    code = Code()
    return {
        name: code.fingerprint([module_of(name.partition("@")[0])], settings) + "\n"
        for name, settings in read.items()
    }


def targets_in(value: Any) -> list[str]:
    """Every `_target_` in some settings, however deep."""
    return [text for key, text in _strings_in(value) if key == "_target_"]


@dataclass(frozen=True)
class _Module:
    digest: str
    imports: list[str]


class Code:
    """Source files as a stage would find them: in the study's src/, then in the environment."""

    def __init__(self) -> None:
        self._modules: dict[str, _Module | None] = {}
        self._roots: dict[str, list[Path]] = {}

    def fingerprint(self, modules: Iterable[str], settings: Any = None) -> str:
        """A hash of `modules`, of the `_target_`s in `settings`, and of all that those import.

        It also covers the files in conf/ and src/ that `settings` name.
        """
        digests = self.digests(modules, targets_in(settings))
        for _, name in _strings_in(settings):
            if name.startswith(("conf/", "src/")) and Path(name).is_file():
                digests[name] = _file_digest(Path(name))
        return _sha256(repr(sorted(digests.items())).encode())

    def digests(self, modules: Iterable[str], targets: Iterable[str] = ()) -> dict[str, str]:
        """The hash of each module that `fingerprint` covers."""
        targets = list(targets)
        packages = {name.partition(".")[0] for name in targets}.difference(_PINNED_TARGETS)
        packages.add("tarazu")
        waiting = [*modules, *targets, *filter(None, map(_SCORED_BY.get, targets))]
        seen, digests = set(), {}
        while waiting:
            name = waiting.pop().replace(":", ".")
            if not name or name in seen:
                continue
            seen.add(name)
            package = name.partition(".")[0]
            if package in packages or self._is_own(package):
                waiting.append(name.rpartition(".")[0])  # its package's __init__.py runs first
                if module := self._module(name):
                    digests[name] = module.digest
                    waiting += module.imports
        return digests

    def _is_own(self, package: str) -> bool:
        """Whether it is code that its user edits, and not an installed library."""
        roots = self._find(package)
        return bool(roots) and _LIBRARY_FOLDERS.isdisjoint(roots[0].parents)

    def _find(self, package: str) -> list[Path]:
        """A top-level module's file less its suffix, or a package's folders."""
        if package not in self._roots:
            spec = None
            if package.isidentifier():
                spec = PathFinder.find_spec(package, [str(paths.SOURCE.resolve())])
                if not (spec and spec.origin) and package not in sys.stdlib_module_names:
                    spec = find_spec(package) or spec
            files = [Path(spec.origin).with_suffix("")] if spec and spec.origin else []
            folders = map(Path, (spec and spec.submodule_search_locations) or ())
            self._roots[package] = list(folders) or files
        return self._roots[package]

    def _module(self, name: str) -> _Module | None:
        if name not in self._modules:
            package, *inner = name.split(".")
            places = [root.joinpath(*inner) for root in self._find(package)]
            files = (f for place in places for f in (place / "__init__.py", Path(f"{place}.py")))
            file = next(filter(Path.is_file, files), None)
            self._modules[name] = _read_module(name, file) if file else None
        return self._modules[name]


def _read_module(name: str, file: Path) -> _Module:
    try:
        tree = ast.parse(source := file.read_bytes())
    except (SyntaxError, ValueError):  # the stage that imports it will say where
        return _Module(_sha256(source), [])
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    tokens: list[object] = []
    imports: list[str] = []
    strings: set[str] = set()
    _spell(tree, tokens, found := list[ast.AST]())
    for node in found:
        match node:
            case ast.Import(names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module, names, level) if package or not level:
                base = resolve_name("." * level + (module or ""), package)
                imports += [f"{base}.{alias.name}" for alias in names]
            case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module"), [text]):
                imports += [str(text.value)] if isinstance(text, ast.Constant) else []
            case ast.Constant(str(text)):
                strings.add(text)
    lazy = {"tarazu", *(f"tarazu.{attribute}" for attribute in tarazu.MODULES)}
    if not name.startswith("tarazu.") and not lazy.isdisjoint(imports):
        imports += _REACHED_BY_NAME
    tokens += _resources(file.parent, strings)
    return _Module(_sha256(ascii(tokens).encode()), imports)


def _spell(node: Any, tokens: list[object], found: list[ast.AST]) -> None:
    """Spell what can run into `tokens`, alike in any Python, and gather its `_TELLING` nodes."""
    kind = type(node)
    if kind is list:
        for item in node:
            _spell(item, tokens, found)
    elif not issubclass(kind, ast.AST):
        tokens.append(node)
    elif kind is ast.If and "TYPE_CHECKING" in (
        getattr(node.test, name, "") for name in ("id", "attr")
    ):
        _spell(node.orelse, tokens, found)
    elif not (kind is ast.Expr and type(node.value) is ast.Constant):  # a docstring
        if kind in _TELLING:
            found.append(node)
        tokens.append(kind.__name__)
        for field in kind._fields:
            if (value := getattr(node, field)) is not None and value != [] and field != "ctx":
                tokens.append(field)
                _spell(value, tokens, found)
        tokens.append(")")


def _resources(folder: Path, strings: set[str]) -> Iterator[tuple[str, str]]:
    """Data beside a module that it names in a string, such as a word list or templates."""
    named = {text.partition("/")[0] for text in strings}
    for entry in sorted(folder.iterdir()):
        if entry.name in named and not (entry / "__init__.py").exists():
            for file in sorted([entry, *entry.rglob("*")]):
                hidden = file.name.startswith(".") or file.suffix in (".py", ".pyc")
                if file.is_file() and not hidden:
                    yield file.relative_to(folder).as_posix(), _file_digest(file)


def _file_digest(file: Path) -> str:
    return _sha256(file.read_bytes().replace(b"\r\n", b"\n"))


def _strings_in(value: Any) -> Iterator[tuple[Any, str]]:
    """Each string below `value`, however deep, with its key or its place in a list."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from [(key, item)] if isinstance(item, str) else _strings_in(item)


def _own_stages() -> Iterator[str]:
    for file in sorted(paths.SOURCE.glob("*/**/*.py")):
        names = file.relative_to(paths.SOURCE).with_suffix("").parts
        if names[0] != "tarazu" and _DEFINES_RUN.search(file.read_bytes()):
            yield ".".join(names)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

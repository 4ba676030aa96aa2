"""A fingerprint of the code that each stage runs, which is what makes the stage stale.

Imports are followed in the source, from the stage's module and from each `_target_` in its params.
Syntax trees are hashed, so comments, docstrings, layout and line ends count for nothing. An
installed library counts by its version.
"""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import tarazu
from tarazu import parts
from tarazu.study import paths, stages
from tarazu.study.launch import module_of
from tarazu.study.libraries import CORE, NEURAL, Versions
from tarazu.study.params import Params, is_ensemble, section

_DEFINES_RUN = re.compile(rb"(?m)^def run\(")
# The group of settings whose `_target_`s a stage calls.
_GROUP_OF_TARGETS = {"preprocess": "preprocess"} | dict.fromkeys(
    ("leaderboard", "select", "report_news", "report_svm"), "metrics"
)
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_IMPORTING_CALLS = ("import_module", "find_spec")
# The syntax that can name another module or a data file.
_NAMING_NODES = {ast.Import, ast.ImportFrom, ast.Call, ast.Constant}
# Our own decision function scores these.
_SCORED_BY = dict.fromkeys(("sklearn.svm.SVC", "sklearn.svm.NuSVC"), "tarazu.svm.decision")
# What `import tarazu` can reach by name: its lazy attributes, and whatever a model file holds.
_REACHED_BY_NAME = [
    f"tarazu.{name}" for name in (*tarazu.MODULES.values(), *parts.CLASSES.values())
]


@dataclass
class Sources:
    """What some modules import, directly or not.

    Attributes:
        digests: The hash of each module, and of each data file that settings name.
        libraries: The import names of the installed libraries whose versions count.
        own_files: The modules that are neither tarazu's nor a library's.
    """

    digests: dict[str, str] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    own_files: set[Path] = field(default_factory=set)

    def fingerprint(self, versions: Versions | None = None) -> str:
        """A hash of the code, and of the `versions` of its libraries where those are given."""
        used = {f"{name}==": v for name, v in (versions or {}).items() if name in self.libraries}
        return _sha256(repr(sorted((self.digests | used).items())).encode())


def fingerprints(stages: dict[str, Sources], versions: Versions) -> dict[str, str]:
    """The name and content of each file in paths.CODE."""
    return {name: sources.fingerprint(versions) + "\n" for name, sources in stages.items()}


def stage_sources(params: Params) -> dict[str, Sources]:
    """Each stage's code, for the study in the current folder.

    A stage's name is what follows `src/run.py`, with `@KEY` for a member of a `foreach`. Any module
    under src/ that defines `run` counts as a stage, which may read any of the study's own groups.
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
        name: code.sources([module_of(name.partition("@")[0])], settings)
        for name, settings in read.items()
    }


def targets_in(value: Any) -> list[str]:
    """Every `_target_` in some settings, however deep."""
    return [text for key, text in _strings_in(value) if key == "_target_"]


@dataclass(frozen=True)
class _Module:
    file: Path
    digest: str
    imports: list[str]

    @cached_property
    def packages(self) -> set[str]:
        return set(map(_package_of, self.imports))


class Code:
    """Source files as a stage would find them: in the study's src/, then in the environment."""

    def __init__(self) -> None:
        # The stages share most of their modules. A new `Code` reads the files afresh.
        self._roots = cache(_roots_of)
        self._is_own = cache(lambda package: _is_editable(self._roots(package)))
        self._module = cache(lambda name: _find_module(name, self._roots(_package_of(name))))

    def sources(self, modules: Iterable[str], settings: Any = None) -> Sources:
        """`modules`, the `_target_`s in `settings`, and all that those import.

        It also covers the files in conf/ and src/ that `settings` name.
        """
        found, targets = Sources(), targets_in(settings)
        # A target's package may be the user's own, installed again under the same version.
        followed = {"tarazu", *map(_package_of, targets)} - CORE
        counted = CORE | NEURAL if any(t.startswith("tarazu.neural.") for t in targets) else CORE
        found.libraries = set(map(_package_of, targets))
        waiting, seen = [*modules, *targets, *filter(None, map(_SCORED_BY.get, targets))], {""}
        while waiting:
            if (name := waiting.pop().replace(":", ".")) in seen:
                continue
            seen.add(name)
            package = _package_of(name)
            is_own = package != "tarazu" and self._is_own(package)
            if not (is_own or package in followed):
                continue
            waiting.append(name.rpartition(".")[0])  # its package's __init__.py runs first
            if module := self._module(name):
                found.digests[name] = module.digest
                waiting += module.imports
                found.libraries |= module.packages if is_own else module.packages & counted
                found.own_files |= {module.file} if is_own else set()
        ours = {"tarazu", *sys.stdlib_module_names}
        found.libraries = {name for name in found.libraries - ours if not self._is_own(name)}
        for _, name in _strings_in(settings):
            if name.startswith(("conf/", "src/")) and Path(name).is_file():
                found.digests[name] = _file_digest(Path(name))
        return found


def _roots_of(package: str) -> list[Path]:
    """A top-level module's file less its suffix, or a package's folders."""
    if not package.isidentifier():
        return []
    spec = PathFinder.find_spec(package, [str(paths.SOURCE.resolve())])
    if not (spec and spec.origin) and package not in sys.stdlib_module_names:
        spec = find_spec(package) or spec
    files = [Path(spec.origin).with_suffix("")] if spec and spec.origin else []
    return [*map(Path, (spec and spec.submodule_search_locations) or ())] or files


def _is_editable(roots: list[Path]) -> bool:
    """Whether a package is code that its user edits, and not an installed library."""
    return any(
        _LIBRARY_FOLDERS.isdisjoint(root.parts) and not root.is_relative_to(_STANDARD_LIBRARY)
        for root in roots[:1]
    )


def _find_module(name: str, roots: list[Path]) -> _Module | None:
    places = [root.joinpath(*name.split(".")[1:]) for root in roots]
    files = (file for place in places for file in (place / "__init__.py", Path(f"{place}.py")))
    return next((_read_module(name, file) for file in files if file.is_file()), None)


def _package_of(name: str) -> str:
    return name.partition(".")[0].partition(":")[0]


def _read_module(name: str, file: Path) -> _Module:
    try:
        tree = ast.parse(source := file.read_bytes())
    except (SyntaxError, ValueError):  # the stage that imports it will say where
        return _Module(file, _sha256(source), [])
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    tokens: list[object] = []
    imports: list[str] = []
    strings: set[str] = set()
    _serialize(tree, tokens, found := list[ast.AST]())
    for node in found:
        match node:
            case ast.Import(names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module, names, level) if package or not level:
                base = resolve_name("." * level + (module or ""), package)
                imports += [f"{base}.{alias.name}" for alias in names]
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called), [ast.Constant(str(text))]):
                imports += [text] if called in _IMPORTING_CALLS else []
            case ast.Constant(str(text)):
                strings.add(text)
    lazy = {"tarazu", *(f"tarazu.{attribute}" for attribute in tarazu.MODULES)}
    if not name.startswith("tarazu.") and not lazy.isdisjoint(imports):
        imports += _REACHED_BY_NAME
    tokens += _resources(file.parent, strings)
    return _Module(file, _sha256(ascii(tokens).encode()), imports)


def _serialize(node: Any, tokens: list[object], found: list[ast.AST]) -> None:
    """Append what can run to `tokens`, alike in any Python, and its `_NAMING_NODES` to `found`."""
    kind = type(node)
    if kind is list:
        for item in node:
            _serialize(item, tokens, found)
    elif not issubclass(kind, ast.AST):
        tokens.append(node)
    elif kind is ast.If and "TYPE_CHECKING" in (
        getattr(node.test, name, "") for name in ("id", "attr")
    ):
        _serialize(node.orelse, tokens, found)
    elif not (kind is ast.Expr and type(node.value) is ast.Constant):  # a docstring
        if kind in _NAMING_NODES:
            found.append(node)
        tokens.append(kind.__name__)
        for part in kind._fields:
            if (value := getattr(node, part)) is not None and value != [] and part != "ctx":
                tokens.append(part)
                _serialize(value, tokens, found)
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

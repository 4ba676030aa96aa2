"""A pretrained encoder's files: finding them, pinning them, and checking that they are data.

A model file names its encoder, so whoever wrote the file chose these files too.
"""

import contextlib
import functools
import hashlib
import json
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from safetensors import SafetensorError

from tarazu.errors import InputError
from tarazu.installed import require

DEFAULT_NAME = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
DEFAULT_REVISION = "4328cf26390c98c5e3c738b4460a05b95f4911f5"

# Held while a model loads. Shards are predicted on several threads, which share one copy.
LOADING = threading.Lock()

# The E5 models ask for this before a text that is to be classified, but only in their model cards.
_E5_PROMPT = "query: "
_E5_NAME = re.compile(r"(?i)(^|[-_])e5(?!.*instruct)([-_]|$)")
_LARGE_BYTES = 1 << 24

# Settings, weights and vocabularies. Code and pickles are never downloaded.
_WANTED = ["*.json", "*.safetensors", "*.model", "*.txt"]
_UNWANTED = ["onnx/*", "openvino/*"]

# sentence-transformers imports whichever name modules.json gives inside its own package.
_WEIGHTED_MODULES = {"Transformer", "StaticEmbedding", "Dense", "LayerNorm"}
_PLAIN_MODULES = {"Pooling", "Normalize"}
# These pass arguments to transformers' loaders, or send them to another repository.
_LOADER_SETTINGS = {
    *("model_args", "config_args", "tokenizer_args", "tokenizer_name_or_path"),
    *("model_kwargs", "config_kwargs", "processor_kwargs"),
    *("base_model_name_or_path", "quantization_config", "transformers_weights"),
}


@dataclass(frozen=True)
class Checkpoint:
    """One exact version of a pretrained encoder, without its weights.

    Attributes:
        name: A Hugging Face model, or a folder that holds one.
        fingerprint: A SHA-256 of its weights, vocabulary and settings.
        revision: The Hugging Face commit. None for a folder, and in model formats 1 and 2.
    """

    name: str
    fingerprint: str
    revision: str | None = None

    @contextlib.contextmanager
    def loading(self) -> Iterator[Path]:
        """Yield the checked folder, and turn a failure to load from it into an InputError."""
        check_is_data(self.name, folder := self.folder())
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        try:
            yield folder
        except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
            raise InputError(f"The encoder '{self.name}' cannot be loaded: {error}") from error

    def own_prompt(self) -> str:
        """What its makers put before a text that is to be classified. Most have nothing."""
        file = self.folder() / "config_sentence_transformers.json"
        settings = json.loads(file.read_bytes()) if file.exists() else {}
        prompts = {key.lower(): text for key, text in (settings.get("prompts") or {}).items()}
        keys = ["classification", (settings.get("default_prompt_name") or "").lower()]
        if _E5_NAME.search(Path(self.name).name) or prompts.get("query") == _E5_PROMPT:
            prompts["e5"] = _E5_PROMPT
        keys += ["e5", "document", "passage", "query"]
        return next((prompts[key] or "" for key in keys if key in prompts), "")

    def folder(self) -> Path:
        """Where its files are, or an InputError. A cached copy that matches needs no network."""
        require("encoder")
        with contextlib.suppress(InputError):
            folder = locate(self.name, self.revision, offline=True)
            if fingerprint(folder) == self.fingerprint:
                return folder
        if fingerprint(folder := locate(self.name, self.revision)) != self.fingerprint:
            raise InputError(
                f"The encoder '{self.name}' is not the one that this model was trained with: its"
                " files differ. Restore that version, or train the model again."
            )
        return folder


@dataclass(frozen=True)
class PretrainedSettings:
    """Which pretrained model to use.

    Attributes:
        name: "default", a Hugging Face model, or a folder that holds one.
        revision: A Hugging Face commit, tag or branch. None is the latest, but "default" is pinned.
        prompt: Put before each text. None takes the model's own.
    """

    extra: ClassVar[str] = "encoder"

    name: str = "default"
    revision: str | None = None
    prompt: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise InputError(f"name must be a model's name or folder, not {self.name!r}.")
        for key, value in (("revision", self.revision), ("prompt", self.prompt)):
            if not isinstance(value, str | None):
                raise InputError(f"{key} must be text or null, not {value!r}. Put it in quotes.")
        if self.revision and self.name != "default" and Path(self.name).is_dir():
            raise InputError(f"revision must be null, since '{self.name}' is a folder.")

    def find(self) -> tuple[Checkpoint, str]:
        """Find or download the model, check that it is data, and give its version and prompt."""
        require("encoder")
        name = DEFAULT_NAME if self.name == "default" else self.name
        folder = locate(name, self.revision or (DEFAULT_REVISION if name == DEFAULT_NAME else None))
        check_is_data(name, folder)
        # The cache names each snapshot after its commit.
        found = Checkpoint(name, fingerprint(folder), None if Path(name).is_dir() else folder.name)
        return found, found.own_prompt() if self.prompt is None else self.prompt


def locate(name: str, revision: str | None = None, offline: bool = False) -> Path:
    """The folder `name`, or else the cached copy of that Hugging Face model at `revision`."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if not (sys.stderr and sys.stderr.isatty()):
        disable_progress_bars()
    try:
        folder = snapshot_download(
            name,
            revision=revision,
            allow_patterns=_WANTED,
            ignore_patterns=_UNWANTED,
            local_files_only=offline,
        )
    except Exception as error:  # the hub client's errors share no narrower base
        at = f" at revision {revision}" if revision else ""
        raise InputError(
            f"The encoder '{name}' is not a folder, and could not be fetched from Hugging Face{at}"
            f" ({type(error).__name__}). Check the name, which reads OWNER/MODEL, and the network;"
            " or copy the model to a folder and give that as its name."
        ) from error
    return Path(folder)


def fingerprint(folder: Path) -> str:
    """A hash of the names and contents of the files that decide the embeddings."""
    digest = hashlib.sha256()
    for path in _files(folder):
        status = path.stat()
        # A small file can be written twice within one tick of the clock, so it is always read.
        read = _digest if status.st_size > _LARGE_BYTES else _digest.__wrapped__
        content = read(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        digest.update(f"{path.relative_to(folder).as_posix()} {content}\n".encode())
    return digest.hexdigest()


def check_is_data(name: str, folder: Path) -> None:
    """Refuse an encoder whose loading would import code or unpickle weights."""
    try:
        fault = _module_fault(folder) or _settings_fault(folder)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"The encoder '{name}' has a damaged settings file: {error!r}.") from error
    if fault:
        raise InputError(
            f"The encoder '{name}' is not loaded, because {fault}. Choose one made of standard"
            " sentence-transformers modules with safetensors weights."
        )


@functools.cache
def _digest(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(folder: Path) -> list[Path]:
    """The wanted files in `folder` and in its modules' folders, which lie one level down."""
    found = [*folder.glob("*"), *folder.glob("*/*")]
    wanted = (path for path in found if any(map(path.match, _WANTED)) and path.is_file())
    inner = (path.relative_to(folder) for path in wanted)
    return sorted(folder / path for path in inner if not any(map(path.match, _UNWANTED)))


def _module_fault(folder: Path) -> str | None:
    listing = folder / "modules.json"
    # A bare transformers model gets mean pooling.
    bare = [{"type": "sentence_transformers.Transformer", "path": ""}]
    for module in json.loads(listing.read_bytes()) if listing.exists() else bare:
        package, *_, kind = module["type"].split(".")
        if package != "sentence_transformers" or kind not in _WEIGHTED_MODULES | _PLAIN_MODULES:
            return f"it asks for the code {module['type']!r}"
        if folder not in (place := folder / module["path"], place.parent) or place.name == "..":
            return f"its {kind} lies outside its folder"
        if kind in _WEIGHTED_MODULES and not _has_safetensors(place):
            return f"its {kind} has no safetensors weights, and pickled ones can run code"
    return None


def _has_safetensors(folder: Path) -> bool:
    if (folder / "model.safetensors").exists():
        return True
    index = folder / "model.safetensors.index.json"
    if not index.exists() or (folder / "pytorch_model.bin").exists():
        return False
    shards = json.loads(index.read_bytes())["weight_map"].values()
    return all(shard.endswith(".safetensors") for shard in shards)


def _settings_fault(folder: Path) -> str | None:
    for path in _files(folder):
        if path.name.endswith("config.json") and (key := _risky_key(json.loads(path.read_bytes()))):
            return f"its {path.name} sets '{key}', which can load code"
    return None


def _risky_key(settings: Any) -> str | None:
    if isinstance(settings, dict):
        for key, value in settings.items():
            # An attention "implementation" of the form OWNER/NAME is a repository of kernels.
            names_kernel = "_implementation" in key and "/" in str(value)
            if names_kernel or (value and key in _LOADER_SETTINGS) or _risky_key(value):
                return key
    return None

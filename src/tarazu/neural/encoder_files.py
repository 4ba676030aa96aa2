"""A pretrained encoder's files: finding them, telling them apart, and checking that they are data.

A model file names its encoder, so whoever wrote the file chose these files too.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from tarazu.errors import InputError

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


def locate(name: str, offline: bool = False) -> Path:
    """The folder `name`, or else the cached copy of that Hugging Face model."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if not (sys.stderr and sys.stderr.isatty()):
        disable_progress_bars()
    try:
        return Path(
            snapshot_download(
                name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=offline
            )
        )
    except Exception as error:  # the hub client's errors share no narrower base
        raise InputError(
            f"The encoder '{name}' is not a folder, and could not be fetched from Hugging Face"
            f" ({type(error).__name__}). Check the name, which reads OWNER/MODEL, and the network;"
            " or copy the model to a folder and give that as features.encoder.name."
        ) from error


def fingerprint(folder: Path) -> str:
    """A hash of the names and contents of the files that decide the embeddings."""
    digest = hashlib.sha256()
    for path in _files(folder):
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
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

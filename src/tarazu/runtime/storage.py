"""Trees of dataclasses as one safetensors file: arrays plus JSON, with no code to run.

A file names only kinds of part. `@stored` ties each kind to its class when this package's own
code imports it, so loading never imports a name that it read.
"""

import dataclasses
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from tarazu.runtime.errors import InputError
from tarazu.runtime.files import replacing

# Kinds and their field names are the format. Changing one needs a new version and a migration.
FORMAT_VERSION = 1

_CLASSES: dict[str, type] = {}
_KINDS: dict[type, str] = {}

type Tensors = dict[str, np.ndarray]


def stored[C: type](kind: str) -> Callable[[C], C]:
    """Let a dataclass be saved as `kind`.

    Fields may hold None, bool, int, float, str, numeric arrays, CSR arrays, Arrow string arrays,
    other stored parts, and tuples, lists and str-keyed dicts of all these.
    """

    def register(part: C) -> C:
        _CLASSES[kind], _KINDS[part] = part, kind
        return part

    return register


def save(path: Path, part: Any) -> None:
    tensors: Tensors = {}
    tree = _pack(part, tensors)
    header = {"version": FORMAT_VERSION, "sha256": _digest(tree, tensors), "tree": tree}
    # One metadata key, because safetensors writes several in an order that varies by run.
    metadata = {"tarazu": json.dumps(header, ensure_ascii=False)}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, metadata))


def load[P](path: Path, expected: type[P]) -> P:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["tarazu"])
            if header["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: written in format {header['version']} by a newer tarazu. This one"
                    f" reads formats up to {FORMAT_VERSION}: upgrade it."
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["sha256"] != _digest(header["tree"], tensors):
            raise ValueError("its checksum differs")
        part = _unpack(header["tree"], tensors)
    except InputError:
        raise
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path}: damaged, or not a tarazu file. Copy it again, or train it anew."
        ) from error
    if not isinstance(part, expected):
        raise InputError(f"{path}: a tarazu file, but not a {_KINDS[expected]}.")
    return part


def _digest(tree: Any, tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {tensors[name].shape}".encode())
        digest.update(tensors[name].reshape(-1).data)
    return digest.hexdigest()


def _pack(value: Any, tensors: Tensors) -> Any:
    """Return `value` as JSON, each compound one tagged with its form. Arrays join `tensors`."""

    def pack(inner: Any) -> Any:
        return _pack(inner, tensors)

    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        name = str(len(tensors))
        tensors[name] = np.asarray(value, order="C")
        return ["array", name]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", [pack(item) for item in value]]
    if isinstance(value, dict):
        return ["dict", {key: pack(item) for key, item in value.items()}]
    if type(value) in _KINDS:
        fields = {f.name: pack(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return ["part", _KINDS[type(value)], fields]
    if getattr(value, "format", None) == "csr":
        return ["csr", pack((value.data, value.indices, value.indptr)), list(value.shape)]
    return ["strings", pack(_string_buffers(value))]


def _unpack(tree: Any, tensors: Tensors) -> Any:
    def unpack(inner: Any) -> Any:
        return _unpack(inner, tensors)

    match tree:
        case ["array", name]:
            return tensors[name]
        case ["list", items]:
            return [unpack(item) for item in items]
        case ["tuple", items]:
            return tuple(unpack(item) for item in items)
        case ["dict", dict(items)]:
            return {key: unpack(item) for key, item in items.items()}
        case ["part", kind, dict(fields)]:
            return _CLASSES[kind](**{name: unpack(item) for name, item in fields.items()})
        case ["csr", arrays, shape]:
            from scipy.sparse import csr_array

            matrix = csr_array(unpack(arrays), shape=tuple(shape))
            matrix.check_format(full_check=True)
            return matrix
        case ["strings", buffers]:
            return _string_array(*unpack(buffers))
        case list() | dict():
            raise ValueError("an unknown form")
    return tree


def _string_buffers(strings: Any) -> tuple[np.ndarray, np.ndarray]:
    import pyarrow as pa

    from tarazu.runtime.strings import bytes_of, one_array

    if not isinstance(strings, pa.Array):
        raise TypeError(f"a {type(strings).__name__} cannot be stored")
    data, offsets = bytes_of(one_array(strings))
    return offsets, data


def _string_array(offsets: np.ndarray, data: np.ndarray) -> Any:
    from tarazu.runtime.strings import strings_from

    strings = strings_from(data, offsets)
    strings.validate(full=True)
    return strings

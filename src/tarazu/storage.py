"""Trees of dataclasses as one safetensors file: arrays plus JSON, with no code to run."""

import dataclasses
import hashlib
import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

import numpy as np
import safetensors

from tarazu.errors import InputError
from tarazu.files import replacing
from tarazu.memory import map_file, release_files
from tarazu.parts import CLASSES, DROPPED_FIELDS, FORMAT_VERSION, RENAMED_FIELDS

_KINDS = {f"tarazu.{name}": kind for kind, name in CLASSES.items()}
_NUMBER_KINDS = {"f": "F", "i": "I", "u": "U"}

type Tensors = dict[str, np.ndarray]


def class_of(kind: str) -> Any:
    """The dataclass that is stored as `kind`. Raises KeyError for any other name."""
    return resolve_name(":".join(f"tarazu.{CLASSES[kind]}".rsplit(".", 1)))


def kind_of(part: type) -> str | None:
    """What a dataclass is stored as, or None if no file can hold it."""
    return _KINDS.get(f"{part.__module__}.{part.__qualname__}")


def save(path: Path, part: Any) -> None:
    """Write `part`, whole or not at all.

    It may hold None, bool, int, float, str, numeric arrays, CSR arrays, Arrow string arrays, the
    dataclasses of parts.py, and tuples, lists and str-keyed dicts of all these.
    """
    tensors: Tensors = {}
    tree = _pack(part, tensors)
    header = {"version": FORMAT_VERSION, "sha256": _digest(tree, tensors), "tree": tree}
    with replacing(path) as scratch, scratch.open("wb") as file:
        _write_safetensors(file, tensors, {"tarazu": json.dumps(header, ensure_ascii=False)})


def load[P](path: Path, expected: type[P], mapped: bool = False) -> P:
    """Read what `save` wrote in this or any earlier format. It must be an `expected`.

    If `mapped`, its arrays are read-only and stay in the file, which nothing may then write into.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    try:
        with safetensors.safe_open(path, "numpy", backend="pread") as file:
            header = json.loads(file.metadata()["tarazu"])
            if header["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: written in format {header['version']} by a newer tarazu. This one"
                    f" reads formats up to {FORMAT_VERSION}: upgrade it."
                )
            names = file.keys()
            tensors = _map_safetensors(path) if mapped else {n: file.get_tensor(n) for n in names}
        if header["sha256"] != _digest(header["tree"], tensors):
            raise ValueError("its checksum differs")
        part = _unpack(header["tree"], tensors)
        release_files()
    except InputError:
        raise
    except (safetensors.SafetensorError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{path}: damaged, or not a tarazu file. Copy it again, or train it anew."
        ) from error
    if not isinstance(part, expected):
        raise InputError(f"{path}: a tarazu file, but not a {kind_of(expected)}.")
    return part


def _map_safetensors(path: Path) -> Tensors:
    """The library would copy each array out of its map."""
    data = memoryview(map_file(path))
    start = 8 + int.from_bytes(data[:8], "little")
    index = json.loads(bytes(data[8:start]))
    del index["__metadata__"]
    tensors = {}
    for name, entry in index.items():
        kind, (first, end) = entry["dtype"], entry["data_offsets"]
        dtype = "?" if kind == "BOOL" else f"<{kind[0].lower()}{int(kind[1:]) // 8}"
        tensors[name] = np.frombuffer(data[start:][first:end], dtype).reshape(entry["shape"])
    return tensors


def _write_safetensors(file: BinaryIO, tensors: Tensors, metadata: dict[str, str]) -> None:
    """The library's `save` holds every array twice more, and `save_file` drops permissions."""
    names = sorted(tensors, key=lambda name: -tensors[name].itemsize)  # so that each is aligned
    index: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name in names:
        array, kind = tensors[name], tensors[name].dtype.kind
        dtype = "BOOL" if kind == "b" else f"{_NUMBER_KINDS[kind]}{8 * array.itemsize}"
        span = end, (end := end + array.nbytes)
        index[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": span}
    text = json.dumps(index, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    file.writelines(tensors[name].reshape(-1).data for name in names)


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
        tensors[name] = np.asarray(value, value.dtype.newbyteorder("<"), order="C")
        return ["array", name]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", [pack(item) for item in value]]
    if isinstance(value, dict):
        return ["dict", {key: pack(item) for key, item in value.items()}]
    if kind := kind_of(type(value)):
        kept = (f.name for f in dataclasses.fields(value) if f.metadata.get("stored", True))
        fields = {name: pack(getattr(value, name)) for name in kept}
        return ["part", kind, fields]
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
            fields = {k: v for k, v in fields.items() if k not in DROPPED_FIELDS.get(kind, ())}
            names = (RENAMED_FIELDS.get(kind, {}).get(name) or str(name) for name in fields)
            return class_of(kind)(**dict(zip(names, map(unpack, fields.values()), strict=True)))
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

    from tarazu.strings import bytes_of, one_array

    if not isinstance(strings, pa.Array):
        raise TypeError(f"a {type(strings).__name__} cannot be stored")
    data, offsets = bytes_of(one_array(strings))
    return offsets, data


def _string_array(offsets: np.ndarray, data: np.ndarray) -> Any:
    from tarazu.strings import strings_from

    strings = strings_from(data, offsets)
    strings.validate(full=True)
    return strings

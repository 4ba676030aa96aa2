import json

import numpy as np
import pyarrow as pa
import pytest
import safetensors
import safetensors.numpy
from scipy.sparse import csr_array

from tarazu import storage
from tarazu.calibration.platt import Platt
from tarazu.classifiers.heads import Margins as Box  # any part with one field
from tarazu.errors import InputError
from tarazu.parts import CLASSES


def saved(tmp_path, content):
    storage.save(tmp_path / "box", Box(content))
    return tmp_path / "box"


def rewrite_header(path, change):
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["tarazu"])
    tensors = safetensors.numpy.load_file(path)
    change(header)
    header["sha256"] = storage._digest(header["tree"], tensors)
    safetensors.numpy.save_file(tensors, path, {"tarazu": json.dumps(header)})


def test_plain_values_keep_their_types(tmp_path):
    content = {"a": (1, 2.5, None), "ب": ["array", "0"], "nested": Platt(1.5, 0.0, (0.7,))}
    assert storage.load(saved(tmp_path, content), Box).machine == content


@pytest.mark.parametrize("kind", CLASSES)
def test_every_kind_names_its_class(kind):
    assert storage.kind_of(storage.class_of(kind)) == kind


def test_arrays_come_back_equal(tmp_path):
    dense = np.arange(6.0).reshape(2, 3).T
    strings = pa.array(["x", "ترازو", "", "y"]).slice(1)
    content = dense, csr_array(dense), strings, np.empty((0, 4), np.int8)
    back = storage.load(saved(tmp_path, content), Box).machine
    np.testing.assert_array_equal(back[0], dense)
    np.testing.assert_array_equal(back[1].toarray(), dense)
    assert back[2].to_pylist() == ["ترازو", "", "y"]
    assert back[3].shape == (0, 4)


def test_any_changed_or_missing_byte_is_noticed(tmp_path):
    path = saved(tmp_path, (np.arange(5.0), "name", 0.25))
    whole = path.read_bytes()
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]
        for damaged in (flipped, whole[:place]):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match="damaged"):
                storage.load(path, Box)


def test_a_newer_format_says_to_upgrade(tmp_path):
    path = saved(tmp_path, 1)
    rewrite_header(path, lambda header: header.update(version=storage.FORMAT_VERSION + 1))
    with pytest.raises(InputError, match="newer tarazu"):
        storage.load(path, Box)


def test_a_name_in_the_file_is_never_called(tmp_path):
    path, witness = saved(tmp_path, 1), tmp_path / "made"
    tree = ["part", "os.mkdir", {"path": str(witness)}]
    rewrite_header(path, lambda header: header.update(tree=tree))
    with pytest.raises(InputError, match="damaged"):
        storage.load(path, Box)
    assert not witness.exists()


def test_an_unlisted_object_cannot_be_saved(tmp_path):
    with pytest.raises(TypeError, match="cannot be stored"):
        saved(tmp_path, object())
    assert not list(tmp_path.iterdir())

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tarazu.errors import InputError
from tarazu.neural.encoder import SentenceEncoder
from tarazu.neural.encoder_files import Checkpoint, check_is_data, fingerprint, locate
from tarazu.text.tokenizer import as_bodies

TRANSFORMER = {"type": "sentence_transformers.models.Transformer", "path": ""}
DENSE = {"type": "sentence_transformers.models.Dense", "path": "2_Dense"}
SOUND = {"modules.json": [TRANSFORMER], "config.json": {}, "model.safetensors": 0}


def write(folder, files):
    for name, content in files.items():
        if content is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"modules.json": [{"type": "custom.Layer", "path": ""}]}, "asks for the code"),
        ({"modules.json": [{"type": "sentence_transformers.x.Router", "path": ""}]}, "the code"),
        ({"modules.json": [TRANSFORMER | {"path": ".."}]}, "outside its folder"),
        ({"modules.json": [TRANSFORMER | {"path": "a/b"}]}, "outside its folder"),
        ({"modules.json": 5}, "damaged"),
        ({"model.safetensors": None, "pytorch_model.bin": 0}, "no safetensors"),
        ({"modules.json": [TRANSFORMER, DENSE], "2_Dense/pytorch_model.bin": 0}, "no safetensors"),
        (
            {"model.safetensors": None, "model.safetensors.index.json": {"weight_map": {"a": "b"}}},
            "no safetensors",
        ),
        ({"sentence_bert_config.json": {"model_args": {"weights_only": False}}}, "model_args"),
        ({"sentence_bert_config.json": {"tokenizer_name_or_path": "a/b"}}, "tokenizer_name"),
        ({"config.json": {"text": {"_attn_implementation_internal": "a/b"}}}, "can load code"),
        ({"adapter_config.json": {"base_model_name_or_path": "a/b"}}, "can load code"),
    ],
)
def test_an_encoder_that_could_run_code_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        check_is_data("mine", write(tmp_path, SOUND | changes))


def test_a_model_file_that_names_such_an_encoder_runs_none_of_it(needs, tmp_path):
    needs("encoder")
    write(tmp_path, SOUND | {"modules.json": [{"type": "custom.Layer", "path": "", "name": "0"}]})
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    encoder = SentenceEncoder(str(tmp_path), fingerprint(tmp_path), 80, 3, True)
    with pytest.raises(InputError, match="asks for the code"):
        encoder.encode(as_bodies(["سلام"]))
    assert not (tmp_path / "ran").exists()


def test_the_fingerprint_follows_weights_and_settings_but_not_other_files(tmp_path):
    before = fingerprint(write(tmp_path, SOUND))
    assert fingerprint(write(tmp_path, {"README.md": 1, "onnx/config.json": 1})) == before
    weights = fingerprint(write(tmp_path, {"model.safetensors": 1}))
    pooling = fingerprint(write(tmp_path, {"1_Pooling/config.json": 1}))
    assert len({before, weights, pooling}) == 3


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("plain", None, ""),
        ("e5-small-v2", None, "query: "),
        ("multilingual-e5-large", {"prompts": {"query": "", "document": ""}}, "query: "),
        ("multilingual-e5-large-instruct", None, ""),
        ("base512", {"prompts": {"query": "query: ", "passage": "passage: "}}, "query: "),
        ("mine", {"prompts": {"query": "Find: ", "Classification": "Sort: "}}, "Sort: "),
        ("mine", {"prompts": {"query": "Find: ", "x": "X: "}, "default_prompt_name": "x"}, "X: "),
        ("mine", {"prompts": {"query": "Find: ", "document": ""}}, ""),
    ],
)
def test_the_prompt_is_the_one_meant_for_classifying(tmp_path, name, settings, expected):
    (folder := tmp_path / name).mkdir()
    write(folder, SOUND | {"config_sentence_transformers.json": settings})
    assert Checkpoint(str(folder), fingerprint(folder)).own_prompt() == expected


def test_large_weights_are_hashed_again_once_they_change(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(bytes(17 << 20))
    before = fingerprint(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"1" * (17 << 20))
    assert fingerprint(tmp_path) != before


class EmptyHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)


@pytest.fixture(params=["knows no model", "refuses connections"])
def hub(request, needs, monkeypatch):
    needs("encoder")
    with HTTPServer(("127.0.0.1", 0), EmptyHub, bind_and_activate=False) as server:
        server.server_bind()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        if request.param == "refuses connections":
            yield
            return
        server.server_activate()
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield
        server.shutdown()


@pytest.mark.parametrize("name", ["nobody/nothing", "no/such/folder"])
def test_an_encoder_that_cannot_be_had_gets_a_way_out(hub, name):
    with pytest.raises(InputError, match=f"'{name}' is not a folder.*copy the model to a folder"):
        locate(name)

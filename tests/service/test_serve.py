"""A real server on loopback, started as a user starts it."""

import json
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from pydantic import TypeAdapter

import tarazu
from tarazu.cli.serve import serve
from tarazu.service.schemas import PredictResponse

pytest.importorskip("fastapi", reason="needs `make extras`")
TARAZU = sys.executable, "-m", "tarazu"
TABLE_MODEL = Path(__file__).parents[1] / "model/released/format2-table-3.tarazu"
SECRET = "embargoed"


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def ask(self, body=None, path="/predict", method="POST", headers=(), connection=None):
        if connection is None:
            with self.connect() as connection:
                return self.ask(body, path, method, headers, connection)
        body = json.dumps(body).encode() if isinstance(body, dict | list) else body
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response.status, json.loads(response.read())


@contextmanager
def serving(log, *options):
    with log.open("w") as out:
        command = [*TARAZU, "serve", "--port", "0", *map(str, options)]
        process = subprocess.Popen(command, stdout=out, stderr=out)
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:(\d+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield Server(process, int(address[1]), log)
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert "Traceback" not in log.read_text()


def predicted(model, rows, *options):
    lines = "".join(f"{json.dumps(row)}\n" for row in rows)
    command = [*TARAZU, "predict", "--model", model, *options]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    return list(map(json.loads, done.stdout.splitlines()))


@pytest.fixture(scope="module")
def model(tmp_path_factory, sample):
    path = tmp_path_factory.mktemp("serve") / "model.tarazu"
    labels = [row["newsPath"].split(" » ")[1] for row in sample[20:]]
    tarazu.NewsClassifier().fit([row["body"] for row in sample[20:]], labels).save(path)
    return path


@pytest.fixture(scope="module")
def server(model):
    with serving(model.with_name("log"), "--model", model, "--max-megabytes", 1) as running:
        yield running


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"top": 3, "explain": True, "accuracy": 0.8}, "--top 3 --explain --accuracy 0.8"),
        ({"text": ["title"]}, "--text title"),
    ],
)
def test_it_gives_exactly_predicts_results(server, model, sample, options, flags):
    rows = [
        *sample[:6],
        sample[6]["body"],
        "",
        {"id": 7.0, "تیتر": "فوتبال"},
        "Interest rates rose",
    ]
    status, answer = server.ask({"articles": rows, **options})
    assert (status, answer["results"]) == (200, predicted(model, rows, *flags.split()))
    # Validating drops a key that the description lacks.
    assert TypeAdapter(PredictResponse).validate_python(answer, strict=True) == answer


def test_a_batch_unlike_the_held_out_rows_gets_a_notice(server, sample):
    _, foreign = server.ask({"articles": [f"Interest rates rose by {n}" for n in range(60)]})
    assert all(result["unfamiliar"] for result in foreign["results"])
    assert "60" in foreign["notice"]
    assert "notice" not in server.ask({"articles": sample[:20]})[1]
    assert server.ask({"articles": []}) == (200, {"results": []})


def test_the_health_check_judges_articles_that_came_one_at_a_time(server, sample):
    def health_after(texts):
        with server.connect() as connection:
            for text in texts:
                assert "notice" not in server.ask({"articles": [text]}, connection=connection)[1]
        return server.ask(None, "/health", "GET")[1]

    server.ask({"articles": [row["body"] for row in sample[20:120]] * 10})
    calm = health_after([""] * 5)
    assert (calm["recent"], calm["notice"]) == ({"articles": 1000, "unfamiliar": 0}, None)
    assert "150 of 1,000" in health_after(["Interest rates rose"] * 150)["notice"]


def test_a_table_model_with_options_that_a_request_can_override(tmp_path):
    rows = [{"size": 0.1, "colour": "red"}, {"id": "b", "size": None, "colour": "pink"}]
    with serving(tmp_path / "log", "--model", TABLE_MODEL, "--top", 2) as server:
        assert server.ask({"articles": rows})[1]["results"] == predicted(
            TABLE_MODEL, rows, "--top=2"
        )
        assert "top" not in server.ask({"articles": rows, "top": 0})[1]["results"][0]
        for body in ({"articles": ["a text"]}, {"articles": rows, "explain": True}):
            assert server.ask(body)[0] == 422
        content = server.ask(None, "/openapi.json", "GET")[1]["paths"]["/predict"]["post"]
        schema = content["requestBody"]["content"]["application/json"]["schema"]
        assert schema["properties"]["top"]["default"] == 2


def nested(depth):
    return f'{{"articles": [{'{"a":' * depth} "{SECRET}" {"}" * depth}]}}'.encode()


BAD_REQUESTS = {
    "empty": (b"", 400, "JSON"),
    "cut off": (f'{{"articles": ["{SECRET}'.encode(), 400, "JSON"),
    "Windows-1256": (f'{{"articles": ["خبر {SECRET}"]}}'.encode("cp1256"), 400, "UTF-8"),
    "UTF-16": (f'{{"articles": ["{SECRET}"]}}'.encode("utf-16"), 400, "UTF-8"),
    "half a character": ({"articles": [f"{SECRET}\ud83d"]}, 400, "UTF-8"),
    "a long number": (b'{"articles": [{"id": 1%s}]}' % (b"0" * 9000), 400, "JSON"),
    "deep": (nested(150), 422, "nested"),
    "very deep": (nested(50_000), 400, "recursion"),
    "a bare list": ([SECRET], 422, '{"articles"'),
    "no articles": ({"text": SECRET}, 422, "articles"),
    "one text": ({"articles": SECRET}, 422, "array"),
    "a number": ({"articles": [SECRET, 7]}, 422, "Article 2"),
    "a list": ({"articles": [[SECRET]]}, 422, "Article 1"),
    "a vast index": ({"articles": [{"a": [SECRET]}], "text": "a." + "9" * 5000}, 422, "column"),
    "a stray key": ({"articles": ["a"], SECRET: 1}, 422, "top, explain"),
    "top as text": ({"articles": ["a"], "top": SECRET}, 422, "top"),
    "a percentage": ({"articles": ["a"], "accuracy": 95}, 422, "less than 1"),
    "too high a promise": ({"articles": ["a"], "accuracy": 0.9999}, 422, "cannot show"),
    "no text column": ({"articles": [{"blurb": SECRET}]}, 422, "blurb"),
    "garbled": ({"articles": [f"{'خبرگزاری'.encode().decode('cp1256')} {SECRET}"]}, 422, "garbled"),
    "many articles": ({"articles": ["a"] * 10_001}, 413, "10,000"),
    "many keys": ({"articles": [{f"k{n}": 1} for n in range(3000)]}, 413, "cells"),
    "large": ({"articles": [SECRET * 500_000]}, 413, "1 MB"),
    "large, in chunks": ((SECRET.encode() * 10_000,) * 50, 413, "1 MB"),
}


@pytest.mark.parametrize("name", BAD_REQUESTS)
def test_a_bad_request_is_refused_clearly_and_not_quoted(server, name):
    body, status, cause = BAD_REQUESTS[name]
    with server.connect() as connection:
        found, answer = server.ask(body, connection=connection)
        assert (found, list(answer)) == (status, ["detail"])
        assert cause in answer["detail"]
        assert "--" not in answer["detail"].replace("--max-megabytes", "")  # a client has no flags
        assert SECRET not in answer["detail"] + server.log.read_text()
        assert server.ask({"articles": ["خبر"]}, connection=connection)[0] == 200


def test_the_log_has_a_line_for_each_request_and_none_of_its_text(server):
    body = {"articles": [{"id": SECRET, "body": SECRET}], "explain": True}
    with socket.create_connection(("127.0.0.1", server.port)) as leaves_early:
        leaves_early.sendall(b'POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{"')
    assert server.ask(body, f"/predict?top={SECRET}")[0] == 422
    assert server.ask(body, f"/{SECRET}")[0] == 404
    assert server.ask(body, headers={"Content-Encoding": "gzip"})[0] == 415
    assert server.ask((b"\xef\xbb\xbf", json.dumps(body).encode()))[0] == 200
    server.ask(None, "/health", "GET")  # a line is logged after its answer is sent
    assert re.search(r"POST /predict 200 in [\d.]+ ms\n$", server.log.read_text())
    assert SECRET not in server.log.read_text()


def test_a_fault_that_quotes_an_article_is_logged_without_it(model, monkeypatch, caplog):
    import uvicorn

    from tarazu.service.app import create_app
    from tarazu.service.server import listen

    monkeypatch.setattr("tarazu.text.cleaning.Cleaning.apply", lambda _, rows: {}[str(rows)])
    own = uvicorn.Server(
        uvicorn.Config(create_app(tarazu.load(model), {}, 999), log_config=None, ws="none")
    )
    with listen("127.0.0.1", 0) as listener, ThreadPoolExecutor(1) as thread:
        client = Server(None, listener.getsockname()[1], None)
        thread.submit(own.run, [listener])
        try:
            status, answer = client.ask({"articles": [SECRET]})
        finally:
            own.should_exit = True
    assert status == 500
    assert "KeyError" in caplog.text
    assert SECRET not in caplog.text + answer["detail"]


def test_health_and_the_description(server, model):
    status, health = server.ask(None, "/health", "GET")
    assert (status, health["status"], health["classes"]) == (
        200,
        "ok",
        [*tarazu.load(model).classes],
    )
    _, description = server.ask(None, "/openapi.json", "GET")
    assert list(description["paths"]) == ["/predict", "/health"]
    responses = description["paths"]["/predict"]["post"]["responses"]
    assert {str(status) for _, status, _ in BAD_REQUESTS.values()} <= responses.keys()
    for reference in re.findall(r'"\$ref": "([^"]*)"', json.dumps(description)):
        assert (
            reference.removeprefix("#/components/schemas/") in description["components"]["schemas"]
        )
    assert [server.ask(None, page, "GET")[0] for page in ("/docs", "/redoc")] == [404, 404]


def test_eight_clients_lose_no_request_and_memory_stays_steady(server, model, sample):
    articles = [{"id": str(n), "body": f"{sample[n % 300]['body']} w{n}"} for n in range(2400)]
    expected, process = predicted(model, articles), psutil.Process(server.process.pid)

    def client(rows):
        with server.connect() as connection:
            return [server.ask({"articles": [articles[n]]}, connection=connection) for n in rows]

    memory = []
    for start, end in ((0, 400), (400, 2400)):
        shares = [range(start + n, end, 8) for n in range(8)]
        with ThreadPoolExecutor(8) as clients:
            for rows, answers in zip(shares, clients.map(client, shares), strict=True):
                assert answers == [(200, {"results": [expected[n]]}) for n in rows]
        memory.append(process.memory_info().rss)
    assert memory[1] - memory[0] < 10_000_000


def test_it_listens_on_loopback_alone_and_names_a_port_that_is_taken(server, model):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN"] == ["127.0.0.1"]
    with pytest.raises(tarazu.InputError, match=f"port {server.port}: address already in use"):
        serve(model, server.port)


def test_what_cannot_be_served_is_refused_at_the_start(model, monkeypatch):
    with pytest.raises(tarazu.InputError, match="cannot show an accuracy"):
        serve(model, port=0, accuracy=0.9999)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(tarazu.InputError, match="extra 'serve' is not installed"):
        serve(model, port=0)

import hashlib
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tarazu.corpus.download import RETRY, download
from tarazu.errors import InputError

SHA256 = hashlib.sha256(b"articles").hexdigest()


@pytest.fixture
def failures():
    """The statuses that the site answers with before it serves anything."""
    return []


@pytest.fixture
def site(tmp_path, monkeypatch, failures):
    monkeypatch.setenv("TARAZU_DATA", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(RETRY, "backoff_factor", 0)
    (tmp_path / "news.txt").write_bytes(b"articles")

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.directory = str(tmp_path)
            return self.send_error(failures.pop(0)) if failures else super().do_GET()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once(site, tmp_path):
    first = download("a/news.txt", f"{site}/news.txt", SHA256)
    (tmp_path / "news.txt").unlink()
    assert download("a/news.txt", f"{site}/news.txt", SHA256) == first
    assert first.read_bytes() == b"articles"


def test_a_failed_download_says_where_to_put_the_file(site, tmp_path):
    with pytest.raises(InputError, match=f"HTTP 404.*Save it as {tmp_path}/downloads/a/news.txt"):
        download("a/news.txt", f"{site}/gone.txt", SHA256)


def test_a_busy_server_is_asked_again(site, failures):
    failures += [429, 503, 500, 502]
    assert download("news.txt", f"{site}/news.txt", SHA256).read_bytes() == b"articles"


@pytest.mark.parametrize(("status", "requests"), [(429, 5), (503, 5), (403, 1)])
def test_a_lasting_failure_names_its_status(site, failures, tmp_path, status, requests):
    failures += [status] * 9
    with pytest.raises(InputError, match=f"HTTP {status}"):
        download("news.txt", f"{site}/news.txt", SHA256)
    assert len(failures) == 9 - requests
    assert not list((tmp_path / "downloads").iterdir())


def test_other_bytes_are_not_kept(site, tmp_path):
    with pytest.raises(InputError, match="not the pinned file"):
        download("news.txt", f"{site}/news.txt", "0" * 64)
    assert not list((tmp_path / "downloads").iterdir())


def test_an_edited_copy_is_not_overwritten(site):
    path = download("news.txt", f"{site}/news.txt", SHA256)
    path.write_bytes(b"corrected")
    with pytest.raises(InputError, match="differs from the pinned file"):
        download("news.txt", f"{site}/news.txt", SHA256)
    assert path.read_bytes() == b"corrected"

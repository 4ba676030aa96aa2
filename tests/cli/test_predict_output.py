import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("-o n.csv < n.csv", 2),
        ("n.csv >> n.csv", 2),
        ("< n.csv >> n.csv", 2),
        ("n.csv -o link.csv", 2),
        ("-o other.csv < n.csv", 0),
        ("n.csv >> other.csv", 0),
    ],
)
def test_results_never_overwrite_the_articles(repository, tmp_path, arguments, status):
    articles = "text\nتیم فوتبال برد\n"
    (tmp_path / "n.csv").write_text(articles)
    (tmp_path / "link.csv").hardlink_to(tmp_path / "n.csv")
    model = repository / "tests/model/released/format1-linear.tarazu"
    command = [
        "sh",
        "-c",
        f'"$0" -m tarazu predict --model "$1" {arguments}',
        sys.executable,
        model,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "would change" in done.stderr) == (status, bool(status))
    assert (tmp_path / "n.csv").read_text() == articles


def test_a_file_that_is_piped_in_is_not_replaced(repository, tmp_path):
    model = repository / "tests/model/released/format1-linear.tarazu"
    (path := tmp_path / "n.csv").write_bytes(articles := b"text\ngoal match\n")
    command = [sys.executable, "-m", "tarazu", "predict", "--model", model, "-o", path]
    done = subprocess.run(command, input=articles, capture_output=True, check=False)
    assert (done.returncode, path.read_bytes()) == (2, articles)
    subprocess.run(command, input=b"text\nprice of gold\n", capture_output=True, check=True)
    assert b"probability" in path.read_bytes()

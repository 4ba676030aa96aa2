import pytest

import tarazu


@pytest.fixture(scope="module")
def frame(repository):
    return tarazu.read_corpus(repository / "data/raw/sample.jsonl")

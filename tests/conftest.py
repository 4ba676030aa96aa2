import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("TARAZU_DATA"):
        pytest.skip("needs a real corpus: set TARAZU_DATA to the folder that holds them")
    return Path(os.environ["TARAZU_DATA"]).resolve()

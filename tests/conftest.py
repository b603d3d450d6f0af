import os
import tempfile

# Tests run side by side, and their tensors are too small for threads to help.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_ASSETS_CACHE"] = (signatures := tempfile.TemporaryDirectory()).name

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def tokenizer():
    from tests import tiny

    return tiny.tokenizer()

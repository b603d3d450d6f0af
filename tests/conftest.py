import os
import tempfile

# Tests run side by side, and their tensors are too small for threads to help.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_ASSETS_CACHE"] = (signatures := tempfile.TemporaryDirectory()).name

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def few_guard_probes():
    """The tiny tokenizer spells text in bytes, so all of them would take minutes for each LLM."""
    from lemon.guarding import probes

    with pytest.MonkeyPatch.context() as patch:
        scene = probes._scenes()[1]
        patch.setattr(probes, "_scenes", lambda: [scene])
        yield


@pytest.fixture(scope="session")
def tokenizer():
    from tests import tiny

    return tiny.tokenizer()

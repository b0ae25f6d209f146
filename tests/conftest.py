import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

os.environ["CUDA_VISIBLE_DEVICES"] = ""  # the baselines are those of the CPU
os.environ["OMP_NUM_THREADS"] = "1"  # beside another test process, threads only wait for each other
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = os.environ.get("SEPWER_TEST_DATA")
    if not folder:
        pytest.skip("SEPWER_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def rng():
    return np.random.default_rng(0)

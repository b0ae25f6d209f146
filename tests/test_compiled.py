"""numba's cache is used where it can be written, and a private one where it cannot."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

import sepwer

PROGRAM = """
import sepwer.separation.registry
from sepwer.separation.ica import kernel

p, q = kernel._exp_ratio(1.0)
print(f"{p / q:.6f}")
"""


@pytest.mark.parametrize("writable", [True, False])
def test_kernels_run_with_or_without_a_place_for_the_cache(tmp_path, writable):
    package, home = tmp_path / "sepwer", tmp_path / "home"
    leave_out = shutil.ignore_patterns("__pycache__", "embedded")
    shutil.copytree(Path(sepwer.__file__).parent, package, ignore=leave_out)
    # A file where the folder would go stops root too, as permissions do not.
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    home.mkdir() if writable else home.touch()
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home),
        "NUMBA_CACHE_DIR": "",
    }
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == ("2.718282", "")
    assert any(tmp_path.rglob("*.nbc")) == writable


def test_librosa_loads_without_a_place_for_the_cache(tmp_path):
    program = """
import numpy as np
from sepwer.reporting.media import pack_clips

print(pack_clips(["a"], lambda clip: np.ones(800))["a"].picture[6:10].decode())
"""
    (home := tmp_path / "home").touch()
    environment = os.environ | {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home),
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "TMPDIR": str(tmp_path),
        "NUMBA_CACHE_DIR": "",
        # Without the locator that writes beside the source, as if librosa were read-only.
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator,UserWideCacheLocator",
    }
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == ("JFIF", "")
    assert list(tmp_path.iterdir()) == [home]

"""numba's cache is used where it can be written, and done without where it cannot."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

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

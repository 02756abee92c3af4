import subprocess
import sys

import pytest

# A later audit hook runs after ours, and before Python loads the library itself.
SCRIPT = """
import os, pathlib, sys
from seqdesk.ui.native_libraries import load_without_gil

def watch(event, facts):
    if path := {"import": facts[1:2], "ctypes.dlopen": facts}.get(event, ()):
        if path[0] and "/" in str(path[0]):
            print(os.path.realpath(path[0]) in pathlib.Path("/proc/self/maps").read_text(), path[0])

load_without_gil()
sys.addaudithook(watch)
import hmmlearn.hmm, numba
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_libraries_are_loaded_before_python_takes_them():
    lines = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    assert "_hmmc" in lines
    assert "libllvmlite" in lines
    assert [line for line in lines.splitlines() if not line.startswith("True")] == []

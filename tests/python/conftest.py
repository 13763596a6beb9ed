import os
import subprocess
import sys
from pathlib import Path

import pytest

import anygpu as ag

ROOT = Path(__file__).resolve().parents[2]

PRELUDES = {
    "opencl": "#define KERNEL kernel\n#define GLOBAL global\n#define ITEM get_global_id(0)\n",
    "cuda": "#define KERNEL __global__\n#define GLOBAL\n#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)\n",
}


@pytest.fixture(scope="session", params=ag.devices() or [None], ids=str)
def gpu(request):
    """Each device in turn. With none, the reason fails the tests."""
    return ag.Context(request.param)


@pytest.fixture(params=PRELUDES)
def build(request, gpu):
    """Builds source that uses KERNEL, GLOBAL and ITEM, in each language in turn."""
    return lambda source, **more: gpu.build(
        PRELUDES[request.param] + source, language=request.param, **more
    )


@pytest.fixture
def python(tmp_path):
    """Runs a script in a fresh process, and gives what it printed."""

    def run(script, **variables):
        done = subprocess.run(
            [sys.executable, "-c", script],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        assert "Exception ignored" not in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def root():
    return ROOT

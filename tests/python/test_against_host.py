"""CUDA C++ on each device, against the same source under the host's C++ compiler."""

import os

import pytest
from against_host import FOLDER, assert_same
from random_barriers import random_barriers
from random_cpp import SUBJECTS, random_program

FIRST_SEED = int(os.environ.get("ANYGPU_TEST_SEED", "1"))
PROGRAMS = int(os.environ.get("ANYGPU_TEST_PROGRAMS", "1"))


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.cu")))
def test_written(gpu, name, tmp_path):
    """UNDER_NVRTC leaves out, on both sides, where docs/kernels.md says that it departs."""
    head = "#define UNDER_NVRTC\n" if gpu.device.backend == "cuda" else ""
    assert_same(gpu, head + (FOLDER / f"{name}.cu").read_text(), tmp_path)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + PROGRAMS))
@pytest.mark.parametrize("subject", SUBJECTS)
def test_generated(gpu, subject, seed, tmp_path):
    if gpu.device.backend == "cuda":
        pytest.skip("nothing is translated there, and NVRTC takes other liberties than the host")
    assert_same(gpu, random_program(subject, seed, tmp_path), tmp_path)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + PROGRAMS))
def test_generated_barriers(gpu, seed, tmp_path):
    assert_same(gpu, random_barriers(seed), tmp_path)

"""The launches of python_launch.py, with CuPy's arrays on both sides."""

import against_cupy
import cupy
from python_launch import measure

if __name__ == "__main__":
    against_cupy.main(
        "python-foreign-launch", "CuPy's RawKernel", "launches/s", lambda gpu: measure(gpu, cupy)
    )

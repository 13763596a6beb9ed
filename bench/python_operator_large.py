"""a * x + y on 2^26 elements, against CuPy."""

import against_cupy
from python_operator import measure

if __name__ == "__main__":
    against_cupy.main(
        "python-operator-large", "CuPy", "expressions/s", lambda gpu: measure(gpu, 1 << 26, 10)
    )

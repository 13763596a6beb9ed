"""Runs the anygpu command that the wheel holds."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which a program inherits.
    os.execv(Path(__file__).parent / "bin" / "anygpu", ["anygpu", *sys.argv[1:]])


if __name__ == "__main__":
    main()

"""`make accuracy`: score the product on the real recordings in BEARING_DATA. Name parts to run only those."""

import os
import sys
from importlib import import_module
from pathlib import Path

PARTS = ("alarms", "faults", "life", "papers")

if __name__ == "__main__":
    if "BEARING_DATA" not in os.environ:
        sys.exit("Set BEARING_DATA to the folder of public recordings; docs/accuracy.md says what it must hold.")
    for part in sys.argv[1:] or PARTS:
        import_module(f"benchmarks.accuracy.{part}").main(Path(os.environ["BEARING_DATA"]))

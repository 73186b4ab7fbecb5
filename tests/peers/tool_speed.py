"""Times vkdrift itself: beside a NumPy script, as the work grows tenfold, and over many rows.

Each figure is of a whole process, and the best of a few runs, which leaves the caches warm.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

NUMPY_CHECK = """
import numpy as np
dice = np.random.default_rng(1)
a, b = (dice.uniform(-1, 1, 1 << 24).astype(np.float32) for _ in range(2))
want = a.astype(np.float64) + b
assert (np.abs((a + b) - want) <= 2.0**-23 * np.abs(want)).all()
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(*command: str) -> Cost:
    costs = []
    for _ in range(3):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6))
    return min(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", help="a config or a folder of them, for the rows per second")
    parser.add_argument("--vkdrift", default="build/vkdrift")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results")

        def run(config: str) -> Cost:
            return cost_of(options.vkdrift, "run", config, "--no-timing", "--json", str(results))

        def adds(cases: int, elements: int, backends: list[str]) -> Cost:
            tensor = {"dtype": "f32", "shape": [elements], "random": {}}
            config = Path(folder, "adds.json")
            config.write_text(json.dumps({
                "defaults": {"variants": ["vec4"], "backends": backends},
                "cases": [{"name": str(i), "op": "add", "inputs": {"a": tensor, "b": tensor}}
                          for i in range(cases)]}))
            return run(str(config))

        print(f"add of 2^24 elements: {adds(1, 1 << 24, ['cpu'])}; "
              f"NumPy {cost_of(sys.executable, '-c', NUMPY_CHECK)}")
        for what, small, large in [
                ("elements", adds(1, 1 << 23, ["cpu"]), adds(1, 10 << 23, ["cpu"])),
                ("cases", adds(1000, 64, ["vulkan", "cpu"]), adds(10000, 64, ["vulkan", "cpu"]))]:
            print(f"ten times the {what}: {small} to {large}, "
                  f"{large.seconds / small.seconds:.1f} times as long")
        print(f"the results of 10000 cases: {results.stat().st_size / 1e6:.0f} MB")
        cost = run(options.suite)
        rows = len(json.loads(results.read_text())["results"])
        print(f"{rows} rows: {cost}, {rows / cost.seconds:.0f} a second")


if __name__ == "__main__":
    main()

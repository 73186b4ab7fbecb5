"""Times `vkdrift inspect` beside Oclgrind with its race and uninitialised-value checks.

Both run the same two kernels on all cores, as whole processes. vkdrift also checks the outputs.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

from tool_speed import cost_of

KERNELS = Path(__file__).resolve().parent / "interpreter"


class Problem(NamedTuple):
    case: dict[str, Any]
    simulation: str


def tensor(*shape: int) -> dict[str, Any]:
    return {"dtype": "f32", "shape": shape, "random": {"low": 1, "high": 2}}


def variants(name: str, n: int, dispatch: list[int]) -> list[dict[str, Any]]:
    return [{"name": "own", "shader": str(KERNELS / f"{name}.comp"), "dispatch": dispatch,
             "push_constants": {"n": n}}]


def buffer(count: int) -> str:
    return f"<size={4 * count} fill=1.5 float>\n"


def matmul(rows: int, n: int = 128) -> Problem:
    case = {"op": "matmul", "inputs": {"a": tensor(rows, n), "b": tensor(n, n)},
            "variants": variants("matmul", n, [n // 16, rows // 16])}
    return Problem(case, f"{n} {rows} 1 16 16 1\n{buffer(rows * n)} {buffer(n * n)} "
                         f"{buffer(rows * n)} <size=4 uint> {n}")


def reduction(rows: int, n: int = 4096) -> Problem:
    case = {"op": "sum", "inputs": {"x": tensor(rows, n)}, "attrs": {"axis": [1]},
            "variants": variants("sum", n, [rows])}
    return Problem(case, f"{256 * rows} 1 1 256 1 1\n{buffer(rows * n)} {buffer(rows)} "
                         f"<size=4 uint> {n}")


def compare(program: str, name: str, problem: Callable[[int], Problem], folder: Path) -> None:
    rows = 512
    ours = []
    for scale in 1, 10:
        config = folder / f"{name}.json"
        case = {"name": name, "backends": ["vulkan"], **problem(scale * rows).case}
        config.write_text(json.dumps({"version": 1, "cases": [case]}))
        ours.append(cost_of(program, "inspect", str(config)))
    simulation = folder / f"{name}.sim"
    simulation.write_text(f"{KERNELS / name}.cl\n{name}\n{problem(rows).simulation}\n")
    theirs = cost_of("oclgrind-kernel", "--data-races", "--uninitialized", "--num-threads",
                     str(len(os.sched_getaffinity(0))), str(simulation))
    print(f"{name}: vkdrift {ours[0]}; Oclgrind {theirs}; "
          f"{theirs.seconds / ours[0].seconds:.1f} times as fast; ten times the work {ours[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vkdrift", default="build/vkdrift")
    program = parser.parse_args().vkdrift
    with tempfile.TemporaryDirectory() as folder:
        compare(program, "matmul", matmul, Path(folder))
        compare(program, "sum", reduction, Path(folder))


if __name__ == "__main__":
    main()

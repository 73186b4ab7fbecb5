"""Times `compare` and `merge` on many rows, and `run` on a long chain, with their peak memory."""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

RECORDED = Path(__file__).resolve().parents[2] / "results/h100.json"


def write_rows(file: Path, numbers: range) -> None:
    """Copies of a recorded run's rows, with their samples, in cases of ten."""
    head = json.loads(RECORDED.read_text())
    recorded = [row for row in head.pop("results") if "time" in row]
    with file.open("w") as out:
        out.write(json.dumps(head)[:-1] + ', "results": [')
        for number in numbers:
            row = recorded[number % len(recorded)]
            named = {"id": f"{row['id']}/{number}", "case": f"case-{number // 10}"}
            out.write(json.dumps(row | named, separators=(",", ":")))
            out.write("]}\n" if number == numbers[-1] else ",\n")


def write_chain(file: Path, steps: int) -> None:
    x = {"dtype": "f32", "shape": [256, 256], "random": {}}
    chain = [{"name": f"s{i}", "op": "add", "inputs": {"a": f"s{i - 1}" if i else "x", "b": "x"}}
             for i in range(steps)]
    file.write_text(json.dumps({"cases": [{"name": "long", "inputs": {"x": x}, "steps": chain}]}))


def measure(folder: Path, command: list[str]) -> None:
    start = time.monotonic()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    print(f"{' '.join(command[1:])}: exit {os.waitstatus_to_exitcode(status)}, "
          f"{time.monotonic() - start:.1f} s, {usage.ru_maxrss * 1.024 / 1000:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the files")
    parser.add_argument("--vkdrift", type=Path, default=Path("build/vkdrift"))
    parser.add_argument("--rows", type=int, default=100000)
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_rows(folder / "one.json", range(options.rows // 2))
    write_rows(folder / "other.json", range(options.rows // 2, options.rows))
    write_chain(folder / "chain.json", 1000)
    for command in ["merge one.json other.json --json all.json", "compare all.json all.json",
                    "report all.json --html page.html", "run chain.json --no-timing"]:
        measure(folder, [str(options.vkdrift.resolve()), *command.split()])
    for name in ["all.json", "page.html"]:
        print(f"{name}: {(folder / name).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

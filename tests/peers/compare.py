"""Times the rows of configs/benchmarks/speed.json in vkdrift and in PyTorch, and prints the ratios.

Both sides get warm runs over random data in memory that is already there, and report a median. They
take turns, and each keeps its best turn. The CPU gets a quarter of the elements, and NumPy as well.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import peers
from peers import Json

SUITE = Path(__file__).resolve().parents[2] / "configs/benchmarks/speed.json"
Key = tuple[str, int]  # a case, and whether its sizes are odd


def suite_for(backend: str, names: list[str]) -> Json:
    config: Json = json.loads(SUITE.read_text())
    config["defaults"]["backends"] = [backend]
    config["cases"] = [case for case in config["cases"] if not names or case["name"] in names]
    if backend == "cpu":
        config["defaults"]["sweep"]["n"] //= 2
        config["cases"] = [case for case in config["cases"] if case["name"] != "matmul-half"]
        for case in config["cases"]:
            if case["op"] == "matmul":
                case["sweep"]["n"] //= 4
    return config


def run_vkdrift(program: str, config: Json) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        suite, results = Path(folder, "speed.json"), Path(folder, "results")
        suite.write_text(json.dumps(config))
        # Its table would only repeat ours, unless a row fails.
        done = subprocess.run([program, "run", suite, "--json", results], stdout=subprocess.PIPE)
        if done.returncode != 0:
            sys.exit(done.stdout.decode() + "a row did not pass")
        loaded: Json = json.loads(results.read_text())
        return loaded


def measure(options: argparse.Namespace) -> dict[Key, dict[str, float]]:
    """The best time of each side, in nanoseconds."""
    config = suite_for(options.backend, options.cases)
    best: dict[Key, dict[str, float]] = defaultdict(dict)

    def note(key: Key, side: str, ns: float) -> None:
        best[key][side] = min(ns, best[key].get(side, ns))

    for turn in range(options.turns):
        results = run_vkdrift(options.vkdrift, config)
        if turn == 0:
            print(f"{results['devices'][0]['name']}; {results['host']['threads']} threads; "
                  f"{peers.versions()}")
        for case in config["cases"]:
            rows = [row for row in results["results"]
                    if row["case"] == case["name"] and row["status"] == "pass"]
            for row in rows:
                key = (case["name"], row["sweep"].get("odd", 0))
                note(key, "vkdrift", row["time"]["median_ns"])
            even = next(row for row in rows if not row["sweep"].get("odd"))
            for side, ns in peers.times(case, even, results["host"]["threads"]).items():
                note((case["name"], 0), side, ns)
    return best


def report(best: dict[Key, dict[str, float]]) -> None:
    sides = [side for side in next(iter(best.values())) if side != "vkdrift"]
    print("| row | vkdrift | " + "".join(f"{side} | ratio | " for side in sides) + "odd sizes |")
    print("|---" * (3 + 2 * len(sides)) + "|")
    ratios = []
    for (name, odd), times in best.items():
        if odd:
            continue
        ours = times["vkdrift"]
        ratios.append(times["PyTorch"] / ours)
        cells = [name, f"{ours / 1000:.0f} µs"]
        for side in sides:
            cells += [f"{times[side] / 1000:.0f} µs", f"{times[side] / ours:.2f}"]
        cells.append(f"{best[name, 1]['vkdrift'] / ours - 1:+.0%}" if (name, 1) in best else "")
        print("| " + " | ".join(cells) + " |")
    print(f"PyTorch's time over vkdrift's, geometric mean: {statistics.geometric_mean(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["vulkan", "cpu"])
    parser.add_argument("cases", nargs="*", help="only these (default: all)")
    parser.add_argument("--vkdrift", default="build/vkdrift")
    parser.add_argument("--turns", type=int, default=3)
    report(measure(parser.parse_args()))


if __name__ == "__main__":
    main()

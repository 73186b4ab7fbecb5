"""Measures the gate itself: its alarms on unchanged code, and its catches of one slowed row.

Each trial is judged against the unchanged run of the trial before, so no lucky baseline serves all.
A row is slowed for real, by giving it more work under the same id. Runs that the folder already
holds are kept, so they can be made on one machine and counted on another.
"""

import argparse
import json
import multiprocessing
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

SUITE = Path(__file__).resolve().parents[2] / "configs/benchmarks/gate.json"
Json = dict[str, Any]


def neighbour() -> None:
    """Takes a core for 1 to 6 s, by copying memory or by counting, and then rests as long."""
    dice = random.Random(1)
    memory = bytearray(32 << 20)
    while True:
        copies = dice.random() < 0.5
        end = time.monotonic() + dice.uniform(1, 6)
        while time.monotonic() < end:
            if copies:
                memory[: 16 << 20] = memory[16 << 20:]
        time.sleep(dice.uniform(1, 6))


def suite(gpu: bool, victim: str = "", slowdown: float = 1) -> Json:
    """A GPU gets larger tensors, and half storage in place of the CPU's rows."""
    config: Json = json.loads(SUITE.read_text())
    if gpu:
        config["defaults"] = {"precision": ["f32", "f16-storage"]}
    for case in config["cases"]:
        scale = slowdown if case["name"] == victim else 1
        if gpu:
            case["backends"] = ["vulkan"]
            scale *= 48 if case["name"].startswith("victim") else 8
        for name, tensor in case["inputs"].items():
            if (case["op"], name) != ("matmul", "b"):
                tensor["shape"][0] = round(tensor["shape"][0] * scale)
    return config


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder
        self.seconds: list[float] = []

    def run(self, name: str, config: Json, baseline: str = "") -> Json:
        results = self.folder / f"{name}.json"
        if not results.exists() or json.loads(results.read_text()).get("interrupted"):
            (self.folder / "suite").write_text(json.dumps(config))
            command = [self.options.vkdrift, "run", self.folder / "suite", "--json", results]
            if baseline:
                command += ["--baseline", self.folder / f"{baseline}.json"]
            start = time.monotonic()
            if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
                sys.exit(f"the run {name} broke")
            self.seconds.append(time.monotonic() - start)
        # `compare` gives the verdicts that `run --baseline` gave.
        judged = self.folder / "judged"
        subprocess.run([self.options.vkdrift, "compare", self.folder / f"{baseline or name}.json",
                        results, "--json", judged, "--benchmark-json",
                        self.folder / f"{name}.samples"], stdout=subprocess.DEVNULL)
        loaded: Json = json.loads(judged.read_text())
        return loaded

    def u_test_alarms(self, old: str, new: str) -> set[str]:
        """The rows that compare.py shows as slower, at its default significance of 0.05."""
        dump = self.folder / "u-test"
        subprocess.run([sys.executable, self.options.compare_py, "--dump_to_json", dump,
                        "benchmarks", self.folder / f"{old}.samples",
                        self.folder / f"{new}.samples"], stdout=subprocess.DEVNULL, check=True)
        rows = {row["name"]: row for row in json.loads(dump.read_text())}
        return {name for name, row in rows.items()
                if row.get("utest", {}).get("time_pvalue", 1) < 0.05
                and rows[name + "_median"]["measurements"][0]["time"] > 0}


def measure(options: argparse.Namespace) -> None:
    bench = Bench(options)
    victims = [case["name"] for case in suite(False)["cases"] if case["name"].startswith("victim")]
    slowdown = 1.03 if options.gpu else 1.5
    alarms, catches, bystanders, u_catches = 0, 0, 0, 0
    verdicts: list[str] = []
    ratios: list[float] = []
    u_alarms: list[int] = []
    rows = len(bench.run("same-0", suite(options.gpu))["results"])
    for trial in range(1, options.trials + 1):
        old, same, slow = f"same-{trial - 1}", f"same-{trial}", f"slow-{trial}"
        victim = victims[trial % len(victims)]
        unchanged = bench.run(same, suite(options.gpu), old)["comparison"]
        slowed = bench.run(slow, suite(options.gpu, victim, slowdown), old)["comparison"]
        target = next(row for row in slowed if f"/{victim}/" in row["id"])
        wrong = [row["id"] for row in unchanged + slowed if row["fails"] and row is not target]
        alarms += any(row["fails"] for row in unchanged)
        bystanders += any(row["fails"] and row is not target for row in slowed)
        catches += target["fails"]
        verdicts += [row["time"]["verdict"] for row in unchanged if "time" in row]
        ratios.append(target["time"]["ratio"])
        print(f"{trial}: {victim} {ratios[-1]:.3f} {target['time']['verdict']}", *wrong, flush=True)
        if options.compare_py:
            u_alarms.append(len(bench.u_test_alarms(old, same)))
            u_catches += target["id"] in bench.u_test_alarms(old, slow)

    print(f"{rows} rows, {options.trials} trials")
    print(f"vkdrift: {alarms} false alarms; {catches} caught, at a median ratio of "
          f"{statistics.median(ratios):.3f}; {bystanders} slowed runs blamed another row too")
    print("unchanged rows:", *(f"{verdicts.count(verdict) / len(verdicts):.1%} {verdict}"
                               for verdict in sorted(set(verdicts))))
    if bench.seconds:
        print(f"a run took {statistics.median(bench.seconds):.1f} s")
    if u_alarms:
        print(f"compare.py: {sum(count > 0 for count in u_alarms)} false alarms, on "
              f"{statistics.mean(u_alarms):.1f} rows a run; {u_catches} caught")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs' results")
    parser.add_argument("--vkdrift", default="build/vkdrift")
    parser.add_argument("--gpu", action="store_true",
                        help="slow a row by 3%% on a quiet GPU, not by half beside a neighbour")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--compare-py", default="/usr/share/benchmark/compare.py",
                        help="Google Benchmark's script; empty to leave it out")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if not options.gpu:
        multiprocessing.Process(target=neighbour, daemon=True).start()
    measure(options)


if __name__ == "__main__":
    main()

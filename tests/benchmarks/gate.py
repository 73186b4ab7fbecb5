"""Measures the gate itself: its catches of one slowed row, and its alarms on all the others.

A row is slowed for real, by giving it more work under the same id. With --stored, each trial is
judged against the results of the trial before, so no lucky baseline serves all.
"""

import argparse
import json
import multiprocessing
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

SUITE = Path(__file__).resolve().parents[2] / "configs/benchmarks/gate.json"
Json = dict[str, Any]
# In percent, by whether times are stored and whether they are a GPU's.
SLOWDOWNS = {(False, False): 10, (False, True): 1, (True, False): 100, (True, True): 3}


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


def run(options: argparse.Namespace, trial: int, config: Json, gate: list[Any]) -> Json:
    stem = options.folder / str(trial)
    stem.with_suffix(".config").write_text(json.dumps(config))
    command = [options.vkdrift, "run", stem.with_suffix(".config"), *gate,
               "--json", stem.with_suffix(".json"),
               "--benchmark-json", stem.with_suffix(".samples")]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        sys.exit(f"trial {trial} broke")
    results: Json = json.loads(stem.with_suffix(".json").read_text())
    return results


def u_test_alarms(options: argparse.Namespace, trial: int) -> set[str]:
    """The rows that compare.py shows as slower than in the trial before, at its default of 0.05."""
    dump = options.folder / "u-test"
    subprocess.run([sys.executable, options.compare_py, "--dump_to_json", dump, "benchmarks",
                    options.folder / f"{trial - 1}.samples", options.folder / f"{trial}.samples"],
                   stdout=subprocess.DEVNULL, check=True)
    rows = {row["name"]: row for row in json.loads(dump.read_text())}
    return {name for name, row in rows.items()
            if row.get("utest", {}).get("time_pvalue", 1) < 0.05
            and rows[name + "_median"]["measurements"][0]["time"] > 0}


def measure(options: argparse.Namespace) -> None:
    victims = [case["name"] for case in suite(False)["cases"] if case["name"].startswith("victim")]
    percent = SLOWDOWNS[options.stored, options.gpu]
    rows = len(run(options, 0, suite(options.gpu), [])["results"])
    counts: Counter[str] = Counter()
    seconds = []
    for trial in range(1, options.trials + 1):
        victim = victims[trial % len(victims)]
        gate = ["--against", options.folder / "0.config", "--time-threshold", str(percent / 2)]
        if options.stored:
            gate = ["--baseline", options.folder / f"{trial - 1}.json"]
        start = time.monotonic()
        slowed = suite(options.gpu, victim, 1 + percent / 100)
        changes = run(options, trial, slowed, gate)["comparison"]
        seconds.append(time.monotonic() - start)
        target = next(row for row in changes if f"/{victim}/" in row["id"])
        others = [row for row in changes if row is not target and "time" in row]
        wrong = [f"{row['id']} {row['time']['ratio']:.3f}" for row in others if row["fails"]]
        counts.update({"caught": target["fails"], "false alarms": bool(wrong)})
        counts.update(f"other rows {row['time']['verdict']}" for row in others)
        print(f"{trial}: {victim} {target['time']['ratio']:.3f} {target['time']['verdict']}",
              *wrong, flush=True)
        if options.stored and options.compare_py:
            alarms = u_test_alarms(options, trial)
            counts.update({"compare.py caught": target["id"] in alarms,
                           "compare.py's false alarms": bool(alarms - {target["id"]})})

    print(f"{rows} rows, {options.trials} trials of {statistics.median(seconds):.1f} s, "
          f"one row {percent}% slower")
    for name, count in sorted(counts.items()):
        print(f"{name}: {int(count)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs' results")
    parser.add_argument("--vkdrift", default="build/vkdrift")
    parser.add_argument("--gpu", action="store_true", help="larger tensors, and no neighbour")
    parser.add_argument("--stored", action="store_true", help="--baseline in place of --against")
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

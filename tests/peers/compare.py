"""Times the rows of configs/benchmarks/speed.json in vkdrift and its peers, and prints the ratios.

The peers are PyTorch, eager and compiled, and ggml. All get warm runs over random data in memory
that is already there, and report a median. They take turns, and each keeps its best turn. On the
CPU `n` is halved, and then cpu.json replaces keys of the cases that it names.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from table import microseconds, print_table
from tasks import Json, Task, task_of
from worker import Worker

HERE = Path(__file__).resolve().parent
PEERS = ["eager", "compiled", "ggml"]
START = time.monotonic()


def progress(text: str) -> None:
    print(f"[{time.monotonic() - START:4.0f} s] {text}", file=sys.stderr, flush=True)


def suite_for(options: argparse.Namespace) -> Json:
    config: Json = json.loads(options.suite.read_text())
    config["defaults"]["backends"] = [options.backend]
    if unknown := set(options.cases) - {case["name"] for case in config["cases"]}:
        sys.exit(f"{options.suite} has no case {', '.join(sorted(unknown))}")
    config["cases"] = [case for case in config["cases"]
                       if not options.cases or case["name"] in options.cases]
    on_cpu = json.loads((HERE / "cpu.json").read_text())
    for part in [config["defaults"], *config["cases"]]:
        if options.backend == "cpu":
            if "n" in part.get("sweep", {}):
                part["sweep"]["n"] //= 2
            part.update(on_cpu.get(part.get("name"), {}))
        if options.even and "odd" in part.get("sweep", {}):
            part["sweep"]["odd"] = 0
    return config


def run_vkdrift(program: str, config: Json) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        suite, results = Path(folder, "speed.json"), Path(folder, "results")
        suite.write_text(json.dumps(config))
        subprocess.run([program, "run", suite, "--json", results], stdout=sys.stderr)
        if not results.exists():
            sys.exit("vkdrift wrote no results")
        loaded: Json = json.loads(results.read_text())
        return loaded


def keep_best(times: dict[str, float], name: str, ns: float) -> None:
    times[name] = min(ns, times.get(name, ns))


def note_rows(record: Json, config: Json, results: Json) -> dict[str, Task]:
    """Returns the peers' tasks, by case."""
    cases = {case["name"]: case for case in config["cases"]}
    tasks = {}
    for row in results["results"]:
        name, sizes = row["case"], "odd" if row.get("sweep", {}).get("odd") else "even"
        noted = record["rows"].setdefault(name, {"even": {}, "odd": {}, "peers": {}, "errors": {}})
        if row["status"] == "pass":
            keep_best(noted[sizes], row["variant"], row["time"]["median_ns"])
        elif row["status"] != "skipped":
            noted["errors"][row["id"]] = row["reason"]
        if sizes == "even" and row.get("drift"):
            tasks[name] = task_of(cases[name], row, results["host"]["threads"])
    return tasks


def compile_ahead(tasks: list[Task], jobs: int, timeout: float) -> None:
    """Fills PyTorch's cache on several cores, while nothing is timed."""
    def compile_share(first: int) -> None:
        with closing(Worker(timeout)) as worker:
            for task in tasks[first::jobs]:
                worker.ask("prepare", "compiled", task)

    progress(f"compiling {len(tasks)} rows in {jobs} processes")
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(compile_share, range(jobs)))


def time_peer(record: Json, name: str, task: Task, peer: str, worker: Worker) -> None:
    answer = worker.ask("time", peer, task)
    if "ns" in answer:
        keep_best(record["rows"][name]["peers"], peer, answer["ns"])
        if answer["version"] not in record["setting"]:
            record["setting"].append(answer["version"])
    elif "error" in answer:
        record["rows"][name]["errors"][peer] = answer["error"]
    progress(f"{name}, {peer}: " + (microseconds(answer.get("ns")) or answer.get("error")
                                    or f"it lacks {answer['unsupported']}"))


def measure(options: argparse.Namespace) -> Json:
    """The best time of each variant and each peer, in nanoseconds."""
    config = suite_for(options)
    record: Json = {"setting": [], "rows": {}}

    def save() -> None:
        if options.json:
            options.json.write_text(json.dumps(record, indent=1))

    with closing(Worker(options.timeout)) as torch, \
            closing(Worker(options.timeout, options.ggml)) as ggml:
        for turn in range(options.turns):
            progress(f"vkdrift, turn {turn + 1} of {options.turns}")
            results = run_vkdrift(options.vkdrift, config)
            tasks = note_rows(record, config, results)
            save()
            if turn == 0:
                threads = results["host"]["threads"]
                record["setting"] = [results["devices"][0]["name"], f"{threads} threads"]
                jobs = min(options.jobs or threads // 2, len(tasks))
                if "compiled" in options.peers and jobs > 1:
                    compile_ahead(list(tasks.values()), jobs, options.timeout)
            for name, task in tasks.items():
                for peer in options.peers:
                    time_peer(record, name, task, peer, ggml if peer == "ggml" else torch)
                    save()
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["vulkan", "cpu"])
    parser.add_argument("cases", nargs="*", help="only these (default: all)")
    parser.add_argument("--vkdrift", default="build/vkdrift")
    parser.add_argument("--suite", type=Path, default=HERE / "../../configs/benchmarks/speed.json")
    parser.add_argument("--ggml", type=Path, metavar="FOLDER", help="where libggml-base.so is")
    parser.add_argument("--without", action="append", choices=PEERS, default=[],
                        help="a peer to leave out")
    parser.add_argument("--even", action="store_true", help="leave the odd sizes out")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--jobs", type=int, help="processes that compile (default: half the cores)")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for a peer's row")
    parser.add_argument("--json", type=Path, metavar="FILE", help="the times, written as they come")
    options = parser.parse_intermixed_args()
    options.peers = [peer for peer in PEERS
                     if peer not in options.without and (peer != "ggml" or options.ggml)]
    record = measure(options)
    print_table(record, options.peers)
    sys.exit(any(row["errors"] for row in record["rows"].values()))


if __name__ == "__main__":
    main()

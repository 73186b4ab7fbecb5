"""Writes the inputs that a fuzzer starts from: small and valid, with every kind of key."""

import argparse
import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

import numpy as np

FIXTURES = Path("tests/fixtures")


def configs(program: str, scratch: Path) -> Iterator[bytes]:
    for op in "add", "mean", "matmul":
        subprocess.run([program, "init", op, scratch], check=True, stdout=subprocess.DEVNULL)
    for file in [*Path("configs").glob("*/*.json"), *FIXTURES.glob("config-*.json"),
                 *FIXTURES.glob("engines/*.json"), *FIXTURES.glob("verdicts/*.json"),
                 Path("tests/fuzz/rare-keys.json"), *scratch.glob("*.json")]:
        # The fuzzer reads each as if it lay in FIXTURES.
        folder = f"{file.parent.name}/" if file.parent.parent == FIXTURES else ""
        text = re.sub(r'"(?=[\w.-]+\.(comp|npy|bin)")', '"' + folder, file.read_text())
        config = json.loads(text)
        for case in config.get("cases", []):
            yield json.dumps({**config, "description": "", "cases": [case]}).encode()


def results(program: str, scratch: Path) -> Iterator[bytes]:
    yield from (file.read_bytes() for file in FIXTURES.glob("results-*.json"))
    fresh = scratch / "results.json"
    subprocess.run([program, "run", FIXTURES / "config-v1.json", "--time-budget", "0.01", "--json",
                    fresh], check=True, stdout=subprocess.DEVNULL)
    whole = json.loads(fresh.read_text())
    for row in whole["results"]:
        yield json.dumps({**whole, "results": [row]}).encode()


def npy(_: str, scratch: Path) -> Iterator[bytes]:
    file = scratch / "x.npy"
    for order, kind in itertools.product("CF", ["<f2", ">f4", "<f8", ">i8", "u1", "?"]):
        values = np.arange(6).reshape(2, 3).astype(kind)
        np.save(file, np.asfortranarray(values) if order == "F" else values)
        yield file.read_bytes()


def spirv(_: str, scratch: Path) -> Iterator[bytes]:
    module = scratch / "x.spv"
    for file, flag in itertools.product(FIXTURES.glob("*/*.comp"), ["-g0", "-g", "-Os"]):
        command = ["glslangValidator", "--target-env", "vulkan1.2", "-DFAULT=0", flag, str(file)]
        # Some need other macros, or a newer compiler.
        if subprocess.run([*command, "-o", module], stdout=subprocess.DEVNULL).returncode == 0:
            yield module.read_bytes()


def main() -> None:
    makers = {"config": configs, "results": results, "npy": npy, "spirv": spirv}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", choices=makers)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--vkdrift", default="build/vkdrift")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(makers[options.fuzzer](options.vkdrift, Path(scratch))):
            (options.corpus / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main()

"""For `make test-aarch64`: runs that archive under qemu-user, beside the native build."""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
EMULATOR = "qemu-aarch64"


def results_of(tool: list[str], arguments: list[str], scratch: Path) -> Any:
    """Of an untimed run that passes. Only the end of its output is shown."""
    file = scratch / "results.json"
    done = subprocess.run([*tool, *arguments, "--no-timing", "--json", str(file)],
                          stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}\nvkdrift {' '.join(arguments)} exited with {done.returncode}")
    print(f"vkdrift {' '.join(arguments)}: {done.stdout.splitlines()[-1]}", flush=True)
    return json.loads(file.read_text())


def emulated_tool(build: Path, scratch: Path) -> list[str]:
    """The archive's launcher is a script, which could start the tool only with binfmt_misc."""
    archive = max(build.glob("vkdrift-*-aarch64.tar.gz"), key=os.path.getmtime)
    with tarfile.open(archive) as packed:
        packed.extractall(scratch)
    own = next(scratch.glob("vkdrift-*/lib/vkdrift"))
    os.environ.update(
        VKDRIFT_EMULATOR=EMULATOR,
        QEMU_LD_PREFIX=str(build / "device"),
        # A phone's core. qemu's default has every extension.
        QEMU_CPU="cortex-a76",
        # qemu 7.2 loses updates between threads in the ldaxr and stlxr loop of a float atomicAdd.
        LP_NUM_THREADS="1",
        QEMU_SET_ENV=f"LD_LIBRARY_PATH={own}",
        VK_DRIVER_FILES=str(build / "device/usr/share/vulkan/icd.d/lvp_icd.json"))
    return [EMULATOR, str(own / "vkdrift")]


def write_seeded_config(file: Path) -> None:
    distributions = [{"dist": "uniform", "low": 0, "high": 100},
                     {"dist": "normal", "mean": 50, "std": 5},
                     {"dist": "log-uniform", "low": 1, "high": 100},
                     {"dist": "special"}]
    cases = [{"name": f"{dtype}-{i}", "op": "max", "variants": ["tree"], "backends": ["cpu"],
              "inputs": {"x": {"dtype": dtype, "shape": [100003], "random": random}}}
             for dtype in ("f32", "f16", "bf16", "f8e4m3", "f8e5m2", "i32", "i8", "u8", "bool")
             for i, random in enumerate(distributions)]
    file.write_text(json.dumps({"cases": cases}))


def input_hashes(results: Any) -> dict[str, str]:
    return {row["id"]: row["inputs"]["x"]["hash"] for row in results["results"]}


def check_capture(tool: list[str], scratch: Path) -> None:
    """The program that it captures is the tool."""
    taken = str(scratch / "taken")
    program = [*tool, "run", "--no-timing", "--filter", "mean/ones-70000/vulkan/tree/f32"]
    subprocess.run([*tool, "capture", "--output", taken, "--", *program],
                   stdout=subprocess.DEVNULL, check=True)
    results_of(tool, ["run", taken], scratch)
    results_of(tool, ["inspect", taken], scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with vkdrift and aarch64/")
    parser.add_argument("configs", nargs="*", help="more configs that must pass")
    options = parser.parse_args()
    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_seeded_config(scratch / "seeded.json")
        seeded = ["run", str(scratch / "seeded.json")]
        native = input_hashes(results_of([str(build / "vkdrift")], seeded, scratch))
        tool = emulated_tool(build / "aarch64", scratch)
        emulated = input_hashes(results_of(tool, seeded, scratch))
        if different := [row for row in native if emulated[row] != native[row]]:
            sys.exit(f"seeds give other bits on aarch64 in {', '.join(different)}")
        print(f"{len(native)} seeded tensors have the same bits on both")

        drivers = [device["driver"] for device in results_of(tool, ["run"], scratch)["devices"]]
        print("on " + " and ".join(drivers))
        if "highway neon" not in map(str.casefold, drivers):
            sys.exit("the CPU's kernels did not run on NEON")
        check_capture(tool, scratch)
        # Most shaders run once, on a few elements, and LLVM's optimiser is slow under emulation.
        os.environ.setdefault("GALLIVM_PERF", "nopt")
        cases = os.environ.get("VKDRIFT_TEST_CASES", PROJECT / "../shared/cases")
        conformance = Path(cases) / "conformance"
        if conformance.exists():
            results_of(tool, ["run", str(conformance)], scratch)
        else:
            print(f"not run: there is no {conformance}")
        for config in options.configs:
            results_of(tool, ["run", config], scratch)


if __name__ == "__main__":
    main()

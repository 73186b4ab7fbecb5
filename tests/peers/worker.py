"""A peer in a process of its own, so that a crash or a hang costs one row and a new process."""

import json
import os
import select
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, Optional

from tasks import Json, Task, Unsupported

# Huge pages, as vkdrift asks for. Freed memory is kept, or an op that allocates its result would be
# timed with the page faults.
MALLOC = ("glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0"
          f":glibc.malloc.trim_threshold={1 << 36}")
SETTINGS = {
    "GLIBC_TUNABLES": MALLOC,
    # Inductor's pool of compilers takes longer to start than a kernel to compile.
    "TORCHINDUCTOR_COMPILE_THREADS": "1"}
# conda-forge's PyTorch keeps this library apart, and compiled vector code is not linked to it.
if (SLEEF := Path(sys.prefix, "lib/libsleef.so")).exists():
    SETTINGS["LD_PRELOAD"] = str(SLEEF)


class Worker:
    """It runs ggml if it is given that library's folder, and otherwise PyTorch."""

    def __init__(self, timeout: float, ggml: Optional[Path] = None) -> None:
        self.command = [sys.executable, __file__, *([str(ggml.resolve())] if ggml else [])]
        self.timeout = timeout
        self.process: Optional[subprocess.Popen[str]] = None

    def ask(self, action: str, peer: str, task: Task) -> Json:
        """The answer has `unsupported`, or `error`, or the `version` and for a time `ns`."""
        if self.process is None:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, text=True,
                                            stdout=subprocess.PIPE, env=os.environ | SETTINGS)
        assert self.process.stdin and self.process.stdout
        print(json.dumps([action, peer, asdict(task)]), file=self.process.stdin, flush=True)
        if select.select([self.process.stdout], [], [], self.timeout)[0]:
            line = self.process.stdout.readline()
            answer: Json = json.loads(line) if line else {
                "error": f"it ended with status {self.process.wait()}"}
        else:
            answer = {"error": f"no answer in {self.timeout:.0f} s"}
        # A device may be unusable after an error.
        if "error" in answer:
            self.close()
        return answer

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None


def open_peer(task: Task) -> Any:
    if len(sys.argv) > 1:
        import ggml_peer
        return ggml_peer.Peer(Path(sys.argv[1]), task)
    import torch_peer
    return torch_peer.Peer()


def serve() -> None:
    # What the libraries print must not get among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    peer = None
    for line in sys.stdin:
        action, name, fields = json.loads(line)
        task = Task(**fields)
        try:
            peer = peer or open_peer(task)
            answer: Json = {"version": peer.version}
            if action == "time":
                answer["ns"] = peer.time(name, task)
            else:
                peer.prepare(name, task)
        except Unsupported as what:
            answer = {"unsupported": str(what)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"[:300]}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()

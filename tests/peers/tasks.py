"""The work of one of vkdrift's rows as a peer is told it, and how a peer's samples are taken."""

import statistics
import time
from dataclasses import dataclass
from typing import Any, Callable

Json = dict[str, Any]
SAMPLES = 15


class Unsupported(Exception):
    """The peer has no way to do this row."""


@dataclass
class Task:
    op: str
    attrs: Json
    inputs: dict[str, Json]  # each has a dtype as stored, a shape, and the values' low and high
    elements: int  # of the output
    on_gpu: bool
    threads: int


def task_of(case: Json, row: Json, threads: int) -> Task:
    inputs = {}
    for name, tensor in row["inputs"].items():
        spec = case["inputs"][name].get("random", {})
        is_narrowed = tensor["dtype"] == "f32" and row["precision"] != "f32"
        inputs[name] = {"dtype": "f16" if is_narrowed else tensor["dtype"],
                        "shape": tensor["shape"],
                        "low": spec.get("low", -1), "high": spec.get("high", 1)}
    return Task(case["op"], case.get("attrs", {}), inputs, row["drift"]["elements"],
                row["backend"] == "vulkan", threads)


def is_causal(task: Task) -> bool:
    """Whether attention hides the keys past a diagonal from the top left."""
    causal = task.attrs.get("causal", "none")
    queries, keys = (task.inputs[name]["shape"][2] for name in "qk")
    if "mask" in task.inputs or (causal == "bottom-right" and queries not in (1, keys)):
        raise Unsupported("this mask")
    return bool(causal == "top-left" or (causal == "bottom-right" and queries > 1))


def window_of(task: Task) -> tuple[list[int], list[int], list[int]]:
    """A convolution's strides, paddings and dilations, each for height and width."""
    paddings = task.attrs.get("paddings", [[0, 0], [0, 0]])
    if any(before != after for before, after in paddings):
        raise Unsupported("uneven paddings")
    return (task.attrs.get("strides", [1, 1]), [before for before, _ in paddings],
            task.attrs.get("dilations", [1, 1]))


def wall_time(work: Callable[[], object]) -> float:
    start = time.perf_counter_ns()
    work()
    return time.perf_counter_ns() - start


def warm_median(sample: Callable[[], float]) -> float:
    """Once the clock has had time to rise. Slow work gets as few as three samples."""
    warm = time.monotonic() + 0.2
    while time.monotonic() < warm:
        sample()
    samples: list[float] = []
    enough = time.monotonic() + 1
    while len(samples) < 3 or (len(samples) < SAMPLES and time.monotonic() < enough):
        samples.append(sample())
    return statistics.median(samples)

"""The work of one of vkdrift's rows in PyTorch and in NumPy, and its time."""

import ctypes
import statistics
import time
from typing import Any, Callable

import numpy as np
import torch

Json = dict[str, Any]
Work = Callable[[], object]
SAMPLES = 15


def versions() -> str:
    return f"PyTorch {torch.__version__}, NumPy {np.__version__}"


def make_inputs(case: Json, row: Json) -> list[Any]:
    """NumPy asks for huge pages, as vkdrift does, so PyTorch gets its arrays too."""
    dice = np.random.default_rng(1)
    floats = np.float32 if row["precision"] == "f32" else np.float16
    arrays = []
    for name, tensor in row["inputs"].items():
        spec = case["inputs"][name]["random"]
        if tensor["dtype"] == "i32":
            arrays.append(dice.integers(row["drift"]["elements"], size=tensor["shape"],
                                        dtype=np.int32))
        else:
            values = dice.uniform(spec.get("low", -1), spec.get("high", 1), tensor["shape"])
            arrays.append(values.astype(floats))
    return arrays


def in_torch(op: str, axis: Any, elements: int, arrays: list[Any], device: str) -> Work:
    x, *more = (torch.from_numpy(array).to(device) for array in arrays)

    def into(function: Callable[..., Any], *arguments: Any) -> Work:
        out = torch.from_numpy(function(*arguments).cpu().numpy().copy()).to(device)
        return lambda: function(*arguments, out=out)

    if op == "scatter_nd":
        totals = torch.empty(elements, device=device)
        return lambda: totals.zero_().index_add_(0, x, more[0])
    if op == "layer_norm":
        return lambda: torch.nn.functional.layer_norm(x, x.shape[-1:], *more)
    if op == "mirror_pad":
        return into(torch._C._nn.reflection_pad2d, x[None], [1, 1, 1, 1])
    if op == "softmax":
        return into(torch._softmax, x, -1, False)
    if op in ("mean", "arg_max"):
        return into(getattr(torch, op.replace("_", "")), x, axis or 0)
    return into(getattr(torch, op), x, *more)


def in_numpy(op: str, axis: Any, elements: int, arrays: list[Any]) -> Work:
    x, *more = arrays

    def softmax() -> Any:
        terms = np.exp(x - x.max(-1, keepdims=True))
        return terms / terms.sum(-1, keepdims=True)

    def layer_norm() -> Any:
        deviation = np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return (x - x.mean(-1, keepdims=True)) / deviation * more[0] + more[1]

    others: dict[str, Work] = {
        "softmax": softmax,
        "layer_norm": layer_norm,
        "mean": lambda: x.mean(axis),
        "arg_max": lambda: x.argmax(axis),
        "mirror_pad": lambda: np.pad(x, 1, "reflect"),
        "scatter_nd": lambda: np.add.at(np.zeros(elements, np.float32), x, more[0])}
    if op in others:
        return others[op]
    function = np.power if op == "pow" else getattr(np, op)
    out = function(x, *more)
    return lambda: function(x, *more, out=out)


def time_on_host(work: Work) -> float:
    samples = []
    for _ in range(SAMPLES + 1):
        start = time.perf_counter_ns()
        work()
        samples.append(time.perf_counter_ns() - start)
    return statistics.median(samples[1:])


def time_on_gpu(work: Work) -> float:
    """By graph replay, which leaves Python's launches out, after the clock has had time to rise."""
    batch = 4
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(batch):
            work()
    warm = time.monotonic() + 0.3
    while time.monotonic() < warm:
        graph.replay()
        torch.cuda.synchronize()
    samples = []
    for _ in range(SAMPLES):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        samples.append(float(start.elapsed_time(end)) * 1e6 / batch)
    return statistics.median(samples)


def keep_freed_memory() -> None:
    """Or an op that allocates its result would be timed with the page faults."""
    trim_threshold, most_mappings = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(most_mappings, 0)


def times(case: Json, row: Json, threads: int) -> dict[str, float]:
    """In nanoseconds, by peer."""
    keep_freed_memory()
    torch.set_num_threads(threads)
    torch.backends.cuda.matmul.allow_tf32 = False
    task = (case["op"], case.get("attrs", {}).get("axis"), row["drift"]["elements"],
            make_inputs(case, row))
    if row["backend"] == "vulkan":
        return {"PyTorch": time_on_gpu(in_torch(*task, "cuda"))}
    return {"PyTorch": time_on_host(in_torch(*task, "cpu")), "NumPy": time_on_host(in_numpy(*task))}

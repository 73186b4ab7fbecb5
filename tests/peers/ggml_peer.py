"""A task in ggml. Tensors lie in ggml's own layouts, and are f32 where it takes nothing else."""

import array
import struct
from contextlib import closing
from pathlib import Path
from typing import Any, Callable

from ggml_library import TYPES, Backend, Graph, call
from tasks import Task, Unsupported, is_causal, wall_time, warm_median, window_of


def operand(graph: Graph, task: Task, name: str, dtype: str = "",
            axes: tuple[int, ...] = ()) -> Any:
    spec = task.inputs[name]
    shape = [spec["shape"][axis] for axis in axes] or spec["shape"]
    return graph.random(dtype or spec["dtype"], shape, spec["low"], spec["high"])


def along_rows(graph: Graph, task: Task) -> Any:
    last = len(task.inputs["x"]["shape"]) - 1
    if task.attrs.get("axis", last) not in (-1, last):
        raise Unsupported("an axis but the last")
    name = {"mean": "mean", "arg_max": "argmax", "softmax": "soft_max"}[task.op]
    return graph.op(name, operand(graph, task, "x"))


def norm(graph: Graph, task: Task) -> Any:
    result = graph.op("norm" if task.op == "layer_norm" else "rms_norm", operand(graph, task, "x"),
                      float(task.attrs.get("epsilon", 1e-5)))
    for name, op in (("scale", "mul"), ("bias", "add")):
        if name in task.inputs:
            result = graph.op(op, result, operand(graph, task, name))
    return result


def rope(graph: Graph, task: Task) -> Any:
    _, _, length, dim = task.inputs["x"]["shape"]
    positions = graph.tensor("i32", [length], array.array("i", range(length)).tobytes())
    mode = 0 if task.attrs.get("interleaved") else 2
    without_yarn = (1.0, 0.0, 1.0, 0.0, 0.0)
    return graph.op("rope_ext", operand(graph, task, "x", axes=(0, 2, 1, 3)), positions, None,
                    task.attrs.get("rotary_dim", dim), mode, 0,
                    float(task.attrs.get("base", 10000)), *without_yarn)


def refuse_f32_products(task: Task, weights: str) -> None:
    """A GPU's matrix units would get them rounded to half, which is other work."""
    if task.on_gpu and task.inputs[weights]["dtype"] == "f32":
        raise Unsupported("products in f32")


def matmul(graph: Graph, task: Task) -> Any:
    refuse_f32_products(task, "b")
    is_quantised = task.inputs["b"]["dtype"].startswith("q")
    a = operand(graph, task, "a", "f32" if is_quantised else "",
                (1, 0) if task.attrs.get("transpose_a") else ())
    b = operand(graph, task, "b", axes=() if task.attrs.get("transpose_b") else (1, 0))
    return graph.op("mul_mat", b, a)


def attention(graph: Graph, task: Task) -> Any:
    _, _, queries, dim = task.inputs["q"]["shape"]
    keys = task.inputs["k"]["shape"][2]
    mask = None
    if is_causal(task):
        seen, hidden = struct.pack("e", 0), struct.pack("e", float("-inf"))
        mask = graph.tensor("f16", [queries, keys], b"".join(
            seen * min(i + 1, keys) + hidden * (keys - i - 1) for i in range(queries)))
    result = graph.op("flash_attn_ext", operand(graph, task, "q", "f32"), operand(graph, task, "k"),
                      operand(graph, task, "v"), mask, float(task.attrs.get("scale", dim ** -0.5)),
                      0.0, 0.0)
    f32_sums = 10  # as llama.cpp asks for
    call(graph.base, "flash_attn_ext_set_prec", result, f32_sums)
    return result


def conv2d(graph: Graph, task: Task) -> Any:
    axes = (0, 3, 1, 2) if task.attrs.get("layout") == "nhwc" else (0, 1, 2, 3)
    groups, filters = task.attrs.get("groups", 1), task.inputs["w"]["shape"][0]
    if groups != 1 and not groups == filters == task.inputs["x"]["shape"][axes[1]]:
        raise Unsupported("groups")
    if groups == 1:
        refuse_f32_products(task, "w")
    result = graph.op("conv_2d_direct" if groups == 1 else "conv_2d_dw_direct",
                      operand(graph, task, "w", "" if groups == 1 else "f32", axes),
                      operand(graph, task, "x", "f32", axes),
                      *(number for pair in window_of(task) for number in pair[::-1]))
    if "bias" in task.inputs:
        result = graph.op("add", result, graph.random("f32", [filters, 1, 1], -1, 1))
    activation = task.attrs.get("activation", "none")
    if activation == "none":
        return result
    return graph.op("relu", result) if activation == "relu" else graph.op("clamp", result, 0.0, 6.0)


BUILDERS: dict[str, Callable[[Graph, Task], Any]] = {
    "add": lambda graph, task:
        graph.op("add", operand(graph, task, "a"), operand(graph, task, "b")),
    "cast": lambda graph, task:
        graph.op("cast", operand(graph, task, "x"), TYPES[task.attrs["to"]]),
    "gelu": lambda graph, task: graph.op(
        "gelu" if task.attrs.get("approximate") == "tanh" else "gelu_erf",
        operand(graph, task, "x")),
    "silu": lambda graph, task: graph.op("silu", operand(graph, task, "x")),
    "mean": along_rows, "arg_max": along_rows, "softmax": along_rows,
    "layer_norm": norm, "rms_norm": norm,
    "rope": rope, "matmul": matmul, "attention": attention, "conv2d": conv2d}


class Peer:
    def __init__(self, folder: Path, task: Task) -> None:
        self.backend = Backend(folder, task.on_gpu, task.threads)
        self.version = self.backend.version

    def time(self, _name: str, task: Task) -> float:
        """By the host's clock, over enough repeats in one graph to hide its submission."""
        if task.op not in BUILDERS:
            raise Unsupported(task.op)
        with closing(Graph(self.backend)) as graph:
            graph.finish(BUILDERS[task.op](graph, task))
            graph.compute()
            repeats = min(1 + int(3e7 / wall_time(graph.compute)), 256) if task.on_gpu else 1
            for _ in range(repeats - 1):
                graph.repeat()
            return warm_median(lambda: wall_time(graph.compute) / repeats)

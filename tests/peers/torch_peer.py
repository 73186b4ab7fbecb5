"""A task in PyTorch, eager and compiled. f32 is computed in f32: TF32 is off, for cuDNN too."""

from typing import Any, Callable

import torch
from torch.nn import functional

from tasks import Task, Unsupported, is_causal, wall_time, warm_median, window_of

Function = Callable[..., Any]
Call = tuple[Function, list[Any]]
Tensors = dict[str, Any]
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def make_inputs(task: Task) -> Tensors:
    device = "cuda" if task.on_gpu else "cpu"
    tensors = {}
    for name, spec in task.inputs.items():
        shape = spec["shape"]
        if name == "positions":
            tensors[name] = torch.arange(shape[-1], device=device)
        elif name == "indices":
            tensors[name] = torch.randint(task.elements, shape, dtype=torch.int32, device=device)
        elif spec["dtype"] in DTYPES:
            empty = torch.empty(shape, dtype=DTYPES[spec["dtype"]], device=device)
            tensors[name] = empty.uniform_(spec["low"], spec["high"])
        else:
            raise Unsupported(spec["dtype"])
    return tensors


def rope(task: Task, tensors: Tensors) -> Call:
    """The tables are not timed, since a model makes them once for all its layers."""
    x = tensors["x"]
    dim = x.shape[-1]
    if task.attrs.get("rotary_dim", dim) != dim or "positions" not in tensors:
        raise Unsupported("this form of rope")
    steps = task.attrs.get("base", 10000) ** (torch.arange(0, dim, 2, device=x.device) / -dim)
    angles = tensors["positions"][:, None] * steps
    axis, pairs = (-1, (dim // 2, 2)) if task.attrs.get("interleaved") else (-2, (2, dim // 2))

    def turn(x: Any, cos: Any, sin: Any) -> Any:
        first, second = x.unflatten(-1, pairs).unbind(axis)
        return torch.stack([first * cos - second * sin, second * cos + first * sin], axis)

    return turn, [x, angles.cos().to(x.dtype), angles.sin().to(x.dtype)]


def matmul(task: Task, tensors: Tensors) -> Call:
    """PyTorch wants one dtype, so `a` takes that of the weights beforehand."""
    a, b = tensors["a"].to(tensors["b"].dtype), tensors["b"]
    return torch.matmul, [a.mT if task.attrs.get("transpose_a") else a,
                          b.mT if task.attrs.get("transpose_b") else b]


def attention(task: Task, tensors: Tensors) -> Call:
    q, k, v = (tensors[name].to(tensors["k"].dtype) for name in "qkv")
    settings = {"is_causal": is_causal(task), "scale": task.attrs.get("scale"),
                "enable_gqa": q.shape[1] != k.shape[1]}
    return lambda *qkv: functional.scaled_dot_product_attention(*qkv, **settings), [q, k, v]


def conv2d(task: Task, tensors: Tensors) -> Call:
    x, w = tensors["x"], tensors["w"].to(tensors["x"].dtype)
    if task.attrs.get("layout") == "nhwc":
        x, w = x.permute(0, 3, 1, 2), w.permute(0, 3, 1, 2)
    bias = tensors["bias"].to(x.dtype) if "bias" in tensors else None
    settings = (*window_of(task), task.attrs.get("groups", 1))
    activation = task.attrs.get("activation", "none")
    finish: Function = (lambda y: y) if activation == "none" else getattr(functional, activation)
    return lambda *operands: finish(functional.conv2d(*operands, *settings)), [x, w, bias]


def call_of(task: Task) -> Call:
    tensors = make_inputs(task)
    for build in (rope, matmul, attention, conv2d):
        if task.op == build.__name__:
            return build(task, tensors)
    attrs = task.attrs
    axis, epsilon = attrs.get("axis"), attrs.get("epsilon", 1e-5)
    paddings = [side for pair in attrs.get("paddings", [])[::-1] for side in pair]
    elements = task.elements
    functions: dict[str, Function] = {
        "add": lambda a, b: a + b,
        "pow": lambda a, b: a ** b,
        "less": lambda a, b: a < b,
        "cast": lambda x: x.to(DTYPES[attrs["to"]]),
        "gelu": lambda x: functional.gelu(x, approximate=attrs.get("approximate", "none")),
        "silu": lambda x: functional.silu(x),
        "mean": lambda x: x.mean(axis),
        "arg_max": lambda x: x.argmax(axis),
        "mirror_pad": lambda x: functional.pad(x[None], paddings, "reflect"),
        "scatter_nd": lambda indices, updates:
            updates.new_zeros(elements).index_add_(0, indices, updates),
        "softmax": lambda x: x.softmax(-1),
        "layer_norm": lambda x, scale=None, bias=None:
            functional.layer_norm(x, x.shape[-1:], scale, bias, epsilon),
        "rms_norm": lambda x, scale=None: functional.rms_norm(x, x.shape[-1:], scale, epsilon)}
    if task.op not in functions:
        raise Unsupported(task.op)
    order = ["a", "b", "x", "scale", "bias", "indices", "updates"]
    return functions[task.op], [tensors[name] for name in order if name in tensors]


def time_on_gpu(work: Callable[[], object]) -> float:
    """By graph replay, which leaves Python's launches out."""
    batch = 8
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(batch):
            work()

    def sample() -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # This one keeps the card busy while the next is launched.
        graph.replay()
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e6 / batch

    return warm_median(sample)


class Peer:
    def __init__(self) -> None:
        self.version = f"PyTorch {torch.__version__}"
        torch.set_grad_enabled(False)
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True

    def prepare(self, name: str, task: Task) -> Callable[[], object]:
        torch.set_num_threads(task.threads)
        function, arguments = call_of(task)
        if name == "compiled":
            torch.compiler.reset()
            # A choice among kernels must not be kept from a time when the card was shared.
            function = torch.compile(function, dynamic=False,
                                     options={"autotune_local_cache": False})
        for _ in range(2):
            function(*arguments)
        return lambda: function(*arguments)

    def time(self, name: str, task: Task) -> float:
        work = self.prepare(name, task)
        return time_on_gpu(work) if task.on_gpu else warm_median(lambda: wall_time(work))

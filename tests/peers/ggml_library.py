"""An installed ggml through ctypes: one back end, and graphs on it."""

import array
import ctypes
import random
from ctypes import c_bool, c_char_p, c_float, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from tasks import Unsupported

TYPES = {"f32": 0, "f16": 1, "q4_0": 2, "q8_0": 8, "i32": 26, "bf16": 30}
MOST_NODES = 2048


class Pointer(c_void_p):
    """ctypes would turn a plain c_void_p into an int, and then pass that on in 32 bits."""


class InitParams(ctypes.Structure):
    _fields_ = [("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool)]


def call(library: ctypes.CDLL, name: str, *arguments: Any, returns: Any = Pointer) -> Any:
    """Python's ints and floats go as C's."""
    function = getattr(library, "ggml_" + name)
    function.restype = returns
    return function(*(c_float(one) if isinstance(one, float) else one for one in arguments))


class Backend:
    def __init__(self, folder: Path, on_gpu: bool, threads: int) -> None:
        self.base = ctypes.CDLL(str(folder / "libggml-base.so"), ctypes.RTLD_GLOBAL)
        self.version = "ggml " + call(self.base, "version", returns=c_char_p).decode()
        if on_gpu:
            library = ctypes.CDLL(str(folder / "libggml-vulkan.so"))
            self.handle = call(library, "backend_vk_init", c_size_t(0))
            device = call(self.base, "backend_get_device", self.handle)
            name = call(self.base, "backend_dev_description", device, returns=c_char_p)
            self.version += " on " + name.decode()
        else:
            library = ctypes.CDLL(str(folder / "libggml-cpu.so"))
            self.handle = call(library, "backend_cpu_init")
            call(library, "backend_cpu_set_n_threads", self.handle, threads)
            has_avx2 = call(library, "cpu_has_avx2", returns=c_int)
            self.version += " with AVX2" if has_avx2 else " without AVX2"


class Graph:
    """Tensors, and the ops that lead from them to one result."""

    def __init__(self, backend: Backend) -> None:
        self.base, self.backend = backend.base, backend.handle
        self.context = call(self.base, "init", InitParams(1 << 22, None, True))
        self.buffer = None
        self.patterns: list[tuple[Pointer, bytes]] = []

    def close(self) -> None:
        call(self.base, "backend_buffer_free", self.buffer)
        call(self.base, "free", self.context)

    def op(self, name: str, *arguments: Any) -> Any:
        return call(self.base, name, self.context, *arguments)

    def tensor(self, dtype: str, shape: list[int], pattern: bytes) -> Any:
        """The shape is in NumPy's order. The pattern repeats until the tensor is full."""
        tensor = self.op("new_tensor", TYPES[dtype], len(shape),
                         (c_int64 * len(shape))(*shape[::-1]))
        self.patterns.append((tensor, pattern))
        return tensor

    def random(self, dtype: str, shape: list[int], low: float, high: float) -> Any:
        count = 32 * 2039
        values = array.array("f", (random.uniform(low, high) for _ in range(count)))
        stored = ctypes.create_string_buffer(4 * count)
        size = call(self.base, "quantize_chunk", TYPES[dtype], values.tobytes(), stored,
                    c_int64(0), c_int64(1), c_int64(count), None, returns=c_size_t)
        return self.tensor(dtype, shape, stored.raw[:size])

    def finish(self, result: Pointer) -> None:
        self.graph = self.op("new_graph_custom", c_size_t(MOST_NODES), c_bool(False))
        call(self.base, "build_forward_expand", self.graph, result)
        count = call(self.base, "graph_n_nodes", self.graph, returns=c_int)
        self.nodes = [call(self.base, "graph_node", self.graph, i) for i in range(count)]
        for node in self.nodes:
            if not call(self.base, "backend_supports_op", self.backend, node, returns=c_bool):
                raise Unsupported(call(self.base, "op_desc", node, returns=c_char_p).decode())
        self.buffer = call(self.base, "backend_alloc_ctx_tensors", self.context, self.backend)
        if not self.buffer:
            raise MemoryError("ggml could not allocate the tensors")
        for tensor, pattern in self.patterns:
            size = call(self.base, "nbytes", tensor, returns=c_size_t)
            chunk = pattern * (1 + min(size, 1 << 24) // len(pattern))
            for offset in range(0, size, len(chunk)):
                call(self.base, "backend_tensor_set", tensor, chunk, c_size_t(offset),
                     c_size_t(min(len(chunk), size - offset)))

    def repeat(self) -> None:
        """The same nodes again, as in ggml's own benchmark. They write where the last ones did, so
        they wait for those, and they read nothing of theirs, so the two cannot be fused."""
        for node in self.nodes:
            call(self.base, "graph_add_node", self.graph, node)

    def compute(self) -> None:
        if call(self.base, "backend_graph_compute", self.backend, self.graph, returns=c_int) != 0:
            raise RuntimeError("ggml could not compute the graph")

"""Writes a config of random, awkward cases for the ops of models, with NumPy's answers in f64.

The inputs are halves, so the answers hold in every precision.
"""

import argparse
import json
from pathlib import Path
from typing import Any, Callable

import numpy as np

Json = dict[str, Any]
Case = tuple[dict[str, Any], Json, Any]  # inputs, attributes and the answer


class Dice:
    def __init__(self, seed: int) -> None:
        self.generator = np.random.default_rng(seed)

    def pick(self, *options: Any) -> Any:
        return options[self.generator.integers(len(options))]

    def halves(self, *shape: int) -> Any:
        return self.generator.normal(size=shape).astype(np.float16).astype(np.float64)


def cast(dice: Dice) -> Case:
    x = (dice.halves(dice.pick(1, 3, 130), dice.pick(1, 5)) * 128)
    to, kind = dice.pick(("i8", np.int8), ("u8", np.uint8), ("i16", np.int16))
    return {"x": x}, {"to": to}, np.clip(x, np.iinfo(kind).min, np.iinfo(kind).max).astype(kind)


def silu(dice: Dice) -> Case:
    x = dice.halves(dice.pick(1, 7, 131)) * 4
    return {"x": x}, {}, x / (1 + np.exp(-x))


def gelu(dice: Dice) -> Case:
    x = dice.halves(dice.pick(1, 7, 131))
    inner = np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)
    return {"x": x}, {"approximate": "tanh"}, x / 2 * (1 + np.tanh(inner))


def rms_norm(dice: Dice) -> Case:
    width, epsilon = dice.pick(1, 3, 65, 1031), dice.pick(1e-5, 0.25)
    x, scale = dice.halves(dice.pick(1, 5), width) * dice.pick(1, 512), dice.halves(width)
    answer = x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * scale
    return {"x": x, "scale": scale}, {"epsilon": epsilon}, answer


def rope(dice: Dice) -> Case:
    batch, tokens, pairs = dice.pick(1, 3), dice.pick(1, 7), dice.pick(1, 3, 4, 12)
    x = dice.halves(batch, dice.pick(1, 5), tokens, 2 * pairs + dice.pick(0, 0, 1, 4))
    base, interleaved = dice.pick(10000, 500000), dice.pick(False, True)
    positions = dice.generator.integers(50000, size=dice.pick((tokens,), (batch, tokens)))
    angles = positions.reshape(-1, 1, tokens, 1) * float(base) ** (-np.arange(pairs) / pairs)
    first, second = ((slice(0, 2 * pairs, 2), slice(1, 2 * pairs, 2)) if interleaved else
                     (slice(0, pairs), slice(pairs, 2 * pairs)))
    turned = (x[..., first] + 1j * x[..., second]) * np.exp(1j * angles)
    answer = x.copy()
    answer[..., first], answer[..., second] = turned.real, turned.imag
    return ({"x": x, "positions": positions.astype(np.int32)},
            {"base": base, "rotary_dim": 2 * pairs, "interleaved": interleaved}, answer)


def attention(dice: Dice) -> Case:
    batch, kv_heads, sharers = dice.pick(1, 2), dice.pick(1, 2), dice.pick(1, 3)
    queries, keys, dim = dice.pick(1, 5, 70), dice.pick(1, 3, 67, 600), dice.pick(1, 5, 16, 40)
    q = dice.halves(batch, kv_heads * sharers, queries, dim)
    k = dice.halves(batch, kv_heads, keys, dim)
    inputs = {"q": q, "k": k, "v": dice.halves(batch, kv_heads, keys, dice.pick(dim, 3, 24))}
    causal = dice.pick("none", "top-left", "bottom-right")
    scores = q @ np.repeat(k, sharers, 1).swapaxes(2, 3) / np.sqrt(dim)
    mask = dice.halves(*dice.pick((queries, keys), (batch, 1, 1, keys), scores.shape))
    kind = dice.pick("none", "bool", "float")
    if kind != "none":
        added = np.where(mask > -0.3, mask if kind == "float" else 0, -np.inf)
        inputs["mask"] = added if kind == "float" else added == 0
        scores = scores + added
    if causal != "none":
        diagonal = keys - queries if causal == "bottom-right" else 0
        scores = np.where(np.tri(queries, keys, diagonal, dtype=bool), scores, -np.inf)
    weights = np.exp(scores)
    weights /= np.maximum(weights.sum(-1, keepdims=True), 1e-300)
    return inputs, {"causal": causal}, weights @ np.repeat(inputs["v"], sharers, 1)


def conv2d(dice: Dice) -> Case:
    groups = dice.pick(1, 1, 2, 5)
    channels, filters = dice.pick((1, 1), (1, 2), (3, 5), (8, 12), (17, 70))
    window, strides, dilations = ([dice.pick(*sizes) for _ in range(2)]
                                  for sizes in ((1, 2, 3), (1, 1, 2, 3), (1, 1, 2)))
    paddings = [[dice.pick(0, 1, 3) for _ in range(2)] for _ in range(2)]
    x = dice.halves(dice.pick(1, 2), groups * channels, dice.pick(5, 8), dice.pick(5, 13))
    w, bias = dice.halves(groups * filters, channels, *window), dice.halves(groups * filters)
    spans = [(size - 1) * step + 1 for size, step in zip(window, dilations)]
    patches = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, np.array([[0, 0], [0, 0], *paddings])), tuple(spans), (2, 3))  # type: ignore
    patches = patches[:, :, ::strides[0], ::strides[1], ::dilations[0], ::dilations[1]]
    answer = np.concatenate([np.einsum("ncyxij,mcij->nmyx", *group) for group in
                             zip(np.split(patches, groups, 1), np.split(w, groups))], 1)
    activation, layout = dice.pick("none", "none", "relu6"), dice.pick("nchw", "nhwc")
    answer = answer + bias[:, None, None]
    answer = answer if activation == "none" else np.clip(answer, 0, 6)
    if layout == "nhwc":
        x, w, answer = (array.transpose(0, 2, 3, 1) for array in (x, w, answer))
    return ({"x": x, "w": w, "bias": bias},
            {"strides": strides, "dilations": dilations, "paddings": paddings, "groups": groups,
             "activation": activation, "layout": layout}, answer)


def matmul(dice: Dice) -> Case:
    n, blocks, dtype = dice.pick(1, 5, 35), dice.pick(1, 3, 8, 131), dice.pick("q4_0", "q8_0")
    scales = (dice.halves(n, blocks, 1) / 16).astype(np.float16)
    stored = dice.generator.integers(256, size=(n, blocks, 16 if dtype == "q4_0" else 32))
    codes = (np.concatenate([stored & 15, stored >> 4], 2) - 8 if dtype == "q4_0" else
             stored.astype(np.int8))
    raw = np.concatenate([scales.view(np.uint8), stored.astype(np.uint8)], 2).tobytes()
    a = dice.halves(*dice.pick((1,), (3,), (2, 2)), 32 * blocks)
    return ({"a": a, "b": (dtype, [n, 32 * blocks], raw)}, {"transpose_b": True},
            a @ (scales.astype(np.float64) * codes).reshape(n, -1).T)


OPS: list[Callable[[Dice], Case]] = [cast, silu, gelu, rms_norm, rope, attention, conv2d, matmul]


def saved(values: Any, folder: Path, name: str) -> Json:
    if isinstance(values, tuple):
        (folder / f"{name}.bin").write_bytes(values[2])
        return {"file": f"{name}.bin", "dtype": values[0], "shape": values[1]}
    floats = values.dtype == np.float64
    np.save(folder / f"{name}.npy", values.astype(np.float32) if floats else values)
    is_narrow = values.dtype.kind in "iu" and values.itemsize < 4
    narrow = {"dtype": f"{values.dtype.kind}{8 * values.itemsize}"} if is_narrow else {}
    return {"file": f"{name}.npy", **narrow}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=20, help="cases for each op")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    dice = Dice(options.seed)
    cases = []
    for op in OPS:
        for number in range(options.count):
            name = f"{op.__name__}-{number}"
            inputs, attrs, answer = op(dice)
            cases.append({"name": name, "op": op.__name__, "attrs": attrs,
                          "inputs": {key: saved(values, options.folder, f"{name}-{key}")
                                     for key, values in inputs.items()},
                          "expected": saved(answer, options.folder, name)})
    (options.folder / "numpy.json").write_text(json.dumps({"version": 1, "cases": cases}))


if __name__ == "__main__":
    main()

"""The kernels as a user of Numba or of BLAS would write them. They take the place of a built module's own."""

from __future__ import annotations

import inspect
import math
from typing import Any

import numpy as np
from numba import njit

Array = Any


@njit
def convolve(image: Array, kernel: Array, out: Array) -> None:
    for x, y in np.ndindex(out.shape):
        total = 0
        for s in range(kernel.shape[0]):
            for t in range(kernel.shape[1]):
                total += kernel[s, t] * image[x + s, y + t]
        out[x, y] = total


@njit
def covariance(data: Array, mean: Array, out: Array) -> None:
    rows, columns = data.shape
    mean[:] = data.sum(axis=0) / rows
    for i in range(columns):
        for j in range(i, columns):
            out[i, j] = 0
            for k in range(rows):
                out[i, j] += (data[k, i] - mean[i]) * (data[k, j] - mean[j])


@njit
def relax(grid: Array, spare: Array, steps: int) -> None:
    height, width = grid.shape
    for _ in range(steps):
        for i in range(1, height - 1):
            for j in range(1, width - 1):
                spare[i, j] = 0.25 * (grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1])
        grid, spare = spare, grid


@njit
def mandelbrot() -> Array:
    counts = np.full((600, 800), 400, dtype=np.intc)
    for i, j in np.ndindex(counts.shape):
        x, y, re, im = j / 270.0 - 2.1, i / 270.0 - 1.1, 0.0, 0.0
        for n in range(400):
            re, im = re * re - im * im + x, 2 * re * im + y
            if re * re + im * im > 4:
                counts[i, j] = n
                break
    return counts


@njit
def product(a: Array, b: Array) -> Array:
    c = np.zeros_like(a)
    for i, j in np.ndindex(c.shape):
        for k in range(a.shape[1]):
            c[i, j] += a[i, k] * b[k, j]
    return c


@njit
def distances(points: Array, out: Array) -> None:
    for i, j in np.ndindex(out.shape):
        total = 0.0
        for k in range(points.shape[1]):
            total += (points[i, k] - points[j, k]) ** 2
        out[i, j] = math.sqrt(total)


@njit
def eliminate(a: Array) -> None:
    for k in range(len(a)):
        for i in range(k + 1, len(a)):
            factor = a[i, k] / a[k, k]
            for j in range(k, len(a)):
                a[i, j] -= factor * a[k, j]


@njit
def filtered(signal: Array, taps: Array) -> Array:
    out = np.zeros_like(signal)
    for i in range(len(signal) - len(taps)):
        for k in range(len(taps)):
            out[i] += taps[k] * signal[i + k]
    return out


@njit(error_model="numpy")
def forces(x: Array, y: Array, mass: Array, fx: Array, fy: Array) -> None:
    for i in range(len(x)):
        sx = sy = 0.0
        for j in range(len(x)):
            if i != j:
                dx, dy = x[j] - x[i], y[j] - y[i]
                square = dx * dx + dy * dy
                pull = mass[j] / (square * math.sqrt(square))
                sx, sy = sx + dx * pull, sy + dy * pull
        fx[i], fy[i] = sx, sy


@njit
def diffuse(old: Array, new: Array, rate: float) -> None:
    depth, height, width = old.shape
    for i in range(1, depth - 1):
        for j in range(1, height - 1):
            for k in range(1, width - 1):
                around = old[i - 1, j, k] + old[i + 1, j, k] + old[i, j - 1, k] + old[i, j + 1, k]
                change = around + old[i, j, k - 1] + old[i, j, k + 1] - 6.0 * old[i, j, k]
                new[i, j, k] = old[i, j, k] + np.float32(rate) * change


@njit
def histogram(data: Array, counts: Array) -> None:
    for value in data:
        counts[value] += 1


@njit
def matvec(a: Array, x: Array, y: Array) -> None:
    for i in range(len(a)):
        total = 0.0
        for j in range(len(x)):
            total += a[i, j] * x[j]
        y[i] = total


@njit
def running_sums(cells: Array) -> Array:
    for _ in range(60):
        for j in range(cells.shape[1]):
            for i in range(1, cells.shape[0]):
                cells[i, j] += 0.5 * cells[i - 1, j]
    return cells


@njit
def saxpy(a: float, x: Array, y: Array) -> None:
    for i in range(len(x)):
        y[i] = np.float32(a) * x[i] + 0.5 * y[i]


@njit
def shorten(d: Array) -> None:
    for k, i in np.ndindex(d.shape):
        for j in range(len(d)):
            if d[i, k] + d[k, j] < d[i, j]:
                d[i, j] = d[i, k] + d[k, j]


@njit
def multiply(starts: Array, columns: Array, values: Array, x: Array, y: Array) -> None:
    for i in range(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


@njit
def stretch(image: Array, out: Array) -> int:
    bright = 0
    for i in range(image.shape[0]):
        for j in range(image.shape[1]):
            out[i, j] = min(max(2 * np.intc(image[i, j]) - 100, 0), 255)
            bright += image[i, j] > 200
    return bright


def use_numba(module: Any) -> None:
    """Compiles them too, so that Numba's own time is not counted."""
    whole = {
        "filter_pointers": lambda: filtered(module.SIGNAL, module.SIGNAL[100:164]).tobytes(),
        "mandelbrot": lambda: mandelbrot().tobytes(),
        "matmul": lambda: product(module.A, module.B).tobytes(),
        "running_sums": lambda: running_sums(module.CELLS.copy()).tobytes(),
    }
    twins = {name: twin for name, twin in globals().items() if hasattr(twin, "py_func") and hasattr(module, name)}
    if module.__name__ in whole:
        twins = {"work": whole[module.__name__]}
    if not twins:
        raise LookupError("it is no loop over arrays")
    vars(module).update(twins)
    module.work()


def use_njit(module: Any) -> None:
    """Decorates every function of a Python module but `prepare`, and compiles them by one untimed run."""
    for name, found in list(vars(module).items()):
        if inspect.isfunction(found) and name != "prepare":
            setattr(module, name, njit(found))
    module.work(*module.prepare())


def use_blas(module: Any) -> None:
    if module.__name__ != "matmul":
        raise LookupError("it is no matrix product")
    module.work = lambda: (module.A @ module.B).tobytes()
    module.work()

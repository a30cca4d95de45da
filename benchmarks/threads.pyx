# cython: cdivision=True
"""Times a compute-bound `prange` on one thread and on two, by the wall clock. Start it with `pyrolith run`."""

import time

from cython.parallel import prange


cdef long collatz_steps(long number) noexcept nogil:
    cdef long steps = 0
    while number > 1:
        number = 3 * number + 1 if number % 2 else number // 2
        steps += 1
    return steps


def timed(int threads):
    cdef long number, total = 0
    start = time.perf_counter()
    for number in prange(1_000_000, nogil=True, num_threads=threads, schedule="dynamic", chunksize=1000):
        total += collatz_steps(number)
    return time.perf_counter() - start, total


runs = [(timed(1), timed(2)) for _ in range(15)]
(one, total), (two, other_total) = map(min, zip(*runs))
assert total == other_total
print(f"one thread {one:.3f} s, two threads {two:.3f} s: {one / two:.2f}x")

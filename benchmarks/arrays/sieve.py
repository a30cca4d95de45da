"""The primes up to a limit."""

import numpy as np


def prepare():
    return (3_000_000,)


def work(limit):
    is_prime = np.ones(limit, dtype=np.bool_)
    is_prime[:2] = False
    n = 2
    while n * n < limit:
        if is_prime[n]:
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
        n += 1
    return is_prime

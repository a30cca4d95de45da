"""A table-driven CRC of blocks of bytes."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(0, 256, (500, 4000), dtype=np.uint8), dice.integers(0, 2**32, 256, dtype=np.uint32))


def work(blocks, table):
    sums = np.empty(len(blocks), np.uint32)
    for n, block in enumerate(blocks):
        crc = np.uint32(0xFFFFFFFF)
        for byte in block:
            crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
        sums[n] = crc
    return sums

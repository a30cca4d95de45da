"""Conway's game of life, on a torus."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(0, 2, (200, 200), dtype=np.uint8), 10)


def work(board, steps):
    height, width = board.shape
    for _ in range(steps):
        following = np.zeros_like(board)
        for y in range(height):
            for x in range(width):
                alive = 0
                for dy in (-1, 0, 1):
                    for dx in (-1, 0, 1):
                        if dx != 0 or dy != 0:
                            alive += board[(y + dy) % height, (x + dx) % width]
                if alive == 3 or (alive == 2 and board[y, x]):
                    following[y, x] = 1
        board = following
    return board

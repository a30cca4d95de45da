"""Distances in a maze, by a search in breadth."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.random((700, 700)) < 0.25,)


def work(walls):
    height, width = walls.shape
    distance = np.full((height, width), -1, np.int32)
    queue = np.empty((height * width, 2), np.int32)
    queue[0, 0] = queue[0, 1] = height // 2
    distance[height // 2, height // 2] = head = 0
    tail = 1
    while head < tail:
        y, x = queue[head]
        head += 1
        for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            ny, nx = y + dy, x + dx
            if 0 <= ny < height and 0 <= nx < width and not walls[ny, nx] and distance[ny, nx] < 0:
                distance[ny, nx] = distance[y, x] + 1
                queue[tail, 0], queue[tail, 1] = ny, nx
                tail += 1
    return distance

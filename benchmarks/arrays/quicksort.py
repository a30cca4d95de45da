"""A recursive sort in place."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.random(100_000),)


def partition(values, low, high):
    pivot, place = values[high], low
    for i in range(low, high):
        if values[i] < pivot:
            values[i], values[place] = values[place], values[i]
            place += 1
    values[place], values[high] = values[high], values[place]
    return place


def sort(values, low, high):
    if low < high:
        middle = partition(values, low, high)
        sort(values, low, middle - 1)
        sort(values, middle + 1, high)


def work(values):
    sort(values, 0, len(values) - 1)
    return values

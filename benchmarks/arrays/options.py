"""Prices of options, from the math module's functions."""

import math

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.uniform(50, 150, 200_000), dice.uniform(0.1, 2, 200_000))


def normal(x):
    return 0.5 * (1.0 + math.erf(x / math.sqrt(2.0)))


def work(prices, years):
    values = np.empty(prices.size)
    for i in range(prices.size):
        spread = 0.2 * math.sqrt(years[i])
        d = (math.log(prices[i] / 100.0) + 0.05 * years[i]) / spread
        values[i] = prices[i] * normal(d) - 100.0 * math.exp(-0.03 * years[i]) * normal(d - spread)
    return values

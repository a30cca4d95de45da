"""Heat that spreads through a plate. These are plain loops over NumPy's arrays, with no decorator."""

import numpy as np
from numpy.typing import NDArray


def spread(plate: NDArray[np.float64], steps: int) -> NDArray[np.float64]:
    """Each cell moves towards the mean of its neighbours. The edges keep their temperature."""
    height, width = plate.shape
    old, new = plate.copy(), plate.copy()
    for _ in range(steps):
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                around = old[y - 1, x] + old[y + 1, x] + old[y, x - 1] + old[y, x + 1]
                new[y, x] = 0.2 * (old[y, x] + around)
        old, new = new, old
    return old


def count_above(plate: NDArray[np.float64], limit: float) -> int:
    count = 0
    for row in plate:
        for cell in row:
            if cell > limit:
                count += 1
    return count

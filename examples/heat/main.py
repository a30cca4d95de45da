"""Usage: python main.py [STEPS]. Run it before and after `pyrolith build heat.py`."""

import sys

import heat
import numpy as np

plate = np.zeros((100, 100))
plate[0] = 100.0
plate = heat.spread(plate, int(sys.argv[1]) if sys.argv[1:] else 500)
print(f"{heat.count_above(plate, 20.0)} cells are above 20 degrees, and the mean is {plate.mean()}")

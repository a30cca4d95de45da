"""The plug-in for coverage.py."""

from pyrolith.coverage import coverage_init as coverage_init

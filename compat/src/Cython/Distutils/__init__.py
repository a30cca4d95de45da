"""A `build_ext` that compiles Cython sources, and an extension that can carry options for it."""

from Cython.Distutils.build_ext import build_ext as build_ext
from Cython.Distutils.extension import Extension as Extension

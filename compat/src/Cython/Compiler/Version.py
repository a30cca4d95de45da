"""The version of the language, where build scripts look for it."""

from Cython import __version__

version = __version__

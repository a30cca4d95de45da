"""The template language from which projects generate their Cython sources."""

from Cython.Tempita._loops import looper
from Cython.Tempita._syntax import TemplateError
from Cython.Tempita._template import Template, bunch, sub

__all__ = ["Template", "TemplateError", "bunch", "looper", "sub"]

"""The older `build_ext`, whose subclasses ask for the C of an extension themselves."""

from typing import Any

from Cython.Distutils.build_ext import build_ext


class old_build_ext(build_ext):
    def cython_sources(self, sources: list[str], extension: Any) -> list[str]:
        """Translates the Cython source among these, and gives the files to compile."""
        converted = self.converted(extension, sources)
        vars(extension).update(vars(converted), sources=extension.sources)
        return list(converted.sources)

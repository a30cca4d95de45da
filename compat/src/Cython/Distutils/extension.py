"""An extension that can carry options for `build_ext`."""

from typing import Any

import setuptools


class Extension(setuptools.Extension):
    """It takes keywords that start with `cython_` too."""

    def __init__(self, name: str, sources: list[str], *arguments: Any, **keywords: Any) -> None:
        own = {key: keywords.pop(key) for key in list(keywords) if key.startswith("cython_")}
        super().__init__(name, sources, *arguments, **keywords)
        vars(self).update(own)

"""What pure Python mode imports when it runs uncompiled. `python -m cython` is the `cython` command."""

import sys

from Cython import Shadow

if __name__ == "__main__":
    from Cython.Compiler.Main import setuptools_main

    setuptools_main()
else:
    sys.modules[__name__] = Shadow
    Shadow.add_submodules(__name__)

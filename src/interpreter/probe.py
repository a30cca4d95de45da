"""Prints what the compiler needs to know of this interpreter. Any Python must be able to run it."""

import json
import platform
import sys
import sysconfig

paths = sysconfig.get_paths()
facts = {
    "implementation": platform.python_implementation(),
    "version": sys.version_info[:3],
    "cpu": platform.machine() if sys.maxsize > 2**32 else "a 32-bit CPU",
    "suffix": sysconfig.get_config_var("EXT_SUFFIX") or "",
    "include_folders": sorted({paths["include"], paths["platinclude"]}),
    "is_debug": hasattr(sys, "gettotalrefcount"),
    "is_free_threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
}
print(json.dumps(facts))

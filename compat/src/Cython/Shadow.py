"""The `cython` module at run time. Declarations do nothing, and C values are Python's."""

import builtins
import contextlib
import dataclasses as dataclasses
import functools
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from Cython import __version__ as __version__
from Cython._values import CType, Pointer, Record, const, pointer
from Cython._values import array as array

compiled = False
NULL = Pointer([])
volatile = const

INTEGERS = "char schar uchar short sshort ushort int sint uint long slong ulong longlong slonglong ulonglong"
BASES: dict[str, Callable[..., object]] = {
    **dict.fromkeys(f"{INTEGERS} Py_ssize_t Py_hash_t size_t ssize_t ptrdiff_t".split(), builtins.int),
    **dict.fromkeys(["float", "double", "longdouble"], builtins.float),
    **dict.fromkeys(["complex", "floatcomplex", "doublecomplex", "longdoublecomplex"], builtins.complex),
    **dict.fromkeys(["Py_UCS4", "Py_UNICODE", "void", "Py_tss_t"], lambda value=None: value),
    **dict.fromkeys(["integral", "floating", "numeric"], lambda value=0: value),
    "bint": bool,
}
TYPES = {name: CType(name, convert) for name, convert in BASES.items()}
PYTHON_TYPES = {
    "py_int": int,
    "py_long": int,
    "py_float": float,
    "py_complex": complex,
    "unicode": str,
    "basestring": str,
}

MARKS = """cfunc ccall cclass inline final internal no_gc no_gc_clear ufunc nogil gil with_gil critical_section locals
returns exceptval freelist trashcan collection_type cname""".split()
DIRECTIVES = """allow_none_for_extension_args always_allow_keywords annotation_typing auto_cpdef auto_pickle binding
boundscheck c_api_binop_methods c_compile_guard callspec cdivision cdivision_warnings cpow cpp_locals embedsignature
fast_getattr float_contract float_reassociate infer_types initializedcheck iterable_coroutine legacy_implicit_noexcept
linetrace nonecheck optimize overflowcheck profile remove_unreachable show_performance_hints test_assert_path_exists
test_fail_if_path_exists type_version_tag unraisable_tracebacks warn wraparound""".split()
TAKE_ARGUMENTS = {"locals", "returns", "exceptval", *DIRECTIVES}


class Inert(contextlib.nullcontext[None]):
    """A decorator or a context manager, with or without arguments, that does nothing."""

    def __init__(self, takes_arguments: bool) -> None:
        super().__init__()
        self.takes_arguments = takes_arguments

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        is_definition = len(arguments) == 1 and (callable(arguments[0]) or hasattr(arguments[0], "__get__"))
        return arguments[0] if is_definition and not self.takes_arguments else Inert(False)

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


def __getattr__(name: str) -> Any:
    prefix, _, base = name.partition("_")
    if name in TYPES or name in PYTHON_TYPES:
        return TYPES.get(name) or PYTHON_TYPES[name]
    if name in MARKS or name in DIRECTIVES:
        return Inert(name in TAKE_ARGUMENTS)
    if prefix in ("p", "pp", "ppp", "const") and base:
        return (
            const(__getattr__(base)) if prefix == "const" else pointer(__getattr__(f"{prefix[1:]}_{base}".lstrip("_")))
        )
    raise AttributeError(f"module 'cython' has no attribute '{name}'")


total_ordering = functools.total_ordering
pymutex = pythread_type_lock = threading.Lock


def cast(kind: Any, value: Any, typecheck: bool = False) -> Any:
    if isinstance(kind, CType):
        return kind(value)
    if isinstance(kind, type) and value is not None and not isinstance(value, kind):
        if typecheck:
            raise TypeError(f"Expected {kind.__name__}, got {type(value).__name__}")
        return kind(value) if kind in (int, float, complex, bool) else value
    return value


def declare(kind: Any = None, *value: Any, **keywords: Any) -> Any:
    if "value" in keywords and kind is not None:
        value = (keywords["value"],)
    return cast(kind, *value) if value else kind() if isinstance(kind, CType) else None


def struct(**members: Any) -> CType:
    return CType("struct", functools.partial(Record, members))


union = struct


def typedef(kind: Any, name: str | None = None) -> Any:
    return kind


def fused_type(*kinds: Any) -> CType:
    return TYPES["numeric"]


def typeof(value: object) -> str:
    return type(value).__name__


def sizeof(value: object) -> int:
    """Nothing has a size until it is compiled."""
    return 1


def address(value: object) -> Pointer:
    return Pointer([value])


def cmod(left: Any, right: Any) -> Any:
    remainder = abs(left) % abs(right)
    return -remainder if left < 0 else remainder


def cdiv(left: Any, right: Any) -> Any:
    return (left - cmod(left, right)) // right


def likely(value: Any) -> Any:
    return value


unlikely = likely


def _prange(start: int, stop: int | None = None, step: int = 1, **options: object) -> Iterator[int]:
    return iter(range(start) if stop is None else range(start, stop, step))


class _Declarations(ModuleType):
    """A module of `cython.cimports`. Its names exist only in compiled code."""

    __path__: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return importlib.import_module(f"{self.__name__}.{name}".split(".cimports.")[1])
        except ImportError:
            raise AttributeError(f"{self.__name__}.{name} exists only in compiled code") from None


def add_submodules(package: str) -> None:
    """Makes `cython.parallel` and the like importable."""
    parallel = ModuleType(f"{package}.parallel")
    vars(parallel).update(prange=_prange, parallel=Inert(True), threadid=lambda: 0)
    operator = ModuleType(f"{package}.operator")
    vars(operator).update(dereference=lambda pointer: pointer[0], address=address)
    modules = {"parallel": parallel, "operator": operator, "dataclasses": dataclasses}
    modules |= {name: _Declarations(f"{package}.{name}") for name in ("cimports", "cimports.libc")}
    modules["cimports.libc.math"] = math = ModuleType(f"{package}.cimports.libc.math")
    python_math = vars(importlib.import_module("math"))
    vars(math).update({name: value for name, value in python_math.items() if not name.startswith("_")})
    vars(math).update(M_PI=math.pi, M_E=math.e, INFINITY=math.inf, NAN=math.nan)
    for name, module in modules.items():
        sys.modules[f"{package}.{name}"] = module
        parent, _, last = f"{package}.{name}".rpartition(".")
        setattr(sys.modules[parent], last, module)

"""The parser's oracle: CPython's `ast` in the canonical form of `frontend/src/dump.rs`.

Each line of standard input is a request, and gets one line in reply. Bytes travel in hexadecimal.

    minor               the minor version of this interpreter
    library             the folder of its standard library
    dump SOURCE         `ok TREE`, `refused MESSAGE`, or `failed MESSAGE` if CPython itself breaks
    decode CODEC BYTES  `ok UTF8` or `refused MESSAGE`

The form holds every field and position of `ast.dump(tree, include_attributes=True)`, except:

- `ctx`, which follows from where an expression stands, and type comments, which are off.
- In a format specifier, empty constants, the seams between constants, and the position of a specifier that is
  only text. These vary between patch releases and change nothing at run time.
- In Python 3.11, the positions inside the fields of an f-string that spans lines, which can be wrong there.
"""

import ast
import struct
import sys
import sysconfig
import warnings
from typing import Any
from urllib.parse import quote_from_bytes

OPERATOR_NAMES = {
    "UAdd": "Plus",
    "USub": "Minus",
    "Sub": "Subtract",
    "Mult": "Multiply",
    "MatMult": "MatrixMultiply",
    "Div": "Divide",
    "FloorDiv": "FloorDivide",
    "Mod": "Modulo",
    "Pow": "Power",
    "LShift": "ShiftLeft",
    "RShift": "ShiftRight",
    "BitAnd": "And",
    "BitOr": "Or",
    "BitXor": "Xor",
    "Lt": "Less",
    "LtE": "LessOrEqual",
    "Eq": "Equal",
    "NotEq": "NotEqual",
    "Gt": "Greater",
    "GtE": "GreaterOrEqual",
}

# The last field of each of these classes, which older versions lack, and its value there.
NEWER_FIELDS = {
    "FunctionDef": ("type_params", "[]"),
    "AsyncFunctionDef": ("type_params", "[]"),
    "ClassDef": ("type_params", "[]"),
    "TypeVar": ("default_value", "-"),
    "ParamSpec": ("default_value", "-"),
    "TypeVarTuple": ("default_value", "-"),
    "Import": ("is_lazy", "0"),
    "ImportFrom": ("is_lazy", "0"),
}


def quoted(value: str | bytes) -> str:
    data = value.encode("utf-8", "surrogatepass") if isinstance(value, str) else value
    return f"'{quote_from_bytes(data, safe='')}'"


def constant(value: object) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return str(value)
        case int():
            return hex(value)
        case float():
            return "f" + struct.pack(">d", value).hex()
        case complex():
            return "j" + struct.pack(">dd", value.real, value.imag).hex()
        case str():
            return quoted(value)
        case bytes():
            return "b" + quoted(value)
    return repr(value)


def format_spec(spec: Any, positions: bool) -> str:
    parts: list[Any] = []
    for part in spec.values if isinstance(spec, ast.JoinedStr) else [spec]:
        if not isinstance(part, ast.Constant):
            parts.append(part)
        elif part.value and parts and isinstance(parts[-1], ast.Constant):
            last: Any = parts[-1]
            last.value += part.value
            last.end_lineno, last.end_col_offset = part.end_lineno, part.end_col_offset
        elif part.value:
            parts.append(part)
    if all(isinstance(part, ast.Constant) for part in parts):
        return quoted("".join(part.value for part in parts))
    spec.values = parts
    return dump(spec, positions)


def field(node: Any, name: str, positions: bool) -> str:
    value = getattr(node, name)
    if name == "format_spec" and value is not None:
        return format_spec(value, positions)
    if name == "value" and isinstance(node, ast.MatchSingleton):
        return constant(value)
    if name == "value" and isinstance(node, ast.FormattedValue) and sys.version_info < (3, 12):
        return dump(value, positions and node.lineno == node.end_lineno)
    return dump(value, positions)


def dump(node: Any, positions: bool = True) -> str:
    if isinstance(node, list):
        return f"[{' '.join([dump(item, positions) for item in node])}]"
    if not isinstance(node, ast.AST):
        return str(node) if isinstance(node, int) else constant(node)
    kind = type(node).__name__
    if isinstance(node, (ast.operator, ast.unaryop, ast.boolop, ast.cmpop)):
        return OPERATOR_NAMES.get(kind, kind)
    if isinstance(node, ast.Constant):
        fields = [(node.kind or "") + constant(node.value)]
    else:
        fields = [field(node, name, positions) for name in node._fields if name not in ("ctx", "type_comment")]
    if kind in NEWER_FIELDS and NEWER_FIELDS[kind][0] not in node._fields:
        fields.append(NEWER_FIELDS[kind][1])
    place = "@{lineno}:{col_offset}-{end_lineno}:{end_col_offset}" if positions and node._attributes else ""
    return f"{kind}{place.format_map(vars(node))}({' '.join(fields)})"


def answer(request: list[str]) -> str:
    match request:
        case ["minor"]:
            return str(sys.version_info.minor)
        case ["library"]:
            return sysconfig.get_path("stdlib")
        case ["dump", source]:
            try:
                tree = ast.parse(bytes.fromhex(source))
            except (SyntaxError, ValueError, SystemError) as error:
                is_broken = isinstance(error, SystemError) or "is required for" in str(error)
                return f"{'failed' if is_broken else 'refused'} {error!a}"
            return "ok " + dump(tree.body)
        case ["decode", codec, data]:
            try:
                return "ok " + bytes.fromhex(data).decode(codec).encode().hex()
            except (LookupError, ValueError) as error:
                return f"refused {error!a}"
    raise ValueError(f"unknown request: {request[0]}")


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(100_000)
    for line in sys.stdin:
        print(answer(line.removesuffix("\n").split(" ")), flush=True)


if __name__ == "__main__":
    main()

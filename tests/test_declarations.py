"""The bundled declarations: they must agree with the real headers, and mean what they mean in Cython."""

import re
import shutil

import pytest
from harness import BACKENDS, PYTHONS, ROOT, evaluate, minor_version, pyrolith, run, sample, write

INCLUDE = ROOT / "frontend/include"
BEHAVIOUR = ROOT / "tests/declarations/behaviour.pyx"
# Their functions are called with no header, so each declaration must be exactly that of C.
CALLED_DIRECTLY = ("libc.math", "libc.stdlib", "libc.string")
BUILT_IN = {
    *("const", "signed", "unsigned", "void", "char", "short", "int", "long", "float", "double", "complex", "bint"),
    *("size_t", "ssize_t", "ptrdiff_t", "Py_ssize_t", "Py_UCS4", "Py_UNICODE", "Py_buffer", "Py_complex", "Py_tss_t"),
    *("object", "type"),
}
# The C back end is the slowest, so it comes last and gets the fewest turns.
TURNS = [
    pytest.param(python, backend, id=f"3.{minor_version(python)}-{backend}")
    for python, backend in sample(PYTHONS, sorted(BACKENDS, key=lambda name: name == "c"))
]


def exists(comment, minor):
    if version := re.match(r"# (Since|Before) 3\.(\d+)", comment):
        return (minor >= int(version[2])) == (version[1] == "Since")
    return not comment.startswith(("# Removed", "# Not on Linux", "# In a library of its own"))


def declarations(path, minor):
    """Each line that holds for the version, with the lines that open the blocks around it."""
    text = re.sub(r",\n +", ", ", re.sub(r' *""".*?"""\n', "", path.read_text(), flags=re.DOTALL))
    blocks, is_present = {}, True
    for line in text.splitlines():
        code, depth = line.strip(), len(line) - len(line.lstrip())
        if not code or code.startswith("#"):
            is_present = not code or (is_present and exists(code, minor))
            continue
        blocks = {outer: opener for outer, opener in blocks.items() if outer < depth}
        if is_present and code not in ("pass", "@property"):
            yield list(blocks.values()), code
        blocks[depth] = code


def declared_names(code):
    if pointer := re.search(r"\(\*(\w+)\)", code):
        return [pointer[1]]
    return [re.findall(r"\w+", part)[-1] for part in re.sub(r'".*"|\[.*\]|\(.*| = .*', "", code).split(",")]


class Probe:
    """Source that uses every declaration of C. Only its comparisons run; the rest is compiled and linked."""

    def __init__(self, minor):
        self.cimports, self.prototypes, self.real, self.uses, self.comparisons = [], [], [], [], []
        self.variables = {}
        for path in sorted(set(INCLUDE.rglob("*.pxd")) - set(INCLUDE.glob("libcpp/*"))):
            self.module = ".".join(path.relative_to(INCLUDE).with_suffix("").parts).removesuffix(".__init__")
            self.alias = self.module.replace(".", "_")
            self.cimports.append(f"cimport {self.module} as {self.alias}")
            self.uses.append(f"def use_{self.alias}():\n    pass")
            for blocks, code in declarations(path, minor):
                self.add(blocks, code)

    def add(self, blocks, code):
        owner = blocks[-1] if blocks else ""
        if owner.startswith("cdef extern") or (not blocks and code.startswith("cdef inline")):
            self.add_top_level(code.removeprefix("cdef inline "))
        elif re.match(r"(ctypedef )?enum", owner):
            self.uses += [f"    {self.alias}.{name}" for name in declared_names(code)]
        elif record := re.match(r"(?:ctypedef )?(struct|union|class) (?:\S+ as |\w+\.)?(\w+)", owner):
            holder = self.variable(record[2] if record[1] == "class" else f"{record[2]} *", is_declared_here=True)
            self.uses += [f"    {holder}.{name}" for name in declared_names(code)]

    def add_top_level(self, code):
        if number := re.fullmatch(r"ctypedef ([a-z ]*(?:char|short|int|long|size_t)) (\w+_t)", code):
            ours, real = f"{self.alias}.{number[2]}", f"real_{self.alias}_{number[2]}"
            # The first is really a pointer, and the second is unsigned on some targets.
            if number[2] not in ("timer_t", "wchar_t"):
                self.real.append(f'ctypedef {number[1]} {real} "{number[2]}"')
                self.comparisons.append(f"(sizeof({ours}), <{ours}>-1 < 0) == (sizeof({real}), <{real}>-1 < 0)")
        elif re.match(r"ctypedef|struct|union|enum", code):
            pass
        elif constant := re.fullmatch(r'const (.*) ([A-Z]\w+) "[-\d].*"', code):
            self.real.append(f'{self.qualified(constant[1])} real_{constant[2]} "{constant[2]}"')
            self.comparisons.append(f"{self.alias}.{constant[2]} == real_{constant[2]}")
        elif function := re.match(r"(.*?)(\w+) *\((.*)\)", re.sub(r'"[^"]*"', "", code)):
            result, name, parameters = function.groups()
            self.uses.append(f"    {self.alias}.{name}({', '.join(self.arguments(parameters))})")
            if self.module in CALLED_DIRECTLY and not re.match("is|signbit|fpclassify", name):
                self.prototypes.append(f"{result}({name})({parameters});")
        else:
            self.uses += [f"    {self.alias}.{name}" for name in declared_names(code)]

    def arguments(self, parameters):
        for parameter in re.sub(r"\w+ \(\*\w+\)\([^)]*\)", "callback", parameters).split(", "):
            if parameter == "callback":
                yield "NULL"
            elif parameter not in ("", "...") and "=" not in parameter:
                yield self.variable(re.sub(r" ?\w+$", "", parameter) or "object")

    def qualified(self, spelling):
        return re.sub(r"\w+", lambda word: word[0] if word[0] in BUILT_IN else f"{self.alias}.{word[0]}", spelling)

    def variable(self, spelling, is_declared_here=False):
        spelling = f"{self.alias}.{spelling}" if is_declared_here else self.qualified(spelling)
        return self.variables.setdefault(spelling, f"v{len(self.variables)}")

    def source(self):
        lines = [*self.cimports, "cdef extern from *:", '    """', *self.prototypes, '    """']
        lines += [f"    {line}" for line in self.real]
        lines += [f"cdef {spelling} {name}" for spelling, name in self.variables.items()]
        lines += [*self.uses, "wrong = []"]
        lines += [f"if not {comparison}: wrong.append({comparison!r})" for comparison in self.comparisons]
        return "\n".join(lines) + "\n"


@pytest.mark.parametrize(("python", "backend"), TURNS)
def test_the_declarations_agree_with_the_headers(here, python, backend):
    probe = Probe(minor_version(python))
    assert len(probe.uses) > 2000 and len(probe.comparisons) > 100 and len(probe.prototypes) > 200
    write(here, {"probe.pyx": probe.source()})
    pyrolith("build", "probe.pyx", "--backend", backend, "-O0", python=python)
    assert evaluate("import probe; print(probe.wrong)", python) == "[]"


@pytest.mark.parametrize(("python", "backend"), TURNS)
def test_errors_references_and_helpers_behave(here, python, backend):
    for path in (BEHAVIOUR, ROOT / "tests/cython/checks.pxi"):
        shutil.copy(path, here)
    pyrolith("build", BEHAVIOUR.name, "--backend", backend, python=python)
    variables = {"PYTHONMALLOC": "debug", "OMP_SCHEDULE": "guided,7"}
    lines = run(python, ROOT / "tests/support.py", BEHAVIOUR.stem, env=variables).stdout.splitlines()
    cases = re.findall(r"^def (case_\w+)", BEHAVIOUR.read_text(), re.MULTILINE)
    assert lines == [".so", *(f"== {case}" for case in cases)], "\n".join(lines)


def test_a_star_brings_no_name_that_it_does_not_bring_in_cython(here):
    own = ["Py_BuildValue", "PySlice_New", "PyErr_NoMemory", "fileno", "isless", "clock_gettime", "ONLY_BY_NAME"]
    source = "".join(f"from {module} cimport *\n" for module in ("cpython.list", "libc.stdio", "libc.math", "openmp"))
    source += "".join(f"{name} = 1\n" for name in own) + f"print({' + '.join(own)}, PyList_Size([0]))\n"
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "7 1"


@pytest.mark.parametrize(
    "source",
    [
        "from cpython.unicode cimport PyUnicode_EncodeUTF8",
        "from cpython.ref cimport PyList_New, PySlice_New, Py_BuildValue",
        "from cpython.buffer cimport Py_buffer as view\ncdef view v\nv.len = 1",
        "from cpython.type cimport type\nfrom cpython cimport list\ncdef list kinds = [type(1)]",
        "cimport cpython.slice\ncimport cpython\ncpython.slice.PySlice_Check(cpython.PyList_New(0))",
        "cimport libc\nfrom posix cimport types\ncdef types.pid_t pid",
    ],
)
def test_a_name_is_found(here, source):
    write(here, {"m.pyx": source + "\n"})
    pyrolith("check", "m.pyx")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("from cpython.list cimport PyList_Missing", "'cpython.list' declares no 'PyList_Missing'"),
        ("cimport cpython.missing", "cannot find the file 'cpython/missing.pxd'"),
        ("from cpython.number cimport PyNumber_Divide\nPyNumber_Divide(1, 2)", "PyNumber_Divide"),
        ("from cpython.mem cimport *\nwith nogil: PyMem_RawFree(NULL)\nwith nogil: PyMem_Free(NULL)", "needs the GIL"),
    ],
)
def test_a_wrong_use_is_reported_at_its_line(here, source, message):
    write(here, {"m.pyx": source + "\n"})
    said = pyrolith("build", "m.pyx", "--backend", "cranelift", status=1).stderr
    assert message in said.splitlines()[0] and f"m.pyx:{len(source.splitlines())}:" in said, said

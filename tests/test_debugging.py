"""What gdb, perf, py-spy and a browser make of compiled code."""

import html
import json
import os
import re
import sys

import pytest
from harness import BACKENDS, PYTHONS, minor_version, needs, pyrolith, run, write

NATIVE = BACKENDS[:-1]

TYPED = """\
cdef struct Point:
    double x
    int tags[2]

cdef double scaled(double value, int factor, object label):
    cdef Point point = Point(value, [factor, 7])
    cdef Point *pointer = &point
    cdef double result = value * factor
    result += 1
    return result

def work(double[:] items, name):
    cdef long count = items.shape[0]
    total = scaled(items[1], count, name)
    return total
"""

PLAIN = """\
class Cart:
    def total(self, price):
        nothing = None
        twice = price * 2
        return twice

def spin(seconds, clock):
    end, x = clock() + seconds, 0.5
    while clock() < end:
        for i in range(100_000):
            x = x * 0.5 + i
"""


def gdb(code, *commands, python=sys.executable):
    options = [word for command in ["set breakpoint pending on", *commands] for word in ("-ex", command)]
    quiet = ["-nx", "-batch", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off"]
    done = run("gdb", *quiet, *options, "--args", python, "-c", code, status=None)
    if "ptrace" in done.stderr:
        pytest.skip("this system lets no process trace another")
    return done.stdout + done.stderr


@needs("gdb")
@pytest.mark.parametrize("backend", NATIVE)
def test_gdb_steps_through_typed_code_and_prints_its_variables(here, backend):
    write(here, {"src/m.pyx": TYPED})
    pyrolith("build", "src/m.pyx", "-g", "-O0", "--backend", backend, "-o", ".")
    trial = "import array, m; m.work(array.array('d', [1, 2.5, 3]), None)"
    steps = ["break m.pyx:9", "run", "bt 2", "p result", "next", "p result", "p *pointer", "p label == &_Py_NoneStruct"]
    said = gdb(trial, *steps, "up", "p count", "p items.shape", "p items.data[2]")
    assert re.search(r"#0 +scaled \(value=2.5, factor=3, label=.*\) at src/m.pyx:9", said), said
    assert re.search(r"#1 .* work \(items=.*, name=.*\) at src/m.pyx:14", said), said
    assert "10\t    return result" in said, said
    values = re.findall(r"^\$\d+ = (.*)", said, re.MULTILINE)
    assert values == ["7.5", "8.5", "{x = 2.5, tags = {3, 7}}", "1", "3", "{3}", "3"], said


@needs("gdb")
@pytest.mark.parametrize(
    ("python", "backend"),
    [(PYTHONS[0], backend) for backend in BACKENDS]
    + [(python, backend) for python in PYTHONS[1:] if minor_version(python) == 14 for backend in NATIVE],
)
def test_gdb_steps_through_python_source(here, python, backend):
    write(here, {"m.py": PLAIN})
    pyrolith("build", "m.py", "-g", "-O0", "--backend", backend, python=python)
    steps = ["break m.py:4", "run", "bt 1", "p nothing == &_Py_NoneStruct", "p ((double *) price)[2]", "next"]
    said = gdb("import m; m.Cart().total(1.5)", *steps, python=python)
    assert "4\t        twice = price * 2" in said and "5\t        return twice" in said, said
    if backend != "c":
        assert re.search(r"#0 +Cart.total \(self=.*, price=.*\) at m.py:4", said), said
        assert re.findall(r"^\$\d+ = (.*)", said, re.MULTILINE) == ["1", "1.5"], said


@needs("gdb")
@pytest.mark.parametrize("backend", NATIVE)
def test_gdb_finds_its_way_in_optimized_code(here, backend):
    write(here, {"m.pyx": TYPED})
    pyrolith("build", "m.pyx", "-g", "--backend", backend)
    said = gdb(
        "import array, m; m.work(array.array('d', [1, 2.5, 3]), None)", "break m.pyx:14", "run", "bt 1", "p count"
    )
    assert re.search(r"#0 .*work \(.*\) at m.pyx:14", said) and "$1 = 3" in said, said


def test_line_directives_keep_an_odd_path_as_text(here):
    write(here, {'a"b??/m.py': PLAIN})
    assert '#line 4 "a\\042b\\077\\077/m.py"' in pyrolith("emit", 'a"b??/m.py', "--format", "c", "-g").stdout
    assert "#line" not in pyrolith("emit", 'a"b??/m.py', "--format", "c").stdout


SPIN = [sys.executable, "-c", "import m, time; m.spin(0.5, time.process_time)"]


@needs("perf")
@pytest.mark.parametrize("backend", NATIVE)
def test_perf_shows_source_names(here, backend):
    write(here, {"m.py": PLAIN})
    pyrolith("build", "m.py", "-g", "--backend", backend)
    record = ["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u"]
    if run(*record, "-o", "perf.data", "true", status=None).returncode:
        pytest.skip("this system allows no performance events")
    run(*record, "-o", "perf.data", *SPIN)
    assert "m:spin" in run("perf", "report", "-i", "perf.data", "--stdio", "--sort", "symbol").stdout


@needs("py-spy")
def test_py_spy_shows_source_names_and_lines(here):
    write(here, {"m.py": PLAIN})
    pyrolith("build", "m.py")
    done = run("py-spy", "record", "--format", "raw", "--output", "samples", "--", *SPIN, status=None)
    if "ermission" in done.stderr:
        pytest.skip("this system lets no process read another")
    assert re.search(r"spin \(m.py:(9|10|11)\)", (here / "samples").read_text())


ANNOTATED = """\
def total(n):
    result = 0.0
    for i in range(n):
        result += i * 0.5
    return result

def slow(items):
    for item in items:
        print(item.first(), item.second(), "</code><script>document.title = 'broken'</script> &amp;")
"""

PROBE = """<script>
const line = number => document.querySelector(`#L${number}`);
const seen = number => line(number).querySelector("pre").checkVisibility();
const found = {title: document.title, before: seen(4)};
line(4).querySelector("summary").click();
Object.assign(found, {
    after: seen(4),
    listings: [...line(4).querySelectorAll("pre")].map(pre => pre.innerText),
    colors: [4, 9].map(number => getComputedStyle(line(number).querySelector("summary")).backgroundColor),
    source: [...document.querySelectorAll("code")].map(code => code.textContent + "\\n").join(""),
    remarks: [...document.querySelectorAll(".remark")].map(remark => remark.innerText),
    loaded: performance.getEntriesByType("resource").length,
});
document.body.textContent = JSON.stringify(found);
</script>"""


@needs("chromium")
@pytest.mark.parametrize("backend", NATIVE)
def test_the_annotated_page_in_a_browser(here, backend):
    write(here, {"m.py": ANNOTATED})
    pyrolith("annotate", "m.py", "--backend", backend)
    write(here, {"probed.html": (here / "m.html").read_text() + PROBE})
    flags = ["--headless", "--disable-background-networking", f"--user-data-dir={here}/browser"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = run("chromium", *flags, "--dump-dom", (here / "probed.html").as_uri()).stdout
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (found["title"], found["source"], found["loaded"]) == ("m - Pyrolith", ANNOTATED, 0)
    assert (found["before"], found["after"]) == (False, True)
    assert all("mul" in listing for listing in found["listings"]) and len(found["listings"]) == 2
    assert found["colors"] == ["rgba(0, 0, 0, 0)", "rgb(255, 176, 102)"]
    assert any("this loop is typed, for" in remark for remark in found["remarks"])


def test_annotate_never_overwrites_its_source(here):
    write(here, {"m.py": ANNOTATED})
    assert "would overwrite" in pyrolith("annotate", "m.py", "-o", "m.py", status=2).stderr
    assert (here / "m.py").read_text() == ANNOTATED

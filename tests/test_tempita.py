"""`Cython.Tempita`. The expected texts are those that Cython's gives."""

import importlib
import sys

import pytest
from harness import ROOT

TEXTS = {
    "{{n + 1}} {{None}}{{# remark}} {{'a' | str.upper}} {{start_braces}}": "3  A {{",
    "a\n  {{for i, j in [(1, 2), (3, 4)]}}\n{{i}}{{j}}\n  {{endfor}}\nb": "a\n12\n34\nb",
    "{{if n > 2}}a{{elif n > 1:}}b{{else}}c{{endif}}": "b",
    "\n{{py:\nm = n * 2\n}}\n\n{{default m = 0}}\n{{default k = 5}}\n{{m}} {{k}}": "4 5",
    "{{for i in range(9)}}{{if i == 1}}{{continue}}{{elif i == 3}}{{break}}{{endif}}{{i}}{{endfor}}": "02",
    "{{for turn, c in looper('ab')}}{{turn.number}}{{c}}{{if not turn.last}},{{endif}}{{endfor}}": "1a,2b",
    "{{def twice}}{{n}}{{n}}{{enddef}}{{twice}}{{twice()}}": "2222",
}
FAULTS = {
    "a\n{{if n}}": "No {{endif}} at line 2 column 3",
    "{{n": "No }} to finish",
    "n}}": "}} outside expression",
    "{{for i in n}}{{endif}}": "Unexpected endif",
    "{{break}}": "outside of for loop",
    "{{inherit 'base'}}": "does not support 'inherit'",
}


@pytest.fixture
def tempita(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "compat/src")
    yield importlib.import_module("Cython.Tempita")
    for name in [name for name in sys.modules if name.partition(".")[0] == "Cython"]:
        del sys.modules[name]


@pytest.mark.parametrize("template", TEXTS)
def test_a_template_is_filled_in(tempita, template):
    assert tempita.sub(template, n=2) == TEXTS[template]


@pytest.mark.parametrize("template", FAULTS)
def test_a_fault_is_named(tempita, template):
    with pytest.raises(tempita.TemplateError) as caught:
        tempita.sub(template, n=2)
    assert FAULTS[template] in str(caught.value)


def test_a_file_with_names_in_a_dict(tempita, tmp_path):
    (tmp_path / "m.pyx.in").write_text("\n{{kind}} {{other}}")
    template = tempita.Template.from_filename(tmp_path / "m.pyx.in")
    assert template.substitute({"kind": "int", "other": 1}) == "\nint 1"
    with pytest.raises(NameError, match=r"line 2 column 12 in .*m\.pyx\.in"):
        template.substitute(kind="int")

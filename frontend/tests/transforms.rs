//! The tree after each rewriting pass, for a source that gives it work.

use pyrolith_frontend::source::Source;
use pyrolith_frontend::{Options, PythonVersion, check, print_tree};

fn after(pass: &str, text: &str) -> String {
    let options = Options { stop_after: Some(pass.into()), ..Options::new(PythonVersion(13)) };
    let (checked, diagnostics) = check(&Source::new(text.into()), &options);
    let tree = print_tree(&checked.unwrap_or_else(|| panic!("{diagnostics:?}")));
    let warnings: String = diagnostics.iter().map(|warning| format!("warning: {}\n", warning.message)).collect();
    format!("=== {pass}\n{text}---\n{tree}{warnings}\n")
}

const CASES: &[(&str, &str)] = &[
    ("directives", "# cython: cdivision=True\nimport cython\n@cython.boundscheck(False)\ndef f(): pass\n"),
    ("mangle", "class A:\n    def __f(self, __x, __y__): return self.__z\n"),
    ("annotation-text", "from __future__ import annotations\ndef f(x: list[ int ]) -> 1+2: pass\n"),
    ("annotations", "x: int = 1\ndef f():\n    y: Missing = 2\n"),
    ("decorators", "@outer(1)\n@inner\ndef f(): pass\n"),
    ("definitions", "class A(B, flag=1):\n    'doc'\n    def f(self, x=[]): self.x = x\n"),
    ("assignments", "a, b = b, a\nx = y.z = f()\nfirst, *rest = items\n"),
    ("in-place", "f()[g()] += 1\nf().x *= 2\n"),
    ("with", "with a() as x, b():\n    pass\n"),
    ("handlers", "try:\n    f()\nexcept E as error:\n    g(error)\n"),
    ("fold", "x = 2 ** 10 - 1, -1.5, 1 / 0, 'ab' * 2, y in [1, 2], '%s!' % (y,)\n"),
    ("scopes", "def f(x):\n    y = 1\n    return lambda: x + z\n"),
    ("generators", "def f():\n    yield\nasync def g():\n    await f()\n"),
    ("unreachable", "def f():\n    return 1\n    g()\n"),
];

#[test]
fn each_pass_rewrites_its_construct() {
    insta::assert_snapshot!(CASES.iter().map(|(pass, text)| after(pass, text)).collect::<String>());
}

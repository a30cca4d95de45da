//! What a user sees of a bad source: the errors, their rendering, and the limits.

use std::path::Path;

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::diagnostic::render;
use pyrolith_frontend::limits::*;
use pyrolith_frontend::parser::parse;
use pyrolith_frontend::source::Source;

/// Each diagnostic as `line: message`, from a thread with the compiler's stack.
fn diagnostics(text: &str) -> Vec<String> {
    let source = Source::new(text.to_owned());
    let run = move || {
        let (_, diagnostics) = parse(&source, PythonVersion::V3_13);
        diagnostics.iter().map(|it| format!("{}: {}", source.locate(it.span.start).line, it.message)).collect()
    };
    std::thread::Builder::new().stack_size(512 << 20).spawn(run).unwrap().join().unwrap()
}

fn rendered(bytes: &[u8]) -> String {
    let (source, diagnostics) = match Source::decode(bytes, &|codec, _| Err(format!("unknown encoding: {codec}"))) {
        Ok(source) => (source.clone(), parse(&source, PythonVersion::V3_13).1),
        Err(fault) => (fault.0, vec![fault.1]),
    };
    render(&diagnostics, &source, Path::new("dir/m.py"), false)
}

#[test]
fn each_fault_is_reported_once_and_the_next_is_found() {
    for (fault, expected) in [
        ("if a\n    b\nelif c:\n    d\nelse:\n    e", "1: invalid syntax: expected ':', found the end of the line"),
        ("if a:\n    b\nelif c d:\n    e\nelse:\n    f", "3: invalid syntax: expected ':', found a name"),
        ("if a:\nb", "2: expected an indented block after 'if' statement"),
        ("if a:\nelse:\n    b", "2: expected an indented block after 'if' statement"),
        ("def f():\n    if a:", "3: expected an indented block after 'if' statement"),
        ("try:\n    a\nb", "3: expected 'except' or 'finally' block"),
        ("a\n    b\n    c", "2: unexpected indent"),
        ("if a:\n    b\n  c\n  d", "3: unindent does not match any outer indentation level"),
        ("if a:\n        b\n\tc\n\td", "3: inconsistent use of tabs and spaces in indentation"),
        ("a = (1,\nb = 2\nimport c", "1: '(' was never closed"),
        ("print('a)\nb = 2", "1: unterminated string literal"),
        ("f(a,\n  'b,\n  c,\n)", "2: unterminated string literal"),
        ("f(f'{a',\n  b)", "1: f-string: expecting '}'"),
        ("a = [1,\n     2 3,\n     4]", "2: invalid syntax. Perhaps you forgot a comma?"),
        ("match a b:\n    case 1:\n        c", "1: invalid syntax: expected ':', found a name"),
        (
            "match a:\n    case 1 + 2:\n        b\n    case _:\n        c",
            "2: imaginary number required in complex literal",
        ),
        ("@a b\ndef f():\n    c", "1: invalid syntax: expected the end of the line, found a name"),
        ("a = “b”", "1: invalid character '“' (U+201C)"),
        ("a\u{a0}= 1", "1: invalid non-printable character U+00A0"),
        ("a = '\\d'", "1: invalid escape sequence '\\d'"),
    ] {
        let next = format!("{}: cannot assign to function call", fault.lines().count() + 1);
        assert_eq!(diagnostics(&format!("{fault}\nf() = 1\n")), [expected, &next], "{fault}");
    }
}

#[test]
fn the_body_under_a_broken_header_is_checked() {
    let expected = ["1: named arguments must follow bare *", "2: cannot delete literal"];
    assert_eq!(diagnostics("def f(*):\n    del 1\n"), expected);
}

#[test]
fn a_diagnostic_shows_the_place_the_line_and_the_cause() {
    let expected =
        "error: cannot assign to function call\n --> dir/m.py:2:8\n  |\n2 | é = 1; f() = 2\n  |        ^^^\n";
    assert_eq!(rendered("a\r\né = 1; f() = 2".as_bytes()), expected);
}

#[test]
fn undecodable_files_name_the_cause_and_the_place() {
    for (bytes, cause, place) in [
        (&b"a\nb = '\xe9'\n"[..], "byte 0xe9 is not valid UTF-8", "m.py:2:6"),
        (b"a\r\n\0", "null bytes", "m.py:2:1"),
        (b"\xff\xfea\0", "UTF-16", "m.py:1:"),
        (b"# coding: nope\n", "unknown encoding: nope", "m.py:1:11"),
        (&vec![b'#'; MAX_FILE_SIZE + 1], "limit of 64 MiB", "m.py:1:1"),
    ] {
        let text = rendered(bytes);
        assert!(text.contains(cause) && text.contains(place), "{text}");
    }
}

#[test]
fn a_long_line_is_shown_in_part() {
    let text = rendered(format!("[{0}$, {0}]", "é, ".repeat(100_000)).as_bytes());
    assert!(text.contains("m.py:1:300002") && text.contains("é, $, é") && text.len() < 1000, "{text:.2000}");
}

fn assert_limit(limit: usize, source: impl Fn(usize) -> String) {
    assert_eq!(diagnostics(&source(limit)), [""; 0], "{}", source(2));
    for size in [limit + 1, limit * 10] {
        let errors = diagnostics(&source(size));
        assert!(errors.len() == 1 && errors[0].contains("limit"), "{}: {errors:?}", source(2));
    }
}

#[test]
fn the_depth_of_a_tree_is_limited() {
    let links = MAX_EXPRESSION_DEPTH as usize - 1;
    for link in [" + a", ".a", "()", "[a]", " ** a", " if a else a"] {
        assert_limit(links, |count| format!("a{}\n", link.repeat(count)));
    }
    for link in ["-", "not ", "lambda: "] {
        assert_limit(links, |count| format!("{}a\n", link.repeat(count)));
    }
    assert_limit(links, |count| format!("{}a{}\n", "lambda b=".repeat(count), ": a".repeat(count)));
    assert_limit(links, |count| format!("(a{}){}\n", ".a".repeat(count / 2), " + a".repeat(count - count / 2)));
    assert_limit(links, |count| format!("[a{}]\n", " for a in a".repeat(count)));
    assert_limit(links, |count| format!("match a:\n case a{}: a\n", ".a".repeat(count)));
}

#[test]
fn nesting_is_limited() {
    assert_limit(MAX_BRACKET_DEPTH, |count| format!("with {}a{}: a\n", "(".repeat(count), ")".repeat(count)));
    assert_limit(MAX_FORMAT_STRING_DEPTH, |count| format!("{}a{}\n", "f'{".repeat(count), "}'".repeat(count)));
    assert_limit(MAX_INDENT_DEPTH, |count| {
        (0..count).map(|level| format!("if a:\n {:level$}", "")).collect::<String>() + "a\n"
    });
    assert_limit(MAX_WITH_ITEMS, |count| format!("with {}: a\n", vec!["a"; count].join(", ")));
    assert_limit(MAX_DECORATORS, |count| "@a\n".repeat(count) + "class A: a\n");
    assert_limit(MAX_DECIMAL_DIGITS, |count| "9".repeat(count));
}

#[test]
fn width_is_not_limited() {
    let wide = |start: &str, item: &str, end: &str| format!("{start}{}{end}\n", item.repeat(30_000));
    let text = wide("[", "a + a, ", "]") + &wide("if a: a", "\nelif a: a", "") + &wide("f'", "{a} ", "'");
    assert_eq!(diagnostics(&(text + &wide("a", " or a < a", ""))), [""; 0]);
}

#[test]
fn the_number_of_errors_is_limited() {
    assert_eq!(diagnostics(&"a b\n$\n".repeat(1000)).len(), MAX_ERRORS);
}

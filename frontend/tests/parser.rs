//! The parser against CPython: `python3`, and each interpreter in the colon-separated `PYROLITH_TEST_PYTHONS`.
//!
//! The files in `syntax/` hold one source a line, with `⏎` for a newline and `→` for a tab. A valid source that
//! needs a later Python than 3.11 starts with that version. A borderline source that starts with a version is compared
//! only from there on, because the patch releases of an earlier one disagree about it.

mod oracle;

use std::path::Path;

use oracle::{Oracle, Verdict};
use pyrolith_frontend::source::Source;
use pyrolith_frontend::{PythonVersion, diagnostic::render, parser::parse};

fn oracles() -> Vec<Oracle> {
    let more = std::env::var("PYROLITH_TEST_PYTHONS").unwrap_or_default();
    more.split(':').filter(|python| !python.is_empty()).chain(["python3"]).map(Oracle::start).collect()
}

fn sources(list: &str) -> Vec<(PythonVersion, String)> {
    let split = |source: String| match source.strip_prefix("3.").and_then(|rest| rest.split_once(' ')) {
        Some((minor, code)) => (PythonVersion(minor.parse().unwrap()), code.to_owned()),
        None => (PythonVersion::V3_11, source),
    };
    list.lines().map(|line| split(line.replace('⏎', "\n").replace('→', "\t") + "\n")).collect()
}

fn valid_sources() -> Vec<(PythonVersion, String)> {
    sources(include_str!("syntax/valid.txt"))
}

/// Each source comes with the first version that it is compared on.
fn assert_agreement<S: AsRef<[u8]>>(sources: &[(PythonVersion, S)]) {
    let mut differences = Vec::new();
    for oracle in oracles() {
        for source in sources.iter().filter(|(first, _)| *first <= oracle.version).map(|(_, source)| source.as_ref()) {
            if let Verdict::Differ(how) = oracle.compare(source) {
                differences.push(format!("{} {:?}: {how}", oracle.version, String::from_utf8_lossy(source)));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn valid_sources_give_cpythons_tree() {
    for oracle in oracles() {
        for (needed, source) in valid_sources() {
            let expected = if oracle.version >= needed { Verdict::SameTree } else { Verdict::BothRefuse };
            assert_eq!(oracle.compare(source.as_bytes()), expected, "{} {source}", oracle.version);
        }
    }
}

#[test]
fn newer_syntax_is_refused_with_the_version_that_it_needs() {
    for (needed, text) in valid_sources() {
        let source = Source::new(text);
        for version in (11..=15).map(PythonVersion) {
            let error = parse(&source, version).1.into_iter().find(|diagnostic| diagnostic.is_error());
            assert_eq!(error.is_some(), version < needed, "{version} {}: {error:?}", source.text());
            if version.0 + 1 == needed.0 {
                assert!(error.unwrap().message.contains(&format!("needs Python {needed}")), "{}", source.text());
            }
        }
    }
}

#[test]
fn borderline_sources_get_cpythons_verdict() {
    assert_agreement(&sources(include_str!("syntax/borderline.txt")));
}

#[test]
fn files_are_decoded_as_cpython_does() {
    let files: [&[u8]; _] = [
        b"",
        b"# only a comment",
        b"if a:\n  b\n  ",
        b"\xef\xbb\xbfa = '\xc3\xa9'",
        b"a = '''1\r\n2\r3'''\r\nif b:\r  c \\\r\n + d\r",
        b"\x0cif a:\n  \x0c b\n\x0c\nc \x0c+ d\n",
        b"# coding: latin-1\na = '\xe9\x80'; \xe9\n",
        b"#!python\n# -*- coding: cp1252 -*-\na = '\x80'; b\n",
        b"\n# vim: set fileencoding=KOI8_R :\na = '\xc1'\n",
        b"a = 1\n# coding: latin-1\nb = '\xe9'\n",
        b"\n\n# coding: latin-1\nb = '\xe9'\n",
        b"a = '\xe9' # coding: latin-1\n",
        b"# coding: ascii\na = '\xc3\xa9'\n",
        b"# coding: no-such-codec\n",
        b"\xef\xbb\xbf# coding: latin-1\n",
        b"\xef\xbb\xbf# coding: UTF_8\na\n",
        b"a = '\xff'\n",
        b"a = '\xed\xa0\x80'\n",
        b"a = 1\0\n",
        b"\xff\xfea\0\n\0",
        b"a = 1\n\xef\xbb\xbfb\n",
    ];
    assert_agreement(&files.map(|file| (PythonVersion::V3_11, file)));
}

/// Valid sources with a few words or characters deleted, replaced or inserted. `PYROLITH_TEST_MUTANTS` says how many.
fn mutants() -> Vec<String> {
    let count = std::env::var("PYROLITH_TEST_MUTANTS").map_or(4000, |count| count.parse().unwrap());
    let pieces = |source: &str| -> Vec<String> {
        let characters: Vec<char> = source.chars().collect();
        characters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic()).map(String::from_iter).collect()
    };
    let seeds: Vec<_> = valid_sources().iter().map(|(_, source)| pieces(source)).collect();
    let pool = seeds.concat();
    let mut random = fastrand::Rng::with_seed(1);
    let mut mutant = |_| {
        let mut pieces = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..random.usize(1..=2) {
            let start = random.usize(..=pieces.len());
            let end = pieces.len().min(start + random.usize(..3));
            let from = random.usize(..pool.len() - 3);
            pieces.splice(start..end, pool[from..from + random.usize(..3)].iter().cloned());
        }
        pieces.concat()
    };
    (0..count).map(&mut mutant).collect()
}

#[test]
fn mutants_get_cpythons_verdict() {
    // The patch releases of 3.12 disagree about this in a format specifier.
    let first = |source: &str| if source.contains("}{{") { PythonVersion::V3_13 } else { PythonVersion::V3_11 };
    assert_agreement(&mutants().into_iter().map(|source| (first(&source), source)).collect::<Vec<_>>());
}

#[test]
fn mutants_never_panic_and_their_diagnostics_lie_in_the_source() {
    for (index, mut text) in mutants().into_iter().enumerate() {
        if index % 3 == 0 {
            text.truncate(text.floor_char_boundary(index % 97));
        }
        let source = Source::new(text);
        let (_, diagnostics) = parse(&source, PythonVersion(11 + (index % 5) as u8));
        for diagnostic in &diagnostics {
            let range = diagnostic.span.start as usize..diagnostic.span.end as usize;
            assert!(source.text().get(range).is_some(), "{:?}: {diagnostic:?}", source.text());
        }
        render(&diagnostics, &source, Path::new("mutant.py"), false);
    }
}

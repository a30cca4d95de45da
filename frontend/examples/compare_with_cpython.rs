//! Compares the parser with an interpreter's on every `.py` file of its standard library, or of the given folders.
//!
//! `cargo run --release -p pyrolith-frontend --example compare_with_cpython -- PYTHON [FOLDER...]`

#[path = "../tests/oracle/mod.rs"]
mod oracle;

use std::process::ExitCode;

use oracle::{Oracle, Verdict};
use walkdir::WalkDir;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let Some(python) = arguments.next() else {
        eprintln!("usage: compare_with_cpython PYTHON [FOLDER...]");
        return ExitCode::from(2);
    };
    let oracle = Oracle::start(&python);
    let mut folders: Vec<String> = arguments.collect();
    if folders.is_empty() {
        folders.push(oracle.ask("library"));
    }
    let (mut same, mut refused, mut unanswered, mut different) = (0, 0, 0, 0);
    let walk = |folder| WalkDir::new(folder).sort_by_file_name().into_iter();
    let is_library = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_name() != "site-packages";
    for entry in folders.iter().flat_map(|folder| walk(folder).filter_entry(is_library)) {
        let path = entry.expect("a readable folder").into_path();
        if !path.is_file() || path.extension().is_none_or(|extension| extension != "py") {
            continue;
        }
        match oracle.compare(&std::fs::read(&path).expect("a readable file")) {
            Verdict::SameTree => same += 1,
            Verdict::BothRefuse => refused += 1,
            Verdict::NoAnswer => unanswered += 1,
            Verdict::Differ(how) => {
                different += 1;
                println!("{}: {how}", path.display());
            }
        }
    }
    let version = oracle.version;
    println!("{version}: {same} same, {refused} refused by both, {unanswered} break CPython, {different} differ");
    if different == 0 && same > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

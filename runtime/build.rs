//! Embeds every file of `c/`, `python/loading.py` as a C string and the prototypes from the table of functions, and
//! names this state of them with a hash.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

fn main() {
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=python");
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("c");
    let mut hash = Xxh3::new();
    let mut code = String::from("/// Each file's path within the runtime, and its text.\n");
    code += "pub const SOURCES: &[(&str, &str)] = &[\n";
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let path = entry.expect("a readable folder").into_path();
        if path.extension().is_some_and(|extension| ["c", "h", "def"].iter().any(|known| extension == *known)) {
            let name = path.strip_prefix(&root).expect("it was found there");
            hash.update(name.as_os_str().as_encoded_bytes());
            hash.update(&fs::read(&path).expect("a readable file"));
            writeln!(code, "    ({name:?}, include_str!({path:?})),").expect("a string takes any text");
        }
    }
    let embedded =
        |name: &str| as_c_string(&fs::read_to_string(root.join("../python").join(name)).expect("a readable file"));
    for (name, text) in [
        ("objects/loading.inc", embedded("loading.py")),
        ("objects/templates.inc", embedded("templates.py")),
        ("api.h", pyrolith_runtime_api::c_header()),
    ] {
        hash.update(text.as_bytes());
        writeln!(code, "    ({name:?}, {text:?}),").expect("a string takes any text");
    }
    code += "];\n/// A hash of [`SOURCES`], which the C code sees as `PYL_RUNTIME_ID`.\n";
    code += &format!("pub const ID: &str = \"{:016x}\";\n", hash.digest());
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("sources.rs");
    fs::write(output, code).expect("a writable folder");
}

/// Rust and C escape printable ASCII alike.
fn as_c_string(text: &str) -> String {
    text.split_inclusive('\n').map(|line| format!("{line:?}\n")).collect()
}

//! Makes a shared MLIR linkable. Debian has its C API only as archives, and `mlir-sys` asks for `libMLIR-C.so`.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    let Some(prefix) = env::var_os("MLIR_SYS_220_PREFIX").filter(|_| cfg!(feature = "llvm")) else { return Ok(()) };
    let libraries = PathBuf::from(prefix).join("lib");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", libraries.display());
    println!("cargo::metadata=rpath={}", libraries.display());
    if libraries.join("libMLIR-C.so").exists() {
        return Ok(());
    }
    let mut archives = Vec::new();
    for entry in fs::read_dir(&libraries)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(|name| name.starts_with("libMLIRCAPI") && name.ends_with(".a")) {
            archives.push(format!("\"{}\"", entry.path().display()));
        }
    }
    archives.sort();
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rustc-link-search=native={}", folder.display());
    fs::write(folder.join("libMLIR-C.so"), format!("GROUP({} -lMLIR -lLLVM)\n", archives.join(" ")))
}

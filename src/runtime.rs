//! Gets the compiled runtime: one that was installed with Pyrolith, one from the cache, or a new one.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use pyrolith_foreign::CCompiler;
use pyrolith_runtime::ID;

use crate::cache::{Cache, Key, Kind};
use crate::files;
use crate::interpreter::Interpreter;
use crate::target::Target;

/// Where an installation keeps its prebuilt runtimes, from the folder of its program.
const PREBUILT_FOLDER: &str = "../share/pyrolith";

pub fn c_compiler(interpreter: &Interpreter, target: Target) -> Result<CCompiler> {
    Ok(CCompiler {
        command: target.c_compiler()?,
        include_folders: interpreter.include_folders.clone(),
        keeps_assertions: interpreter.is_debug,
        cpu: target.cpu,
        last_arguments: Vec::new(),
    })
}

/// Gives the bundle that [`pyrolith_runtime::Compiled::unpack`] reads.
///
/// CPython's internals can move in a patch release, so a runtime that was prebuilt for another one is the last resort.
/// It checks at import that what it relies on has stayed in place.
pub fn bundle(interpreter: &Interpreter, target: Target, cache: &Cache) -> Result<Vec<u8>> {
    let compiler = c_compiler(interpreter, target)?;
    let has_tools =
        || interpreter.require_headers().is_ok() && files::find_program(compiler.command[0].as_ref()).is_some();
    if let Some((path, _)) = prebuilt(interpreter).filter(|&(_, is_exact)| is_exact || !has_tools()) {
        return fs::read(&path).with_context(|| format!("cannot read {}", path.display()));
    }
    interpreter.require_headers()?;
    let headers: Vec<_> =
        interpreter.include_folders.iter().map(|at| files::identity(&at.join("pyconfig.h"))).collect();
    let key = Key::new(Kind::Runtime, (ID, env!("CARGO_PKG_VERSION"), interpreter, headers, &compiler));
    cache.get_or_make(key, || pyrolith_runtime::compile(&compiler))
}

/// The name under which [`bundle`] finds a prebuilt runtime. It ends with the patch release.
pub fn prebuilt_name(interpreter: &Interpreter) -> String {
    format!("runtime-{ID}{}.{}", interpreter.suffix.trim_end_matches(".so"), interpreter.version[2])
}

/// The one for the nearest patch release, and whether that is the interpreter's own.
fn prebuilt(interpreter: &Interpreter) -> Option<(PathBuf, bool)> {
    let folder = files::folder_of(&env::current_exe().ok()?).join(PREBUILT_FOLDER);
    let name = prebuilt_name(interpreter);
    let distance = |path: &Path| {
        let patch: u8 = path.extension()?.to_str()?.parse().ok()?;
        (path.file_stem() == Path::new(&name).file_stem()).then(|| patch.abs_diff(interpreter.version[2]))
    };
    let paths = fs::read_dir(folder).ok()?.flatten().map(|file| file.path());
    let (distance, path) = paths.filter_map(|path| Some((distance(&path)?, path))).min()?;
    Some((path, distance == 0))
}

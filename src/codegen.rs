//! From machine IR to an object, to C text, and to a shared library.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pyrolith_backends::{self as backends, c, link};
use pyrolith_foreign::CCompiler;
use pyrolith_frontend::source::Source;
use pyrolith_ir::Module;
use pyrolith_runtime::ID;

use crate::Options;
use crate::target::Target;

pub fn backend_options(options: &Options, target: Target) -> backends::Options {
    let triple = target.triple().parse().expect("every known target has a valid triple");
    backends::Options { triple, opt_level: options.opt_level, debug: options.debug_info }
}

/// One file that serves each of the releases.
pub fn portable_c(versions: &[(c::Release, Module)], served: &[u8], source: &Source, runtime: c::Runtime) -> String {
    let versions: Vec<_> = versions.iter().map(|(release, module)| (*release, module)).collect();
    let text = c::print_versions(&versions, served, source.text(), runtime);
    format!("#define PYL_RUNTIME_ID \"{ID}\"\n{text}")
}

/// Runs the C compiler on the module alone. The object is linked with the same runtime as those of the other back ends.
pub fn object_through_c(module: &Module, source: &Source, compiler: &CCompiler, options: &Options) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let text = c::print(module, source.text(), c::Runtime::Linked);
    let written = pyrolith_runtime::write_sources(&folder.path().join("runtime"));
    let file = Path::new(if module.is_cpp { "module.cpp" } else { "module.c" });
    written.and_then(|()| fs::write(folder.path().join(file), text)).context("cannot write a temporary file")?;
    let mut flags = vec![format!("-O{}", options.opt_level)];
    flags.extend(options.debug_info.then(|| "-g".into()));
    flags.extend(CCompiler::include_flags(&options.include_folders)?);
    // It comes last, since a header of the user's may have the name of one of the runtime's.
    flags.push("-Iruntime".into());
    let mut compiler = compiler.for_file(file);
    // The user's flags are for the user's C. Generated code rounds and wraps as it does on every back end.
    compiler
        .last_arguments
        .extend(["-fno-fast-math", "-ffp-contract=off", "-fno-math-errno", "-fwrapv"].map(String::from));
    compiler.compile(folder.path(), file, &flags)
}

pub fn link(objects: &[Vec<u8>], libraries: &link::Libraries, options: &Options, target: Target) -> Result<Vec<u8>> {
    link::shared_library(objects, libraries, &backend_options(options, target))
}

pub fn libraries(options: &Options) -> link::Libraries {
    let (folders, names) = (options.library_folders.clone(), options.libraries.clone());
    link::Libraries { folders, names, sysroot: options.sysroot.clone(), ..link::Libraries::default() }
}

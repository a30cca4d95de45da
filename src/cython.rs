//! The other files that Cython source cimports and includes.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use pyrolith_frontend::cython::files;
use pyrolith_frontend::source::{Source, Transcode};

use crate::modules::Unit;
use crate::{Error, Options, Report, interpreter};

pub fn may_depend_on_files(unit: &Unit, options: &Options) -> bool {
    let text = String::from_utf8_lossy(&unit.bytes);
    // An include folder may hold the module's own `.pxd`.
    let names_files = !options.include_folders.is_empty()
        || ["api", "cimport", "distutils", "extern", "include", "public", "UNAME_"]
            .iter()
            .any(|word| text.contains(word));
    unit.path.with_extension("pxd").is_file() || names_files && files::is_cython(&Source::new(text.into()), &unit.path)
}

/// Leaves Python source as it is.
pub fn add_dependencies(
    source: &mut Source,
    unit: &Unit,
    options: &Options,
    transcode: Transcode<'_>,
) -> Result<(), Error> {
    if !files::is_cython(source, &unit.path) {
        return Ok(());
    }
    let (included, far) = (&options.include_folders, || import_path(options));
    files::add_dependencies(source, &unit.path, &unit.name, included, &far, transcode).map_err(|unreadable| {
        let (path, source, error) = *unreadable;
        Error::Source(Report::new(&path, &source, vec![error]))
    })?;
    let system = system_constants(source);
    let drops_assertions =
        crate::foreign::settings(unit, source).is_ok_and(|it| it.defines("CYTHON_WITHOUT_ASSERTIONS", &options.macros));
    if let Some(files) = &mut source.cython {
        files.drops_assertions = drops_assertions;
        files.constants = [system, options.constants.clone()].concat();
        files.answers.is_cpp = options.is_cpp;
        files.machine = crate::target::Target::new(options.target.as_deref()).map_err(crate::error::usage)?.cpu.into();
    }
    Ok(())
}

/// What `DEF` and `IF` know of the machine that builds. Only a source that asks depends on it.
fn system_constants(source: &Source) -> Vec<(String, String)> {
    let facts = [("UNAME_NODENAME", "hostname"), ("UNAME_RELEASE", "osrelease"), ("UNAME_VERSION", "version")];
    let constant = |(name, file): (&str, &str)| {
        let text = std::fs::read_to_string(format!("/proc/sys/kernel/{file}")).ok()?;
        Some((name.into(), format!("'{}'", text.trim_end())))
    };
    facts.into_iter().filter(|(name, _)| source.all_text().contains(name)).filter_map(constant).collect()
}

/// The interpreter's `sys.path`, where installed packages keep their `.pxd` files.
fn import_path(options: &Options) -> Vec<PathBuf> {
    let program = interpreter::program(options.python.as_deref()).ok().filter(|_| options.sysroot.is_none());
    let script = "import sys; print(*filter(None, sys.path), sep='\\n')";
    let done =
        program.and_then(|program| Command::new(program).args(["-c", script]).stdin(Stdio::null()).output().ok());
    done.map(|done| String::from_utf8_lossy(&done.stdout).lines().map(PathBuf::from).collect()).unwrap_or_default()
}

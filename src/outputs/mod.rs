//! The files that builds write: telling them from those of other tools, writing them and removing them.

pub mod instrumented;
mod origin;
pub mod stale;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use memchr::memmem;
use origin::Origin;
use walkdir::WalkDir;

use crate::{Compiler, Error, files, modules};

/// The start of the name under which every release's runtime registers itself.
const RUNTIME_MARK: &[u8] = b"pyrolith.runtime.";
/// The start of the symbol that a forwarder calls in its package's library.
const FORWARDER_MARK: &[u8] = b"PyInitShared_";
/// What our linker leaves in `.comment`.
const LINKER_MARK: &[u8] = b"Linker: Wild";
/// What follows the package's name in that of its shared library.
pub const LIBRARY_INFIX: &str = ".pyrolith.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Pyrolith,
    /// It holds our portable C. A build may replace it, but only that tool knows whether it is still wanted.
    CCompiler,
    Other,
}

/// A file that Python could take for an extension module.
pub struct Binary {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl Binary {
    pub fn read(path: &Path) -> Option<Self> {
        // One that cannot be read is not known to be ours.
        path.is_file().then(|| Self { path: path.to_owned(), bytes: fs::read(path).unwrap_or_default() })
    }

    pub fn maker(&self) -> Maker {
        if !self.bytes.starts_with(b"\x7fELF") || !(self.holds(RUNTIME_MARK) || self.is_forwarder()) {
            Maker::Other
        } else if self.holds(LINKER_MARK) {
            Maker::Pyrolith
        } else {
            Maker::CCompiler
        }
    }

    fn is_forwarder(&self) -> bool {
        self.holds(FORWARDER_MARK) && self.holds(LIBRARY_INFIX.as_bytes()) && !self.holds(RUNTIME_MARK)
    }

    fn holds(&self, text: &[u8]) -> bool {
        memmem::find(&self.bytes, text).is_some()
    }
}

/// The path without any of its suffixes, which a source shares with its modules for all interpreters.
pub fn stem(path: &Path) -> PathBuf {
    path.with_file_name(path.file_prefix().unwrap_or_default())
}

fn is_library(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(LIBRARY_INFIX))
}

/// The modules and libraries in a folder, and those of which only a depfile or a killed training is left.
fn binaries_in(folder: &Path, has_subfolders: bool) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).max_depth(if has_subfolders { usize::MAX } else { 1 }).into_iter();
    let entries = walk.filter_entry(|entry| !entry.file_type().is_dir() || modules::is_importable(entry)).flatten();
    let binary = |path: PathBuf| {
        let is_depfile = path.extension().is_some_and(|it| it == "dep");
        let path = if is_depfile { path.with_extension("") } else { instrumented::module_of(&path).unwrap_or(path) };
        path.extension().is_some_and(|it| it == "so").then_some(path)
    };
    let mut paths: Vec<_> = entries.filter_map(|entry| binary(entry.into_path())).collect();
    paths.sort();
    paths.dedup();
    paths
}

fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::Usage(format!("cannot {verb} {}: {error}", path.display()))
}

/// `project` is the folder of the project that lists the source.
pub fn write_module(path: &Path, bytes: &[u8], source: &Path, project: Option<&Path>) -> Result<(), Error> {
    let written = instrumented::restore_abandoned(path).and_then(|()| files::replace(path, bytes, 0o777));
    written.map_err(|error| failure("write", path, &error))?;
    Origin::record(path, source, project);
    Ok(())
}

fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

impl Compiler {
    /// A module of another tool that one at `destination` would replace, or that Python would then pass over.
    pub(crate) fn foreign_module(&self, destination: &Path) -> Result<Option<PathBuf>, Error> {
        let stable = format!(".abi3-{}.so", self.target.gnu_name());
        let suffixes = [&self.interpreter()?.suffix, &stable, ".abi3.so", ".abi3t.so", ".so"];
        let mut binaries =
            suffixes.iter().filter_map(|suffix| Binary::read(&stem(destination).with_added_extension(&suffix[1..])));
        Ok(binaries.find(|binary| binary.maker() == Maker::Other).map(|binary| binary.path))
    }

    pub(crate) fn require_vacant(&self, destination: &Path) -> Result<(), Error> {
        self.foreign_module(destination)?.map_or(Ok(()), |foreign| {
            let advice = "remove it, or name another folder with -o";
            Err(Error::Usage(format!(
                "another tool made {}, so it is neither replaced nor hidden; {advice}",
                foreign.display()
            )))
        })
    }
}

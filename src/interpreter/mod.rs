//! The Python that a module is built for.

mod sysroot;

use std::env;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pyrolith_frontend::PythonVersion;
use serde::Deserialize;

use crate::cache::{Cache, Key, Kind};
use crate::target::Target;
use crate::{Options, files};

pub const SUPPORTED_MINORS: RangeInclusive<u8> = 11..=15;

const PROBE: &str = include_str!("probe.py");

#[derive(Clone, Debug, Deserialize, Hash)]
pub struct Interpreter {
    implementation: String,
    pub version: [u8; 3],
    cpu: String,
    /// What follows a module's name in its file name.
    pub suffix: String,
    pub include_folders: Vec<PathBuf>,
    pub is_debug: bool,
    is_free_threaded: bool,
}

impl Interpreter {
    /// Describes the interpreter that the options name, and refuses one that is not supported.
    pub fn find(options: &Options, target: Target, cache: &Cache) -> Result<Self> {
        let (interpreter, place) = if let Some(sysroot) = &options.sysroot {
            (sysroot::describe(sysroot, options.python.as_deref(), target)?, sysroot.clone())
        } else {
            let triple = target.triple();
            ensure!(target.is_host(), "building for {triple} needs --sysroot, the prefix that holds its Python");
            let program = program(options.python.as_deref())?;
            (probe(&program, cache)?, program)
        };
        let Self { implementation, version: [major, minor, _], cpu, .. } = &interpreter;
        let (place, first, last) = (place.display(), SUPPORTED_MINORS.start(), SUPPORTED_MINORS.end());
        ensure!(
            implementation == "CPython" && *major == 3 && SUPPORTED_MINORS.contains(minor),
            "{place} is {implementation} {major}.{minor}, but Pyrolith needs CPython 3.{first} to 3.{last}"
        );
        ensure!(!interpreter.is_free_threaded, "{place} is a free-threaded build, which Pyrolith does not support");
        ensure!(cpu == target.cpu, "the Python in {place} is for {cpu}, but the target is {}", target.triple());
        Ok(interpreter)
    }

    pub fn language(&self) -> PythonVersion {
        PythonVersion(self.version[1])
    }

    pub fn require_headers(&self) -> Result<()> {
        let has = |header: &str| self.include_folders.iter().any(|folder| folder.join(header).is_file());
        let (version, folder) = (self.language(), self.include_folders[0].display());
        ensure!(
            has("Python.h") && has("internal/pycore_frame.h"),
            "the C headers of Python {version} are not in {folder}; install them (python{version}-dev on Debian)"
        );
        Ok(())
    }
}

/// The interpreter to run: the one that was named, or else the active environment's.
pub fn program(named: Option<&Path>) -> Result<PathBuf> {
    if let Some(name) = named {
        let missing = || format!("the Python interpreter '{}' was not found, or is not executable", name.display());
        return files::find_program(name).with_context(missing);
    }
    let environment = env::var_os("VIRTUAL_ENV").map(|prefix| Path::new(&prefix).join("bin/python3"));
    // A wheel puts the compiler beside the interpreter of its environment, which need not be activated.
    let beside = env::current_exe().ok().map(|compiler| compiler.with_file_name("python3"));
    let installed = beside.filter(|python| files::folder_of(python).with_file_name("pyvenv.cfg").exists());
    let mut candidates = environment.into_iter().chain(installed).chain(["python3".into()]);
    let found = candidates.find_map(|candidate| files::find_program(&candidate));
    found.context("no python3 was found on PATH; install Python, or name an interpreter with --python")
}

fn probe(program: &Path, cache: &Cache) -> Result<Interpreter> {
    // A script, such as a version manager's shim, may start another interpreter each time.
    let mut magic = [0; 4];
    let is_binary =
        File::open(program).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF";
    let key = Key::new(Kind::Interpreter, (PROBE, program, files::identity(program)));
    if let Some(known) = cache.get(key).filter(|_| is_binary).and_then(|facts| serde_json::from_slice(&facts).ok()) {
        return Ok(known);
    }
    let name = program.display();
    let done = Command::new(program).args(["-E", "-s", "-c", PROBE]).current_dir("/").stdin(Stdio::null()).output();
    let done = done.with_context(|| format!("cannot run {name}"))?;
    let facts = done.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let interpreter = serde_json::from_slice(facts).ok().with_context(|| {
        let said = String::from_utf8_lossy(&done.stderr);
        let cause = said.lines().rfind(|line| !line.is_empty()).map(|line| format!(": {line}")).unwrap_or_default();
        format!("{name} is not a working Python interpreter{cause}")
    })?;
    if is_binary {
        cache.put(key, facts);
    }
    Ok(interpreter)
}

/// Decodes a source with one of Python's own codecs.
pub fn transcode(program: &Path, codec: &str, bytes: &[u8]) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(bytes)?;
    input.rewind()?;
    let script = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().decode(sys.argv[1]).encode())";
    let done = Command::new(program).args(["-I", "-S", "-c", script, codec]).stdin(input).output()?;
    let said = String::from_utf8_lossy(&done.stderr);
    let exception = said.lines().last().unwrap_or_default();
    ensure!(done.status.success(), "{}", exception.split_once(": ").map_or(exception, |(_, message)| message));
    Ok(String::from_utf8(done.stdout)?)
}

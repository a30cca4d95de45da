//! Runs the user's C compiler against one interpreter's headers.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use anyhow::{Context, Result, bail, ensure};
use object::{Architecture, Object};

/// How many lines of a failing compiler's output are passed on.
const SHOWN_LINES: usize = 40;

#[derive(Clone, Debug, Hash)]
pub struct CCompiler {
    /// The program, and the arguments that it always gets. Never empty.
    pub command: Vec<String>,
    /// Where `Python.h` and `pyconfig.h` are.
    pub include_folders: Vec<PathBuf>,
    /// Whether the interpreter is a debug build, whose assertions are then kept.
    pub keeps_assertions: bool,
    /// What the objects must be made for: `x86_64` or `aarch64`.
    pub cpu: &'static str,
    /// These come after all other arguments, and so override them.
    pub last_arguments: Vec<String>,
}

/// The C compiler has run, and refused a file.
#[derive(Debug)]
pub(crate) struct Rejection {
    summary: String,
    pub said: String,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.said.lines().take(SHOWN_LINES).try_for_each(|line| write!(f, "\n{line}"))
    }
}

impl std::error::Error for Rejection {}

/// The endings of the files that a C compiler reads as C++.
pub(crate) const CPP_ENDINGS: [&str; 5] = ["cpp", "cc", "cxx", "c++", "C"];

const NEEDS_CPP: &str = "this module uses C++, so it needs a C++ compiler";

fn is_cpp(file: &Path) -> bool {
    file.extension().is_some_and(|it| CPP_ENDINGS.map(Some).contains(&it.to_str()))
}

impl CCompiler {
    /// One list of arguments serves a module's C and its C++, so this leaves out the standard of the other language.
    pub fn for_file(&self, file: &Path) -> Self {
        let mut compiler = self.clone();
        compiler.last_arguments.retain(|it| !it.starts_with("-std=") || it.contains("++") == is_cpp(file));
        compiler
    }

    /// Compiles a file into a position-independent object. It runs in `folder`, which leaves no trace there.
    pub fn compile(&self, folder: &Path, file: &Path, flags: &[String]) -> Result<Vec<u8>> {
        let (program, object) = (self.command.join(" "), self.run(folder, file, flags)?);
        let made = object::File::parse(&*object);
        let made = made.with_context(|| format!("the C compiler '{program}' wrote no ELF object file"))?;
        let cpu = cpu_name(made.architecture());
        ensure!(cpu == self.cpu, "the C compiler '{program}' makes code for {cpu}, but the target is {}", self.cpu);
        Ok(object)
    }

    /// The text that would be compiled, with the definitions of its macros.
    pub fn preprocess(&self, folder: &Path, file: &Path, flags: &[String]) -> Result<Vec<u8>> {
        self.run(folder, file, &[flags, &["-E", "-dD", "-w"].map(String::from)].concat())
    }

    fn run(&self, folder: &Path, file: &Path, flags: &[String]) -> Result<Vec<u8>> {
        let program = self.command.join(" ");
        let output = Path::new(file.file_name().unwrap_or_default()).with_added_extension("o");
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).current_dir(folder).stdin(Stdio::null());
        command.args(["-c", "-fPIC", "-ffunction-sections", "-fdata-sections", "-fvisibility=hidden", "-fno-plt"]);
        // A module with no C of its own does not link libgcc, which holds the outlined atomics.
        command.args((self.cpu == "aarch64").then_some("-mno-outline-atomics"));
        // Python's arithmetic rounds after every operation, and CPython's macros pun types.
        command.args(["-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv"]);
        // Under this name the folder is the same in every build, which a compiler cache needs.
        command.env("PWD", "/proc/self/cwd").arg("-ffile-prefix-map=/proc/self/cwd=.");
        // Its errors are read, so they must be in English.
        command.env("LANGUAGE", "en");
        command.args((!self.keeps_assertions).then_some("-DNDEBUG"));
        for include in &self.include_folders {
            command.arg("-I").arg(include);
        }
        let done = match command
            .args(flags)
            .args(&self.last_arguments)
            .arg(file)
            .arg("-o")
            .arg(Path::new(".").join(&output))
            .output()
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound && is_cpp(file) => {
                bail!("{NEEDS_CPP}, and '{program}' was not found; install one, such as g++, or name it in CC")
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!("the C compiler '{program}' was not found; install one, or name it in CC")
            }
            done => done.with_context(|| format!("cannot run the C compiler '{program}'"))?,
        };
        if !done.status.success() {
            let summary = format!("the C compiler '{program}' failed on {} ({})", file.display(), done.status);
            let said = String::from_utf8_lossy(&done.stderr).into_owned();
            if said.contains("cc1plus") && (said.contains("cannot execute") || said.contains("error trying to exec")) {
                bail!("{NEEDS_CPP}, and '{program}' compiles only C; install g++, or name another compiler in CC");
            }
            return Err(Rejection { summary, said }.into());
        }
        fs::read(folder.join(output)).with_context(|| format!("the C compiler '{program}' wrote no object file"))
    }

    /// The flags that search these folders, whose place then leaves no trace in `__FILE__`.
    pub fn include_flags(folders: &[PathBuf]) -> io::Result<Vec<String>> {
        let mut flags = Vec::new();
        for folder in folders {
            let folder = std::path::absolute(folder)?;
            flags.push(format!("-I{}", folder.display()));
            // A compiler cache leaves the preprocessor's flags out of its key.
            flags.extend(["-Xpreprocessor".into(), format!("-fmacro-prefix-map={}=.", folder.display())]);
        }
        Ok(flags)
    }

    /// What it would tell its linker to make a shared library with these arguments: the part before the objects, and
    /// the part after them. Nothing is linked.
    pub fn linker_arguments(&self, arguments: &[String]) -> Result<[Vec<String>; 2]> {
        const OBJECTS: &str = "<objects>";
        let program = self.command.join(" ");
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).args(["-###", "-shared", "-Xlinker", OBJECTS]).args(arguments);
        command.args(["-fno-lto", "-Wl,--as-needed", "-lm"]).stdin(Stdio::null());
        let done = command.output().with_context(|| format!("cannot run the C compiler '{program}'"))?;
        let said = String::from_utf8_lossy(&done.stderr);
        if let Some((_, reason)) = said.lines().find_map(|line| line.split_once("error: ")) {
            bail!("the C compiler '{program}' cannot link: {reason}");
        }
        let mut commands = said.lines().filter(|line| line.starts_with(' ')).filter_map(shlex::split);
        let parts = commands.find_map(|mut words| {
            // These are for `collect2`, through which GCC runs the linker.
            words.retain(|word| !["-flto", "-fno-lto", "-fuse-ld"].iter().any(|own| word.starts_with(own)));
            let at = words.iter().position(|word| word == OBJECTS)?;
            Some([words.get(1..at)?.to_vec(), words[at + 1..].to_vec()])
        });
        parts.with_context(|| format!("the C compiler '{program}' does not say how it links, when run with -###"))
    }
}

/// The CPU of an ELF file, as the first part of a target triple.
pub fn cpu_of(file: &[u8]) -> Option<String> {
    object::File::parse(file).ok().map(|file| cpu_name(file.architecture()))
}

fn cpu_name(architecture: Architecture) -> String {
    format!("{architecture:?}").to_lowercase()
}

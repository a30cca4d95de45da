//! Builds a module with each back end, and runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pyrolith_backends::{Backend, Options, c, link, objects};
use pyrolith_ir::verifier::{Level, verify};
use pyrolith_ir::{Layout, Module, Name, text};
use tempfile::TempDir;

pub const RUNTIME: &[(&str, &str)] =
    &[("pyrolith.h", include_str!("runtime/pyrolith.h")), ("runtime.c", include_str!("runtime/runtime.c"))];

pub const NATIVE_BACKENDS: &[Backend] =
    if cfg!(feature = "inkwell") { &[Backend::Llvm, Backend::Cranelift] } else { &[Backend::Cranelift] };

const STRICT: [&str; 6] = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fPIC", "-shared"];

pub fn layout() -> Layout {
    let fields = [("Node", 24), ("Node.tag", 0), ("Node.count", 8), ("Node.next", 16)];
    let constants = [("ANSWER", 42), ("HAS_COUNT", 1), ("HAS_WEIGHT", 0)];
    fields.into_iter().chain(constants).map(|(name, value)| (Name::from(name), value)).collect()
}

pub fn parse(program: &str) -> Module {
    let mut module = text::parse(program).unwrap_or_else(|error| panic!("{error}\n{program}"));
    module.file_name = "program.py".into();
    verify(&module, Level::Machine).unwrap();
    module
}

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

pub struct Toolchain {
    pub options: Options,
    compiler: &'static str,
    emulator: &'static [&'static str],
    folder: TempDir,
}

impl Toolchain {
    pub fn host(compiler: &'static str) -> Self {
        Self::new(Options::default(), compiler, &[])
    }

    pub fn aarch64() -> Self {
        let options = Options { triple: "aarch64-unknown-linux-gnu".parse().unwrap(), ..Options::default() };
        Self::new(options, "aarch64-linux-gnu-gcc", &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"])
    }

    fn new(options: Options, compiler: &'static str, emulator: &'static [&'static str]) -> Self {
        let toolchain = Self { options, compiler, emulator, folder: tempfile::tempdir().unwrap() };
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agreement/runtime");
        output_of(
            toolchain.compile().args(["-c", "-fPIC", "-O1", "-ffunction-sections"]).arg(sources.join("runtime.c")),
        );
        output_of(toolchain.compile().args(["-o", "loader"]).arg(sources.join("loader.c")));
        toolchain
    }

    fn compile(&self) -> Command {
        let mut command = Command::new(self.compiler);
        command.current_dir(&self.folder);
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn link(&self, backend: Backend, module: &Module, options: &Options) -> Vec<u8> {
        let mut objects = objects(backend, module, &layout(), options).unwrap();
        objects.push(fs::read(self.path("runtime.o")).unwrap());
        link::shared_library(&objects, &link::Libraries::default(), options).unwrap()
    }

    pub fn run_c(&self, text: &str, flags: &[&str]) -> String {
        fs::write(self.path("program.c"), text).unwrap();
        output_of(self.compile().args(STRICT).args(flags).args(["program.c", "-o", "program.so", "-lm"]));
        self.run()
    }

    fn run(&self) -> String {
        let words: Vec<&str> = self.emulator.iter().copied().chain(["./loader", "./program.so"]).collect();
        output_of(Command::new("env").args(words).current_dir(&self.folder))
    }

    /// What the module prints, which must be the same however it is built.
    pub fn agreed_output(&self, module: &Module) -> String {
        let text = c::print(module, "", c::Runtime::Embedded(RUNTIME));
        // One program counts its own frames.
        let expected = self.run_c(&text, &["-O2", "-fno-inline"]);
        let sanitized = self.run_c(&text, &["-O0", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]);
        assert_eq!(sanitized, expected, "C under the sanitizer");
        for &backend in NATIVE_BACKENDS {
            for (opt_level, debug) in [(0, true), (2, false), (3, true)] {
                let library = self.link(backend, module, &Options { opt_level, debug, ..self.options.clone() });
                fs::write(self.path("program.so"), library).unwrap();
                assert_eq!(self.run(), expected, "{backend:?} at -O{opt_level}");
            }
        }
        expected
    }
}

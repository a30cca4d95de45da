//! Links objects into a shared library, in this process.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use object::{Object, ObjectSymbol};

use crate::{Architecture, Options};

/// What a library needs besides its objects.
#[derive(Clone, Debug, Default)]
pub struct Libraries {
    /// Searched first, as by `-L`.
    pub folders: Vec<PathBuf>,
    /// As by `-l`.
    pub names: Vec<String>,
    /// Searched for the target's C library before this machine's own folders are.
    pub sysroot: Option<PathBuf>,
    /// The name under which other libraries need this one.
    pub own_name: Option<String>,
    /// That of its exports. Other libraries then take them from no namesake, even under `RTLD_GLOBAL`.
    pub symbol_version: Option<String>,
    /// What it exports beside `PyInit*`.
    pub exports: Vec<String>,
    /// Where the loader looks for those that this one needs.
    pub run_path: Option<String>,
    /// What a C compiler gives its linker before and after the objects. It takes the place of the system's libraries.
    pub driver: Option<[Vec<String>; 2]>,
}

/// Gives the bytes of a library that exports only `PyInit*`, and holds only what that can reach. What no object
/// defines is left for the process that loads it. It has no symbol table unless [`Options::debug`] is set.
pub fn shared_library(objects: &[Vec<u8>], libraries: &Libraries, options: &Options) -> Result<Vec<u8>> {
    let architecture = Architecture::of(&options.triple)?;
    let scratch = tempfile::tempdir().context("cannot make a folder to link in")?;
    let write = |name: &str, bytes: &[u8]| {
        let path = scratch.path().join(name);
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        text(&path)
    };
    let output = scratch.path().join("module.so");
    let emulation = match architecture {
        Architecture::X86_64 => "elf_x86_64",
        Architecture::Aarch64 => "aarch64linux",
    };
    let mut arguments = vec!["ld".to_owned()];
    for folder in &libraries.folders {
        arguments.push(format!("-L{}", text(folder)?));
    }
    let [before, after] = libraries.driver.clone().unwrap_or_default();
    // The linker has no such workaround, and would say so at every build.
    arguments.extend(before.into_iter().filter(|argument| !argument.starts_with("--fix-cortex-a53")));
    let fixed = ["-m", emulation, "-shared", "--gc-sections", "--eh-frame-hdr", "--hash-style=gnu", "--no-as-needed"];
    arguments.extend(fixed.into_iter().chain(["-z", "now", "-z", "noexecstack", "--threads=1"]).map(String::from));
    let more: String = libraries.exports.iter().map(|name| format!(" {name};")).collect();
    let version = libraries.symbol_version.as_deref().unwrap_or_default();
    let exports = format!("{version} {{ global: PyInit*;{more} local: *; }};");
    arguments.push(format!("--version-script={}", write("exports", exports.as_bytes())?));
    arguments.extend(libraries.own_name.iter().map(|name| format!("-soname={name}")));
    arguments.extend(libraries.run_path.iter().map(|path| format!("-rpath={path}")));
    if !options.debug {
        arguments.push("--strip-all".into());
    }
    for (index, object) in objects.iter().enumerate() {
        arguments.push(write(&format!("{index}.o"), object)?);
    }
    arguments.extend(libraries.names.iter().map(|name| format!("-l{name}")));
    arguments.extend(after);
    let system = system_folders(architecture, libraries.sysroot.as_deref());
    for folder in &system {
        arguments.push(format!("-L{}", text(folder)?));
    }
    arguments.extend(["-o".into(), text(&output)?]);
    let link = |arguments: &[String]| {
        run(arguments).map_err(|error| anyhow!("cannot link: {}", error.to_string()))?;
        fs::read(&output).context("cannot read the linked library")
    };
    if libraries.driver.is_some() {
        return link(&arguments);
    }
    // Without these, a call to `pow` or `memcpy` would bind to the oldest version of that symbol. They may be missing
    // when cross-compiling, and the library still loads then.
    arguments.push("--as-needed".into());
    let find = |name| system.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
    for path in ["libm.so.6", "libc.so.6"].into_iter().filter_map(find) {
        arguments.push(text(&path)?);
    }
    let library = link(&arguments)?;
    // The linker takes a library for needed even if only code that it drops uses it, so this one waits until it is.
    match find("libgcc_s.so.1").filter(|_| needs_wide_arithmetic(&library)) {
        Some(helpers) => link(&[arguments, vec![text(&helpers)?]].concat()),
        None => Ok(library),
    }
}

/// The symbols that the objects use, and that each leaves for another to define.
pub fn undefined_symbols(objects: &[Vec<u8>]) -> Result<BTreeSet<&str>> {
    let mut names = BTreeSet::new();
    for object in objects {
        let file = object::File::parse(&**object).context("cannot read an object")?;
        names.extend(file.symbols().filter(|symbol| symbol.is_undefined()).filter_map(|symbol| symbol.name().ok()));
    }
    Ok(names)
}

/// Whether it calls a C compiler's helper for numbers of 128 bits, whose name holds that of a mode, as `__divti3` does.
fn needs_wide_arithmetic(library: &[u8]) -> bool {
    let is_helper = |name: &str| {
        let is_word = name
            .strip_prefix("__")
            .is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit()));
        is_word && ["ti", "tf", "xc", "tc"].iter().any(|mode| name.contains(mode))
    };
    let file = object::File::parse(library);
    file.is_ok_and(|file| {
        file.dynamic_symbols().any(|symbol| symbol.is_undefined() && symbol.name().is_ok_and(is_helper))
    })
}

fn run(arguments: &[String]) -> libwild::error::Result {
    let mut parsed = libwild::Args::new(|| arguments.iter())?;
    parsed.parse(|| arguments.iter())?;
    libwild::run(parsed)
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().with_context(|| format!("the linker cannot use {}, which is not UTF-8", path.display()))?.into())
}

/// Where distributions keep the C library of a target, whether it is the machine's own or not.
fn system_folders(architecture: Architecture, sysroot: Option<&Path>) -> Vec<PathBuf> {
    let multiarch = format!("{}-linux-gnu", architecture.name());
    let named = [format!("lib/{multiarch}"), format!("usr/lib/{multiarch}"), format!("usr/{multiarch}/lib")];
    let plain = ["lib64", "usr/lib64", "lib", "usr/lib"];
    let is_native = architecture.name() == std::env::consts::ARCH;
    let mut folders = Vec::new();
    for (root, is_targets) in sysroot.map(|root| (root, true)).into_iter().chain([(Path::new("/"), is_native)]) {
        folders.extend(named.iter().map(|folder| root.join(folder)));
        folders.extend(plain.iter().filter(|_| is_targets).map(|folder| root.join(folder)));
    }
    folders
}

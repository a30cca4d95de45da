//! Describes the Python under a prefix from its files alone, since it may be for another CPU.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Interpreter;
use crate::target::Target;

/// `python` chooses by its name, such as `python3.13`, where the prefix holds several.
pub fn describe(sysroot: &Path, python: Option<&Path>, target: Target) -> Result<Interpreter> {
    ensure!(sysroot.is_dir(), "the sysroot {} is not a folder", sysroot.display());
    let sysroot = std::path::absolute(sysroot)?;
    let prefix = if sysroot.join("usr/include").is_dir() { sysroot.join("usr") } else { sysroot.clone() };
    let mut names = installed_names(&prefix);
    if let Some(wanted) = python.and_then(Path::file_name).filter(|_| names.len() > 1) {
        let chosen = names.iter().find(|name| wanted == name.as_str()).cloned();
        names = chosen.map_or(names, |name| vec![name]);
    }
    let sysroot = sysroot.display();
    let name = match names.as_slice() {
        [name] => name,
        [] => bail!("the sysroot {sysroot} holds no Python headers, such as include/python3.13/Python.h"),
        _ => bail!("the sysroot {sysroot} holds {}; choose one with --python", names.join(" and ")),
    };
    let headers = prefix.join("include").join(name);
    let version = version(&headers).with_context(|| format!("{}/patchlevel.h names no version", headers.display()))?;
    let flags = name.trim_start_matches(|c: char| c.is_alphabetic()).trim_start_matches(|c: char| !c.is_alphabetic());
    Ok(Interpreter {
        implementation: "CPython".into(),
        version,
        cpu: cpu(&prefix, name, target).with_context(|| format!("the sysroot {sysroot} has no bin/{name}"))?,
        suffix: format!(".cpython-{}{}{flags}-{}.so", version[0], version[1], target.gnu_name()),
        include_folders: include_folders(&prefix, headers, target),
        is_debug: flags.contains('d'),
        is_free_threaded: flags.contains('t'),
    })
}

fn installed_names(prefix: &Path) -> Vec<String> {
    let folders = fs::read_dir(prefix.join("include")).into_iter().flatten().flatten();
    let with_headers = folders.filter(|folder| folder.path().join("Python.h").is_file());
    let mut names: Vec<_> = with_headers.filter_map(|folder| folder.file_name().into_string().ok()).collect();
    names.sort();
    names
}

fn version(headers: &Path) -> Option<[u8; 3]> {
    let text = fs::read_to_string(headers.join("patchlevel.h")).ok()?;
    let number = |part: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        words.windows(3).find(|words| words[0] == "#define" && words[1] == format!("PY_{part}_VERSION"))?[2]
            .parse()
            .ok()
    };
    Some([number("MAJOR")?, number("MINOR")?, number("MICRO")?])
}

fn cpu(prefix: &Path, name: &str, target: Target) -> Option<String> {
    // Debian keeps the headers of several CPUs side by side.
    if prefix.join("include").join(target.gnu_name()).join(name).is_dir() {
        return Some(target.cpu.into());
    }
    let binaries = [format!("bin/{name}"), format!("lib/lib{name}.so")];
    binaries.iter().find_map(|binary| pyrolith_foreign::cpu_of(&fs::read(prefix.join(binary)).ok()?))
}

fn include_folders(prefix: &Path, headers: PathBuf, target: Target) -> Vec<PathBuf> {
    let include = prefix.join("include");
    let forwards_pyconfig = include.join(target.gnu_name()).is_dir();
    std::iter::once(headers).chain(forwards_pyconfig.then_some(include)).collect()
}

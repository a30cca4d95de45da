//! The files that a build reads, and the rule that tells Make or Ninja of them.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::foreign::{self, Foreign};
use crate::pipeline::{self, Pipeline};
use crate::{Compiler, Error, profile};

impl Compiler {
    /// Gives the source, and its profile, `.pxd` files, includes, C files and headers, as far as they exist. What lies
    /// below the current folder is named from there.
    pub fn dependencies(&self, source: &Path) -> Result<Vec<PathBuf>, Error> {
        let unit = self.unit(source)?;
        let mut paths = vec![source.to_owned()];
        paths.extend(Some(profile::path_for(source)).filter(|path| self.options.use_profiles && path.is_file()));
        let version = self.interpreter()?.language();
        paths.extend(pipeline::guarded(source, || {
            let source = &pipeline::decode(&unit, &self.options)?;
            if source.cython.is_none() {
                return Ok(Vec::new());
            }
            let options = &foreign::options_for(source, &unit, &self.options)?;
            let pipeline = Pipeline { unit: &unit, source, version, patch: 0, options, levels: &[] };
            let program = pyrolith_frontend::cython::program(source, &pipeline.front_options());
            Ok(Foreign::new(self, &pipeline)?.files_read(&program))
        })?);
        let (here, mut unique) = (env::current_dir().unwrap_or_default(), Vec::new());
        for path in paths {
            let path = path.strip_prefix(&here).unwrap_or(&path).to_owned();
            if !unique.contains(&path) {
                unique.push(path);
            }
        }
        Ok(unique)
    }

    /// The name and the values of each `# distutils:` setting that holds for the source.
    pub(crate) fn settings(&self, source: &Path) -> Result<Vec<(&'static str, Vec<String>)>, Error> {
        let unit = self.unit(source)?;
        pipeline::guarded(source, || {
            let source = pipeline::decode(&unit, &self.options)?;
            let settings = foreign::settings(&unit, &source)?.0.into_iter();
            Ok(settings.map(|it| (it.key.name(), it.values.into_iter().map(String::from).collect())).collect())
        })
    }
}

const SEPARATOR: &[u8] = b" \\\n  ";

/// Whether [`rule`] could have written this for a module.
pub fn is_rule(text: &[u8]) -> bool {
    let first_line = text.iter().position(|&byte| byte == b'\n').and_then(|end| text.get(..end + 3));
    first_line.is_some_and(|line| line.ends_with(&[b".so:", SEPARATOR].concat()))
}

pub fn rule(target: &Path, dependencies: &[PathBuf]) -> Result<Vec<u8>, Error> {
    let mut text = [escaped(target)?, b":".into()].concat();
    for path in dependencies {
        text.extend(SEPARATOR);
        text.extend(escaped(path)?);
    }
    text.push(b'\n');
    Ok(text)
}

fn escaped(path: &Path) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'$' => text.push(b'$'),
            b' ' | b'#' | b':' => text.push(b'\\'),
            b'\\' | ..b' ' => return Err(Error::Usage(format!("a depfile cannot name {path:?}"))),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}

//! `[tool.pyrolith]` in a `pyproject.toml`: which modules to compile, and how.

mod back_end;
mod settings;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;
use glob::{MatchOptions, Pattern};
use pyrolith_frontend::diagnostic::Diagnostic;
use pyrolith_frontend::source::Source;

use self::settings::{Entry, Settings};
use crate::error::usage;
use crate::files::{resolved, resolved_folder};
use crate::modules::{self, Found, Naming, Unit};
use crate::{Error, Options, Report};

const FILE: &str = "pyproject.toml";

pub struct Project {
    /// From the current folder.
    root: PathBuf,
    source: Source,
    settings: Settings,
    allows_gone_modules: bool,
}

impl Project {
    /// That of the nearest `pyproject.toml`, from the current folder up, if it has the table.
    pub fn find() -> Result<Option<Self>, Error> {
        let here = env::current_dir().unwrap_or_default();
        let Some(depth) = here.ancestors().position(|folder| folder.join(FILE).is_file()) else { return Ok(None) };
        let root = PathBuf::from_iter(std::iter::repeat_n("..", depth));
        let path = root.join(FILE);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display())).map_err(usage)?;
        // The faults of a file that says nothing to Pyrolith are not its business.
        if !String::from_utf8_lossy(&bytes).replace('\0', "").contains("pyrolith") {
            return Ok(None);
        }
        let refuse = |source: &Source, faults| Error::Source(Report::new(&path, source, faults));
        let source = Source::decode(&bytes, &|_, _| Err("TOML is always UTF-8".into()))
            .map_err(|fault| refuse(&fault.0, vec![fault.1]))?;
        let settings = Settings::read(source.text(), &root).map_err(|faults| refuse(&source, faults))?;
        Ok(settings.map(|settings| Self { root, source, settings, allows_gone_modules: false }))
    }

    /// An entry of `modules` that names none is then no error.
    pub fn allowing_gone_modules(self) -> Self {
        Self { allows_gone_modules: true, ..self }
    }

    pub fn folder(&self) -> &Path {
        if self.root.as_os_str().is_empty() { ".".as_ref() } else { &self.root }
    }

    pub fn warnings(&self) -> Report {
        Report::new(
            &self.root.join(FILE),
            &self.source,
            Vec::from_iter(back_end::warning(self.source.text(), &self.root)),
        )
    }

    pub fn options(&self) -> Options {
        self.settings.options.clone()
    }

    pub fn shares_library(&self) -> bool {
        self.settings.shares_library.unwrap_or(true)
    }

    /// The excluded ones too. Each module's place in an output folder follows its dotted name, as in a wheel.
    pub fn modules(&self) -> Result<Vec<Found>, Error> {
        let mut found = Vec::new();
        for entry in &self.settings.modules {
            let (paths, before) = (self.paths(entry)?, found.len());
            let is_pattern = Pattern::escape(&entry.text) != entry.text;
            for path in paths.iter().filter(|path| path.is_dir() || modules::is_compilable(path)) {
                for module in modules::within(path).map_err(usage)? {
                    let name = Unit::name_of(&module.path, &self.settings.options).map_err(usage)?;
                    let is_package = module.path.file_stem().is_some_and(|stem| stem == "__init__");
                    let folder = PathBuf::from(name.replace('.', "/"));
                    let subfolder = if is_package { folder } else { folder.parent().unwrap_or(&folder).to_owned() };
                    let naming = if is_pattern { Naming::Swept } else { module.naming.min(Naming::Listed) };
                    // A pattern names no folder but the project's.
                    let below_root = module.path.iter().count().saturating_sub(self.root.iter().count() + 1);
                    let depth = if is_pattern { below_root } else { module.depth };
                    found.push(Found { path: module.path, subfolder, naming, depth });
                }
            }
            if found.len() == before && !self.allows_gone_modules {
                return Err(self.refusal(entry, format!("in 'modules', '{}' names no module", entry.text)));
            }
        }
        Ok(found)
    }

    /// An entry is a path or a pattern for paths, or else a dotted name under the project's folder or its `src`.
    fn paths(&self, entry: &Entry) -> Result<Vec<PathBuf>, Error> {
        let nested = entry.text.replace('.', "/");
        let dotted =
            ["", "src/"].into_iter().flat_map(|top| ["", ".pyx", ".py"].map(|end| format!("{top}{nested}{end}")));
        let is_dotted = !entry.text.contains('/') && !entry.text.starts_with('.');
        for pattern in [entry.text.clone()].into_iter().chain(dotted.filter(|_| is_dotted)) {
            let matches = glob::glob(&self.root.join(pattern).to_string_lossy());
            let paths: Vec<_> = matches.map_err(|error| self.bad_pattern("modules", entry, error))?.flatten().collect();
            if !paths.is_empty() {
                return Ok(paths);
            }
        }
        Ok(Vec::new())
    }

    /// Whether `exclude` names a source or a whole folder.
    pub fn excludes(&self, path: &Path) -> Result<bool, Error> {
        if self.settings.exclusions.is_empty() {
            return Ok(false);
        }
        let module = if path.is_dir() { path.join("__init__.py") } else { path.to_owned() };
        let name = Unit::name_of(&module, &self.settings.options).unwrap_or_default();
        let (whole, root) =
            (if path.is_dir() { resolved_folder(path) } else { resolved(path) }, resolved_folder(&self.root));
        let as_written = path.strip_prefix(&self.root).ok().filter(|path| path.is_relative() && !path.starts_with("."));
        let paths = || as_written.into_iter().chain(whole.strip_prefix(&root)).flat_map(Path::ancestors);
        let packages = name.match_indices('.').map(|(end, _)| &name[..end]);
        let names: Vec<_> = packages.chain([&*name]).collect();
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        for entry in &self.settings.exclusions {
            let text = entry.text.trim_start_matches("./").trim_end_matches('/');
            let pattern = Pattern::new(text).map_err(|error| self.bad_pattern("exclude", entry, error))?;
            let matches_path = paths().any(|folder| pattern.matches_path_with(folder, options));
            if matches_path || names.iter().any(|name| pattern.matches(name)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn bad_pattern(&self, key: &str, entry: &Entry, error: glob::PatternError) -> Error {
        self.refusal(entry, format!("in '{key}', '{}' is no valid pattern: {}", entry.text, error.msg))
    }

    fn refusal(&self, entry: &Entry, message: String) -> Error {
        Error::Source(Report::new(&self.root.join(FILE), &self.source, vec![Diagnostic::error(entry.span, message)]))
    }
}

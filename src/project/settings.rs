//! Reads the table, and blames each mistake on its key and its line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use pyrolith_frontend::diagnostic::Diagnostic;
use pyrolith_frontend::directives::validate_option;
use pyrolith_frontend::source::Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Options;

const KEYS: &str = "modules, exclude, directives, backend, opt-level, debug, cpu, shared-library, include-dirs, \
    library-dirs and libraries";

pub type Value<'a> = Spanned<DeValue<'a>>;

pub struct Entry {
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub struct Settings {
    pub modules: Vec<Entry>,
    pub exclusions: Vec<Entry>,
    pub shares_library: Option<bool>,
    pub options: Options,
}

pub fn span(range: Range<usize>) -> Span {
    Span { start: range.start as u32, end: range.end as u32 }
}

fn expected(key: &str, what: &str, value: &Value) -> Diagnostic {
    Diagnostic::error(span(value.span()), format!("'{key}' of [tool.pyrolith] takes {what}"))
}

fn list(key: &str, value: &Value) -> Result<Vec<Entry>, Diagnostic> {
    let wrong = |value| expected(key, "a list of strings", value);
    let entry = |item| match Spanned::get_ref(item) {
        DeValue::String(text) if !text.is_empty() => Ok(Entry { text: text.to_string(), span: span(item.span()) }),
        _ => Err(wrong(item)),
    };
    value.get_ref().as_array().ok_or_else(|| wrong(value))?.iter().map(entry).collect()
}

fn flag(key: &str, value: &Value) -> Result<bool, Diagnostic> {
    value.get_ref().as_bool().ok_or_else(|| expected(key, "true or false", value))
}

fn choice<T: ValueEnum>(key: &str, value: &Value) -> Result<T, Diagnostic> {
    value.get_ref().as_str().and_then(|text| T::from_str(text, false).ok()).ok_or_else(|| {
        let names =
            T::value_variants().iter().filter_map(T::to_possible_value).map(|it| format!("\"{}\"", it.get_name()));
        expected(key, &format!("one of {}", names.collect::<Vec<_>>().join(", ")), value)
    })
}

impl Settings {
    /// Gives nothing if there is no such table. Paths count from `root`.
    pub fn read(text: &str, root: &Path) -> Result<Option<Self>, Vec<Diagnostic>> {
        let document = DeTable::parse(text)
            .map_err(|error| vec![Diagnostic::error(span(error.span().unwrap_or_default()), error.message())])?;
        let Some(value) = document.get_ref().get("tool").and_then(|tools| tools.get_ref().get("pyrolith")) else {
            return Ok(None);
        };
        let table = value.get_ref().as_table();
        let table =
            table.ok_or_else(|| vec![Diagnostic::error(span(value.span()), "'tool.pyrolith' must be a table")])?;
        let mut settings = Self::default();
        let mut faults: Vec<_> = table
            .iter()
            .filter_map(|(key, value)| settings.set(key.get_ref(), key.span(), value, root).err())
            .collect();
        if !table.contains_key("modules") && faults.is_empty() {
            faults.push(Diagnostic::error(
                span(value.span()),
                "[tool.pyrolith] lacks 'modules', which says what to compile",
            ));
        }
        faults.sort_by_key(|fault| fault.span.start);
        settings.find_import_roots(root);
        if faults.is_empty() { Ok(Some(settings)) } else { Err(faults) }
    }

    fn set(&mut self, key: &str, place: Range<usize>, value: &Value, root: &Path) -> Result<(), Diagnostic> {
        let folders = || Ok(list(key, value)?.iter().map(|entry| root.join(&entry.text)).collect());
        let options = &mut self.options;
        match key {
            "modules" => self.modules = list(key, value)?,
            "exclude" => self.exclusions = list(key, value)?,
            "shared-library" => self.shares_library = Some(flag(key, value)?),
            "backend" => options.backend = choice(key, value)?,
            "cpu" => options.cpu = Some(choice(key, value)?),
            "debug" => options.debug_info = flag(key, value)?,
            "opt-level" => {
                let level = value.get_ref().as_integer().and_then(|number| number.as_str().parse().ok());
                options.opt_level = level.filter(|&level| level <= 3).ok_or_else(|| expected(key, "0 to 3", value))?;
            }
            "include-dirs" => options.include_folders = folders()?,
            "library-dirs" => options.library_folders = folders()?,
            "libraries" => options.libraries = list(key, value)?.into_iter().map(|entry| entry.text).collect(),
            "directives" => {
                self.set_directives("", value.get_ref().as_table().ok_or_else(|| expected(key, "a table", value))?)?;
            }
            _ => {
                let message = format!("[tool.pyrolith] has no key '{key}'; its keys are {KEYS}");
                return Err(Diagnostic::error(span(place), message));
            }
        }
        Ok(())
    }

    /// TOML makes a table of a name with a dot, such as `embedsignature.format`.
    fn set_directives(&mut self, prefix: &str, table: &DeTable) -> Result<(), Diagnostic> {
        for (key, value) in table {
            let name = format!("{prefix}{}", key.get_ref());
            let text = match value.get_ref() {
                DeValue::Table(inner) => {
                    self.set_directives(&format!("{name}."), inner)?;
                    continue;
                }
                DeValue::Boolean(truth) => truth.to_string(),
                DeValue::Integer(number) => number.as_str().into(),
                DeValue::String(text) => text.to_string(),
                _ => return Err(expected(&format!("directives.{name}"), "true, false, a number or a string", value)),
            };
            validate_option(&name, &text).map_err(|message| Diagnostic::error(span(key.span()), message))?;
            self.options.default_directives.push((name, text));
        }
        Ok(())
    }

    /// A namespace package has no `__init__.py` to say where dotted names start.
    fn find_import_roots(&mut self, root: &Path) {
        let src = root.join("src");
        let mut roots: Vec<PathBuf> = Vec::from_iter((!crate::modules::is_package(&src)).then_some(src));
        let is_dotted = |entry: &Entry| !entry.text.contains('/') && !root.join(&entry.text).is_file();
        if self.modules.iter().all(is_dotted) {
            roots.push(root.join("."));
        }
        self.options.import_roots = roots;
    }
}

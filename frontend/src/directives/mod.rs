//! Compiler directives: their values, and where each is in force. None of them changes what Python source means.

mod header;
mod table;

use std::fmt;

pub(crate) use header::header_items;
use table::{Directive, HONOURED, INERT, Kind};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Bool(bool),
    /// Leaves the choice to the compiler.
    None,
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool(true) => "True",
            Self::Bool(false) => "False",
            Self::None => "None",
            Self::Text(text) => text,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: &'static str,
    pub value: Value,
}

/// What a directive is applied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Module,
    Function,
    Class,
    With,
}

/// The directives that were set for a module. They go by position, so they outlast every rewrite of the tree.
#[derive(Clone, Debug, Default)]
pub struct Directives {
    /// A later one overrides an earlier one. No span means the whole module.
    settings: Vec<(Option<Span>, Setting)>,
}

impl Directives {
    pub(crate) fn set(&mut self, region: Option<Span>, setting: Setting) {
        self.settings.push((region, setting));
    }

    /// The value that was set for a position, or with no position for the module.
    pub fn at(&self, name: &str, offset: Option<u32>) -> Option<&Value> {
        let covers = |span: Span| offset.is_some_and(|offset| (span.start..span.end).contains(&offset));
        let found = self.settings.iter().rfind(|(region, setting)| setting.name == name && region.is_none_or(covers));
        found.map(|(_, setting)| &setting.value)
    }

    /// The value that is in force at a position, or with no position for the module: what was set, or the default.
    pub fn value(&self, name: &str, offset: Option<u32>) -> Value {
        self.at(name, offset).cloned().unwrap_or_else(|| default_of(find(name).expect("the directive is in the table")))
    }

    pub fn is_on(&self, name: &str, offset: Option<u32>) -> bool {
        self.value(name, offset) == Value::Bool(true)
    }

    pub fn for_module(&self) -> impl Iterator<Item = &Setting> {
        self.settings.iter().filter(|(region, _)| region.is_none()).map(|(_, setting)| setting)
    }
}

/// Checks one `-X name=value`.
pub fn validate_option(name: &str, value: &str) -> Result<(), String> {
    parse(name, value, Extent::Module).map(drop)
}

/// Gives no setting for a directive that is ignored.
pub(crate) fn parse(name: &str, text: &str, extent: Extent) -> Result<Option<Setting>, String> {
    if is_ignored(name) {
        return Ok(None);
    }
    let Some(directive) = find(name) else {
        let hint = suggest(name).map(|known| format!("; did you mean '{known}'?")).unwrap_or_default();
        return Err(format!("unknown directive '{name}'{hint}"));
    };
    if !directive.extents.contains(&extent) {
        let place = match extent {
            Extent::Module => "a whole module",
            Extent::Function => "a function",
            Extent::Class => "a class",
            Extent::With => "a 'with' block",
        };
        return Err(format!("the directive '{name}' cannot be set for {place}"));
    }
    let expected = |what: &str| Err(format!("the directive '{name}' takes {what}, not '{text}'"));
    let is_any = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let value = match directive.kind {
        Kind::Bool(_) | Kind::OptionalBool if is_any(["true", "yes"]) => Value::Bool(true),
        Kind::Bool(_) | Kind::OptionalBool if is_any(["false", "no"]) => Value::Bool(false),
        Kind::OptionalBool if text == "None" => Value::None,
        Kind::Bool(_) => return expected("True or False"),
        Kind::OptionalBool => return expected("True, False or None"),
        Kind::Choice(choices) if !choices.contains(&text) => {
            let shown: Vec<&str> = choices.iter().copied().filter(|choice| !choice.is_empty()).collect();
            return expected(&format!("one of {}", shown.join(", ")));
        }
        Kind::Text if name == "c_string_encoding" => Value::Text(usual_encoding_name(text).into()),
        Kind::Choice(_) | Kind::Text => Value::Text(text.into()),
    };
    Ok(Some(Setting { name: directive.name, value }))
}

/// Only with these two encodings can a `str` lend its characters to C, so each of their names must be recognised.
fn usual_encoding_name(encoding: &str) -> &str {
    match encoding.to_ascii_lowercase().replace(['-', ' '], "_").as_str() {
        "default" | "utf8" | "utf_8" | "utf" | "u8" | "cp65001" => "utf8",
        "ascii" | "us_ascii" | "us" | "646" | "iso646_us" | "ansi_x3.4_1968" | "cp367" | "ibm367" => "ascii",
        _ => encoding,
    }
}

/// The setting that undoes all others of a directive.
pub(crate) fn reset(name: &str) -> Option<Setting> {
    find(name).map(|directive| Setting { name: directive.name, value: default_of(directive) })
}

fn default_of(directive: &Directive) -> Value {
    match directive.kind {
        Kind::Bool(default) => Value::Bool(default),
        Kind::OptionalBool => Value::None,
        Kind::Choice(choices) => Value::Text(choices[0].into()),
        Kind::Text => Value::Text(String::new()),
    }
}

fn all() -> impl Iterator<Item = &'static Directive> {
    HONOURED.iter().chain(INERT)
}

fn find(name: &str) -> Option<&'static Directive> {
    all().find(|directive| directive.name == name)
}

/// The directive of that name, or else those of the group that a name such as `warn.all` stands for.
pub(crate) fn meant_by(name: &str) -> Vec<&'static str> {
    let group = name.strip_suffix("all").filter(|group| group.ends_with('.') && find(name).is_none());
    let names = all().map(|directive| directive.name);
    names.filter(|&known| known == name || group.is_some_and(|group| known.starts_with(group))).collect()
}

/// These make assertions about the internals of Cython's own compiler.
pub(crate) fn is_ignored(name: &str) -> bool {
    name.starts_with("test_")
}

/// Whether it is a directive, or a group of them such as `warn`.
pub(crate) fn is_known_prefix(name: &str) -> bool {
    let is_within = |known: &str| known.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    is_ignored(name) || all().any(|directive| is_within(directive.name))
}

pub(crate) fn takes_text(name: &str) -> bool {
    find(name).is_some_and(|directive| matches!(directive.kind, Kind::Choice(_) | Kind::Text))
}

/// The directive that `name` may be a misspelling of.
pub(crate) fn suggest(name: &str) -> Option<&'static str> {
    let distances = all().map(|directive| (strsim::osa_distance(name, directive.name), directive.name));
    distances.min().filter(|&(distance, _)| distance <= name.len() / 4).map(|(_, known)| known)
}

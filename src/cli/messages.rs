//! Shows diagnostics, remarks and results, to a person or as lines of JSON.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use clap::ValueEnum;
use pyrolith_optimizer::Remark;
use serde_json::{Value, json};

use super::print;
use crate::plan::{Place, Reason, Skipped};
use crate::{Error, Report};

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    /// One object on each line
    Json,
}

/// Set if messages are JSON, to whether standard output is free for them.
static JSON: OnceLock<bool> = OnceLock::new();

pub fn choose(format: MessageFormat, owns_output: bool) {
    if format == MessageFormat::Json {
        JSON.get_or_init(|| owns_output);
    }
}

/// Tells whether messages are JSON.
fn send(messages: impl IntoIterator<Item = Value>) -> bool {
    let Some(&owns_output) = JSON.get() else { return false };
    let text: String = messages.into_iter().map(|message| format!("{message}\n")).collect();
    let _ = if owns_output { io::stdout().write_all(text.as_bytes()) } else { io::stderr().write_all(text.as_bytes()) };
    true
}

pub fn show_report(report: &Report) {
    if JSON.get().is_some() {
        send(report.to_json());
    } else {
        let color = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let _ = io::stderr().write_all(report.render(color).as_bytes());
    }
}

/// Gives the exit status for the error.
pub fn show_error(error: &Error) -> u8 {
    let (status, message) = match error {
        Error::Source(report) => {
            show_report(report);
            return 1;
        }
        Error::Usage(message) => (2, message),
        Error::Internal(message) => (3, message),
    };
    show_placeless("error", message);
    status
}

pub fn show_warning(message: &str) {
    show_placeless("warning", message);
}

fn show_placeless(kind: &str, message: &str) {
    let rendered = format!("{kind}: {message}\n");
    if !send([json!({"kind": kind, "message": message, "rendered": rendered})]) {
        let _ = io::stderr().write_all(rendered.as_bytes());
    }
}

pub fn show_remarks(source: &Path, remarks: &[Remark]) -> Result<(), Error> {
    let message = |remark: &Remark| {
        let (file, column, rendered) =
            (source.to_string_lossy(), remark.column + 1, crate::compiler::rendered(source, remark));
        json!({"kind": "remark", "message": remark.message, "file": file, "line": remark.line, "column": column, "rendered": rendered})
    };
    if send(remarks.iter().map(message)) {
        return Ok(());
    }
    print(remarks.iter().map(|remark| crate::compiler::rendered(source, remark)).collect::<String>().as_bytes())
}

/// A remark that nobody asked for goes where warnings go.
fn show_aside(mut message: Value, source: &Path, place: Option<Place>, text: &str) {
    let at = place.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
    let rendered = format!("{}{at}: remark: {text}\n", source.display());
    (message["message"], message["file"], message["rendered"]) =
        (text.into(), source.to_string_lossy().into(), rendered.clone().into());
    if let Some((line, column)) = place {
        (message["line"], message["column"]) = (line.into(), column.into());
    }
    if !send([message]) {
        let _ = io::stderr().write_all(rendered.as_bytes());
    }
}

pub fn show_note(source: &Path, place: Place, text: &str) {
    show_aside(json!({"kind": "remark"}), source, Some(place), text);
}

pub fn show_each_skipped<'a>(skipped: impl Iterator<Item = &'a Skipped>) {
    for Skipped { module, reason, cause, place } in skipped {
        show_aside(
            json!({"kind": "skipped", "reason": reason}),
            &module.path,
            *place,
            &format!("left as source, because {cause}"),
        );
    }
}

/// What the project excludes needs no mention, and a person need not hear of every test.
pub fn show_skipped(skipped: &[Skipped]) {
    const MOST_TESTS: usize = 5;
    let tests = skipped.iter().filter(|it| it.reason == Reason::Test);
    let most = if JSON.get().is_some() { usize::MAX } else { MOST_TESTS };
    show_each_skipped(skipped.iter().filter(|it| matches!(it.reason, Reason::Bytecode | Reason::Foreign)));
    show_each_skipped(tests.clone().take(most));
    if let more @ 1.. = tests.skip(most).count() {
        let _ = writeln!(io::stderr(), "remark: further modules of the tests are left as source: {more}");
    }
}

pub fn show_removed(output: &Path) {
    if !send([json!({"kind": "removed", "output": output.to_string_lossy()})]) {
        let _ = writeln!(io::stderr(), "removed {}", output.display());
    }
}

/// Only a program is told. A shared library has no one source.
pub fn show_output(source: Option<&Path>, output: &Path) {
    send([json!({"kind": "output", "file": source.map(Path::to_string_lossy), "output": output.to_string_lossy()})]);
}

pub fn show_input(
    source: &Path,
    output: &Path,
    files: &[impl AsRef<Path>],
    settings: &[(&str, Vec<String>)],
) -> Result<(), Error> {
    let files: Vec<_> = files.iter().map(|file| file.as_ref().to_string_lossy()).collect();
    let (source, output) = (source.to_string_lossy(), output.to_string_lossy());
    if send([json!({"kind": "input", "file": source, "output": output, "dependencies": files, "settings": settings})]) {
        return Ok(());
    }
    print((files.join("\n") + "\n").as_bytes())
}

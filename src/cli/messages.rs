//! Shows diagnostics, remarks and results, to a person or as lines of JSON.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use clap::ValueEnum;
use pyrolith_optimizer::Remark;
use serde_json::{Value, json};

use super::print;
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
    if !send(report.to_json()) {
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
    let rendered = format!("error: {message}\n");
    if !send([json!({"kind": "error", "message": message, "rendered": rendered})]) {
        let _ = io::stderr().write_all(rendered.as_bytes());
    }
    status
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

/// Only a program is told. A shared library has no one source.
pub fn show_output(source: Option<&Path>, output: &Path) {
    send([json!({"kind": "output", "file": source.map(Path::to_string_lossy), "output": output.to_string_lossy()})]);
}

pub fn show_input(source: &Path, output: &Path, files: &[impl AsRef<Path>]) -> Result<(), Error> {
    let files: Vec<_> = files.iter().map(|file| file.as_ref().to_string_lossy()).collect();
    let (source, output) = (source.to_string_lossy(), output.to_string_lossy());
    if send([json!({"kind": "input", "file": source, "output": output, "dependencies": files})]) {
        return Ok(());
    }
    print((files.join("\n") + "\n").as_bytes())
}

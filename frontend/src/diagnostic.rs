//! The one type in which every stage reports a fault in the user's source.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};

/// How many bytes of a line are shown on each side of a fault's start.
const CONTEXT: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, span, message: message.into() }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Shows each diagnostic with its cause, `file:line:column` and its first source line. Columns count characters from 1.
pub fn render(diagnostics: &[Diagnostic], source: &Source, path: &Path, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(4 * CONTEXT);
    let path = path.to_string_lossy();
    diagnostics.iter().map(|diagnostic| render_one(diagnostic, source, &path, &renderer) + "\n").collect()
}

/// The file that holds an offset unless that is the source's own, and the line and the character there, both from 1.
pub fn place(source: &Source, offset: u32) -> (Option<&Path>, u32, usize) {
    let file = source.file_at(offset);
    let range = source.file_range(file);
    let text = source.all_text()[range.clone()].trim_end_matches('\n');
    let before = &text[..text.floor_char_boundary(offset as usize - range.start)];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
    (source.cython.as_ref().and_then(|files| files.path(file)), before.matches('\n').count() as u32 + 1, column + 1)
}

fn render_one(diagnostic: &Diagnostic, source: &Source, path: &str, renderer: &Renderer) -> String {
    let Span { start, end } = diagnostic.span;
    let file = source.file_at(start);
    if let Some(path) = source.cython.as_ref().and_then(|files| files.path(file)) {
        let range = source.file_range(file);
        let span = Span { start: start - range.start as u32, end: end.max(start) - range.start as u32 };
        let other = Source::new(source.all_text()[range].to_owned());
        return render_one(&Diagnostic { span, ..diagnostic.clone() }, &other, &path.to_string_lossy(), renderer);
    }
    // A fault at the end of the file is shown at the end of the last line.
    let location = source.locate(start.min(source.text().trim_end_matches('\n').len() as u32));
    let line = source.line(location.line);
    let first = line.floor_char_boundary(location.column as usize);
    let from = line.floor_char_boundary(first.saturating_sub(CONTEXT));
    let to = line.floor_char_boundary(first + CONTEXT);
    let last = line.floor_char_boundary((first + end.saturating_sub(start) as usize).min(to));
    let before = if from > 0 { "..." } else { "" };
    let after = if to < line.len() { "..." } else { "" };
    let shown = format!("{before}{}{after}\n", &line[from..to]);
    let marked = AnnotationKind::Primary.span(before.len() + first - from..before.len() + last - from);
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let origin = Origin::path(path).line(location.line as usize).char_column(line[..first].chars().count() + 1);
    let snippet = Snippet::source(shown).line_start(location.line as usize).annotation(marked);
    let title = level.primary_title(&diagnostic.message);
    // A snippet works its column out itself, which is wrong when the line's start is left off.
    renderer.render(&[if from == 0 {
        title.element(snippet.path(path))
    } else {
        title.element(origin).element(snippet)
    }])
}

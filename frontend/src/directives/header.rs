//! The comments of the form `# cython: name=value, ...` that stand before all code in a file.

use crate::source::{Source, Span};

/// Each item between the commas, with the span of its line.
pub(crate) fn header_items(source: &Source, file: usize) -> Vec<(Span, &str)> {
    let range = source.file_range(file);
    let (mut start, mut items) = (range.start as u32, Vec::new());
    for line in source.all_text()[range].split_inclusive('\n') {
        let span = Span { start, end: start + line.trim_end().len() as u32 };
        start += line.len() as u32;
        let comment = match line.trim().strip_prefix('#') {
            Some(comment) => comment.trim_start(),
            None if line.trim().is_empty() => continue,
            None => break,
        };
        let Some(list) = comment.strip_prefix("cython").and_then(|rest| rest.trim_start().strip_prefix(':')) else {
            continue;
        };
        // Without a `name=` it is prose.
        let is_name = |text: &str| text.trim().chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.'));
        if list.split_once('=').is_some_and(|(name, _)| is_name(name)) {
            items.extend(list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(|item| (span, item)));
        }
    }
    items
}

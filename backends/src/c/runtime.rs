//! Picks the parts of the runtime that a module uses.
//!
//! The runtime is read as a list of top-level items. Functions, variables and macros with parameters stay if the module
//! leads to their names, under whatever `#if` they stand. Types and the other directives always stay.

use rustc_hash::{FxHashMap, FxHashSet};

/// In a macro, a word before this may become any name that starts with it.
const PASTE: &str = "##";

struct Item<'a> {
    /// The blank lines and comments before it.
    lead: &'a str,
    text: &'a str,
    /// `None` if it must stay.
    name: Option<&'a str>,
    words: Vec<&'a str>,
}

/// `user` is the code that the runtime must serve.
pub fn used_parts(root: &str, files: &[(&str, &str)], user: &str) -> String {
    let whole = whole(root, files);
    let items = items(&whole);
    let mut definitions = FxHashMap::<&str, Vec<&Item>>::default();
    let mut pending: Vec<&str> = Tokens::new(user).map(|(_, token)| token).filter(|token| is_word(token)).collect();
    for item in &items {
        match item.name {
            Some(name) => definitions.entry(name).or_default().push(item),
            None => pending.extend(&item.words),
        }
    }
    while let Some(word) = pending.pop() {
        pending.extend(definitions.remove(word).into_iter().flatten().flat_map(|item| &item.words));
        if let Some(prefix) = word.strip_suffix(PASTE) {
            pending.extend(definitions.keys().filter(|name| name.starts_with(prefix)));
        }
    }
    let mut kept: Vec<(&Item, bool)> = Vec::new();
    for item in items.iter().filter(|item| item.name.is_none_or(|name| !definitions.contains_key(name))) {
        if directive(item.text) == "endif" && drop_empty_condition(&mut kept) {
            continue;
        }
        // Which private functions are called depends on the version of Python.
        kept.push((item, item.name.is_some() && item.text.starts_with("static ")));
    }
    kept.iter()
        .flat_map(|(item, may_be_unused)| [item.lead, if *may_be_unused { UNUSED } else { "" }, item.text])
        .collect()
}

/// A file, with all that it includes of `files`.
pub fn whole(root: &str, files: &[(&str, &str)]) -> String {
    let mut text = String::new();
    expand(root, files, &mut FxHashSet::default(), &mut text);
    text
}

/// The functions and variables that a header declares for generated code.
pub fn declared_in(header: &str) -> Vec<String> {
    let is_public = |item: &Item| item.text.starts_with("PYL_API ") || item.text.starts_with("PYL_DATA ");
    items(header).into_iter().filter(is_public).filter_map(|item| item.name.map(String::from)).collect()
}

const UNUSED: &str = "__attribute__((unused)) ";

fn drop_empty_condition(kept: &mut Vec<(&Item, bool)>) -> bool {
    let start = kept.iter().rposition(|(item, _)| !matches!(directive(item.text), "else" | "elif"));
    let start = start.filter(|&start| directive(kept[start].0.text).starts_with("if"));
    start.inspect(|&start| kept.truncate(start)).is_some()
}

/// Replaces each `#include "name"` with that file, from the folder of the includer.
/// A header stands only the first time.
fn expand<'a>(name: &str, files: &[(&'a str, &'a str)], seen: &mut FxHashSet<&'a str>, output: &mut String) -> bool {
    let Some(&(name, text)) = files.iter().find(|file| file.0 == name) else { return false };
    let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
    if seen.insert(name) || !name.ends_with(".h") {
        for line in text.lines() {
            let included = line.strip_prefix("#include \"").and_then(|rest| rest.split('"').next());
            if !included.is_some_and(|included| expand(&format!("{folder}{included}"), files, seen, output)) {
                output.extend([line, "\n"]);
            }
        }
    }
    true
}

/// The name of the directive that the text is, if it is one.
fn directive(text: &str) -> &str {
    text.strip_prefix('#').and_then(|rest| Tokens::new(rest).next()).map_or("", |(_, name)| name)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn items(text: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    let mut tokens: Vec<&str> = Vec::new();
    let (mut lead_start, mut start, mut depth, mut is_body) = (0, 0, 0_i32, false);
    // Each branch of a condition starts at the same depth, even if it leaves a bracket open.
    let mut depths_at_conditions = Vec::new();
    for (offset, token) in Tokens::new(text) {
        if tokens.is_empty() {
            start = offset;
        }
        match token {
            "{" | "(" | "[" => {
                is_body |= depth == 0 && token == "{" && tokens.last() == Some(&")") && !tokens.contains(&"=");
                depth += 1;
            }
            "}" | ")" | "]" => depth -= 1,
            _ => match directive(token) {
                "if" | "ifdef" | "ifndef" => depths_at_conditions.push(depth),
                "else" | "elif" => depth = depths_at_conditions.last().copied().unwrap_or(depth),
                "endif" => drop(depths_at_conditions.pop()),
                _ => {}
            },
        }
        tokens.push(token);
        let is_directive = tokens.len() == 1 && token.starts_with('#');
        if is_directive || depth == 0 && (token == ";" || token == "}" && is_body) {
            let mut words: Vec<&str> = tokens.iter().copied().filter(|token| is_word(token)).collect();
            for line in tokens.iter().filter_map(|token| token.strip_prefix('#')) {
                for (start, word) in Tokens::new(line).filter(|(_, token)| is_word(token)) {
                    let pasted = if line[start + word.len()..].starts_with(PASTE) { PASTE.len() } else { 0 };
                    words.push(&line[start..start + word.len() + pasted]);
                }
            }
            let name = if is_directive { macro_name(token) } else { declared_name(&tokens) };
            let end = end_of_line(text, offset + token.len());
            items.push(Item { lead: &text[lead_start..start], text: &text[start..end], name, words });
            (lead_start, is_body) = (end, false);
            tokens.clear();
        }
    }
    items
}

/// After the rest of the line, if that holds no more than a comment.
fn end_of_line(text: &str, offset: usize) -> usize {
    let rest = text[offset..].split_inclusive('\n').next().unwrap_or("");
    let is_closed = !rest.contains("/*") || rest.trim_end().ends_with("*/");
    if is_closed && Tokens::new(rest).next().is_none() { offset + rest.len() } else { offset }
}

/// A macro with no parameters may be there to configure a header.
fn macro_name(line: &str) -> Option<&str> {
    let definition = line.strip_prefix("#define ")?;
    let (_, name) = Tokens::new(definition).next()?;
    definition.strip_prefix(name)?.starts_with('(').then_some(name)
}

/// The one function or variable that the tokens declare.
fn declared_name<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let is_macro = |word: &str| word.starts_with('_') || !word.contains(|letter: char| letter.is_ascii_lowercase());
    let (mut depth, mut name, mut has_type) = (0, None, false);
    for pair in tokens.windows(2) {
        match pair[0] {
            "typedef" | "enum" | "," if depth == 0 => return None,
            "{" if depth == 0 && name.is_none() => return None,
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth -= 1,
            "struct" | "union" | "static" | "const" => {}
            word if depth == 0 && name.is_none() && is_word(word) => match pair[1] {
                "(" if is_macro(word) => {}
                "(" | "[" | "=" | ";" if has_type => name = Some(word),
                "(" | "[" | "=" | ";" => return None,
                _ => has_type = true,
            },
            _ => {}
        }
    }
    name
}

/// Words, literals, whole directives and single characters, each with its offset. Comments are skipped.
struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }
}

/// The length up to and with the first `end` that no backslash escapes.
fn length_through(text: &str, end: u8) -> usize {
    let mut index = 1;
    while let Some(&byte) = text.as_bytes().get(index) {
        if byte == end {
            return index + 1;
        }
        index += if byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = self.text[self.offset..].trim_start();
            let start = self.text.len() - rest.len();
            let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
            let (length, is_comment) = match rest.chars().next()? {
                '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), true),
                '/' if rest.starts_with("//") => (length_through(rest, b'\n'), true),
                '#' if start == 0 || self.text[..start].ends_with('\n') => {
                    let line = rest[..length_through(rest, b'\n')].trim_end();
                    // A comment that starts on the line may go on after it.
                    let open = line.rfind("/*").filter(|&open| !line[open..].contains("*/"));
                    (open.unwrap_or(line.len()), false)
                }
                quote @ ('"' | '\'') => (length_through(rest, quote as u8), false),
                first if is_in_word(first) => (rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()), false),
                other => (other.len_utf8(), false),
            };
            self.offset = start + length;
            if !is_comment {
                return Some((start, &rest[..length]));
            }
        }
    }
}

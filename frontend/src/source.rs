//! Decoded source text, and positions in it.

use std::borrow::Cow;

use crate::cython::files::Files;
use crate::diagnostic::Diagnostic;
use crate::limits::MAX_FILE_SIZE;

/// A range of bytes in [`Source::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// A position as CPython counts it: lines from 1, and columns in UTF-8 bytes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

/// Decodes bytes with the Python codec of the given name, or says why it cannot.
pub type Transcode<'a> = &'a dyn Fn(&str, &[u8]) -> Result<String, String>;

pub type Undecodable = Box<(Source, Diagnostic)>;

/// The text of one file, in which every line ends with `\n`.
#[derive(Clone, Debug)]
pub struct Source {
    text: String,
    line_starts: Vec<u32>,
    /// Only for Cython source. The text of the files that it depends on follows its own.
    pub cython: Option<Files>,
}

impl Source {
    pub fn new(text: String) -> Self {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        Self { text, line_starts, cython: None }
    }

    /// Reads a file's bytes as CPython does. `transcode` decodes the codecs other than UTF-8, ASCII and Latin-1.
    /// An error comes with a lossy source, in which its line can be shown.
    pub fn decode(bytes: &[u8], transcode: Transcode<'_>) -> Result<Source, Undecodable> {
        check_size(bytes.len())?;
        let after_bom = bytes.strip_prefix(b"\xef\xbb\xbf");
        let bytes = normalize_newlines(after_bom.unwrap_or(bytes));
        let refuse = |at: usize, message: String| refusal(&bytes, at, message);
        if let Some(at) = bytes.iter().position(|&byte| byte == 0) {
            let looks_like_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
            let advice = if looks_like_utf16 { "; this file looks like UTF-16, so save it as UTF-8" } else { "" };
            return Err(refuse(at, format!("source code cannot contain null bytes{advice}")));
        }
        let (declared_at, codec) = coding_comment(&bytes).unwrap_or((0, "utf-8"));
        let folded = codec.to_ascii_lowercase().replace('_', "-");
        let is_family = |family: &&str| folded.strip_prefix(family).is_some_and(|r| r.is_empty() || r.starts_with('-'));
        if after_bom.is_some() && !is_family(&"utf-8") {
            return Err(refuse(declared_at, format!("encoding problem: {codec} with BOM")));
        }
        let mut text = if is_family(&"utf-8") || folded == "utf8" {
            let text = str::from_utf8(&bytes).map_err(|error| {
                let at = error.valid_up_to();
                let advice = "save the file as UTF-8, or name its encoding in a coding comment";
                refuse(at, format!("byte 0x{:02x} is not valid UTF-8; {advice}", bytes[at]))
            })?;
            text.to_owned()
        } else if ["latin-1", "iso-8859-1", "iso-latin-1"].iter().any(is_family) || folded == "latin1" {
            bytes.iter().copied().map(char::from).collect()
        } else if folded == "ascii" || folded == "us-ascii" {
            if let Some(at) = bytes.iter().position(|byte| !byte.is_ascii()) {
                return Err(refuse(at, format!("byte 0x{:02x} is not ASCII, the declared encoding", bytes[at])));
            }
            bytes.iter().copied().map(char::from).collect()
        } else {
            transcode(codec, &bytes).map_err(|message| refuse(declared_at, message))?
        };
        check_size(text.len())?;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(Source::new(text))
    }

    pub fn text(&self) -> &str {
        &self.text[..self.file_range(0).end]
    }

    /// With the files that Cython source depends on.
    pub fn all_text(&self) -> &str {
        &self.text
    }

    /// Adds the text of another file, and gives where it starts.
    pub(crate) fn append(&mut self, text: &str) -> u32 {
        // The blank line keeps the end of one file apart from the start of the next.
        let start = self.text.len();
        self.text.extend(["\n", text]);
        self.line_starts.extend(self.text[start..].match_indices('\n').map(|(at, _)| (start + at) as u32 + 1));
        start as u32 + 1
    }

    /// The bytes of one file in [`Self::all_text`]. The source's own is the first.
    pub(crate) fn file_range(&self, file: usize) -> std::ops::Range<usize> {
        let start = |file| self.cython.as_ref().and_then(|files| files.start(file));
        start(file).unwrap_or(0)..start(file + 1).map_or(self.text.len(), |next| next - 1)
    }

    pub(crate) fn file_at(&self, offset: u32) -> usize {
        self.cython.as_ref().map_or(0, |files| files.at(offset))
    }

    /// The name of the included or cimported file that an offset lies in.
    pub(crate) fn other_file_at(&self, offset: u32) -> Option<String> {
        Some(self.cython.as_ref()?.name(self.file_at(offset))?.to_string_lossy().into_owned())
    }

    pub fn locate(&self, offset: u32) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let file = self.file_range(self.file_at(offset)).start;
        let earlier = if file == 0 { 0 } else { self.line_starts.partition_point(|&start| (start as usize) < file) };
        Location { line: (line - earlier) as u32, column: offset - self.line_starts[line - 1] }
    }

    /// The text of a line, counted from 1, without its newline.
    pub fn line(&self, line: u32) -> &str {
        let start = self.line_starts[line as usize - 1] as usize;
        let end = self.line_starts.get(line as usize).map_or(self.text.len(), |&next| next as usize - 1);
        &self.text[start..end]
    }
}

fn check_size(size: usize) -> Result<(), Undecodable> {
    if size > MAX_FILE_SIZE {
        return Err(refusal(b"", 0, format!("the file is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)));
    }
    Ok(())
}

fn refusal(bytes: &[u8], at: usize, message: String) -> Undecodable {
    let start = String::from_utf8_lossy(&bytes[..at]).len() as u32;
    let source = Source::new(String::from_utf8_lossy(bytes).into_owned());
    Box::new((source, Diagnostic::error(Span { start, end: start }, message)))
}

fn normalize_newlines(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return Cow::Borrowed(bytes);
    }
    let mut normal = Vec::with_capacity(bytes.len());
    let mut previous = 0;
    for &byte in bytes {
        match byte {
            b'\r' => normal.push(b'\n'),
            b'\n' if previous == b'\r' => {}
            _ => normal.push(byte),
        }
        previous = byte;
    }
    Cow::Owned(normal)
}

/// The codec that a PEP 263 comment names, and its offset. The second line counts only if the first has no code.
fn coding_comment(bytes: &[u8]) -> Option<(usize, &str)> {
    let run = |from: usize, test: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|byte| test(byte)).count();
    let mut start = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n').take(2) {
        let first = run(start, |byte| b" \t\x0c".contains(byte));
        if !matches!(bytes.get(first), Some(b'#' | b'\n')) {
            return None;
        }
        start += line.len();
        for at in first..start {
            // Cython's directive `c_string_encoding` says nothing of the file.
            let is_directive = bytes[..at].ends_with(b"c_string_en");
            if !is_directive && (bytes[at..].starts_with(b"coding:") || bytes[at..].starts_with(b"coding=")) {
                let name = run(at + "coding:".len(), |byte| b" \t".contains(byte));
                let end = run(name, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
                if end > name {
                    return Some((name, str::from_utf8(&bytes[name..end]).ok()?));
                }
            }
        }
    }
    None
}

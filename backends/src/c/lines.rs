//! Lines of C under their conditions, and the merging of the lines of several Python versions.

use std::rc::Rc;

use similar::{Algorithm, DiffTag};

/// A line carries its condition in place of standing between directives, so that lines may be interleaved freely.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Line {
    pub text: String,
    /// An expression for `#if`.
    pub condition: Option<Rc<str>>,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, condition: None }
    }
}

/// The lines of several versions, in an order that suits each.
#[derive(Default)]
pub struct Merged {
    lines: Vec<Line>,
    /// For each line, a bit for each version that has it.
    versions: Vec<u32>,
}

impl Merged {
    /// Finding the longest common part can take time in proportion to the product of the lengths. Past this product,
    /// the lines that occur once are matched first.
    const LARGEST_EXACT: usize = 1 << 24;

    pub fn add(&mut self, version: usize, new: Vec<Line>) {
        let bit = 1 << version;
        let old = std::mem::take(self);
        let is_small = old.lines.len() * new.len() <= Self::LARGEST_EXACT;
        let algorithm = if is_small { Algorithm::Myers } else { Algorithm::Patience };
        for step in similar::capture_diff_slices(algorithm, &old.lines, &new) {
            let (tag, in_old, in_new) = step.as_tag_tuple();
            let shared = if tag == DiffTag::Equal { bit } else { 0 };
            self.lines.extend_from_slice(&old.lines[in_old.clone()]);
            self.versions.extend(old.versions[in_old].iter().map(|versions| versions | shared));
            if tag != DiffTag::Equal {
                self.lines.extend_from_slice(&new[in_new.clone()]);
                self.versions.extend(in_new.map(|_| bit));
            }
        }
    }

    /// `minors` are the minor versions that the bits stand for.
    pub fn write(&self, minors: &[u8], output: &mut String) {
        let unconditional = ((1 << minors.len()) - 1, None);
        let (mut current, mut is_after_else) = (unconditional, false);
        for (line, &versions) in self.lines.iter().zip(&self.versions) {
            let wanted = (versions, line.condition.as_deref());
            let is_opposite = match (current.1, wanted.1) {
                (None, None) => wanted.0 == current.0 ^ unconditional.0,
                (Some(one), Some(other)) => current.0 & wanted.0 == unconditional.0 && is_negation(one, other),
                _ => false,
            };
            if !is_after_else && is_opposite {
                output.push_str("#else\n");
                is_after_else = true;
            } else if wanted != current {
                if current != unconditional {
                    output.push_str("#endif\n");
                }
                let of_version = (versions != unconditional.0).then(|| version_condition(versions, minors));
                match (of_version.as_deref(), wanted.1) {
                    (Some(first), Some(second)) => output.push_str(&format!("#if ({first}) && ({second})\n")),
                    (Some(only), None) | (None, Some(only)) => output.push_str(&format!("#if {only}\n")),
                    (None, None) => {}
                }
                is_after_else = false;
            }
            current = wanted;
            output.extend([&line.text, "\n"]);
        }
        if current != unconditional {
            output.push_str("#endif\n");
        }
    }
}

/// Whether the conditions are a macro and its negation.
fn is_negation(one: &str, other: &str) -> bool {
    !one.contains(' ') && (one.strip_prefix('!') == Some(other) || other.strip_prefix('!') == Some(one))
}

/// Holds for the versions whose bits are set. The file refuses every version that has no bit.
fn version_condition(versions: u32, minors: &[u8]) -> String {
    let (first, last) = (versions.trailing_zeros() as usize, versions.ilog2() as usize);
    let is_range = versions.count_ones() as usize == last - first + 1;
    if first < last && is_range && last + 1 == minors.len() {
        format!("PY_MINOR_VERSION >= {}", minors[first])
    } else if first < last && is_range && first == 0 {
        format!("PY_MINOR_VERSION <= {}", minors[last])
    } else {
        let included = minors.iter().enumerate().filter(|(index, _)| versions >> index & 1 != 0);
        included.map(|(_, minor)| format!("PY_MINOR_VERSION == {minor}")).collect::<Vec<_>>().join(" || ")
    }
}

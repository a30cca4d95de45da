//! Lines of C under their conditions, and the merging of the lines of several Python versions.

use std::rc::Rc;

use similar::{Algorithm, DiffTag};

use super::Release;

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

    /// `releases` are what the bits stand for.
    pub fn write(&self, releases: &[Release], output: &mut String) {
        let unconditional = ((1 << releases.len()) - 1, None);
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
                let of_version = (versions != unconditional.0).then(|| version_condition(versions, releases));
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

/// Holds for the versions whose bits are set. The file refuses every minor version that has no bit.
fn version_condition(versions: u32, releases: &[Release]) -> String {
    let is_set = |index: &usize| versions >> index & 1 != 0;
    let indices: Vec<_> = (0..releases.len()).collect();
    let runs = indices.chunk_by(|one, next| is_set(one) == is_set(next)).filter(|run| is_set(&run[0]));
    let ranges: Vec<_> = runs.map(|run| range_condition(run[0], run[0] + run.len(), releases)).collect();
    let nested =
        |range: &String| if ranges.len() > 1 && range.contains("&&") { format!("({range})") } else { range.clone() };
    ranges.iter().map(nested).collect::<Vec<_>>().join(" || ")
}

fn range_condition(start: usize, end: usize, releases: &[Release]) -> String {
    let (first, after) = (releases[start], releases.get(end));
    if first.patch == 0 && first.minor == releases[end - 1].minor && after.is_none_or(|after| after.patch == 0) {
        return format!("PY_MINOR_VERSION == {}", first.minor);
    }
    let compared = |operator: &str, Release { minor, patch }: Release| match patch {
        0 => format!("PY_MINOR_VERSION {operator} {minor}"),
        _ => format!("PY_VERSION_HEX {operator} 0x03{minor:02X}{patch:02X}00"),
    };
    let bounds = [(start > 0).then(|| compared(">=", first)), after.map(|&after| compared("<", after))];
    bounds.into_iter().flatten().collect::<Vec<_>>().join(" && ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_name_a_patch_release_only_where_they_must() {
        let releases = [(11, 0), (11, 9), (12, 0), (12, 6), (13, 0)].map(|(minor, patch)| Release { minor, patch });
        let condition = |versions| version_condition(versions, &releases);
        assert_eq!(condition(0b01100), "PY_MINOR_VERSION == 12");
        assert_eq!(condition(0b01111), "PY_MINOR_VERSION < 13");
        assert_eq!(condition(0b11000), "PY_VERSION_HEX >= 0x030C0600");
        assert_eq!(
            condition(0b00101),
            "PY_VERSION_HEX < 0x030B0900 || (PY_MINOR_VERSION >= 12 && PY_VERSION_HEX < 0x030C0600)"
        );
    }
}

//! The version of the language that a source is compiled for.

use std::fmt;

/// A minor version of Python 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PythonVersion(pub u8);

impl PythonVersion {
    pub const V3_11: Self = Self(11);
    pub const V3_12: Self = Self(12);
    pub const V3_13: Self = Self(13);
    pub const V3_14: Self = Self(14);
    pub const V3_15: Self = Self(15);

    /// The message that refuses a `feature` of a later version.
    pub(crate) fn lacks(self, feature: &str, needed: Self) -> String {
        format!("{feature} needs Python {needed} or later, but the target is Python {self}")
    }
}

impl fmt::Display for PythonVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "3.{}", self.0)
    }
}

//! Sizes, offsets and lengths, of which some may be known only to the C compiler.

use std::fmt;
use std::ops::{Add, Mul};

use ustr::Ustr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Known(u32),
    /// A constant expression of C, which may stand as an operand. Only emitted C holds these.
    Symbolic(Ustr),
}

impl Size {
    /// Arithmetic stops here, and a type of this size is refused.
    pub const LIMIT: u32 = 1 << 30;

    pub fn symbolic(expression: impl fmt::Display) -> Self {
        Self::Symbolic(format!("({expression})").into())
    }

    pub fn known(self) -> Option<u32> {
        if let Self::Known(size) = self { Some(size) } else { None }
    }

    fn limited(size: u64) -> Self {
        Self::Known(size.min(Self::LIMIT.into()) as u32)
    }

    pub fn aligned_to(self, alignment: impl Into<Self>) -> Self {
        match (self, alignment.into()) {
            (Self::Known(0), _) | (_, Self::Known(1)) => self,
            (Self::Known(size), Self::Known(step)) => Self::limited(u64::from(size).next_multiple_of(step.into())),
            (_, step) => Self::symbolic(format_args!("({self} + {step} - 1) / {step} * {step}")),
        }
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        match (self, other.into()) {
            (Self::Known(first), Self::Known(second)) => Self::Known(first.max(second)),
            (Self::Known(0), other) => other,
            (_, other) if self == other => self,
            // A conditional would repeat both, and double the text each time.
            (_, other) => Self::symbolic(format_args!("PYL_LARGER({self}, {other})")),
        }
    }
}

impl Default for Size {
    fn default() -> Self {
        Self::Known(0)
    }
}

impl From<u32> for Size {
    fn from(size: u32) -> Self {
        Self::Known(size)
    }
}

impl<T: Into<Self>> Add<T> for Size {
    type Output = Self;

    fn add(self, other: T) -> Self {
        match (self, other.into()) {
            (Self::Known(first), Self::Known(second)) => Self::limited(u64::from(first) + u64::from(second)),
            (Self::Known(0), only) | (only, Self::Known(0)) => only,
            (_, other) => Self::symbolic(format_args!("{self} + {other}")),
        }
    }
}

impl<T: Into<Self>> Mul<T> for Size {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        match (self, other.into()) {
            (Self::Known(first), Self::Known(second)) => Self::limited(u64::from(first) * u64::from(second)),
            (Self::Known(0), _) | (_, Self::Known(0)) => Self::Known(0),
            (Self::Known(1), only) | (only, Self::Known(1)) => only,
            (_, other) => Self::symbolic(format_args!("{self} * {other}")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(size) => size.fmt(f),
            Self::Symbolic(expression) => f.write_str(expression),
        }
    }
}

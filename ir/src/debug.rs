//! What a debugger is told of a body's variables.

use crate::{Name, StackArray};

#[derive(Clone, Debug, PartialEq)]
pub struct Described {
    pub name: Name,
    pub shape: Shape,
    pub home: Home,
    /// Its place among the parameters, if it is one.
    pub parameter: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    Array(StackArray),
    /// Above the machine level: a parameter of a C function.
    Parameter(u32),
    /// A variable of the frame that lies in the array, or to which the array points.
    Frame {
        array: StackArray,
        is_indirect: bool,
        variable: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A `PyObject *`.
    Object,
    Number {
        name: Name,
        encoding: Encoding,
        size: u32,
    },
    Pointer(Option<Box<Shape>>),
    Array(Box<Shape>, u32),
    /// Each member has its offset.
    Record {
        name: Name,
        size: u32,
        members: Vec<(Name, u32, Shape)>,
    },
}

/// With DWARF's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Float = 4,
    Signed = 5,
    Character = 6,
    Unsigned = 7,
}

impl Shape {
    pub fn size(&self) -> u64 {
        match self {
            Self::Object | Self::Pointer(_) => 8,
            Self::Number { size, .. } | Self::Record { size, .. } => u64::from(*size),
            Self::Array(item, count) => item.size() * u64::from(*count),
        }
    }
}

//! What the C compiler has been asked about the headers, and what it answered.

use std::collections::BTreeMap;

use crate::CType;

#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// By the question, which is a constant expression: its value, or why the C compiler refuses it.
    pub values: BTreeMap<String, Result<i64, String>>,
    /// The code is for another C compiler, so sizes, offsets and constants stay symbolic.
    pub is_portable: bool,
    /// The headers and the shim are C++.
    pub is_cpp: bool,
    /// A native build compiles the module as C++ too, with its shim, so that the operations of that can be inlined.
    pub embeds_cpp: bool,
    /// Of the target. It holds for `wchar_t` too.
    pub is_char_unsigned: bool,
    /// Of the target: a large struct is passed on the stack, and returned through a first parameter. Else it is passed
    /// by the address of a copy, and returned through a register that only C can name.
    pub puts_structs_on_stack: bool,
    /// The user's C is compiled with OpenMP, though no setting asks for it.
    pub adds_openmp: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer<T> {
    Known(T),
    /// With the C compiler's words.
    Refused(String),
    /// The headers are not at hand, or have yet to be read.
    Unknown,
}

impl<T> Answer<T> {
    pub fn known(self) -> Option<T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Known(value) => Answer::Known(change(value)),
            Self::Refused(reason) => Answer::Refused(reason),
            Self::Unknown => Answer::Unknown,
        }
    }
}

/// What a type really is. A number has its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facts {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    Pointer,
    Array,
    Other,
}

impl Facts {
    pub(crate) fn question(ty: &CType) -> String {
        format!("PYL_FACTS({ty})")
    }

    pub(crate) fn from_answer(answer: i64) -> Self {
        let size = (answer >> 8) as u32;
        match answer as u8 {
            b'b' => Self::Bool,
            b'i' => Self::Signed(size),
            b'u' => Self::Unsigned(size),
            b'f' => Self::Float(size),
            b'p' => Self::Pointer,
            b'a' => Self::Array,
            _ => Self::Other,
        }
    }
}

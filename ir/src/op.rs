//! Types and operations.

use crate::{Name, PythonOp};

/// Declares an enum with the spelling of each variant in the text form.
macro_rules! spelled {
    ($(#[$outer:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
pub(crate) use spelled;

spelled! {
    /// Integers have no sign: operations do.
    Type {
        /// 0 or 1. Never in memory.
        Bool "bool",
        I8 "i8",
        I16 "i16",
        I32 "i32",
        I64 "i64",
        F32 "f32",
        F64 "f64",
        Ptr "ptr",
        /// Object level: a reference that must be given up exactly once.
        Owned "owned",
        /// Object level: a reference that a variable holds, and that is good until unknown code may run.
        Borrowed "borrowed",
        /// Object level: an exception that is kept aside, and must be restored, reinstated or dropped exactly once.
        Keeper "keeper",
        /// Object level: a frame that must be popped exactly once.
        Frame "frame",
    }
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            _ => 8,
        }
    }

    /// Whether a value must be consumed exactly once on every path.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Owned | Self::Keeper | Self::Frame)
    }

    pub fn is_machine(self) -> bool {
        !self.is_linear() && self != Self::Borrowed
    }
}

spelled! {
    /// Integer arithmetic wraps. A divisor is never zero, a signed quotient fits, and a shift is less than the width.
    BinaryOp {
        Add "add",
        Subtract "sub",
        Multiply "mul",
        /// Signed and truncating, or of floats.
        Divide "div",
        /// Signed.
        Remainder "rem",
        DivideUnsigned "udiv",
        RemainderUnsigned "urem",
        And "and",
        Or "or",
        Xor "xor",
        ShiftLeft "shl",
        /// Fills with the sign.
        ShiftRight "shr",
        ShiftRightUnsigned "ushr",
    }
}

spelled! {
    /// Of floats.
    UnaryOp {
        Negate "neg",
        Absolute "abs",
        SquareRoot "sqrt",
    }
}

spelled! {
    /// Signed. Gives the wrapped result, and whether it overflowed.
    CheckedOp {
        Add "checked_add",
        Subtract "checked_sub",
        Multiply "checked_mul",
    }
}

impl CheckedOp {
    /// The operation that gives its first result.
    pub fn wrapping(self) -> BinaryOp {
        match self {
            Self::Add => BinaryOp::Add,
            Self::Subtract => BinaryOp::Subtract,
            Self::Multiply => BinaryOp::Multiply,
        }
    }
}

spelled! {
    /// Signed unless named otherwise. With a NaN only `NotEqual` holds.
    Condition {
        Equal "eq",
        NotEqual "ne",
        Less "lt",
        LessOrEqual "le",
        Greater "gt",
        GreaterOrEqual "ge",
        Below "ult",
        BelowOrEqual "ule",
    }
}

impl Condition {
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
            Self::Below => (left as u64) < right as u64,
            Self::BelowOrEqual => left as u64 <= right as u64,
        }
    }
}

spelled! {
    Conversion {
        Truncate "trunc",
        /// From a narrower integer or a `bool`.
        ZeroExtend "zext",
        SignExtend "sext",
        /// From a signed integer.
        IntToFloat "itof",
        /// To a signed integer that holds the truncated value.
        FloatToInt "ftoi",
        /// Between `f32` and `f64`.
        ResizeFloat "ftof",
        /// Between `i64` and `ptr` or `f64`.
        Reinterpret "cast",
    }
}

/// How a load or a store reaches memory, which is aligned and may alias anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// A load may be narrower than its field, and then gives the low part.
    pub ty: Type,
    /// `Type.member` of what the address points to.
    pub field: Option<Name>,
    /// Another thread or a signal handler may write it.
    pub is_volatile: bool,
}

/// The type in a variant is that of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Python(PythonOp),
    Binary(BinaryOp, Type),
    Unary(UnaryOp, Type),
    Checked(CheckedOp, Type),
    Compare(Condition, Type),
    Convert {
        conversion: Conversion,
        from: Type,
        to: Type,
    },
    /// `(condition, if true, if false)`.
    Select(Type),
    /// `(pointer, i64)`: adds a number of bytes.
    Offset,
    /// `(pointer)`: the address of `Type.member`.
    FieldAddress(Name),
    /// `(address)`.
    Load(Access),
    /// `(address, value)`.
    Store(Access),
    /// Of a function of the module or an extern, by the C convention.
    Call(Name),
    /// `(function, arguments...)`, by the C convention. All the arguments are pointers.
    CallIndirect,
    /// The same, with a letter for the type of each argument: `p`ointer, `i`32, i64 (`l`), `f`32 or f64 (`d`).
    CallTyped(Name),
}

impl Op {
    /// The type of an operand of a machine operation other than a direct call, whose signature says.
    pub fn operand_type(self, index: usize) -> Option<Type> {
        match (self, index) {
            (Self::Binary(_, ty) | Self::Checked(_, ty) | Self::Compare(_, ty), 0 | 1) => Some(ty),
            (Self::Unary(_, ty) | Self::Convert { from: ty, .. }, 0) | (Self::Select(ty), 1 | 2) => Some(ty),
            (Self::Select(_), 0) => Some(Type::Bool),
            (Self::Offset | Self::FieldAddress(_) | Self::Load(_) | Self::Store(_), 0) => Some(Type::Ptr),
            (Self::CallIndirect, _) | (Self::CallTyped(_), 0) => Some(Type::Ptr),
            (Self::CallTyped(letters), _) => match letters.as_bytes().get(index - 1)? {
                b'i' => Some(Type::I32),
                b'l' => Some(Type::I64),
                b'f' => Some(Type::F32),
                b'd' => Some(Type::F64),
                _ => Some(Type::Ptr),
            },
            (Self::Offset, 1) => Some(Type::I64),
            (Self::Store(access), 1) => Some(access.ty),
            _ => None,
        }
    }

    /// The type of a result, where the operation alone decides it.
    pub fn result_type(self, index: usize) -> Option<Type> {
        match (self, index) {
            (Self::Python(op), _) => op.info().result(index),
            (Self::Binary(_, ty) | Self::Unary(_, ty) | Self::Checked(_, ty) | Self::Select(ty), 0) => Some(ty),
            (Self::Checked(..), 1) | (Self::Compare(..), 0) => Some(Type::Bool),
            (Self::Convert { to, .. }, 0) => Some(to),
            (Self::Offset | Self::FieldAddress(_), 0) => Some(Type::Ptr),
            (Self::Load(access), 0) => Some(access.ty),
            _ => None,
        }
    }
}

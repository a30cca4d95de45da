//! Sets of the exact types that a number may have, and the type that an operator gives for each pair of them.

use std::ops::{BitAnd, BitOr, Sub};

use pyrolith_ir::Type;
use pyrolith_runtime_api::typed::Scalar::*;
use pyrolith_runtime_api::typed::{Encoding, Scalar};

/// A bit for each [`Scalar`], and one for [`Types::HIGH`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types(u32);

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl From<Scalar> for Types {
    fn from(scalar: Scalar) -> Self {
        Self::of(&[scalar])
    }
}

impl FromIterator<Scalar> for Types {
    fn from_iter<I: IntoIterator<Item = Scalar>>(scalars: I) -> Self {
        scalars.into_iter().fold(Self::NONE, |all, scalar| all | scalar.into())
    }
}

impl Types {
    pub const NONE: Self = Self(0);
    /// No type of its own: it marks an `int` that may be as large as 2**64 - 1, and is then never negative.
    pub const HIGH: Self = Self(1 << 31);
    pub const PYTHON: Self = Self::of(&[Bool, Int, Float, Complex]);
    pub const BOOLS: Self = Self::of(&[Bool, Bool8]);
    pub const NUMPY_INTEGERS: Self = Self::of(&[Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64]);
    /// With the bools.
    pub const WHOLE: Self = Self(Self::NUMPY_INTEGERS.0 | Self::BOOLS.0 | Self::of(&[Int]).0 | Self::HIGH.0);
    pub const DOUBLES: Self = Self::of(&[Float, Float64]);
    pub const FLOATS: Self = Self::of(&[Float, Float32, Float64]);
    pub const COMPLEXES: Self = Self::of(&[Complex, Complex128]);
    pub const REAL: Self = Self((Self::WHOLE.0 | Self::FLOATS.0) & !Self::HIGH.0);
    /// The integers of which a double holds every value.
    pub const SHORT: Self = Self::of(&[Bool, Bool8, Int8, Uint8, Int16, Uint16, Int32, Uint32]);
    /// The types that NumPy 1 would widen beside a Python number.
    pub const NARROW: Self = Self::of(&[Int8, Uint8, Int16, Uint16, Int32, Uint32, Uint64, Float32]);

    pub const fn of(scalars: &[Scalar]) -> Self {
        match scalars {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Scalar> + Clone {
        Scalar::ALL.iter().copied().filter(move |&scalar| self.has(scalar))
    }

    pub fn has(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }

    pub fn is_within(self, other: impl Into<Self>) -> bool {
        (self - other.into()).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn only(self) -> Option<Scalar> {
        self.iter().next().filter(|_| (self - Self::HIGH).0.count_ones() == 1)
    }

    pub fn has_numpy(self) -> bool {
        !self.is_within(Self::PYTHON | Self::HIGH)
    }

    /// As the runtime takes it.
    pub fn mask(self) -> i64 {
        (self - Self::HIGH).0.into()
    }

    pub fn encoding(self) -> Encoding {
        let unsigned = Self::HIGH | Uint64.into();
        match self {
            _ if self.has(Self::COMPLEXES) => Encoding::Complex,
            _ if self == Float32.into() => Encoding::Single,
            _ if self.has(Self::FLOATS) => Encoding::Double,
            _ if self.has(unsigned) && self.is_within(unsigned | Int.into()) => Encoding::Unsigned,
            _ => Encoding::Signed,
        }
    }

    /// What Python's own buffers give for items that are stored as these.
    pub fn as_python(self) -> Self {
        let high = if self == Uint64.into() { Self::HIGH } else { Self::NONE };
        self.iter().map(|scalar| if Self::FLOATS.has(scalar) { Float } else { Int }).collect::<Self>() | high
    }
}

pub fn register(encoding: Encoding) -> Type {
    match encoding {
        Encoding::Signed | Encoding::Unsigned => Type::I64,
        Encoding::Single => Type::F32,
        Encoding::Double | Encoding::Complex => Type::F64,
    }
}

/// In bytes.
pub fn size(scalar: Scalar) -> i64 {
    match scalar {
        Bool8 | Int8 | Uint8 => 1,
        Int16 | Uint16 => 2,
        Int32 | Uint32 | Float32 => 4,
        Complex | Complex128 => 16,
        _ => 8,
    }
}

pub fn is_signed(scalar: Scalar) -> bool {
    matches!(scalar, Int | Int8 | Int16 | Int32 | Int64)
}

/// The least and the greatest value of an integer type, as far as an `i64` goes.
pub fn limits(scalar: Scalar) -> [i64; 2] {
    let spare = 64 - 8 * size(scalar).min(8);
    match scalar {
        Bool | Bool8 => [0, 1],
        Uint8 | Uint16 | Uint32 => [0, (u64::MAX >> spare) as i64],
        Uint64 => [0, i64::MAX],
        _ => [i64::MIN >> spare, i64::MAX >> spare],
    }
}

/// The type that NumPy has under a name.
pub fn named(name: &str) -> Option<Scalar> {
    Some(match name {
        "bool" | "bool_" | "?" => Bool8,
        "int8" | "byte" | "b" | "i1" => Int8,
        "uint8" | "ubyte" | "B" | "u1" => Uint8,
        "int16" | "short" | "h" | "i2" => Int16,
        "uint16" | "ushort" | "H" | "u2" => Uint16,
        "int32" | "intc" | "i" | "i4" => Int32,
        "uint32" | "uintc" | "I" | "u4" => Uint32,
        "int64" | "int" | "int_" | "intp" | "long" | "l" | "q" | "i8" => Int64,
        "uint64" | "uint" | "uintp" | "ulong" | "L" | "Q" | "u8" => Uint64,
        "float32" | "single" | "f" | "f4" => Float32,
        "float64" | "float" | "double" | "d" | "f8" => Float64,
        "complex128" | "complex" | "cdouble" | "D" | "c16" => Complex128,
        _ => return None,
    })
}

/// A way to find the type of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Arithmetic,
    Bitwise,
    Division,
    /// The type in which the two are compared.
    Domain,
    Comparison,
}

impl Rule {
    pub fn apply(self, left: Scalar, right: Scalar) -> Scalar {
        let common = common_type(left, right);
        let are_whole = Types::of(&[left, right]).is_within(Types::WHOLE);
        match (self, common) {
            _ if left == Unsupported || right == Unsupported => Unsupported,
            (Self::Comparison, _) if Types::of(&[left, right]).has_numpy() => Bool8,
            (Self::Comparison, _) => Bool,
            (Self::Domain, _) if are_whole => Int,
            (Self::Division, Bool | Int) => Float,
            (Self::Division, _) if are_whole => Float64,
            (Self::Arithmetic, Bool) => Int,
            (Self::Arithmetic, Bool8) => Unsupported,
            (Self::Bitwise, _) if !are_whole => Unsupported,
            _ => common,
        }
    }

    /// It has [`Scalar::Unsupported`] if some pair gives that.
    pub fn apply_to_all(self, left: Types, right: Types) -> Types {
        left.iter().flat_map(|left| right.iter().map(move |right| self.apply(left, right))).collect()
    }
}

/// By NEP 50. What would be a `complex64`, or a float from two integers, is unsupported.
fn common_type(left: Scalar, right: Scalar) -> Scalar {
    let (low, high) = (left.min(right), left.max(right));
    match (low, high) {
        // A `float64` is a `float`, so Python's own `complex` takes it.
        (Complex, Float64) if left == Complex => Complex,
        _ if Types::PYTHON.has(high) || low == high => high,
        (Complex, Float32) => Unsupported,
        (Complex, _) | (_, Complex128) => Complex128,
        (Int, Bool8) => Int64,
        (Float, Float32) | (Bool | Int | Bool8, _) => high,
        (Float, _) | (_, Float64) => Float64,
        (_, Float32) => [Float32, Float64][usize::from(size(low) > 2)],
        _ if is_signed(high) || !is_signed(low) => high,
        (_, Uint8) => Int16,
        (_, Uint16) => Int32,
        (_, Uint32) => Int64,
        _ => Unsupported,
    }
}

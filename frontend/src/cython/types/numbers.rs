//! C's integers and floats.

use super::EnumId;
use crate::tree::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// What a number becomes as an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Plain,
    Truth,
    /// A string of one character.
    Character,
    /// With its declaration, if it has a name.
    Enum(Option<EnumId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub name: Name,
    /// The name with no typedef in between.
    pub base: Name,
    /// How C spells it, if a header defines it. Its size and sign are then those that the C compiler finds.
    pub foreign: Option<Name>,
    /// The module that declares it as a typedef or an enum of its own.
    pub module: Option<Name>,
    /// Only the C compiler will know its real size and sign. It is held in 64 bits meanwhile.
    pub is_open: bool,
    /// Its name is that of a typedef which holds the `const` around it.
    pub is_const_typedef: bool,
    /// It is spelled with `signed`, which to Cython makes another type than the one without.
    pub says_signed: bool,
    /// Cython takes it for a `long long`, but it is `int64_t` or `uint64_t`, which C++ may tell from that.
    pub is_exact_width: bool,
    pub kind: Kind,
    pub size: u32,
    /// Of two operands, the one of higher rank gives the result's type.
    pub rank: u8,
    pub flavor: Flavor,
}

const NUMBERS: &[(&str, Kind, u32, u8)] = &[
    ("char", Kind::Signed, 1, 0),
    ("signed char", Kind::Signed, 1, 0),
    ("unsigned char", Kind::Unsigned, 1, 0),
    ("short", Kind::Signed, 2, 1),
    ("unsigned short", Kind::Unsigned, 2, 1),
    ("Py_UCS4", Kind::Unsigned, 4, 2),
    ("Py_UNICODE", Kind::Unsigned, 4, 2),
    ("bint", Kind::Signed, 4, 3),
    ("int", Kind::Signed, 4, 3),
    ("unsigned int", Kind::Unsigned, 4, 3),
    ("long", Kind::Signed, 8, 4),
    ("unsigned long", Kind::Unsigned, 8, 4),
    ("Py_hash_t", Kind::Signed, 8, 5),
    ("Py_ssize_t", Kind::Signed, 8, 5),
    ("ssize_t", Kind::Signed, 8, 5),
    ("size_t", Kind::Unsigned, 8, 5),
    ("ptrdiff_t", Kind::Signed, 8, 6),
    ("long long", Kind::Signed, 8, 7),
    ("unsigned long long", Kind::Unsigned, 8, 7),
    ("float", Kind::Float, 4, 8),
    ("double", Kind::Float, 8, 9),
    ("long double", Kind::Float, 16, 10),
];

impl Number {
    pub fn named(name: &str) -> Option<Self> {
        if let Some(plain @ ("short" | "int" | "long" | "long long")) = name.strip_prefix("signed ") {
            return Some(Self { name: name.into(), says_signed: true, ..Self::of(plain) });
        }
        let &(name, kind, size, rank) = NUMBERS.iter().find(|number| number.0 == name)?;
        let flavor = match name {
            "bint" => Flavor::Truth,
            "Py_UCS4" | "Py_UNICODE" => Flavor::Character,
            _ => Flavor::Plain,
        };
        Some(Self {
            name: name.into(),
            base: name.into(),
            foreign: None,
            is_open: false,
            is_const_typedef: false,
            says_signed: false,
            is_exact_width: false,
            module: None,
            kind,
            size,
            rank,
            flavor,
        })
    }

    pub fn of(name: &str) -> Self {
        Self::named(name).expect("it is one of C's")
    }

    /// The plain type of C's that holds the same values.
    pub fn like(other: Self) -> Self {
        let plain = NUMBERS
            .iter()
            .filter_map(|it| Self::named(it.0))
            .find(|it| it.flavor == Flavor::Plain && it.base != "char" && it.is_like(other));
        plain.unwrap_or(Self { kind: other.kind, size: 16, base: "__int128".into(), ..Self::of("long long") })
    }

    /// Of the type that C spells so.
    pub fn opened(self, spelling: Name) -> Self {
        Self { foreign: Some(spelling), is_open: true, size: 8, ..self }
    }

    /// The type that holds it.
    pub fn closed(self) -> Self {
        if self.is_open { Self::like(self) } else { self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_unsigned(self) -> bool {
        self.kind == Kind::Unsigned
    }

    /// The parts of a power that may turn out to be complex. It becomes a `float` object unless it does.
    pub fn soft() -> Self {
        Self { name: "soft double".into(), ..Self::of("double") }
    }

    pub fn is_soft(self) -> bool {
        self.name == "soft double"
    }

    /// Whether the two hold the same values in the same bits.
    pub fn is_like(self, other: Self) -> bool {
        (self.kind, self.size) == (other.kind, other.size)
    }

    /// The integer that these bits of its register stand for.
    pub fn exact(self, bits: i64) -> i128 {
        let mask = if self.is_signed() { -1 } else { (1 << (8 * self.size.min(8))) - 1 };
        i128::from(bits) & mask
    }

    /// The value that it holds after `value` is cast to it, as its register has it.
    pub fn wrap(self, value: i64) -> i64 {
        let spare = 64 - 8 * self.size.min(8);
        match self.is_signed() || self.size >= 4 {
            true => value << spare >> spare,
            false => ((value as u64) << spare >> spare) as i64,
        }
    }

    /// C's `_Bool` holds only 0 or 1, where a `bint` keeps any integer.
    pub fn is_c_bool(self) -> bool {
        self.flavor == Flavor::Truth && self.size == 1
    }
}

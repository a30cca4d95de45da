//! Kernels: loop nests that were proved safe to reorder, in the order that was chosen for them.
//!
//! A kernel is structured SSA whose values may be vectors. It has no call, no exit and no result but what it stores.

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::{Name, Op, Operand, Signature, Type, Value};

crate::op::spelled! {
    /// A set of vector instructions.
    CpuLevel {
        Sse2 "sse2",
        Avx2 "avx2",
        Avx512 "avx512",
        Neon "neon",
    }
}

impl CpuLevel {
    /// The size of a register, in bytes.
    pub fn vector_size(self) -> u32 {
        match self {
            Self::Sse2 | Self::Neon => 16,
            Self::Avx2 => 32,
            Self::Avx512 => 64,
        }
    }

    pub fn register_count(self) -> u32 {
        if matches!(self, Self::Sse2 | Self::Avx2) { 16 } else { 32 }
    }

    /// Whether one instruction loads or stores chosen lanes of this size.
    pub fn has_masks(self, size: u32) -> bool {
        self == Self::Avx512 || self == Self::Avx2 && size >= 4
    }

    /// The least value of the runtime's `pyl_cpu_level` with which it may run.
    pub fn rank(self) -> i64 {
        match self {
            Self::Sse2 | Self::Neon => 0,
            Self::Avx2 => 1,
            Self::Avx512 => 2,
        }
    }
}

/// What the user allows to be done to floating-point arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatRules {
    /// The terms of a sum, a product, a least or a greatest value may be taken in any order.
    pub reassociates: bool,
    /// A product and a sum may be rounded once.
    pub contracts: bool,
}

/// With one lane it is a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub ty: Type,
    pub lanes: u32,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: Name,
    /// `None` if it has no vector.
    pub level: Option<CpuLevel>,
    pub float_rules: FloatRules,
    pub parameters: Vec<Value>,
    pub shapes: PrimaryMap<Value, Shape>,
    pub body: Vec<Statement>,
}

impl Kernel {
    pub fn signature(&self) -> Signature {
        Signature { parameters: self.parameters.iter().map(|&value| self.shapes[value].ty).collect(), result: None }
    }
}

/// An operation with no effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// A scalar integer or float.
    Literal(Operand, Type),
    /// A machine operation, lane by lane. Its operands have as many lanes as its result.
    Apply(Op, SmallVec<[Value; 3]>),
    /// A scalar in each of so many lanes.
    Splat(Value, u32),
    /// 0, 1, 2 and so on.
    LaneNumbers(Type, u32),
    /// The lanes that are listed.
    Shuffle(Value, Vec<u32>),
    /// Whether any lane is true.
    Any(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// A scalar, aligned for one lane.
    pub address: Value,
    /// How many bytes further each lane lies, if they are not side by side.
    pub offsets: Option<Value>,
    /// The lanes that are touched. The others load as zero.
    pub mask: Option<Value>,
}

/// A value that passes from each iteration to the next.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    pub initial: Value,
    pub inside: Value,
    pub next: Value,
    pub result: Value,
}

#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// Over `i64`, with a positive step.
    Counted { index: Value, start: Value, stop: Value, step: u32 },
    /// Runs once, and again as long as this value of the body is true.
    While(Value),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Compute(Value, Formula),
    Load(Value, Place),
    Store(Value, Place),
    Loop { control: Control, carried: Vec<Carried>, body: Vec<Statement> },
}

//! A typed node's head as text, for `emit --format tree`.

use std::fmt;

use super::{Checks, Conversion, Op, Rules, Target, Typed};
use crate::cython::types::Type;

fn flags<const N: usize>(flags: [(&str, bool); N]) -> String {
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| format!(" {name}")).collect()
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self { checks_overflow, checks_zero, floors, warns } = self;
        f.write_str(&flags([
            ("overflowcheck", checks_overflow),
            ("zerocheck", checks_zero),
            ("floors", floors),
            ("warns", warns),
        ]))
    }
}

impl fmt::Display for Checks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&flags([
            ("boundscheck", self.bounds),
            ("wraparound", self.wrapping != 0),
            ("nonecheck", self.none),
        ]))
    }
}

/// The variant's name, without what it holds.
fn variant(value: &impl fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

/// `<operation: type>`. The caller prints a temp, whose number only it knows.
impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = match &self.op {
            Op::Int(number) => number.to_string(),
            Op::Float(number) => format!("{number:?}"),
            Op::Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            Op::Symbolic(size) => size.to_string(),
            Op::Description(ty) => format!("Description {}", ty.source_text()),
            Op::Variable(id) => id.name.to_string(),
            Op::Convert(Conversion::Number) => "Convert".into(),
            Op::Convert(conversion) => variant(conversion),
            Op::Unary(op) => format!("{op:?}"),
            Op::Binary(op, rules) => format!("{op:?}{rules}"),
            Op::Compare(op) => format!("{op:?}"),
            Op::ViewItem(checks) => format!("ViewItem{checks}"),
            Op::ViewSlice(selectors, checks) => format!("ViewSlice {selectors:?}{checks}"),
            Op::ViewAxes { is_strides, .. } => (if *is_strides { "Strides" } else { "Shape" }).into(),
            Op::TypeObject(ty) => format!("TypeObject {}", ty.source_text()),
            Op::Runtime(function) => function.symbol().into(),
            Op::Call(call) => match call.target {
                Target::Function { id, .. } => format!("Call {}", id.name),
                Target::Virtual(id) => format!("CallVirtual {}", id.name),
                Target::Extern { symbol, .. } => format!("CallExtern {symbol}"),
                Target::Pointer => "CallPointer".into(),
            },
            Op::Hold(_) | Op::Held(_) | Op::Aggregate { .. } | Op::Nominal { .. } => variant(&self.op),
            other => format!("{other:?}"),
        };
        if self.ty == Type::Void { write!(f, "<{head}>") } else { write!(f, "<{head}: {}>", self.ty.source_text()) }
    }
}

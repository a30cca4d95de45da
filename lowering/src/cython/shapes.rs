//! Passes on what the type checker says of C variables, for debuggers.

use pyrolith_frontend::cython::op::{Local, Shape as CShape};
use pyrolith_frontend::cython::types::Kind;
use pyrolith_ir::StackArray;
use pyrolith_ir::debug::{Described, Encoding, Home, Shape};

pub fn described(local: &Local, array: StackArray) -> Described {
    Described { name: local.name, shape: shape(&local.shape), home: Home::Array(array), parameter: local.parameter }
}

fn shape(given: &CShape) -> Shape {
    match given {
        CShape::Number(number) => {
            let encoding = match number.kind {
                Kind::Float => Encoding::Float,
                Kind::Signed if number.size == 1 => Encoding::Character,
                Kind::Signed => Encoding::Signed,
                Kind::Unsigned => Encoding::Unsigned,
            };
            Shape::Number { name: number.name, encoding, size: number.size }
        }
        CShape::Pointer(item) => Shape::Pointer(item.as_ref().map(|item| Box::new(shape(item)))),
        CShape::Array(item, count) => Shape::Array(Box::new(shape(item)), *count),
        CShape::Record { name, size, members } => {
            let members = members.iter().map(|(name, offset, member)| (*name, *offset, shape(member))).collect();
            Shape::Record { name: *name, size: *size, members }
        }
    }
}

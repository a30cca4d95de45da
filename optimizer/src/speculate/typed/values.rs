//! The values that a typed nest works with, and their shapes, which say what registers they take.

use pyrolith_ir::{Operand, Type};
use pyrolith_runtime_api::typed::{Encoding, Scalar};

use super::evidence::Node;
use super::types::{self, Types};

pub fn scalar(scalar: Scalar) -> Operand {
    Operand::Int(scalar as i64)
}

pub fn real(number: f64) -> Operand {
    Operand::Float(number.to_bits())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub types: Types,
    /// Which of them it is, as an `i64`.
    pub tag: Operand,
    /// In the encoding of the types.
    pub value: Operand,
    pub imaginary: Operand,
    /// It is the result of arithmetic, and so no signalling NaN.
    pub is_computed: bool,
    /// Something else holds its object too. For a NaN it would show if that were boxed anew.
    pub is_shared: bool,
    pub excess: Option<Excess>,
}

/// An `int` that may have passed 64 bits, of which only the low ones are at hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Excess {
    pub has_overflowed: Operand,
    /// Two factors and an addend that give it.
    pub terms: Option<[Operand; 3]>,
}

impl Number {
    pub fn new(types: Types, tag: Operand, value: Operand) -> Self {
        let tag = types.only().map_or(tag, scalar);
        Self { types, tag, value, imaginary: real(0.0), is_computed: true, is_shared: false, excess: None }
    }

    pub fn of(ty: Scalar, value: Operand) -> Self {
        Self::new(ty.into(), scalar(ty), value)
    }

    pub fn encoding(&self) -> Encoding {
        self.types.encoding()
    }

    pub fn register(&self) -> Type {
        types::register(self.encoding())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Numpy,
    /// One of Python's own buffers, whose items are ints and floats.
    Python,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    pub rank: usize,
    pub storage: Types,
    pub origin: Origin,
    /// It has one type of storage, and the items along its last axis lie side by side.
    pub is_dense: bool,
}

impl ArrayShape {
    pub fn items(self) -> Types {
        match self.origin {
            Origin::Numpy => self.storage,
            Origin::Python => self.storage.as_python(),
            Origin::Either => self.storage | self.storage.as_python(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: ArrayShape,
    /// A variable holds it too, so a view must not be made a second time.
    pub is_shared: bool,
    pub owner: Operand,
    pub is_view: Operand,
    pub is_writable: Operand,
    pub data: Operand,
    pub storage: Operand,
    pub item: Operand,
    pub lengths: Vec<Operand>,
    pub strides: Vec<Operand>,
}

impl Array {
    /// As the runtime has them.
    pub fn words(&self) -> Vec<Operand> {
        let first = [self.owner, self.is_view, self.is_writable, self.data, self.storage, self.item];
        [&first[..], &self.lengths, &self.strides].concat()
    }
}

/// A borrowed reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    pub address: Operand,
    /// Where its evidence is, if it was found before the nest, which cannot change that. It may then be of any type.
    pub fixed: Option<Node>,
}

/// What a `for` goes through. With no sequence, it is a range.
#[derive(Clone, Debug, PartialEq)]
pub struct Iterable {
    pub sequences: Vec<Item>,
    pub is_enumerated: bool,
    pub is_zipped: bool,
    /// Of the range, or of the numbers that `enumerate` gives.
    pub start: Operand,
    pub step: Operand,
    /// Of the range.
    pub count: Operand,
}

/// What a value of the source stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Number(Number),
    /// A `bool` of the IR.
    Truth(Operand),
    Array(Array),
    Object(Object),
    Tuple(Vec<Item>),
    Slice(Vec<Item>),
    Iterable(Iterable),
    /// What `get_method` gives, which is looked up when it is called.
    Method(Box<Item>, Operand),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Number(Types),
    Array(ArrayShape),
    /// Any object that no store of the nest can free.
    Object,
    /// Always this one object.
    Fixed(Operand, Node),
    Tuple(Vec<Shape>),
}

impl Shape {
    pub fn join(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Number(first), Self::Number(second)) => Self::Number(*first | *second),
            (Self::Array(first), Self::Array(second)) if first.rank == second.rank => Self::Array(ArrayShape {
                rank: first.rank,
                storage: first.storage | second.storage,
                origin: if first.origin == second.origin { first.origin } else { Origin::Either },
                is_dense: first.is_dense && second.is_dense && first.storage == second.storage,
            }),
            (Self::Tuple(first), Self::Tuple(second)) if first.len() == second.len() => {
                Self::Tuple(first.iter().zip(second).map(|(first, second)| first.join(second)).collect::<Option<_>>()?)
            }
            (Self::Fixed(first, _), Self::Fixed(second, _)) if first == second => self.clone(),
            (Self::Object, Self::Object) => Self::Object,
            _ => return None,
        })
    }

    /// The type of each word of a value, and its content if the shape alone decides that.
    pub fn words(&self) -> Vec<(Type, Option<Operand>)> {
        let tag = |types: Types| (Type::I64, types.only().map(scalar));
        match self {
            Self::Number(types) => {
                let imaginary = (types.encoding() != Encoding::Complex).then_some(real(0.0));
                vec![tag(*types), (types::register(types.encoding()), None), (Type::F64, imaginary)]
            }
            Self::Array(array) => {
                let (address, whole) = ((Type::Ptr, None), (Type::I64, None));
                let size = array.storage.only().filter(|_| array.is_dense).map(|it| Operand::Int(types::size(it)));
                let mut words = vec![address, whole, whole, address, tag(array.storage), tag(array.items())];
                words.extend(std::iter::repeat_n(whole, 2 * array.rank - 1).chain([(Type::I64, size)]));
                words
            }
            Self::Object => vec![(Type::Ptr, None)],
            Self::Fixed(address, _) => vec![(Type::Ptr, Some(*address))],
            Self::Tuple(members) => members.iter().flat_map(Self::words).collect(),
        }
    }

    /// The opposite of [`Item::words`].
    pub fn assemble(&self, words: &mut impl Iterator<Item = Operand>) -> Item {
        let mut next = || words.next().expect("the shape has counted its words");
        match *self {
            Self::Number(types) => {
                let (tag, value, imaginary) = (next(), next(), next());
                Item::Number(Number { imaginary, is_computed: false, ..Number::new(types, tag, value) })
            }
            Self::Array(shape) => {
                let [owner, is_view, is_writable, data, storage, item] = [(); 6].map(|()| next());
                let [lengths, strides] = [(); 2].map(|()| (0..shape.rank).map(|_| next()).collect());
                Item::Array(Array {
                    shape,
                    is_shared: false,
                    owner,
                    is_view,
                    is_writable,
                    data,
                    storage,
                    item,
                    lengths,
                    strides,
                })
            }
            Self::Object => Item::Object(Object { address: next(), fixed: None }),
            Self::Fixed(_, node) => Item::Object(Object { address: next(), fixed: Some(node) }),
            Self::Tuple(ref members) => Item::Tuple(members.iter().map(|member| member.assemble(words)).collect()),
        }
    }
}

impl Item {
    /// Of a value that can be held.
    pub fn shape(&self) -> Option<Shape> {
        Some(match self {
            Self::Number(number) => Shape::Number(number.types),
            Self::Truth(_) => Shape::Number(Scalar::Bool.into()),
            Self::Array(array) => Shape::Array(array.shape),
            &Self::Object(Object { address, fixed: Some(node) }) => Shape::Fixed(address, node),
            Self::Object(_) => Shape::Object,
            Self::Tuple(members) => Shape::Tuple(members.iter().map(Self::shape).collect::<Option<_>>()?),
            _ => return None,
        })
    }

    pub fn is_shared(&self) -> bool {
        match self {
            Self::Number(number) => number.is_shared,
            Self::Array(array) => array.is_shared,
            Self::Tuple(members) => members.iter().any(Self::is_shared),
            _ => false,
        }
    }

    pub fn shared(self) -> Self {
        match self {
            Self::Number(number) => Self::Number(Number { is_shared: true, ..number }),
            Self::Array(array) => Self::Array(Array { is_shared: true, ..array }),
            Self::Tuple(members) => Self::Tuple(members.into_iter().map(Self::shared).collect()),
            other => other,
        }
    }

    /// Of a value that has been converted to its shape.
    pub fn words(&self) -> Vec<Operand> {
        match self {
            Self::Number(number) => vec![number.tag, number.value, number.imaginary],
            Self::Array(array) => array.words(),
            Self::Object(object) => vec![object.address],
            Self::Tuple(members) => members.iter().flat_map(Self::words).collect(),
            _ => unreachable!("it has no shape"),
        }
    }
}

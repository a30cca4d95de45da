//! The types of memoryviews and buffers.

use super::Type;

pub const MOST_DIMENSIONS: u32 = 8;

impl Type {
    /// A *slice*: the struct in which Cython holds a memoryview, and in which one therefore crosses modules. It has an
    /// owner, the data, and three words for each axis.
    pub fn slice() -> Self {
        let word = Self::Number(super::Number { name: "slice word".into(), ..super::Number::of("Py_ssize_t") });
        Self::Tuple([Self::Array(word.into(), (2 + 3 * MOST_DIMENSIONS).into())].into())
    }

    pub fn is_slice(&self) -> bool {
        matches!(self, Self::Tuple(_)) && *self == Self::slice()
    }

    pub fn is_view(&self) -> bool {
        matches!(self, Self::View(_))
    }

    /// The type itself, unless it is a memoryview.
    pub fn sliced(&self) -> Self {
        if self.is_view() { Self::slice() } else { self.clone() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub item: Type,
    pub is_const: bool,
    pub dimensions: u32,
    pub order: Order,
    /// False for a buffer with `negative_indices=False`.
    pub wraps: bool,
    /// For a buffer with `cast=True`: only the size of the items must fit.
    pub casts: bool,
    /// A bit for each axis that may hold pointers, and one for each that must. The runtime finds the items then.
    pub may_be_indirect: u8,
    pub is_indirect: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Strided,
    C,
    Fortran,
}

/// One part of a memoryview's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    Item,
    /// With which of its start, its stop and its step are given.
    Range([bool; 3]),
    NewAxis,
    Ellipsis,
}

impl Selector {
    pub const WHOLE: Self = Self::Range([false; 3]);
}

impl View {
    pub fn strided(item: Type, dimensions: u32) -> Self {
        let (order, is_const) = (Order::Strided, item.is_const());
        Self {
            item: item.plain().clone(),
            is_const,
            dimensions,
            order,
            wraps: true,
            casts: false,
            may_be_indirect: 0,
            is_indirect: 0,
        }
    }

    /// The selectors with no ellipsis, and one for each axis. Gives nothing if there are too many.
    pub fn expand(&self, selectors: &[Selector]) -> Option<Vec<Selector>> {
        let used = selectors.iter().filter(|it| matches!(it, Selector::Item | Selector::Range(_))).count();
        let mut rest = vec![Selector::WHOLE; (self.dimensions as usize).checked_sub(used)?];
        let mut expanded = Vec::new();
        for &selector in selectors {
            if selector == Selector::Ellipsis { expanded.append(&mut rest) } else { expanded.push(selector) }
        }
        expanded.append(&mut rest);
        Some(expanded)
    }

    /// What is known of a slice, whose selectors are expanded. With no dimensions it is an item.
    pub fn sliced(&self, selectors: &[Selector]) -> Self {
        let mut outermost_first = selectors.to_vec();
        if self.order == Order::Fortran {
            outermost_first.reverse();
        }
        let kept = outermost_first.iter().skip_while(|&&it| it == Selector::Item);
        let is_dense = kept
            .enumerate()
            .all(|(at, &it)| it == Selector::WHOLE || at == 0 && matches!(it, Selector::Range([_, _, false])));
        let dimensions = selectors.iter().filter(|&&it| it != Selector::Item).count() as u32;
        let order = match self.order {
            _ if !is_dense => Order::Strided,
            Order::Fortran if dimensions == 1 => Order::C,
            order => order,
        };
        let may_be_indirect = if self.may_be_indirect == 0 { 0 } else { u8::MAX };
        Self { dimensions, order, may_be_indirect, is_indirect: 0, ..self.clone() }
    }

    pub fn transposed(&self) -> Self {
        let order = match self.order {
            Order::C if self.dimensions > 1 => Order::Fortran,
            Order::Fortran => Order::C,
            other => other,
        };
        Self { order, ..self.clone() }
    }

    /// What `copy` or `copy_fortran` gives.
    pub fn copied(&self, order: Order) -> Self {
        Self {
            order: if self.dimensions == 1 { Order::C } else { order },
            ..Self::strided(self.item.clone(), self.dimensions)
        }
    }

    /// Whether it has the other's layout with no test.
    pub fn conforms_to(&self, other: &Self) -> bool {
        (other.order == Order::Strided || other.order == self.order)
            && self.may_be_indirect & !other.may_be_indirect == 0
            && other.is_indirect & !self.is_indirect == 0
    }
}

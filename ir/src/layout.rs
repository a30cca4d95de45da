//! The numbers behind the names that machine IR leaves symbolic.

use rustc_hash::FxHashMap;

use crate::{Element, Name};

/// For one interpreter and target: the offset of each `Type.field`, the size of each `Type`, and each constant.
#[derive(Clone, Debug, Default)]
pub struct Layout(FxHashMap<Name, i64>);

impl Layout {
    pub fn get(&self, name: Name) -> Option<i64> {
        self.0.get(&name).copied()
    }

    /// Panics on a name that the runtime does not export, which is a fault of the compiler.
    pub fn value(&self, name: Name) -> i64 {
        self.get(name).unwrap_or_else(|| panic!("the runtime's layout has no `{name}`"))
    }

    pub fn size_of(&self, element: Element) -> u64 {
        match element {
            Element::Pointer => 8,
            Element::Aligned(bytes) => bytes.into(),
            Element::Named(name) => self.value(name) as u64,
        }
    }
}

impl FromIterator<(Name, i64)> for Layout {
    fn from_iter<I: IntoIterator<Item = (Name, i64)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

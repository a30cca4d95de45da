//! The ids of declarations, and the tables that they index.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::tree::Name;

/// It carries the declaration's name, so that types and trees print without the tables.
#[derive(Clone, Copy)]
pub struct Id<const KIND: char> {
    index: u32,
    pub name: Name,
    /// The typedef through which a type was named, as Cython's C spells it. It makes no other type.
    pub typedef: Option<Name>,
}

impl<const KIND: char> PartialEq for Id<KIND> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<const KIND: char> Eq for Id<KIND> {}

impl<const KIND: char> std::hash::Hash for Id<KIND> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

pub type ClassId = Id<'c'>;
pub type EnumId = Id<'e'>;
pub type FunctionId = Id<'f'>;
pub type FusedId = Id<'u'>;
pub type StructId = Id<'s'>;
pub type VariableId = Id<'v'>;

impl<const KIND: char> Id<KIND> {
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<const KIND: char> fmt::Debug for Id<KIND> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Table<const KIND: char, T>(Vec<(Id<KIND>, T)>);

impl<const KIND: char, T> Default for Table<KIND, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<const KIND: char, T> Table<KIND, T> {
    pub fn push(&mut self, name: Name, item: T) -> Id<KIND> {
        let id = Id { index: self.0.len() as u32, name, typedef: None };
        self.0.push((id, item));
        id
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id<KIND>, &T)> {
        self.0.iter().map(|(id, item)| (*id, item))
    }

    pub fn find(&self, is_it: impl Fn(Name, &T) -> bool) -> Option<Id<KIND>> {
        self.iter().find(|(id, item)| is_it(id.name, item)).map(|(id, _)| id)
    }
}

impl<const KIND: char, T> Index<Id<KIND>> for Table<KIND, T> {
    type Output = T;

    fn index(&self, id: Id<KIND>) -> &T {
        &self.0[id.index()].1
    }
}

impl<const KIND: char, T> IndexMut<Id<KIND>> for Table<KIND, T> {
    fn index_mut(&mut self, id: Id<KIND>) -> &mut T {
        &mut self.0[id.index()].1
    }
}

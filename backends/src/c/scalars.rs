//! Finds the stack arrays that can be plain variables of C, which a compiler puts in registers with the least work.

use std::collections::BTreeMap;

use pyrolith_ir::{Element, Function, Op, Operand, StackArray, Type};

/// The type of each word that is used, for the arrays whose words are only loaded and stored, each with one type.
pub struct Scalars(BTreeMap<StackArray, BTreeMap<u32, Type>>);

pub fn name(array: StackArray, index: u32) -> String {
    format!("s{}_{index}", array.as_u32())
}

impl Scalars {
    pub fn of(function: &Function) -> Self {
        let of_words = function.stack.iter().filter(|(_, array)| array.element == Element::Pointer);
        let mut arrays: BTreeMap<_, BTreeMap<_, _>> = of_words.map(|(id, _)| (id, BTreeMap::new())).collect();
        let mut note = |operand: Operand, ty: Option<Type>| {
            if let Operand::Stack(array, index) = operand
                && let Some(words) = arrays.get_mut(&array)
                && ty.is_none_or(|ty| *words.entry(index).or_insert(ty) != ty)
            {
                arrays.remove(&array);
            }
        };
        for block in function.blocks.values() {
            for inst in &block.insts {
                let mut accessed = match inst.op {
                    Op::Load(access) | Op::Store(access) if access.field.is_none() && !access.is_volatile => {
                        Some(access.ty)
                    }
                    _ => None,
                };
                // The address comes first.
                inst.operands.iter().for_each(|&operand| note(operand, accessed.take()));
            }
            block.terminator.operands().for_each(|operand| note(operand, None));
        }
        Self(arrays)
    }

    pub fn contains(&self, array: StackArray) -> bool {
        self.0.contains_key(&array)
    }

    /// The name and the type of each variable.
    pub fn variables(&self) -> Vec<(String, Type)> {
        let words = self.0.iter().flat_map(|(&array, words)| words.iter().map(move |(&at, &ty)| (name(array, at), ty)));
        words.collect()
    }
}

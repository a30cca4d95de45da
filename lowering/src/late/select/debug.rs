//! Leaves each variable where a debugger can find it.

use pyrolith_ir::debug::{Described, Home, Shape};
use pyrolith_ir::{Access, Array, Element, Op, Operand, StackArray, Type};

use super::Selector;

impl Selector<'_, '_, '_> {
    /// Completes the code's description, once the frame is there.
    pub(super) fn describe_variables(&mut self) {
        let mut described = self.code.described.clone();
        for variable in &mut described {
            if let Home::Parameter(index) = variable.home {
                variable.home = Home::Array(self.spill(self.out.function.parameters()[index as usize].into()));
            }
        }
        let (array, is_indirect) = match self.frame {
            Operand::Stack(array, _) => (array, false),
            frame => (self.spill(frame), true),
        };
        for (variable, it) in (0..).zip(&self.code.variables) {
            if !it.name.starts_with('.') && !self.code.described.iter().any(|typed| typed.name == it.name) {
                let parameter = (variable < self.code.parameter_count()).then_some(variable);
                let home = Home::Frame { array, is_indirect, variable };
                described.push(Described { name: it.name, shape: Shape::Object, home, parameter });
            }
        }
        described.sort_by_key(|variable| variable.parameter.unwrap_or(u32::MAX));
        self.out.unit.module.codes[self.source.code.expect("a body has a code")].described = described;
    }

    fn spill(&mut self, pointer: Operand) -> StackArray {
        let array = self.out.function.stack.push(Array { element: Element::Pointer, count: 1 });
        let store = Op::Store(Access { ty: Type::Ptr, field: None, is_volatile: true });
        self.out.emit(store, &[Operand::Stack(array, 0), pointer], &[], None);
        array
    }
}

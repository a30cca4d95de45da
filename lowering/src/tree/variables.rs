//! Reading, binding and deleting names and other targets.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::tree::{Expr, ExprKind, Identifier};
use pyrolith_ir::{Operand, PythonOp};

use super::body::{Body, literal};

impl<'a> Body<'_, 'a> {
    pub fn binding(&self, name: &Identifier) -> Binding {
        self.unit.analysis.bindings[&name.id]
    }

    pub fn load(&mut self, name: &Identifier) -> Operand {
        if self.unit.analysis.cython.is_some()
            && let Some(value) = self.typed().shared_value(name)
        {
            return value;
        }
        let frame = self.frame;
        let (mapping, cell) = match self.binding(name) {
            Binding::Local(variable) => {
                self.run(PythonOp::LocalCheck, &[frame, literal(variable)]);
                return self.load_local(variable);
            }
            Binding::Cell(variable) => return self.value(PythonOp::CellGet, &[frame, literal(variable)]),
            Binding::Global => {
                let name = self.name(&name.name);
                return self.value(PythonOp::GlobalGet, &[frame, name]);
            }
            Binding::Namespace => (self.value(PythonOp::Namespace, &[frame]), None),
            Binding::NamespaceThenCell(cell) => (self.value(PythonOp::Namespace, &[frame]), Some(cell)),
            Binding::ClassDictThenGlobal { class_dict } => {
                (self.value(PythonOp::CellGet, &[frame, literal(class_dict)]), None)
            }
            Binding::ClassDictThenCell { class_dict, cell } => {
                (self.value(PythonOp::CellGet, &[frame, literal(class_dict)]), Some(cell))
            }
        };
        match cell {
            Some(cell) => self.apply(PythonOp::NameOrCellGet, &[frame, mapping, literal(cell)]),
            None => {
                let name = self.name(&name.name);
                self.apply(PythonOp::NameGet, &[frame, mapping, name])
            }
        }
    }

    /// What the frame holds for a variable that is bound, which for a cell is the cell.
    pub fn load_local(&mut self, variable: u32) -> Operand {
        self.value(PythonOp::LocalGet, &[self.frame, literal(variable)])
    }

    pub fn store(&mut self, name: &Identifier, value: Operand) {
        match self.binding(name) {
            Binding::Local(variable) => self.run(PythonOp::LocalSet, &[self.frame, literal(variable), value]),
            Binding::Cell(variable) => self.run(PythonOp::CellSet, &[self.frame, literal(variable), value]),
            Binding::Global => {
                let name = self.name(&name.name);
                self.run(PythonOp::GlobalSet, &[self.frame, name, value]);
            }
            _ => {
                let name = self.name(&name.name);
                self.consume(PythonOp::NameSet, &[self.frame, name, value]);
            }
        }
    }

    fn delete_name(&mut self, name: &Identifier) {
        let (op, operand) = match self.binding(name) {
            Binding::Local(variable) => (PythonOp::LocalDelete, literal(variable)),
            Binding::Cell(variable) => (PythonOp::CellDelete, literal(variable)),
            Binding::Global => (PythonOp::GlobalDelete, self.name(&name.name)),
            _ => (PythonOp::NameDelete, self.name(&name.name)),
        };
        self.run(op, &[self.frame, operand]);
    }

    /// Unbinds a name that may be unbound already. An exception may be in flight.
    pub fn unbind(&mut self, name: &Identifier) {
        match self.binding(name) {
            Binding::Local(variable) => self.run(PythonOp::LocalClear, &[self.frame, literal(variable)]),
            Binding::Cell(variable) => self.run(PythonOp::CellClear, &[self.frame, literal(variable)]),
            _ => {
                let none = self.none();
                self.store(name, none);
                self.delete_name(name);
            }
        }
    }

    pub fn assign(&mut self, target: &'a Expr, value: Operand) {
        match &target.kind {
            ExprKind::Name(name) => self.at(target.span).store(name, value),
            ExprKind::Temp(temp) => drop(self.temps.insert(*temp, value)),
            ExprKind::Attribute { object, name, name_span } => {
                let (object, name) = (self.expression(object), self.name(name));
                self.at_attribute(target.span, *name_span).consume(PythonOp::SetAttr, &[object, name, value]);
            }
            ExprKind::Subscript { object, index } if let ExprKind::Slice { lower, upper, step } = &index.kind => {
                let object = self.expression(object);
                let [lower, upper, step] = [lower, upper, step].map(|bound| self.optional(bound.as_deref()));
                self.at(target.span).consume(PythonOp::SetSlice, &[object, lower, upper, step, value]);
            }
            ExprKind::Subscript { object, index } => {
                let (object, index) = (self.expression(object), self.expression(index));
                self.at(target.span).consume(PythonOp::SetItem, &[object, index, value]);
            }
            ExprKind::Tuple(targets) | ExprKind::List(targets) => {
                let star = targets.iter().position(|it| matches!(it.kind, ExprKind::Starred(_)));
                let items = self.at(target.span).unpack(value, targets.len(), star);
                targets.iter().zip(items).for_each(|(target, item)| self.assign(target, item));
            }
            ExprKind::Starred(inner) => self.assign(inner, value),
            _ => unreachable!("the parser refuses other targets"),
        }
    }

    pub fn unpack(&mut self, iterable: Operand, count: usize, star: Option<usize>) -> Vec<Operand> {
        let items = match star {
            Some(star) => self.emit(PythonOp::UnpackStarred, &[iterable, literal(star)], count),
            None => self.emit(PythonOp::Unpack, &[iterable], count),
        };
        items.into_iter().map(Operand::from).collect()
    }

    pub fn delete(&mut self, target: &'a Expr) {
        match &target.kind {
            ExprKind::Name(name) => self.at(target.span).delete_name(name),
            ExprKind::Attribute { object, name, name_span } => {
                let (object, name) = (self.expression(object), self.name(name));
                self.at_attribute(target.span, *name_span).consume(PythonOp::DeleteAttr, &[object, name]);
            }
            ExprKind::Subscript { object, index } => {
                let (object, index) = (self.expression(object), self.expression(index));
                self.at(target.span).consume(PythonOp::DeleteItem, &[object, index]);
            }
            ExprKind::Tuple(targets) | ExprKind::List(targets) => targets.iter().for_each(|it| self.delete(it)),
            _ => unreachable!("the parser refuses other targets"),
        }
    }
}

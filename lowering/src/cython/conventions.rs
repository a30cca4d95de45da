//! Memoryviews as Cython has them, and the functions through which its code calls ours.
//!
//! Cython's *slice* is a struct of 26 words that is passed by value. On x86-64 those words lie on the stack, so a
//! signature of plain words says the same, once every register for integers is taken. On AArch64 the address of a copy
//! is passed, as for any aggregate in generated code.

use pyrolith_frontend::cython::declare::Origin;
use pyrolith_frontend::cython::typed::{Convention, Op};
use pyrolith_frontend::cython::types::{FunctionId, Signature, Type as CType, View};
use pyrolith_frontend::tree::Expr;
use pyrolith_ir::{Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::functions::Definition;
use super::machine::{ZERO, int, register};
use super::slices::{Slice, Use, view_of};

/// How many arguments of each kind x86-64 passes in registers.
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// What one parameter of the machine carries.
#[derive(Clone, Copy)]
pub enum Word {
    /// By the index of the argument.
    Argument(usize),
    /// The word at this offset in a slice.
    Part(usize, u32),
    Padding,
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// The parameters of a function that has C's convention, and no aggregates but slices.
    pub(super) fn words_of(&self, signature: &Signature) -> Vec<(Type, Word)> {
        let types = signature.passed_types();
        let whole = |(index, ty)| (register(ty), Word::Argument(index));
        if !self.declared.slices_go_on_stack || !types.iter().any(CType::is_slice) {
            return types.iter().enumerate().map(whole).collect();
        }
        let (mut integers, mut floats, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        for (index, ty) in types.iter().enumerate() {
            match register(ty).is_float() {
                _ if ty.is_slice() => {
                    let size = self.declared.size_of(ty).known().expect("a slice has a fixed size");
                    stack.extend((0..size).step_by(8).map(|offset| (Type::I64, Word::Part(index, offset))));
                }
                true if floats.len() < FLOAT_REGISTERS => floats.push(whole((index, ty))),
                false if integers.len() < INTEGER_REGISTERS => integers.push(whole((index, ty))),
                _ => stack.push(whole((index, ty))),
            }
        }
        integers.resize(INTEGER_REGISTERS, (Type::I64, Word::Padding));
        [integers, floats, stack].concat()
    }

    pub(super) fn spread(&mut self, words: &[(Type, Word)], arguments: &[Operand]) -> Vec<Operand> {
        let value = |&(ty, word): &(Type, Word)| match word {
            Word::Argument(index) => arguments[index],
            Word::Part(index, offset) => self.read(ty, arguments[index], offset),
            Word::Padding => ZERO,
        };
        words.iter().map(value).collect()
    }

    /// The reverse of [`Self::spread`].
    fn gathered(&mut self, words: &[(Type, Word)], passed: &[Operand], count: usize) -> Vec<Operand> {
        let mut arguments = vec![ZERO; count];
        for (&(ty, word), &value) in words.iter().zip(passed) {
            match word {
                Word::Argument(index) => arguments[index] = value,
                Word::Part(index, offset) => {
                    if offset == 0 {
                        arguments[index] = self.room_for(&CType::slice());
                    }
                    self.write(ty, arguments[index], offset, value);
                }
                Word::Padding => {}
            }
        }
        arguments
    }

    /// The address at which a function can be called with that signature and that convention.
    pub(super) fn entrance(&mut self, id: FunctionId, called: &Signature, convention: Convention) -> Operand {
        let function = &self.declared.functions[id];
        let (own, has_slices) = (&function.signature, convention != Convention::Own && called.has_views());
        let is_alike = !has_slices && own.hidden_parameters() == called.hidden_parameters();
        if is_alike || matches!(function.origin, Origin::Imported) {
            return self.function_address(id);
        }
        let key = (id, convention, called.hidden_parameters());
        if let Some(&known) = self.unit.c.entrances.get(&key) {
            return known;
        }
        let outer = if has_slices { called.with_slices() } else { called.clone() };
        let mut definition = Definition::forwarding(&outer);
        let (count, words) =
            (definition.parameters.len(), (convention == Convention::C).then(|| self.words_of(&outer)));
        if let Some(words) = &words {
            definition.parameters = words.iter().map(|it| it.0).collect();
            definition.result = definition.result.or(outer.result.is_slice().then_some(Type::Ptr));
        }
        let thunk = self.thunk(&id.name, definition, |this, passed| {
            let mut passed = words.map_or(passed.clone(), |words| this.gathered(&words, &passed, count));
            let slice = outer.result.is_slice().then(|| passed.remove(0));
            let required = passed[usize::from(own.result.is_aggregate())..].iter_mut().zip(own.required());
            for (argument, parameter) in required.filter(|(_, it)| has_slices && it.ty.is_view()) {
                *argument = this.record_of_slice(*argument, view_of(&parameter.ty));
            }
            let options = (called.optional_count > 0).then(|| passed.pop()).flatten();
            passed.extend((own.is_cpdef && !called.is_cpdef).then_some(ZERO));
            passed.extend((own.optional_count > 0).then(|| options.unwrap_or(ZERO)));
            let result = this.call_own(id, &passed);
            slice
                .inspect(|&slice| _ = this.raw_runtime(RuntimeFunction::CSliceOfResult, &[slice, result]))
                .unwrap_or(result)
        });
        *self.unit.c.entrances.entry(key).or_insert(thunk)
    }

    /// Whether a memoryview is a place that other modules or pointers can reach, and so holds a slice.
    pub(super) fn holds_slice(&self, place: &Expr) -> bool {
        place.ty().is_view()
            && match place.op() {
                Some((&Op::Variable(id), _)) => self.declared.variables[id].is_exported,
                Some((&Op::Attribute(class, _), _)) => self.declared.classes[class].is_shared,
                Some((Op::Item, _)) => true,
                _ => false,
            }
    }

    pub(super) fn record_of_slice(&mut self, slice: Operand, view: &View) -> Operand {
        let parts = self.parts_of(Slice::Cythons(slice), view);
        self.new_record(&parts, view)
    }

    /// The address of a slice that borrows the memoryview.
    pub(super) fn new_slice(&mut self, view: &'a Expr, leaves: bool) -> Operand {
        let (parts, slice) = (self.parts(view, Use::Pass), self.room_for(&CType::slice()));
        let owner = if leaves { self.raw_runtime(RuntimeFunction::CSliceOwner, &[parts.owner]) } else { parts.owner };
        for (member, word) in [("PylSlice.owner", owner), ("PylSlice.data", parts.data)] {
            let place = self.field(slice, member);
            self.write(Type::Ptr, place, 0, word);
        }
        let members = ["PylSlice.shape", "PylSlice.strides", "PylSlice.suboffsets"].map(|it| self.field(slice, it));
        for (axis, &[length, stride]) in parts.axes.iter().enumerate() {
            let suboffset = parts.suboffsets.get(axis).copied().unwrap_or(int(-1));
            for (words, word) in members.into_iter().zip([length, stride, suboffset]) {
                self.write(Type::I64, words, 8 * axis as u32, word);
            }
        }
        slice
    }

    pub(super) fn store_slice(&mut self, view: &'a Expr, place: &'a Expr) {
        let (slice, place) = (self.new_slice(view, true), self.place(place));
        self.runtime(RuntimeFunction::CSliceStore, &[place, slice]);
    }

    pub(super) fn returned_view(&mut self, slice: &'a Expr, view: &View) -> Operand {
        let (slice, description) = (self.operand(slice), self.kept_description(view));
        self.runtime(RuntimeFunction::CViewOfResult, &[slice, int(view.dimensions), description])
    }
}

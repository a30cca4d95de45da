//! `cython.ufunc`, which makes a NumPy ufunc of a C function.

use pyrolith_runtime_api::RuntimeFunction;

use super::docstrings::docstring;
use super::meanings::Place;
use super::nodes::Steps;
use super::{BodyChecker, Value};
use crate::cython::typed::{Conversion, Op};
use crate::cython::types::{Failure, FunctionId, Signature, Type};
use crate::tree::{Constant, Expr, ExprKind, FunctionDef, Stmt};

impl BodyChecker<'_, '_> {
    /// Each specialisation becomes one of its loops.
    pub(super) fn define_ufunc(&mut self, def: &FunctionDef, functions: &[FunctionId]) -> Stmt {
        if self.open_class().is_some() {
            self.report("a method cannot be a ufunc");
        }
        let loops = functions.iter().map(|&id| self.ufunc_loop(id)).collect();
        let text = docstring(&def.body).map_or(Constant::None, |text| Constant::string(text.clone()));
        let inputs = self.c_int(def.parameters.named().count() as i64);
        let parts = [self.text(&def.name.name), self.constant(text), inputs, self.node(ExprKind::Tuple(loops))];
        self.cx.assign_name(self.span, &def.name.name, self.runtime(RuntimeFunction::CUfuncNew, Type::Object, parts))
    }

    fn ufunc_loop(&mut self, id: FunctionId) -> Expr {
        let signature = self.declared.functions[id].signature.clone();
        let inputs: Vec<Type> = signature.parameters.iter().map(|it| it.ty.plain().clone()).collect();
        let outputs =
            if let Type::Tuple(parts) = &signature.result { parts.to_vec() } else { vec![signature.result.clone()] };
        let mut descriptions = Vec::new();
        for ty in inputs.iter().chain(&outputs) {
            let ty = if ty.is_object() && !matches!(ty, Type::View(_)) { &Type::Object } else { ty };
            match self.description(ty).filter(|_| ty.is_object() || ty.numeric_part().is_some() && !ty.is_truth()) {
                Some(description) if !matches!(ty, Type::View(_)) => descriptions.push(description),
                _ => return self.error(format!("a ufunc cannot take or give the type '{ty}'")).expr,
            }
        }
        let is_nogil = signature.is_nogil && !inputs.iter().chain(&outputs).any(Type::is_object);
        let step = Signature::plain(Type::number("int"), [Type::Void.pointer().pointer()], Failure::MINUS_ONE);
        let address = self.synthesize(&id.name, Signature { is_nogil, ..step }, |this, passed| {
            this.ufunc_step(id, &passed[0], &inputs, &outputs)
        });
        let address = self.boxed(Value::of(self.cast_number(address, &Type::number("size_t"))));
        let parts = vec![address, self.constant(Constant::Bool(is_nogil)), self.node(ExprKind::Tuple(descriptions))];
        self.node(ExprKind::Tuple(parts))
    }

    /// One call, for the items at `addresses`.
    fn ufunc_step(&mut self, id: FunctionId, addresses: &Expr, inputs: &[Type], outputs: &[Type]) -> Vec<Stmt> {
        let place = |this: &mut Self, position: usize, ty: &Type| {
            let mut address = this.item_at(addresses.clone(), this.long(position as i64));
            if ty.is_object() {
                address = this.runtime(RuntimeFunction::CFilledPlace, Type::Null, [address]);
            }
            let stored = if ty.is_object() { Type::Object } else { ty.clone() };
            this.item_at(this.conversion(Conversion::Assume, address, &stored.pointer()), this.long(0))
        };
        let arguments: Vec<Value> = inputs.iter().enumerate().map(|(at, ty)| Value::of(place(self, at, ty))).collect();
        let result = self.call_function(&[id], None, self.given_values(arguments));
        if let [ty] = outputs
            && !matches!(result.ty, Type::Tuple(_))
        {
            let (target, mut body) = (place(self, inputs.len(), ty), Vec::new());
            let value = self.convert(result, target.ty());
            self.store(Place::Typed(target), value, &mut body);
            return body;
        }
        let mut steps = Steps::new();
        let whole = self.hold(&mut steps, result.expr);
        for (position, ty) in outputs.iter().enumerate() {
            let (part, target) =
                (self.member_of(whole.clone(), position as u32, false), place(self, inputs.len() + position, ty));
            steps.push(self.assignment_to(target, part));
        }
        vec![self.effect(Op::Sequence, steps)]
    }
}

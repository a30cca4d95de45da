//! Defines and calls C functions.

use pyrolith_frontend::cython::op::{Callee, Linkage, Op as COp, RESULT, Scalar};
use pyrolith_frontend::tree::{Expr, ExprKind, StmtKind};
use pyrolith_ir::{Conversion, Entry, Extern, Function, Name, Op, Operand, PythonOp, Signature, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::{c_node, machine_type};
use crate::tree::body::Body;
use crate::tree::regions::Jump;

impl<'a> Body<'_, 'a> {
    /// Tells whether `value` is a function that only stands for a C function. It then makes no object.
    pub(super) fn define_c_function(&mut self, value: &'a Expr) -> bool {
        let ExprKind::Function(function) = &value.kind else { return false };
        let Some((StmtKind::Expr(mark), statements)) = function.body.split_first().map(|(it, rest)| (&it.kind, rest))
        else {
            return false;
        };
        let Some((COp::Native(index), _)) = c_node(mark) else { return false };
        let callee = &self.program().functions[index as usize];
        self.unit.nested_body(value, None, |body| {
            body.enter_as_c(callee);
            body.statements(statements);
            let none = body.none();
            body.leave(Jump::Return, none);
        });
        true
    }

    /// Replaces the entry and the two exits that every body starts with.
    fn enter_as_c(&mut self, callee: &'a Callee) {
        let Linkage::Own(symbol, definition) = &callee.linkage else { unreachable!("it has a body") };
        let code = &mut self.unit.module.codes[self.code];
        code.entry = if definition.is_nogil { Entry::CWithoutGil } else { Entry::C };
        code.has_c_code = true;
        let function = &mut self.builder.function;
        (function.name, function.result) = (*symbol, callee.result.map(machine_type));
        let parameters = callee.parameters.iter().map(|&scalar| machine_type(scalar));
        self.c.parameters = parameters.map(|ty| function.add_parameter(Function::ENTRY, ty).into()).collect();
        self.c.lacks_gil = definition.is_nogil;
        self.c.gives_no_object = !definition.gives_object;
        let push = function.blocks[Function::ENTRY].insts.pop().expect("the frame is pushed first");
        let gil = definition.takes_gil.then(|| self.runtime_call(RuntimeFunction::CGilTake, &[]));
        let no_frame = push.on_error.expect("a push has an error edge");
        self.builder.function.blocks[no_frame].terminator = Terminator::Unreachable;
        self.builder.append(push);
        if definition.is_nogil {
            self.events = Default::default();
        }
        let is_shown = self.events.has_calls;
        if is_shown {
            self.run(PythonOp::FrameShow, &[self.frame]);
        }
        let zero =
            |scalar| if matches!(scalar, Scalar::F32 | Scalar::F64) { Operand::Float(0) } else { Operand::Int(0) };
        if let Some(scalar) = callee.result.filter(|_| !definition.gives_object) {
            let place = self.local(RESULT, 8);
            self.builder.store(machine_type(scalar), None, place, zero(scalar));
        }
        let leave = |body: &mut Self, result| {
            if is_shown {
                body.run(PythonOp::FrameWithdraw, &[body.frame]);
            }
            body.run(PythonOp::FramePop, &[body.frame]);
            gil.into_iter().for_each(|state| body.undo_gil(true, state));
            body.builder.terminate(Terminator::Return(result));
        };
        let (exit, unwind) = (self.builder.new_block(), self.builder.new_cold_block());
        self.aside(exit, |body| {
            let result = match callee.result {
                Some(_) if definition.gives_object => {
                    let object = body.builder.function.add_parameter(exit, Type::Owned);
                    Some(body.value(PythonOp::Surrender, &[object.into()]))
                }
                scalar => scalar.map(|scalar| {
                    let place = body.local(RESULT, 8);
                    body.builder.load(machine_type(scalar), None, place)
                }),
            };
            leave(body, result);
        });
        self.aside(unwind, |body| {
            if let Some((name, shows_traceback)) = definition.unraisable {
                let name = body.c_text(name);
                body.runtime_call(RuntimeFunction::CUnraisable, &[name, Operand::Int(shows_traceback.into())]);
            }
            let result = callee.result.map(|scalar| match definition.on_error {
                Some(COp::Int(bits)) if bits != 0 && scalar == Scalar::Pointer => {
                    let conversion =
                        Op::Convert { conversion: Conversion::Reinterpret, from: Type::I64, to: Type::Ptr };
                    body.builder.compute(conversion, &[Operand::Int(bits)])
                }
                Some(COp::Int(number)) => Operand::Int(number),
                Some(COp::Float(bits)) => Operand::Float(bits),
                _ => zero(scalar),
            });
            leave(body, result);
        });
        self.exit = exit;
        self.begin_events(unwind);
    }

    /// A function with no result gives a zero.
    fn call_with(&mut self, op: Op, arguments: &[Operand], result: Option<Type>) -> Operand {
        let result = result.map(|ty| self.builder.new_value(ty));
        self.builder.emit(op, arguments, result.as_slice(), None);
        result.map_or(Operand::Int(0), Operand::Value)
    }

    pub(super) fn runtime_call(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        let call = self.unit.module.runtime_call(function);
        self.call_with(call, arguments, Signature::from(function).result)
    }

    pub(super) fn c_symbol(&mut self, callee: &Callee) -> Option<Name> {
        let (symbol, is_hidden) = match callee.linkage {
            Linkage::Indirect => return None,
            Linkage::Own(symbol, _) => return Some(symbol),
            Linkage::Shim(symbol) => (symbol, true),
            Linkage::Library(symbol) => (symbol, false),
        };
        let parameters = callee.parameters.iter().map(|&scalar| machine_type(scalar)).collect();
        let signature = Some(Signature { parameters, result: callee.result.map(machine_type) });
        self.unit.module.externs.entry(symbol).or_insert(Extern { signature, is_hidden });
        Some(symbol)
    }

    pub(super) fn c_call(&mut self, callee: &Callee, arguments: &[Operand]) -> Operand {
        let letter = |scalar: &Scalar| match scalar {
            Scalar::Pointer => 'p',
            Scalar::I64 => 'l',
            Scalar::F32 => 'f',
            Scalar::F64 => 'd',
            _ => 'i',
        };
        let op = match self.c_symbol(callee) {
            Some(symbol) => Op::Call(symbol),
            None if callee.parameters.is_empty() => Op::CallIndirect,
            None => Op::CallTyped(callee.parameters.iter().map(letter).collect::<String>().into()),
        };
        self.call_with(op, arguments, callee.result.map(machine_type))
    }
}

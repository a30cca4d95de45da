//! Calls C functions.

use pyrolith_frontend::cython::declare::Origin;
use pyrolith_frontend::cython::typed::{self, Call, Target};
use pyrolith_frontend::cython::types::{Failure, FunctionId, Immediate, Number, Signature, Type as CType};
use pyrolith_frontend::tree::{Expr, Stmt};
use pyrolith_ir::{self as ir, Condition, Extern, Name, Op, Operand, PythonOp, Type};

use super::TypedBody;
use super::functions::{Definition, symbol_of};
use super::machine::{ZERO, int, register, sized};
use super::replaceable::Words;
use crate::late::ENCLOSURE_MARK;

fn letter(ty: Type) -> char {
    match ty {
        Type::Ptr => 'p',
        Type::I64 => 'l',
        Type::F32 => 'f',
        Type::F64 => 'd',
        _ => 'i',
    }
}

impl<'a> TypedBody<'_, '_, 'a> {
    pub(super) fn declare_extern(&mut self, symbol: Name, is_shim: bool, signature: &Signature) -> Name {
        let signature = ir::Signature {
            parameters: signature.passed_types().iter().map(register).collect(),
            result: signature.returned_type().map(register),
        };
        self.unit.module.externs.entry(symbol).or_insert(Extern { signature: Some(signature), is_hidden: is_shim });
        symbol
    }

    /// An address that can be called as the function's signature says.
    pub(super) fn function_address(&mut self, id: FunctionId) -> Operand {
        let function = &self.declared.functions[id];
        match (&function.origin, function.class.zip(function.slot)) {
            (Origin::Imported, Some((class, slot))) => {
                let table = self.class_table(class);
                self.read(Type::Ptr, table, 8 * slot)
            }
            (Origin::Imported, None) => self.imported_function(id),
            _ if !function.gives_status() => Operand::Address(symbol_of(id), 0),
            _ => self.unit.c.void_functions.get(&id).copied().unwrap_or_else(|| {
                let thunk = self.thunk(&id.name, Definition::forwarding(&function.signature), |this, passed| {
                    this.call_own(id, &passed)
                });
                *self.unit.c.void_functions.entry(id).or_insert(thunk)
            }),
        }
    }

    pub(super) fn call_own(&mut self, id: FunctionId, arguments: &[Operand]) -> Operand {
        self.emit_call(Op::Call(symbol_of(id)), arguments, self.own_result(id))
    }

    fn call_at(&mut self, address: Operand, signature: &Signature, arguments: &[Operand]) -> Operand {
        let words = self.words_of(signature);
        let (letters, arguments): (String, _) =
            (words.iter().map(|it| letter(it.0)).collect(), self.spread(&words, arguments));
        let op = if letters.is_empty() { Op::CallIndirect } else { Op::CallTyped(letters.into()) };
        self.emit_call(op, &[vec![address], arguments].concat(), signature.returned_type().map(register))
    }

    fn pack_optional(&mut self, signature: &Signature, arguments: &[Operand]) -> Operand {
        if arguments.is_empty() {
            return ZERO;
        }
        let (offsets, size) = self.declared.optional_layout(signature);
        let options = self.room(size);
        self.write(Type::I32, options, 0, int(arguments.len() as i64));
        for ((&argument, offset), parameter) in arguments.iter().zip(offsets).zip(signature.optional()) {
            let place = self.offset(options, sized(offset));
            let ty = parameter.ty.sliced();
            let is_address = ty.is_object() || self.declared.holds_cpp_class(&ty);
            self.store_at(place, if is_address { &CType::Null } else { &ty }, argument);
        }
        options
    }

    pub(super) fn call(
        &mut self,
        Call { target, signature, positions, has_receiver }: &'a Call,
        mut operands: &'a [Expr],
    ) -> Operand {
        let pointer = (*target == Target::Pointer)
            .then(|| self.operand(operands.split_off_first().expect("the address comes first")));
        let mut passed = vec![ZERO; positions.len()];
        let mut words = Words::default();
        for (&position, operand) in positions.iter().zip(operands) {
            passed[position] = match operand.ty() {
                _ if let Some((typed::Op::Replaceable, [object])) = operand.op() => self.add_word(&mut words, object),
                CType::View(_) => self.record(operand),
                _ if *has_receiver && position == 0 => self.borrow(operand),
                _ => self.argument(operand),
            };
        }

        let (optional, instance) = (passed.split_off(signature.required().len()), passed.first().copied());
        passed.extend(signature.is_cpdef.then(|| int(matches!(target, Target::Function { skips_dispatch: true, .. }))));
        passed.extend((signature.optional_count > 0).then(|| self.pack_optional(signature, &optional)));
        let room = signature.result.is_aggregate().then(|| self.room_for_result(&signature.result));
        passed.splice(..0, room);
        let mut gives_status = false;
        let mut failure = match *target {
            Target::Virtual(id) if signature.failure == Failure::Check => self.declared.virtual_failure(id),
            _ => signature.failure,
        };
        self.fill_words(&words);
        let result = match *target {
            Target::Function { id, .. } if !matches!(self.declared.functions[id].origin, Origin::Imported) => {
                let function = &self.declared.functions[id];
                (gives_status, failure) = (function.gives_status(), function.own_failure());
                self.call_own(id, &passed)
            }
            Target::Extern { symbol, is_shim } => {
                let symbol = self.declare_extern(symbol, is_shim, signature);
                self.emit_call(Op::Call(symbol), &passed, signature.returned_type().map(register))
            }
            _ => {
                let address = match *target {
                    Target::Function { id, .. } => self.function_address(id),
                    Target::Virtual(id) => self.virtual_address(instance.expect("a method has a receiver"), id),
                    _ => pointer.expect("it was evaluated"),
                };
                self.call_at(address, signature, &passed)
            }
        };
        self.empty_words(words);
        self.after_call();
        if gives_status {
            let has_failed = self.is_negative(Type::I32, result);
            self.fail_if(has_failed);
            return ZERO;
        }
        let result = self.checked_result(signature, failure, result);
        room.unwrap_or(result)
    }

    /// Until the body is outlined, it is a loop that two marks may enter.
    pub(super) fn enclosed_block(&mut self, call: &'a Expr, statements: &'a [Stmt]) {
        self.unit.c.enclosed_count += 1;
        let (number, [body, after]) = (int(self.unit.c.enclosed_count), [(); 2].map(|()| self.builder.new_block()));
        let signature = ir::Signature { parameters: vec![Type::I32; 3], result: Some(Type::I32) };
        self.unit.module.externs.insert(ENCLOSURE_MARK.into(), Extern { signature: Some(signature), is_hidden: true });
        let mark = |this: &mut Self, is_end: bool, outcome| {
            let enters =
                this.emit_call(Op::Call(ENCLOSURE_MARK.into()), &[number, int(is_end), outcome], Some(Type::I32));
            let enters = this.is_nonzero(Type::I32, enters);
            this.builder.branch(enters, body, after);
        };
        let outcome = self.whole(call);
        mark(self, false, outcome);
        self.builder.block = body;
        self.statements(statements);
        mark(self, true, ZERO);
        self.builder.block = after;
        self.c.has_loop = true;
    }

    fn checked_result(&mut self, signature: &Signature, failure: Failure, result: Operand) -> Operand {
        let ty = register(&signature.result);
        if signature.result.is_object() {
            let has_failed = self.is_zero(ty, result);
            self.fail_if(has_failed);
            return self.value(PythonOp::Adopt, &[result]);
        }
        // C leaves the upper bits of a narrow result undefined.
        let result = match signature.result.as_integer() {
            Some(number) if number.size < 4 => self.cast_number(
                result,
                Number::of("int"),
                Number { flavor: pyrolith_frontend::cython::types::Flavor::Plain, ..number },
            ),
            _ => result,
        };
        match failure {
            Failure::Never => {}
            Failure::Check => self.fail_if_raising(),
            Failure::Value { value, is_ambiguous } => {
                let mark = self.immediate(value, ty);
                let is_nan = matches!(value, Immediate::Float(bits) if f64::from_bits(bits).is_nan());
                let is_mark = if is_nan {
                    self.compare(Condition::NotEqual, ty, result, result)
                } else {
                    self.compare(Condition::Equal, ty, result, mark)
                };
                if is_ambiguous { self.when(is_mark, Self::fail_if_raising) } else { self.fail_if(is_mark) }
            }
        }
        result
    }
}

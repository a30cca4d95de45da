//! Emits machine operations and calls of the runtime.

use pyrolith_foreign::Size;
use pyrolith_frontend::cython::types::{Number, Type as CType};
use pyrolith_frontend::source::Span;
use pyrolith_ir::{BinaryOp, Condition, Conversion, Data, Extern, Name, Op, Operand, PythonOp, Signature, Type};
use pyrolith_runtime_api::{Effects, Kind, RuntimeFunction};

use super::TypedBody;

pub const ZERO: Operand = Operand::Int(0);

pub fn int(number: impl Into<i64>) -> Operand {
    Operand::Int(number.into())
}

pub fn sized(size: Size) -> Operand {
    match size {
        Size::Known(size) => int(size),
        Size::Symbolic(expression) => Operand::Named(expression),
    }
}

pub fn float(number: f64) -> Operand {
    Operand::Float(number.to_bits())
}

pub fn zero(ty: Type) -> Operand {
    if ty.is_float() { float(0.0) } else { ZERO }
}

pub fn in_memory(number: Number) -> Type {
    match (number.is_float(), number.size) {
        (true, 4) => Type::F32,
        (true, _) => Type::F64,
        (_, 1) => Type::I8,
        (_, 2) => Type::I16,
        (_, 4) => Type::I32,
        _ => Type::I64,
    }
}

/// An integer that is narrower than `int` is widened to one when it is loaded.
pub fn number_register(number: Number) -> Type {
    if number.size < 4 { Type::I32 } else { in_memory(number) }
}

/// What holds a value of the type in C code. That is an address for an object or an aggregate.
pub fn register(ty: &CType) -> Type {
    ty.as_number().map_or(Type::Ptr, number_register)
}

fn width(ty: Type) -> usize {
    [Type::Bool, Type::I8, Type::I16, Type::I32].iter().position(|&it| it == ty).unwrap_or(usize::MAX)
}

impl TypedBody<'_, '_, '_> {
    /// Marks what `emit` emits with a place, and its machine operations with that line, for debuggers and remarks.
    pub(super) fn placed<T>(&mut self, span: Span, emit: impl FnOnce(&mut Self) -> T) -> T {
        let position = self.line_position(span);
        let outer = (self.span.replace(span), std::mem::replace(&mut self.builder.position, position));
        let result = emit(self);
        (self.span, self.builder.position) = outer;
        result
    }

    /// For Python's own lowering, which marks its operations itself.
    pub(super) fn unplaced<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.span, self.builder.position.take());
        let result = emit(self);
        (self.span, self.builder.position) = outer;
        result
    }

    pub(super) fn compute(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        match (op, ty, left, right) {
            (BinaryOp::Add, Type::I64, Operand::Int(left), Operand::Int(right)) => {
                Operand::Int(left.wrapping_add(right))
            }
            (BinaryOp::Subtract, Type::I64, Operand::Int(left), Operand::Int(right)) => {
                Operand::Int(left.wrapping_sub(right))
            }
            (BinaryOp::Multiply, Type::I64, Operand::Int(left), Operand::Int(right)) => {
                Operand::Int(left.wrapping_mul(right))
            }
            _ => self.builder.compute(Op::Binary(op, ty), &[left, right]),
        }
    }

    /// Of 64 bits.
    pub(super) fn long(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(op, Type::I64, left, right)
    }

    pub(super) fn compare(&mut self, condition: Condition, ty: Type, left: Operand, right: Operand) -> Operand {
        match (left, right) {
            (Operand::Int(left), Operand::Int(right)) if ty == Type::I64 => int(condition.holds(left, right)),
            _ => self.builder.compute(Op::Compare(condition, ty), &[left, right]),
        }
    }

    pub(super) fn is_zero(&mut self, ty: Type, value: Operand) -> Operand {
        self.compare(Condition::Equal, ty, value, zero(ty))
    }

    pub(super) fn is_nonzero(&mut self, ty: Type, value: Operand) -> Operand {
        self.compare(Condition::NotEqual, ty, value, zero(ty))
    }

    pub(super) fn is_negative(&mut self, ty: Type, value: Operand) -> Operand {
        self.compare(Condition::Less, ty, value, zero(ty))
    }

    pub(super) fn not(&mut self, truth: Operand) -> Operand {
        truth.as_int().map_or_else(|| self.negate(truth), |known| int(known == 0))
    }

    pub(super) fn both(&mut self, first: Operand, second: Operand) -> Operand {
        self.compute(BinaryOp::And, Type::Bool, first, second)
    }

    pub(super) fn either(&mut self, first: Operand, second: Operand) -> Operand {
        self.compute(BinaryOp::Or, Type::Bool, first, second)
    }

    pub(super) fn select(&mut self, ty: Type, truth: Operand, if_true: Operand, if_false: Operand) -> Operand {
        match truth.as_int() {
            Some(known) => {
                if known != 0 {
                    if_true
                } else {
                    if_false
                }
            }
            None => self.builder.compute(Op::Select(ty), &[truth, if_true, if_false]),
        }
    }

    pub(super) fn resize(&mut self, value: Operand, from: Type, to: Type, is_signed: bool) -> Operand {
        let conversion = match (from.is_float(), to.is_float()) {
            _ if from == to || from == Type::Bool && value.as_int().is_some() => return value,
            _ if from == Type::Ptr || to == Type::Ptr => Conversion::Reinterpret,
            (true, true) => Conversion::ResizeFloat,
            (true, false) => Conversion::FloatToInt,
            (false, true) => Conversion::IntToFloat,
            _ if width(to) < width(from) => Conversion::Truncate,
            _ if is_signed => Conversion::SignExtend,
            _ => Conversion::ZeroExtend,
        };
        self.builder.compute(Op::Convert { conversion, from, to }, &[value])
    }

    pub(super) fn offset(&mut self, address: Operand, bytes: Operand) -> Operand {
        if bytes == ZERO { address } else { self.builder.compute(Op::Offset, &[address, bytes]) }
    }

    pub(super) fn element(&mut self, address: Operand, index: Operand, size: Operand) -> Operand {
        let bytes = self.long(BinaryOp::Multiply, index, size);
        self.offset(address, bytes)
    }

    /// The address of `Type.member`, of CPython or the runtime.
    pub(super) fn field(&mut self, address: Operand, name: &str) -> Operand {
        self.builder.compute(Op::FieldAddress(name.into()), &[address])
    }

    pub(super) fn read(&mut self, ty: Type, address: Operand, offset: u32) -> Operand {
        let address = self.offset(address, int(offset));
        self.builder.load(ty, None, address)
    }

    pub(super) fn read_field(&mut self, ty: Type, address: Operand, name: &str) -> Operand {
        let address = self.field(address, name);
        self.read(ty, address, 0)
    }

    pub(super) fn write(&mut self, ty: Type, address: Operand, offset: u32, value: Operand) {
        let address = self.offset(address, int(offset));
        self.builder.store(ty, None, address, value);
    }

    /// Runs `effect` if the truth holds.
    pub(super) fn when(&mut self, truth: Operand, effect: impl FnOnce(&mut Self)) {
        if truth == ZERO {
            return;
        }
        let done = self.builder.new_block();
        self.builder.leave_if(truth, false, done);
        effect(self);
        self.jump_then(done, &[], done);
    }

    /// Computes only the arm that the truth chooses.
    pub(super) fn fork(
        &mut self,
        ty: Type,
        truth: Operand,
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let blocks = [(); 2].map(|()| self.builder.new_block());
        let (done, result) = self.join_block(ty);
        self.builder.branch(truth, blocks[0], blocks[1]);
        for (block, is_true) in blocks.into_iter().zip([true, false]) {
            self.builder.block = block;
            let value = arm(self, is_true);
            let value = if ty == Type::Owned { self.own(value) } else { value };
            self.jump_then(done, &[value], done);
        }
        result
    }

    pub(super) fn data(&mut self, name: String, data: impl FnOnce() -> Data) -> Operand {
        let name = Name::from(&name);
        self.unit.module.data.entry(name).or_insert_with(data);
        Operand::Address(name, 0)
    }

    /// Constant memory, followed by a zero byte.
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Operand {
        let index =
            self.unit.c.texts.get_index_of(bytes).unwrap_or_else(|| self.unit.c.texts.insert_full(bytes.into()).0);
        self.data(format!("text{index}"), || Data::Bytes([bytes, b"\0"].concat()))
    }

    /// The address of a variable of CPython.
    pub(super) fn symbol(&mut self, name: &str) -> Operand {
        self.unit.module.externs.entry(name.into()).or_insert(Extern { signature: None, is_hidden: false });
        Operand::Address(name.into(), 0)
    }

    /// A function with no result gives a zero.
    pub(super) fn emit_call(&mut self, op: Op, arguments: &[Operand], result: Option<Type>) -> Operand {
        let result = result.map(|ty| self.builder.new_value(ty));
        self.builder.emit(op, arguments, result.as_slice(), None);
        result.map_or(ZERO, Operand::Value)
    }

    /// Follows a call of C code, which may have done anything.
    pub(super) fn after_call(&mut self) {
        let span = self.span.take();
        self.run(PythonOp::AfterCall, &[]);
        self.span = span;
    }

    /// A call whose failure, if it can fail, is the caller's to see.
    pub(super) fn raw_runtime(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        let call = self.unit.module.runtime_call(function);
        let takes_module = function.prototype().parameters.first() == Some(&Kind::Module);
        let module = takes_module.then(|| self.data(crate::late::MODULE_RECORD.into(), crate::late::module_record));
        let arguments: Vec<Operand> = module.into_iter().chain(arguments.iter().copied()).collect();
        self.emit_call(call, &arguments, Signature::from(function).result)
    }

    /// Fails as the runtime's table says. A new reference becomes an owned value.
    pub(super) fn runtime(&mut self, function: RuntimeFunction, arguments: &[Operand]) -> Operand {
        let result = self.raw_runtime(function, arguments);
        self.after_call();
        let ty = Signature::from(function).result.unwrap_or(Type::I32);
        if function.has(Effects::FAILS_WITH_MINUS_ONE) {
            let is_mark = self.compare(Condition::Equal, ty, result, if ty.is_float() { float(-1.0) } else { int(-1) });
            self.when(is_mark, Self::fail_if_raising);
        } else if function.has(Effects::FAILS) {
            let has_failed = if ty == Type::Ptr { self.is_zero(ty, result) } else { self.is_negative(ty, result) };
            self.fail_if(has_failed);
        }
        if function.prototype().result == Kind::Owned { self.value(PythonOp::Adopt, &[result]) } else { result }
    }

    /// With the exception that is in flight.
    pub(super) fn fail_if(&mut self, truth: Operand) {
        self.run(PythonOp::FailIf, &[truth]);
    }

    pub(super) fn fail_if_raising(&mut self) {
        let test = if self.c.lacks_gil { RuntimeFunction::CIsRaising } else { RuntimeFunction::CHolderIsRaising };
        let is_raising = self.runtime(test, &[]);
        let is_raising = self.is_nonzero(Type::I32, is_raising);
        self.fail_if(is_raising);
    }

    /// Fails, in a cold block, after `raise` has set the exception.
    pub(super) fn raise_with(&mut self, truth: Operand, raise: impl FnOnce(&mut Self)) {
        self.when(truth, |this| {
            let block = this.builder.block;
            this.builder.function.blocks[block].is_cold = true;
            raise(this);
            this.fail_if(int(1));
        });
    }

    /// `class` is the name of a builtin exception.
    pub(super) fn raise_if(&mut self, truth: Operand, class: &str, message: &str) {
        self.raise_with(truth, |this| {
            let class = this.symbol(&format!("PyExc_{class}"));
            let arguments = [this.read(Type::Ptr, class, 0), this.bytes(message.as_bytes())];
            this.runtime(RuntimeFunction::CRaise, &arguments);
        });
    }
}

//! Translates instructions to CLIF.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use pyrolith_ir::{Access, BinaryOp, CheckedOp, Condition, Conversion, Inst, Op, Signature, Type, UnaryOp};
use smallvec::{SmallVec, smallvec};

use super::function::{Translator, clif_signature, clif_type};

impl Translator<'_> {
    pub fn inst(&mut self, inst: &Inst) {
        let mut operands = SmallVec::<[ir::Value; 6]>::new();
        let signature = if let Op::Call(callee) = inst.op { self.symbols[&callee].as_ref() } else { None };
        for (index, &operand) in inst.operands.iter().enumerate() {
            let ty = signature.map(|signature| signature.parameters[index]).or(inst.op.operand_type(index));
            operands.push(self.operand(operand, ty.expect("the operation takes the operand")));
        }
        for (&value, result) in inst.results.iter().zip(self.compute(inst, &operands)) {
            self.define(value, result);
        }
    }

    fn compute(&mut self, inst: &Inst, operands: &[ir::Value]) -> SmallVec<[ir::Value; 2]> {
        let ins = self.cursor.ins();
        let result = match inst.op {
            Op::Binary(op, ty) => self.binary(op, ty, operands[0], operands[1]),
            Op::Unary(UnaryOp::Negate, _) => ins.fneg(operands[0]),
            Op::Unary(UnaryOp::Absolute, _) => ins.fabs(operands[0]),
            Op::Unary(UnaryOp::SquareRoot, _) => ins.sqrt(operands[0]),
            Op::Checked(op, _) => {
                let (wrapped, overflowed) = match op {
                    CheckedOp::Add => ins.sadd_overflow(operands[0], operands[1]),
                    CheckedOp::Subtract => ins.ssub_overflow(operands[0], operands[1]),
                    CheckedOp::Multiply => ins.smul_overflow(operands[0], operands[1]),
                };
                return smallvec![wrapped, overflowed];
            }
            Op::Compare(condition, ty) if ty.is_float() => ins.fcmp(conditions(condition).1, operands[0], operands[1]),
            Op::Compare(condition, _) => ins.icmp(conditions(condition).0, operands[0], operands[1]),
            Op::Convert { conversion, from, to } => self.convert(conversion, operands[0], from, to),
            Op::Select(_) => ins.select(operands[0], operands[1], operands[2]),
            Op::Offset => ins.iadd(operands[0], operands[1]),
            Op::FieldAddress(field) => ins.iadd_imm_s(operands[0], self.program.layout.value(field)),
            Op::Load(access) => {
                let (base, offset) = self.place(operands[0], access);
                self.cursor.ins().load(clif_type(access.ty), MemFlagsData::trusted(), base, offset)
            }
            Op::Store(access) => {
                let (base, offset) = self.place(operands[0], access);
                self.cursor.ins().store(MemFlagsData::trusted(), operands[1], base, offset);
                return smallvec![];
            }
            Op::Call(callee) => {
                let callee = self.callee(callee);
                let arguments: SmallVec<[_; 6]> = operands.iter().map(|&operand| self.argument(operand)).collect();
                let call = self.cursor.ins().call(callee, &arguments);
                return self.cursor.func.dfg.inst_results(call).into();
            }
            Op::CallIndirect | Op::CallTyped(_) => {
                let result = inst.results.first().map(|&value| self.function.values[value]);
                let parameters = (1..operands.len()).filter_map(|index| inst.op.operand_type(index)).collect();
                let signature = clif_signature(&Signature { parameters, result });
                let signature = self.cursor.func.import_signature(signature);
                let call = self.cursor.ins().call_indirect(signature, operands[0], &operands[1..]);
                return self.cursor.func.dfg.inst_results(call).into();
            }
            Op::Python(op) => unreachable!("`{}` is not a machine operation", op.name()),
        };
        smallvec![result]
    }

    /// Copies a word that comes from another block. The register allocator would otherwise cut its life into pieces,
    /// and move it to the argument's register and back even on the paths that make no call.
    fn argument(&mut self, value: ir::Value) -> ir::Value {
        let function = &self.cursor.func;
        let origin = function.dfg.value_def(value).inst().and_then(|inst| function.layout.inst_block(inst));
        let needs_copy = origin != self.cursor.current_block() && function.dfg.value_type(value) == types::I64;
        if needs_copy { self.cursor.ins().iadd_imm_s(value, 0) } else { value }
    }

    /// A base and a displacement, into which go the constants that were added to the address.
    fn place(&self, address: ir::Value, access: Access) -> (ir::Value, i32) {
        let (mut base, mut offset) = (address, self.program.field_offset(access) as i32);
        while let Some((inner, added)) = self.with_constant(base, ir::Opcode::Iadd)
            && let Some(sum) = i32::try_from(added).ok().and_then(|added| offset.checked_add(added))
        {
            (base, offset) = (inner, sum);
        }
        (base, offset)
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: ir::Value, right: ir::Value) -> ir::Value {
        let ins = self.cursor.ins();
        match op {
            BinaryOp::Add if ty.is_float() => ins.fadd(left, right),
            BinaryOp::Subtract if ty.is_float() => ins.fsub(left, right),
            BinaryOp::Multiply if ty.is_float() => ins.fmul(left, right),
            BinaryOp::Divide if ty.is_float() => ins.fdiv(left, right),
            BinaryOp::Add => ins.iadd(left, right),
            BinaryOp::Subtract => ins.isub(left, right),
            BinaryOp::Multiply => ins.imul(left, right),
            BinaryOp::Divide => ins.sdiv(left, right),
            BinaryOp::Remainder => ins.srem(left, right),
            BinaryOp::DivideUnsigned => ins.udiv(left, right),
            BinaryOp::RemainderUnsigned => ins.urem(left, right),
            BinaryOp::And => ins.band(left, right),
            BinaryOp::Or => ins.bor(left, right),
            BinaryOp::Xor => ins.bxor(left, right),
            BinaryOp::ShiftLeft => ins.ishl(left, right),
            BinaryOp::ShiftRight => ins.sshr(left, right),
            BinaryOp::ShiftRightUnsigned => ins.ushr(left, right),
        }
    }

    fn convert(&mut self, conversion: Conversion, value: ir::Value, from: Type, to: Type) -> ir::Value {
        let (source, target) = (clif_type(from), clif_type(to));
        match conversion {
            Conversion::Truncate if to == Type::Bool => {
                let byte = self.convert(conversion, value, from, Type::I8);
                self.cursor.ins().band_imm_u(byte, 1)
            }
            Conversion::SignExtend if from == Type::Bool => {
                let bit = self.convert(Conversion::ZeroExtend, value, from, to);
                self.cursor.ins().ineg(bit)
            }
            _ if source == target => value,
            Conversion::Truncate => self.cursor.ins().ireduce(target, value),
            Conversion::ZeroExtend => self.cursor.ins().uextend(target, value),
            Conversion::SignExtend => self.cursor.ins().sextend(target, value),
            Conversion::IntToFloat => self.cursor.ins().fcvt_from_sint(target, value),
            Conversion::FloatToInt if target.bits() < 32 => {
                let word = self.cursor.ins().fcvt_to_sint_sat(types::I32, value);
                self.cursor.ins().ireduce(target, word)
            }
            Conversion::FloatToInt => self.cursor.ins().fcvt_to_sint_sat(target, value),
            Conversion::ResizeFloat if to == Type::F64 => self.cursor.ins().fpromote(target, value),
            Conversion::ResizeFloat => self.cursor.ins().fdemote(target, value),
            Conversion::Reinterpret => self.cursor.ins().bitcast(target, MemFlagsData::new(), value),
        }
    }
}

fn conditions(condition: Condition) -> (IntCC, FloatCC) {
    match condition {
        Condition::Equal => (IntCC::Equal, FloatCC::Equal),
        Condition::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
        Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Condition::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Condition::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Condition::GreaterOrEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Condition::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        Condition::BelowOrEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
    }
}

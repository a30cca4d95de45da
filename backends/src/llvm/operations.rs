//! Translates instructions.

use anyhow::{Context, Result};
use inkwell::intrinsics::Intrinsic;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, PointerValue};
use inkwell::{FloatPredicate, IntPredicate};
use pyrolith_ir::{Access, BinaryOp, CheckedOp, Condition, Conversion, Inst, Op, Operand, Signature, Type, UnaryOp};
use smallvec::SmallVec;

use super::function::Translator;

type Value<'a> = BasicValueEnum<'a>;

impl<'a> Translator<'a, '_> {
    pub fn inst(&mut self, inst: &Inst) -> Result<()> {
        let mut operands = SmallVec::<[Value<'a>; 6]>::new();
        for (index, &operand) in inst.operands.iter().enumerate() {
            let ty = match inst.op {
                Op::Call(callee) => self.unit.signatures[&callee].parameters[index],
                op => op.operand_type(index).expect("the operation takes the operand"),
            };
            operands.push(self.operand(operand, ty)?);
        }
        let Some(result) = self.compute(inst, &operands)? else { return Ok(()) };
        for (index, &value) in (0..).zip(&inst.results) {
            self.values[value] = Some(match result {
                Value::StructValue(pair) => self.builder.build_extract_value(pair, index, "")?,
                single => single,
            });
        }
        Ok(())
    }

    fn compute(&self, inst: &Inst, operands: &[Value<'a>]) -> Result<Option<Value<'a>>> {
        let builder = &self.builder;
        Ok(Some(match inst.op {
            Op::Binary(op, ty) if ty.is_float() => self.float_binary(op, operands[0], operands[1])?,
            Op::Binary(op, _) => self.integer_binary(op, operands[0], operands[1])?,
            Op::Unary(UnaryOp::Negate, _) => builder.build_float_neg(operands[0].into_float_value(), "")?.into(),
            Op::Unary(UnaryOp::Absolute, _) => self.intrinsic("llvm.fabs", operands)?,
            Op::Unary(UnaryOp::SquareRoot, _) => self.intrinsic("llvm.sqrt", operands)?,
            Op::Checked(CheckedOp::Add, _) => self.intrinsic("llvm.sadd.with.overflow", operands)?,
            Op::Checked(CheckedOp::Subtract, _) => self.intrinsic("llvm.ssub.with.overflow", operands)?,
            Op::Checked(CheckedOp::Multiply, _) => self.intrinsic("llvm.smul.with.overflow", operands)?,
            Op::Compare(condition, _) => self.compare(condition, operands[0], operands[1])?,
            Op::Convert { conversion, from, to } => self.convert(conversion, operands[0], from, to)?,
            Op::Select(_) => builder.build_select(operands[0].into_int_value(), operands[1], operands[2], "")?,
            Op::Offset => self.offset(operands[0].into_pointer_value(), operands[1].into_int_value())?.into(),
            Op::FieldAddress(field) => {
                self.displaced(operands[0].into_pointer_value(), self.unit.program.layout.value(field))?.into()
            }
            Op::Load(access) => {
                let value = builder.build_load(self.unit.ty(access.ty), self.address(access, operands[0])?, "")?;
                let load = value.as_instruction_value().expect("a load is an instruction");
                if access.is_volatile {
                    load.set_volatile(true)?;
                } else if is_written_once(inst.operands[0]) {
                    let context = self.unit.context;
                    load.set_metadata(context.metadata_node(&[]), context.get_kind_id("invariant.load"))?;
                }
                value
            }
            Op::Store(access) => {
                builder
                    .build_store(self.address(access, operands[0])?, operands[1])?
                    .set_volatile(access.is_volatile)?;
                return Ok(None);
            }
            Op::Call(callee) => {
                let call = builder.build_call(self.unit.functions[&callee], &arguments(operands), "")?;
                return Ok(call.try_as_basic_value().basic());
            }
            Op::CallIndirect | Op::CallTyped(_) => {
                let result = inst.results.first().map(|&value| self.function.values[value]);
                let parameters = (1..operands.len()).filter_map(|index| inst.op.operand_type(index)).collect();
                let signature = Signature { parameters, result };
                let (ty, callee) = (self.unit.function_type(&signature), operands[0].into_pointer_value());
                let call = builder.build_indirect_call(ty, callee, &arguments(&operands[1..]), "")?;
                return Ok(call.try_as_basic_value().basic());
            }
            Op::Python(op) => unreachable!("`{}` is not a machine operation", op.name()),
        }))
    }

    fn address(&self, access: Access, base: Value<'a>) -> Result<PointerValue<'a>> {
        self.displaced(base.into_pointer_value(), self.unit.program.field_offset(access))
    }

    fn intrinsic(&self, name: &str, operands: &[Value<'a>]) -> Result<Value<'a>> {
        let function = Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(&self.unit.module, &[operands[0].get_type()]))
            .with_context(|| format!("LLVM has no `{name}`"))?;
        Ok(self.builder.build_call(function, &arguments(operands), "")?.try_as_basic_value().unwrap_basic())
    }

    fn integer_binary(&self, op: BinaryOp, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>> {
        let (builder, left, right) = (&self.builder, left.into_int_value(), right.into_int_value());
        let result = match op {
            BinaryOp::Add => builder.build_int_add(left, right, ""),
            BinaryOp::Subtract => builder.build_int_sub(left, right, ""),
            BinaryOp::Multiply => builder.build_int_mul(left, right, ""),
            BinaryOp::Divide => builder.build_int_signed_div(left, right, ""),
            BinaryOp::Remainder => builder.build_int_signed_rem(left, right, ""),
            BinaryOp::DivideUnsigned => builder.build_int_unsigned_div(left, right, ""),
            BinaryOp::RemainderUnsigned => builder.build_int_unsigned_rem(left, right, ""),
            BinaryOp::And => builder.build_and(left, right, ""),
            BinaryOp::Or => builder.build_or(left, right, ""),
            BinaryOp::Xor => builder.build_xor(left, right, ""),
            BinaryOp::ShiftLeft => builder.build_left_shift(left, right, ""),
            BinaryOp::ShiftRight => builder.build_right_shift(left, right, true, ""),
            BinaryOp::ShiftRightUnsigned => builder.build_right_shift(left, right, false, ""),
        };
        Ok(result?.into())
    }

    fn float_binary(&self, op: BinaryOp, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>> {
        let (builder, left, right) = (&self.builder, left.into_float_value(), right.into_float_value());
        let result = match op {
            BinaryOp::Add => builder.build_float_add(left, right, ""),
            BinaryOp::Subtract => builder.build_float_sub(left, right, ""),
            BinaryOp::Multiply => builder.build_float_mul(left, right, ""),
            BinaryOp::Divide => builder.build_float_div(left, right, ""),
            _ => unreachable!("`{}` is not an operation on floats", op.name()),
        };
        Ok(result?.into())
    }

    fn compare(&self, condition: Condition, left: Value<'a>, right: Value<'a>) -> Result<Value<'a>> {
        let (of_integers, of_floats) = match condition {
            Condition::Equal => (IntPredicate::EQ, FloatPredicate::OEQ),
            Condition::NotEqual => (IntPredicate::NE, FloatPredicate::UNE),
            Condition::Less => (IntPredicate::SLT, FloatPredicate::OLT),
            Condition::LessOrEqual => (IntPredicate::SLE, FloatPredicate::OLE),
            Condition::Greater => (IntPredicate::SGT, FloatPredicate::OGT),
            Condition::GreaterOrEqual => (IntPredicate::SGE, FloatPredicate::OGE),
            Condition::Below => (IntPredicate::ULT, FloatPredicate::OLT),
            Condition::BelowOrEqual => (IntPredicate::ULE, FloatPredicate::OLE),
        };
        let result = match left {
            Value::FloatValue(left) => self.builder.build_float_compare(of_floats, left, right.into_float_value(), ""),
            Value::PointerValue(left) => {
                self.builder.build_int_compare(of_integers, left, right.into_pointer_value(), "")
            }
            _ => self.builder.build_int_compare(of_integers, left.into_int_value(), right.into_int_value(), ""),
        };
        Ok(result?.into())
    }

    fn convert(&self, conversion: Conversion, value: Value<'a>, from: Type, to: Type) -> Result<Value<'a>> {
        use inkwell::values::InstructionOpcode as Cast;
        let cast = match conversion {
            Conversion::Truncate => Cast::Trunc,
            Conversion::ZeroExtend => Cast::ZExt,
            Conversion::SignExtend => Cast::SExt,
            Conversion::IntToFloat => Cast::SIToFP,
            Conversion::FloatToInt => Cast::FPToSI,
            Conversion::ResizeFloat if to == Type::F64 => Cast::FPExt,
            Conversion::ResizeFloat => Cast::FPTrunc,
            Conversion::Reinterpret if from == Type::Ptr => Cast::PtrToInt,
            Conversion::Reinterpret if to == Type::Ptr => Cast::IntToPtr,
            Conversion::Reinterpret => Cast::BitCast,
        };
        Ok(self.builder.build_cast(cast, value, self.unit.ty(to), "")?)
    }
}

fn arguments<'a>(operands: &[Value<'a>]) -> SmallVec<[BasicMetadataValueEnum<'a>; 6]> {
    operands.iter().map(|&operand| operand.into()).collect()
}

/// Whether the address is in data that is filled before any function reads it, and never changes afterwards.
fn is_written_once(address: Operand) -> bool {
    matches!(address, Operand::Address(symbol, _) if symbol == "constants" || symbol == "known")
}

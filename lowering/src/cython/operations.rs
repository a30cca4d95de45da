//! Expressions of C types, and the passage between them and objects.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::cython::op::{Arithmetic, Condition as Relation, Op as COp, Scalar};
use pyrolith_frontend::tree::{Expr, ExprKind};
use pyrolith_ir::{
    Array, BinaryOp, CheckedOp, Condition, Conversion, Data, Element, Extern, Name, Op, Operand, PythonOp, Type,
    UnaryOp,
};

use super::{c_node, machine_type, shapes};
use crate::tree::body::{Body, literal};
use pyrolith_ir::debug::{Described, Home, Shape};

/// What an operation with no result gives.
const NOTHING: Operand = Operand::Int(0);

fn words(size: u32) -> Array {
    Array { element: Element::Pointer, count: size.div_ceil(8).max(1) }
}

fn arithmetic(op: Arithmetic, ty: Type) -> Op {
    let binary = match op {
        Arithmetic::Negate => return Op::Unary(UnaryOp::Negate, ty),
        Arithmetic::Absolute => return Op::Unary(UnaryOp::Absolute, ty),
        Arithmetic::SquareRoot => return Op::Unary(UnaryOp::SquareRoot, ty),
        Arithmetic::Add => BinaryOp::Add,
        Arithmetic::Subtract => BinaryOp::Subtract,
        Arithmetic::Multiply => BinaryOp::Multiply,
        Arithmetic::Divide => BinaryOp::Divide,
        Arithmetic::DivideUnsigned => BinaryOp::DivideUnsigned,
        Arithmetic::Remainder => BinaryOp::Remainder,
        Arithmetic::RemainderUnsigned => BinaryOp::RemainderUnsigned,
        Arithmetic::And => BinaryOp::And,
        Arithmetic::Or => BinaryOp::Or,
        Arithmetic::Xor => BinaryOp::Xor,
        Arithmetic::ShiftLeft => BinaryOp::ShiftLeft,
        Arithmetic::ShiftRight => BinaryOp::ShiftRight,
        Arithmetic::ShiftRightUnsigned => BinaryOp::ShiftRightUnsigned,
    };
    Op::Binary(binary, ty)
}

fn condition(relation: Relation) -> Condition {
    match relation {
        Relation::Equal => Condition::Equal,
        Relation::NotEqual => Condition::NotEqual,
        Relation::Less => Condition::Less,
        Relation::LessOrEqual => Condition::LessOrEqual,
        Relation::Greater => Condition::Greater,
        Relation::GreaterOrEqual => Condition::GreaterOrEqual,
        Relation::Below => Condition::Below,
        Relation::BelowOrEqual => Condition::BelowOrEqual,
    }
}

fn conversion(from: Scalar, to: Scalar, is_signed: bool) -> Op {
    let conversion = match (machine_type(from).is_float(), machine_type(to).is_float()) {
        _ if from == Scalar::Pointer || to == Scalar::Pointer => Conversion::Reinterpret,
        (true, true) => Conversion::ResizeFloat,
        (true, false) => Conversion::FloatToInt,
        (false, true) => Conversion::IntToFloat,
        _ if to < from => Conversion::Truncate,
        _ if is_signed => Conversion::SignExtend,
        _ => Conversion::ZeroExtend,
    };
    Op::Convert { conversion, from: machine_type(from), to: machine_type(to) }
}

impl<'a> Body<'_, 'a> {
    /// The objects whose addresses it takes live until it ends.
    pub fn c_expression(&mut self, expr: &'a Expr) -> Operand {
        self.unit.module.codes[self.code].has_c_code = true;
        let outside = self.c.kept.len();
        self.c.depth += 1;
        let result = self.c_operand(expr);
        self.c.depth -= 1;
        self.c.kept.split_off(outside).into_iter().for_each(|object| self.release(object));
        result
    }

    fn c_operand(&mut self, expr: &'a Expr) -> Operand {
        let Some((op, arguments)) = c_node(expr) else { return self.expression(expr) };
        match op {
            COp::Choose(scalar) => self.choose(scalar, arguments),
            COp::When | COp::Raise => {
                let truth = self.c_operand(&arguments[0]);
                let done = self.builder.new_block();
                self.builder.leave_if(truth, false, done);
                self.builder.function.blocks[self.builder.block].is_cold |= op == COp::Raise;
                let effect = self.c_expression(&arguments[1]);
                self.release(effect);
                if op == COp::Raise {
                    self.at(expr.span).run(PythonOp::FailIf, &[Operand::Int(1)]);
                }
                self.jump_then(done, &[], done);
                NOTHING
            }
            COp::Sequence => {
                let Some((last, others)) = arguments.split_last() else { return NOTHING };
                for other in others {
                    let dropped = self.c_operand(other);
                    self.release(dropped);
                }
                self.c_operand(last)
            }
            COp::Let(temp) => {
                let value = self.c_operand(&arguments[0]);
                if self.is_owned(value) {
                    self.c.kept.push(value);
                }
                self.temps.insert(temp, value);
                self.c_operand(&arguments[1])
            }
            COp::Held => match &arguments[0].kind {
                ExprKind::Name(name) if let Binding::Local(variable) = self.binding(name) => {
                    self.value(PythonOp::LocalAddress, &[self.frame, literal(variable)])
                }
                _ => Operand::Int(0),
            },
            COp::Borrow | COp::Lend => self.address_of(&arguments[0], op == COp::Borrow),
            _ => {
                let operands: Vec<Operand> = arguments.iter().map(|argument| self.c_operand(argument)).collect();
                self.at(expr.span).on_line(|body| body.c_operation(op, &operands))
            }
        }
    }

    fn choose(&mut self, scalar: Option<Scalar>, arguments: &'a [Expr]) -> Operand {
        let truth = self.c_operand(&arguments[0]);
        let arms = [self.builder.new_block(), self.builder.new_block()];
        let (done, result) = self.join_block(scalar.map_or(Type::Owned, machine_type));
        self.builder.branch(truth, arms[0], arms[1]);
        for (block, arm) in arms.into_iter().zip(&arguments[1..]) {
            self.builder.block = block;
            let value = self.c_expression(arm);
            let value = if scalar.is_some() { value } else { self.own(value) };
            self.jump_then(done, &[value], done);
        }
        result
    }

    /// With `trusts_memory`, an object that was just read from memory is taken to stay there.
    fn address_of(&mut self, object: &'a Expr, trusts_memory: bool) -> Operand {
        let held = match (&object.kind, c_node(object)) {
            (_, Some((COp::Retain, [address])))
                if trusts_memory || !matches!(c_node(address), Some((COp::Load(_), _))) =>
            {
                return self.c_operand(address);
            }
            (ExprKind::Temp(temp), _) => self.temps[temp],
            (ExprKind::Name(name), _) if let Binding::Local(variable) = self.binding(name) => {
                let operands = [self.frame, literal(variable)];
                self.at(object.span).run(PythonOp::LocalCheck, &operands);
                self.lent(PythonOp::LocalGet, &operands)
            }
            (ExprKind::Name(name), _) if trusts_memory && let Binding::Cell(variable) = self.binding(name) => {
                let operands = [self.frame, literal(variable)];
                self.at(object.span).lent(PythonOp::CellGet, &operands)
            }
            _ => {
                let value = self.c_operand(object);
                self.c.kept.push(value);
                value
            }
        };
        self.value(PythonOp::AddressOf, &[held])
    }

    fn lent(&mut self, op: PythonOp, operands: &[Operand]) -> Operand {
        let value = self.emit(op, operands, 1)[0];
        self.builder.function.values[value] = Type::Borrowed;
        value.into()
    }

    pub(super) fn local(&mut self, id: u32, size: u32) -> Operand {
        let variable = self.program().locals.get(&id);
        let array = self.c.locals.entry(id).or_insert_with(|| {
            let array = self.builder.function.stack.push(words(size));
            self.unit.module.codes[self.code].described.extend(variable.map(|it| shapes::described(it, array)));
            array
        });
        Operand::Stack(*array, 0)
    }

    fn data(&mut self, name: String, data: impl FnOnce() -> Data) -> Operand {
        let name = Name::from(&name);
        self.unit.module.data.entry(name).or_insert_with(data);
        Operand::Address(name, 0)
    }

    pub(super) fn c_text(&mut self, index: u32) -> Operand {
        let text = &self.program().texts[index as usize];
        self.data(format!("text{index}"), || Data::Bytes([text, &b"\0"[..]].concat()))
    }

    fn c_operation(&mut self, op: COp, operands: &[Operand]) -> Operand {
        match op {
            COp::Int(number) => Operand::Int(number),
            COp::Named(name) => Operand::Named(name),
            COp::Float(bits) => Operand::Float(bits),
            COp::Text(index) => self.c_text(index),
            COp::Local { id, size } => self.local(id, size),
            COp::Static { id, size } => self.data(format!("static{id}"), || Data::Zeroed(words(size))),
            COp::Symbol(name) => {
                self.unit.module.externs.entry(name).or_insert(Extern { signature: None, is_hidden: false });
                Operand::Address(name, 0)
            }
            COp::Function(index) => {
                let symbol = self.c_symbol(&self.program().functions[index as usize]);
                Operand::Address(symbol.expect("only a named function has an address"), 0)
            }
            COp::Parameter(index) => self.c.parameters[index as usize],
            COp::NameParameter { index, name, position } => {
                let described =
                    Described { name, shape: Shape::Object, home: Home::Parameter(index), parameter: position };
                self.unit.module.codes[self.code].described.push(described);
                NOTHING
            }
            COp::Member(field) => self.builder.compute(Op::FieldAddress(field), operands),
            COp::Offset => self.builder.compute(Op::Offset, operands),
            COp::Load(scalar) => self.builder.load(machine_type(scalar), None, operands[0]),
            COp::Store(scalar) => {
                self.builder.store(machine_type(scalar), None, operands[1], operands[0]);
                NOTHING
            }
            COp::Replace => {
                self.run(PythonOp::Replace, &[operands[1], operands[0]]);
                NOTHING
            }
            COp::Arithmetic(op, scalar) => self.builder.compute(arithmetic(op, machine_type(scalar)), operands),
            COp::Overflows(op, scalar) => {
                let checked = match op {
                    Arithmetic::Add => CheckedOp::Add,
                    Arithmetic::Subtract => CheckedOp::Subtract,
                    _ => CheckedOp::Multiply,
                };
                let results = [machine_type(scalar), Type::Bool].map(|ty| self.builder.new_value(ty));
                self.builder.emit(Op::Checked(checked, machine_type(scalar)), operands, &results, None);
                results[1].into()
            }
            COp::Compare(relation, scalar) => {
                self.builder.compute(Op::Compare(condition(relation), machine_type(scalar)), operands)
            }
            COp::Select(scalar) => self.builder.compute(Op::Select(machine_type(scalar)), operands),
            COp::Nominal { from, to, .. } if from == to => operands[0],
            COp::Nominal { from, to, is_signed, .. } | COp::Convert { from, to, is_signed } => {
                self.builder.compute(conversion(from, to, is_signed), operands)
            }
            COp::Retain => self.value(PythonOp::RetainAddress, operands),
            COp::Adopt => self.value(PythonOp::Adopt, operands),
            COp::Surrender => self.value(PythonOp::Surrender, operands),
            COp::Truth => self.apply(PythonOp::Test, operands),
            COp::Box(Scalar::Bool) => self.value(PythonOp::FromBool, operands),
            COp::Box(Scalar::F64) => self.value(PythonOp::BoxFloat, operands),
            COp::Box(_) => self.value(PythonOp::BoxInt, operands),
            COp::Locals => self.value(PythonOp::CLocals, &[self.frame]),
            COp::Leave => {
                let none = self.none();
                self.leave(crate::tree::regions::Jump::Return, none);
                NOTHING
            }
            COp::FailIf => {
                self.run(PythonOp::FailIf, operands);
                NOTHING
            }
            COp::Runtime(function) => {
                let result = self.runtime_call(function, operands);
                self.after_call(result)
            }
            COp::Call(index) => {
                let result = self.c_call(&self.program().functions[index as usize], operands);
                self.after_call(result)
            }
            other => unreachable!("the type checker leaves no {other:?} here"),
        }
    }

    fn after_call(&mut self, result: Operand) -> Operand {
        let span = self.span.take();
        self.run(PythonOp::AfterCall, &[]);
        self.span = span;
        result
    }
}

//! Prints operands and operations as C expressions.

use pyrolith_ir::{
    Access, Array, BinaryOp, Condition, Conversion, Data, Element, Inst, Name, Op, Operand, Type, UnaryOp,
};

use super::function::Printer;
use super::scalars;
use super::text::{c_type, float, integer};

#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub text: String,
    /// Whether it needs no parentheses as an operand.
    is_primary: bool,
    /// Whether it is a plain variable or load, of which a compiler's warnings know nothing.
    pub is_opaque: bool,
    pub reads_memory: bool,
    /// For a comparison, the one that holds exactly when this does not.
    opposite: Option<String>,
}

impl Expression {
    pub fn variable(text: String) -> Self {
        Self { is_opaque: true, ..Self::primary(text) }
    }

    fn primary(text: String) -> Self {
        Self { is_primary: !text.starts_with('-'), text, ..Self::default() }
    }

    fn compound(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn nested(&self) -> String {
        if self.is_primary { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn negated(&self) -> String {
        self.opposite.clone().unwrap_or_else(|| format!("!{}", self.nested()))
    }

    /// As an operand that has its own type in C too, which a literal or a promoted result may not.
    pub fn widened(&self, ty: Type) -> String {
        if self.is_opaque { self.nested() } else { format!("({}){}", c_type(ty), self.nested()) }
    }
}

impl Printer<'_> {
    pub fn operand(&mut self, operand: Operand, ty: Type) -> Expression {
        Expression::primary(match operand {
            Operand::Value(value) => return self.value(value),
            Operand::Int(number) => integer(number, ty),
            Operand::Float(bits) => float(bits, ty),
            Operand::Named(name) if ty == Type::Bool => format!("ir_ne({name}, 0)"),
            Operand::Named(name) => format!("({})({})", c_type(ty), self.symbols.number(name)),
            Operand::Address(symbol, index) if self.symbols.module.data.contains_key(&symbol) => {
                format!("(void *)&{}", self.symbols.element(symbol, index))
            }
            Operand::Address(symbol, _) => format!("(void *)&{}", self.symbols.name(symbol)),
            Operand::Stack(array, index) => format!("(void *)&ir_s{}[{index}]", array.as_u32()),
            Operand::Constant(_) | Operand::Known(_) | Operand::Slot(_) => {
                unreachable!("`{operand}` is not a machine operand")
            }
        })
    }

    /// Of any operation but a checked one, which takes a statement.
    pub fn expression(&mut self, inst: &Inst) -> Expression {
        let symbols = self.symbols;
        let type_of = |index: usize| match inst.op {
            Op::Call(callee) => symbols.signatures[&callee].parameters[index],
            op => op.operand_type(index).expect("the operation takes the operand"),
        };
        let operands: Vec<_> =
            inst.operands.iter().enumerate().map(|(index, &operand)| self.operand(operand, type_of(index))).collect();
        let list =
            |operands: &[Expression]| operands.iter().map(|operand| &*operand.text).collect::<Vec<_>>().join(", ");
        let mut expression = match inst.op {
            Op::Binary(..) | Op::Unary(..) | Op::Compare(..) | Op::Convert { .. } | Op::Select(_) | Op::Offset => {
                computed(inst.op, &operands, inst.operands.last().copied())
            }
            Op::FieldAddress(field) => {
                let (ty, member) = split_field(field);
                Expression::primary(format!("IR_OFFSET({}, offsetof({ty}, {member}))", operands[0].text))
            }
            Op::Load(access) => {
                let place = self.place(access, inst.operands[0], &operands[0]);
                Expression { reads_memory: true, ..Expression::variable(place) }
            }
            Op::Store(access) => {
                let place = self.place(access, inst.operands[0], &operands[0]);
                Expression::compound(format!("{place} = {}", operands[1].text))
            }
            Op::Call(callee) if symbols.module.is_cpp && symbols.module.externs.contains_key(&callee) => {
                let signature = &symbols.signatures[&callee];
                let argument = |(operand, &ty): (&Expression, &Type)| match ty {
                    Type::Ptr => format!("ir_any{{{}}}", operand.text),
                    _ => operand.text.clone(),
                };
                let arguments: Vec<String> = operands.iter().zip(&signature.parameters).map(argument).collect();
                let cast =
                    if signature.result == Some(Type::Ptr) && !inst.results.is_empty() { "(void *)" } else { "" };
                Expression::primary(format!("{cast}{}({})", symbols.name(callee), arguments.join(", ")))
            }
            Op::Call(callee) => {
                // A function of another library may give a pointer to `const`.
                let is_foreign = symbols.module.externs.get(&callee).is_some_and(|symbol| !symbol.is_hidden);
                let needs_cast = is_foreign && symbols.signatures[&callee].result == Some(Type::Ptr);
                let cast = if needs_cast && !inst.results.is_empty() { "(void *)" } else { "" };
                Expression::primary(format!("{cast}{}({})", symbols.name(callee), list(&operands)))
            }
            Op::CallIndirect | Op::CallTyped(_) => {
                let result = inst.results.first().map_or("void", |&value| c_type(self.function.values[value]));
                let parameters = (1..operands.len()).map(|index| c_type(type_of(index))).collect::<Vec<_>>().join(", ");
                let parameters = if parameters.is_empty() { "void" } else { &parameters };
                let callee = operands[0].nested();
                Expression::primary(format!("(({result} (*)({parameters})){callee})({})", list(&operands[1..])))
            }
            Op::Checked(..) | Op::Python(_) => unreachable!("`{}` is not an expression", inst.op),
        };
        expression.reads_memory |= operands.iter().any(|operand| operand.reads_memory);
        expression
    }

    fn place(&self, access: Access, address: Operand, printed: &Expression) -> String {
        if let Operand::Stack(array, index) = address
            && self.scalars.contains(array)
        {
            return scalars::name(array, index);
        }
        let (ty, base) = (access.ty.name(), &printed.text);
        let array = match address {
            Operand::Stack(array, _) => Some(self.function.stack[array]),
            Operand::Address(symbol, _) => match self.symbols.module.data.get(&symbol) {
                Some(Data::Zeroed(array)) => Some(*array),
                _ => None,
            },
            _ => None,
        };
        let is_element = access.ty == Type::Ptr && matches!(array, Some(Array { element: Element::Pointer, .. }));
        match (access.field.map(split_field), access.is_volatile) {
            (None, false) if is_element => base.trim_start_matches("(void *)&").into(),
            (None, false) => format!("IR_AT({ty}, {base})"),
            (None, true) => format!("IR_VOLATILE({ty}, {base})"),
            (Some((owner, member)), false) => format!("IR_FIELD({ty}, {base}, {owner}, {member})"),
            (Some((owner, member)), true) => format!("IR_VOLATILE({ty}, IR_MEMBER({base}, {owner}, {member}))"),
        }
    }
}

/// An operation that only computes. `last` is what its last operand was printed from.
pub fn computed(op: Op, operands: &[Expression], last: Option<Operand>) -> Expression {
    match op {
        Op::Binary(op, ty) => binary(op, ty, &operands[0], &operands[1]),
        Op::Unary(UnaryOp::Negate, _) => Expression::compound(format!("-{}", operands[0].nested())),
        Op::Unary(op, ty) => {
            let name = if op == UnaryOp::Absolute { "fabs" } else { "sqrt" };
            let suffix = if ty == Type::F32 { "f" } else { "" };
            Expression::primary(format!("__builtin_{name}{suffix}({})", operands[0].text))
        }
        Op::Compare(condition, ty) => {
            compare(condition, ty, &operands[0], &operands[1], last.expect("it has operands"))
        }
        Op::Convert { conversion, from, to } => convert(conversion, from, to, &operands[0]),
        Op::Select(ty) => {
            let [condition, if_true, if_false] = [0, 1, 2].map(|index| operands[index].nested());
            Expression::primary(format!("({})({condition} ? {if_true} : {if_false})", c_type(ty)))
        }
        Op::Offset => Expression::primary(format!("IR_OFFSET({}, {})", operands[0].text, operands[1].text)),
        other => unreachable!("`{other}` does more than compute"),
    }
}

fn split_field(field: Name) -> (&'static str, &'static str) {
    field.as_str().split_once('.').expect("a field is `Type.member`")
}

fn unsigned(value: &Expression, ty: Type) -> String {
    if ty == Type::Bool { value.nested() } else { format!("(u{}){}", c_type(ty), value.nested()) }
}

fn binary(op: BinaryOp, ty: Type, left: &Expression, right: &Expression) -> Expression {
    let infix = |symbol: &str| Expression::compound(format!("{} {symbol} {}", left.nested(), right.nested()));
    let wrapping = |name: &str| Expression::primary(format!("{name}({}, {}, {})", ty.name(), left.text, right.text));
    let in_type = |symbol: &str| Expression::compound(format!("{} {symbol} {}", left.widened(ty), right.nested()));
    match op {
        BinaryOp::Add if ty.is_float() => infix("+"),
        BinaryOp::Subtract if ty.is_float() => infix("-"),
        BinaryOp::Multiply if ty.is_float() => infix("*"),
        BinaryOp::And if ty == Type::Bool => infix("&&"),
        BinaryOp::Or if ty == Type::Bool => infix("||"),
        BinaryOp::Xor if ty == Type::Bool => Expression::primary(format!("ir_ne({}, {})", left.text, right.text)),
        BinaryOp::Add => wrapping("IR_ADD"),
        BinaryOp::Subtract => wrapping("IR_SUB"),
        BinaryOp::Multiply => wrapping("IR_MUL"),
        BinaryOp::ShiftLeft => wrapping("IR_SHL"),
        BinaryOp::Divide => in_type("/"),
        BinaryOp::Remainder => in_type("%"),
        BinaryOp::DivideUnsigned | BinaryOp::RemainderUnsigned => {
            let symbol = if op == BinaryOp::DivideUnsigned { '/' } else { '%' };
            Expression::primary(format!("({})({} {symbol} {})", c_type(ty), unsigned(left, ty), unsigned(right, ty)))
        }
        BinaryOp::ShiftRight => in_type(">>"),
        BinaryOp::And => infix("&"),
        BinaryOp::Or => infix("|"),
        BinaryOp::Xor => in_type("^"),
        BinaryOp::ShiftRightUnsigned => {
            Expression::primary(format!("({})({} >> {})", c_type(ty), unsigned(left, ty), right.nested()))
        }
    }
}

fn compare(condition: Condition, ty: Type, left: &Expression, right: &Expression, second: Operand) -> Expression {
    let (symbol, opposite, is_unsigned) = match condition {
        Condition::Equal => ("==", "!=", false),
        Condition::NotEqual => ("!=", "==", false),
        Condition::Less => ("<", ">=", false),
        Condition::LessOrEqual => ("<=", ">", false),
        Condition::Greater => (">", "<=", false),
        Condition::GreaterOrEqual => (">=", "<", false),
        Condition::Below => ("<", ">=", true),
        Condition::BelowOrEqual => ("<=", ">", true),
    };
    let is_equality = matches!(condition, Condition::Equal | Condition::NotEqual);
    let is_ordinary = match second {
        Operand::Value(_) => right.is_opaque && right.text != left.text,
        Operand::Int(number) => number.unsigned_abs() < 127 || ty == Type::I64 && number.unsigned_abs() < 1 << 62,
        _ => ty == Type::Ptr,
    };
    let suits_type = !is_unsigned && (is_equality || !matches!(ty, Type::Ptr | Type::Bool));
    if ty.is_float() || left.is_opaque && is_ordinary && suits_type {
        let infix = |symbol: &str| format!("{} {symbol} {}", left.nested(), right.nested());
        // With a NaN, neither order holds.
        let opposite = (is_equality || !ty.is_float()).then(|| infix(opposite));
        return Expression { opposite, ..Expression::compound(infix(symbol)) };
    }
    // Extending the sign keeps both the signed and the unsigned order.
    let argument =
        |side: &Expression| if ty == Type::Ptr { format!("(intptr_t){}", side.nested()) } else { side.text.clone() };
    Expression::primary(format!("ir_{}({}, {})", condition.name(), argument(left), argument(right)))
}

fn convert(conversion: Conversion, from: Type, to: Type, value: &Expression) -> Expression {
    let target = c_type(to);
    Expression::primary(match conversion {
        Conversion::Truncate if to == Type::Bool => format!("ir_ne({} & 1, 0)", value.nested()),
        Conversion::ZeroExtend => format!("({target}){}", unsigned(value, from)),
        Conversion::SignExtend if from == Type::Bool => format!("({target})-(int){}", value.nested()),
        Conversion::Reinterpret if from == Type::Ptr || to == Type::Ptr => {
            format!("({target})(intptr_t){}", value.nested())
        }
        Conversion::Reinterpret => format!("IR_CAST({}, {}, {})", from.name(), to.name(), value.text),
        _ => format!("({target}){}", value.nested()),
    })
}

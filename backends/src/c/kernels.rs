//! Prints kernels with the vector types that gcc and clang share.
//!
//! A vector of truths holds -1 and 0, in lanes that fill one register. The few instructions of AVX2 that those types
//! cannot spell are written as assembly, which needs no header.

use std::collections::BTreeSet;

use pyrolith_ir::kernel::{Carried, Control, CpuLevel, Formula, Kernel, Place, Shape, Statement};
use pyrolith_ir::{BinaryOp, Condition, Conversion, Op, Operand, Type, UnaryOp, Value};

use super::expression::{self, Expression};
use super::text::{c_type, declaration, float, integer};

struct Printer<'a> {
    kernel: &'a Kernel,
    lines: Vec<String>,
    depth: usize,
    typedefs: BTreeSet<String>,
}

fn name(value: Value) -> String {
    format!("k{}", value.as_u32())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn size_of(ty: Type) -> u32 {
    ty.name()[1..].parse().map_or(8, |bits: u32| bits / 8)
}

fn integer_of(size: u32) -> Type {
    match size {
        1 => Type::I8,
        2 => Type::I16,
        4 => Type::I32,
        _ => Type::I64,
    }
}

pub fn prototype(kernel: &Kernel, symbol: &str) -> String {
    let parameter = |&value: &Value| declaration(c_type(kernel.shapes[value].ty), &name(value)) + " IR_UNUSED";
    let parameters =
        if kernel.parameters.is_empty() { "void".into() } else { list(kernel.parameters.iter().map(parameter)) };
    let target = if kernel.level == Some(CpuLevel::Avx2) { "IR_AVX2 " } else { "" };
    format!("IR_UNUSED {target}static void {symbol}({parameters})")
}

/// One for AVX2 is empty on another processor, where it is never called.
pub fn print(kernel: &Kernel, symbol: &str) -> Vec<String> {
    let mut printer = Printer { kernel, lines: Vec::new(), depth: 1, typedefs: BTreeSet::new() };
    kernel.body.iter().for_each(|statement| printer.statement(statement));
    let mut lines = vec![String::new(), prototype(kernel, symbol) + " {"];
    lines.extend(printer.is_avx2().then(|| "#ifdef __x86_64__".into()));
    lines.extend(printer.typedefs.iter().chain(&printer.lines).cloned());
    lines.extend(printer.is_avx2().then(|| "#endif".into()));
    lines.push("}".into());
    lines
}

impl Printer<'_> {
    fn is_avx2(&self) -> bool {
        self.kernel.level == Some(CpuLevel::Avx2)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + text.as_ref());
    }

    /// As it lies in a register.
    fn shape(&self, value: Value) -> Shape {
        let shape = self.kernel.shapes[value];
        let size = self.kernel.level.map_or(16, CpuLevel::vector_size) / shape.lanes;
        if shape.ty == Type::Bool && shape.lanes > 1 { Shape { ty: integer_of(size.max(1)), ..shape } } else { shape }
    }

    fn vector(&mut self, scalar: &str, Shape { ty, lanes }: Shape) -> String {
        let name = format!("ir_{}x{lanes}", scalar.trim_end_matches("_t"));
        let size = size_of(ty) * lanes;
        self.typedefs.insert(format!("    typedef {scalar} {name} __attribute__((vector_size({size}), unused));"));
        name
    }

    fn spelled(&mut self, shape: Shape) -> String {
        if shape.lanes == 1 { c_type(shape.ty).into() } else { self.vector(c_type(shape.ty), shape) }
    }

    /// The type of integers as wide as a vector's lanes.
    fn bits(&mut self, shape: Shape, is_signed: bool) -> String {
        let scalar = c_type(integer_of(size_of(shape.ty)));
        self.vector(&if is_signed { scalar.into() } else { format!("u{scalar}") }, shape)
    }

    fn unsigned(&mut self, value: Value) -> String {
        format!("({}){}", self.bits(self.shape(value), false), name(value))
    }

    /// Truths, in lanes as wide as those of `like`.
    fn mask(&mut self, truths: Value, like: Shape) -> String {
        format!("__builtin_convertvector({}, {})", name(truths), self.bits(like, true))
    }

    fn define(&mut self, value: Value, text: &str) {
        let ty = self.spelled(self.shape(value));
        self.line(format!("IR_UNUSED {} = {text};", declaration(&ty, &name(value))));
    }

    fn lanes(&self, shape: Shape, lane: impl Fn(u32) -> String) -> String {
        format!("{{{}}}", list((0..shape.lanes).map(|index| format!("({})({})", c_type(shape.ty), lane(index)))))
    }

    fn fills_avx2(&self, shape: Shape) -> bool {
        self.is_avx2() && size_of(shape.ty) * shape.lanes == 32
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Compute(value, formula) => self.compute(*value, formula),
            Statement::Load(value, place) => self.load(*value, place),
            Statement::Store(value, place) => self.store(*value, place),
            Statement::Loop { control, carried, body } => self.repeat(*control, carried, body),
        }
    }

    fn compute(&mut self, value: Value, formula: &Formula) {
        let shape = self.shape(value);
        let text = match *formula {
            Formula::Literal(Operand::Float(bits), ty) => float(bits, ty),
            Formula::Literal(number, ty) => integer(number.as_int().expect("a literal is a number"), ty),
            Formula::Splat(scalar, _) if shape.lanes == 1 => name(scalar),
            Formula::Splat(scalar, _) => {
                let sign = if self.kernel.shapes[scalar].ty == Type::Bool { "-(int)" } else { "" };
                self.lanes(shape, |_| format!("{sign}{}", name(scalar)))
            }
            Formula::LaneNumbers(..) if shape.lanes == 1 => "0".into(),
            Formula::LaneNumbers(..) => self.lanes(shape, |lane| lane.to_string()),
            Formula::Shuffle(from, ref picks) if shape.lanes == 1 => format!("{}[{}]", name(from), picks[0]),
            Formula::Shuffle(from, ref picks) => {
                self.lanes(shape, |lane| format!("{}[{}]", name(from), picks[lane as usize]))
            }
            Formula::Any(truths) if self.fills_avx2(self.shape(truths)) => format!("IR_ANY({})", name(truths)),
            Formula::Any(truths) => {
                let lanes = (0..self.shape(truths).lanes).map(|lane| format!("{}[{lane}]", name(truths)));
                format!("({}) != 0", Vec::from_iter(lanes).join(" | "))
            }
            Formula::Apply(op, ref operands) if shape.lanes == 1 => scalar_operation(op, operands),
            Formula::Apply(op, ref operands) => self.vector_operation(op, operands, shape),
        };
        self.define(value, &text);
    }

    fn vector_operation(&mut self, op: Op, operands: &[Value], shape: Shape) -> String {
        let (ty, first, last) = (self.spelled(shape), operands[0], operands[operands.len() - 1]);
        let mut infix = |symbol: &str, is_unsigned: bool| {
            let [left, right] = [first, last].map(|side| if is_unsigned { self.unsigned(side) } else { name(side) });
            format!("({left} {symbol} {right})")
        };
        match op {
            Op::Binary(op, scalar) => {
                let (symbol, is_unsigned) = match op {
                    BinaryOp::Add => ("+", true),
                    BinaryOp::Subtract => ("-", true),
                    BinaryOp::Multiply => ("*", true),
                    BinaryOp::Divide => ("/", false),
                    BinaryOp::Remainder => ("%", false),
                    BinaryOp::DivideUnsigned => ("/", true),
                    BinaryOp::RemainderUnsigned => ("%", true),
                    BinaryOp::And => ("&", false),
                    BinaryOp::Or => ("|", false),
                    BinaryOp::Xor => ("^", false),
                    BinaryOp::ShiftLeft => ("<<", true),
                    BinaryOp::ShiftRight => (">>", false),
                    BinaryOp::ShiftRightUnsigned => (">>", true),
                };
                format!("({ty}){}", infix(symbol, is_unsigned && !scalar.is_float()))
            }
            Op::Compare(condition, _) => {
                let truths = match condition {
                    Condition::Equal => infix("==", false),
                    Condition::NotEqual => infix("!=", false),
                    Condition::Less => infix("<", false),
                    Condition::LessOrEqual => infix("<=", false),
                    Condition::Greater => infix(">", false),
                    Condition::GreaterOrEqual => infix(">=", false),
                    Condition::Below => infix("<", true),
                    Condition::BelowOrEqual => infix("<=", true),
                };
                format!("__builtin_convertvector({truths}, {ty})")
            }
            Op::Unary(UnaryOp::Negate, _) => format!("-{}", name(first)),
            Op::Unary(UnaryOp::Absolute, _) => format!("({ty})({} << 1 >> 1)", self.unsigned(first)),
            Op::Unary(UnaryOp::SquareRoot, scalar) if self.fills_avx2(shape) => {
                format!("IR_ROOTS(\"{}\", {})", if scalar == Type::F32 { 's' } else { 'd' }, name(first))
            }
            Op::Unary(UnaryOp::SquareRoot, scalar) => {
                let suffix = if scalar == Type::F32 { "f" } else { "" };
                self.lanes(shape, |lane| format!("__builtin_sqrt{suffix}({}[{lane}])", name(first)))
            }
            Op::Select(_) => {
                let (mask, bits) = (self.mask(first, shape), self.bits(shape, true));
                format!("({ty})(({mask} & ({bits}){}) | (~{mask} & ({bits}){}))", name(operands[1]), name(last))
            }
            Op::Convert { conversion, from, to } => match conversion {
                Conversion::Reinterpret => format!("({ty}){}", name(first)),
                Conversion::Truncate if to == Type::Bool => {
                    format!("-(__builtin_convertvector({}, {ty}) & 1)", name(first))
                }
                Conversion::ZeroExtend if from == Type::Bool => format!("{} & 1", self.mask(first, shape)),
                Conversion::ZeroExtend => format!("__builtin_convertvector({}, {ty})", self.unsigned(first)),
                _ => format!("__builtin_convertvector({}, {ty})", name(first)),
            },
            other => unreachable!("no kernel has {other:?} of vectors"),
        }
    }

    /// The item of one lane, and the test of whether it is touched.
    fn item(&self, place: &Place, Shape { ty, lanes }: Shape, lane: u32) -> (String, Option<String>) {
        let of_lane = |value| if lanes == 1 { name(value) } else { format!("{}[{lane}]", name(value)) };
        let offset = place.offsets.map_or((lane * size_of(ty)).to_string(), of_lane);
        (format!("IR_AT({}, IR_OFFSET({}, {offset}))", ty.name(), name(place.address)), place.mask.map(of_lane))
    }

    /// The suffix of the instruction that moves just the chosen lanes, and its mask.
    fn masked_move(&mut self, place: &Place, shape: Shape) -> Option<(char, String)> {
        let size = size_of(shape.ty);
        let truths = place.mask.filter(|_| place.offsets.is_none() && size >= 4 && self.fills_avx2(shape))?;
        Some((if size == 4 { 'd' } else { 'q' }, self.mask(truths, shape)))
    }

    fn load(&mut self, value: Value, place: &Place) {
        let shape = self.shape(value);
        let (ty, address) = (self.spelled(shape), name(place.address));
        let lane = |lane| match self.item(place, shape, lane) {
            (item, Some(test)) => format!("{test} ? {item} : 0"),
            (item, None) => item,
        };
        let one_by_one = if shape.lanes == 1 { lane(0) } else { self.lanes(shape, lane) };
        let text = match self.masked_move(place, shape) {
            Some((suffix, mask)) => format!("IR_LOAD_SOME(\"{suffix}\", {ty}, {address}, {mask})"),
            None if shape.lanes > 1 && place.mask.or(place.offsets).is_none() => format!("IR_LOAD({ty}, {address})"),
            None => one_by_one,
        };
        self.define(value, &text);
    }

    fn store(&mut self, value: Value, place: &Place) {
        let (shape, address, stored) = (self.shape(value), name(place.address), name(value));
        if let Some((suffix, mask)) = self.masked_move(place, shape) {
            return self.line(format!("IR_STORE_SOME(\"{suffix}\", {stored}, {address}, {mask});"));
        }
        if place.mask.or(place.offsets).is_none() {
            return self.line(format!("__builtin_memcpy({address}, &{stored}, sizeof {stored});"));
        }
        for lane in 0..shape.lanes {
            let (item, test) = self.item(place, shape, lane);
            let part = if shape.lanes == 1 { stored.clone() } else { format!("{stored}[{lane}]") };
            self.line(match test {
                Some(test) => format!("if ({test}) {{ {item} = {part}; }}"),
                None => format!("{item} = {part};"),
            });
        }
    }

    /// The results hold the carried values from one iteration to the next.
    fn repeat(&mut self, control: Control, carried: &[Carried], body: &[Statement]) {
        carried.iter().for_each(|it| self.define(it.result, &name(it.initial)));
        self.line(match control {
            Control::Counted { index, start, stop, step } => {
                let [index, start, stop] = [index, start, stop].map(name);
                format!("for (int64_t {index} = {start}; {index} < {stop}; {index} += {step}) {{")
            }
            Control::While(_) => "for (;;) {".into(),
        });
        self.depth += 1;
        carried.iter().for_each(|it| self.define(it.inside, &name(it.result)));
        body.iter().for_each(|statement| self.statement(statement));
        carried.iter().for_each(|it| self.line(format!("{} = {};", name(it.result), name(it.next))));
        if let Control::While(goes_on) = control {
            self.line(format!("if (!{}) {{ break; }}", name(goes_on)));
        }
        self.depth -= 1;
        self.line("}");
    }
}

fn scalar_operation(op: Op, values: &[Value]) -> String {
    let operands = Vec::from_iter(values.iter().map(|&value| Expression::variable(name(value))));
    expression::computed(op, &operands, values.last().map(|&value| value.into())).text
}

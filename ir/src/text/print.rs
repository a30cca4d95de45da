//! Prints the text form.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::SecondaryMap;

use crate::{
    Array, Code, Constant, Data, Edge, Element, Function, Inst, Module, Op, Operand, Position, Terminator, Type, Value,
    Variable,
};

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", text.as_ref().escape_ascii())
}

fn float(bits: u64) -> String {
    let number = f64::from_bits(bits);
    if number.is_finite() { format!("{number:?}") } else { format!("0x{bits:x}") }
}

fn arrow(result: Option<Type>) -> String {
    result.map(|ty| format!(" -> {}", ty.name())).unwrap_or_default()
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "module {} {}", quoted(self.name.as_str()), quoted(self.file_name.as_str()))?;
        for (id, constant) in self.constants.iter() {
            writeln!(f, "constant {id} = {constant}")?;
        }
        for (id, code) in &self.codes {
            write!(f, "\ncode {id} = {code}")?;
        }
        for (name, symbol) in &self.externs {
            write!(f, "{} @{name}", if symbol.is_hidden { "hidden" } else { "extern" })?;
            if let Some(signature) = &symbol.signature {
                write!(f, "({}){}", list(signature.parameters.iter().map(|ty| ty.name())), arrow(signature.result))?;
            }
            writeln!(f)?;
        }
        for (name, data) in &self.data {
            match data {
                Data::Bytes(bytes) => writeln!(f, "data @{name} = bytes {}", quoted(bytes))?,
                Data::Zeroed(array) => writeln!(f, "data @{name} = zeroed {array}")?,
                Data::Functions(names) => {
                    writeln!(f, "data @{name} = functions ({})", list(names.iter().map(|name| format!("@{name}"))))?
                }
            }
        }
        self.functions.iter().try_for_each(|function| write!(f, "\n{function}"))
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(f, "none"),
            Self::Ellipsis => write!(f, "ellipsis"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(number) => write!(f, "int {number}"),
            Self::Float(bits) => write!(f, "float {}", float(*bits)),
            Self::Complex(real, imaginary) => write!(f, "complex {} {}", float(*real), float(*imaginary)),
            Self::Str(text) => write!(f, "str {}", quoted(text)),
            Self::Bytes(bytes) => write!(f, "bytes {}", quoted(bytes)),
            Self::Tuple(members) => write!(f, "tuple ({})", list(members)),
            Self::FrozenSet(members) => write!(f, "frozenset ({})", list(members)),
        }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", quoted(self.name.as_str()))?;
        let kinds =
            [(self.is_local, "local"), (self.is_cell, "cell"), (self.is_free, "free"), (self.is_hidden, "hidden")];
        kinds.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, kind)| write!(f, " {kind}"))
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", quoted(self.name.as_str()), quoted(self.qualified_name.as_str()))?;
        write!(f, " flags {} line {}", self.flags, self.first_line)?;
        writeln!(f, " arguments {} {} {}", self.argument_count, self.positional_only_count, self.keyword_only_count)?;
        if let Some(file) = self.other_file {
            writeln!(f, "  file {}", quoted(file.as_str()))?;
        }
        if let Some(docstring) = self.docstring {
            writeln!(f, "  docstring {docstring}")?;
        }
        writeln!(f, "  variables ({})", list(&self.variables))?;
        writeln!(f, "  names ({})", list(&self.names))?;
        let ranges =
            self.positions.values().map(|at| format!("{}:{} {}:{}", at.line, at.column, at.end_line, at.end_column));
        writeln!(f, "  positions ({})", list(ranges))
    }
}

impl Display for Array {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.element {
            Element::Pointer => write!(f, "ptr[{}]", self.count),
            Element::Aligned(bytes) => write!(f, "aligned{bytes}[{}]", self.count),
            Element::Named(name) => write!(f, "{name}[{}]", self.count),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "{value}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(bits) => write!(f, "{}", float(*bits)),
            Self::Named(name) => write!(f, "#{name}"),
            Self::Address(name, 0) => write!(f, "@{name}"),
            Self::Address(name, index) => write!(f, "@{name}[{index}]"),
            Self::Stack(array, index) => write!(f, "{array}[{index}]"),
            Self::Constant(constant) => write!(f, "{constant}"),
            Self::Known(name) => write!(f, "?{name}"),
            Self::Slot(slot) => write!(f, "^{slot}"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Python(op) => write!(f, "{}", op.name()),
            Self::Binary(op, ty) => write!(f, "{}.{}", op.name(), ty.name()),
            Self::Unary(op, ty) => write!(f, "{}.{}", op.name(), ty.name()),
            Self::Checked(op, ty) => write!(f, "{}.{}", op.name(), ty.name()),
            Self::Compare(condition, ty) => write!(f, "{}.{}", condition.name(), ty.name()),
            Self::Convert { conversion, from, to } => write!(f, "{}.{}.{}", conversion.name(), from.name(), to.name()),
            Self::Select(ty) => write!(f, "select.{}", ty.name()),
            Self::Offset => write!(f, "offset"),
            Self::FieldAddress(field) => write!(f, "field [{field}]"),
            Self::Load(access) | Self::Store(access) => {
                let verb = if matches!(self, Self::Load(_)) { "load" } else { "store" };
                write!(f, "{verb}.{}{}", access.ty.name(), if access.is_volatile { ".volatile" } else { "" })?;
                access.field.iter().try_for_each(|field| write!(f, " [{field}]"))
            }
            Self::Call(name) => write!(f, "@{name}"),
            Self::CallIndirect => write!(f, "call_indirect"),
            Self::CallTyped(letters) => write!(f, "call_typed [{letters}]"),
        }
    }
}

/// Numbers values in the order of their first mention, so that the text does not depend on a function's past.
struct FunctionPrinter<'a> {
    function: &'a Function,
    numbers: SecondaryMap<Value, Option<u32>>,
    count: u32,
}

impl FunctionPrinter<'_> {
    fn operand(&mut self, operand: Operand) -> String {
        let Operand::Value(value) = operand else { return operand.to_string() };
        let number = *self.numbers[value].get_or_insert(self.count);
        self.count = self.count.max(number + 1);
        format!("%{number}")
    }

    fn definitions(&mut self, values: &[Value]) -> String {
        list(
            values
                .iter()
                .map(|&value| format!("{}: {}", self.operand(value.into()), self.function.values[value].name())),
        )
    }

    fn edge(&mut self, edge: &Edge) -> String {
        if edge.arguments.is_empty() {
            return edge.block.to_string();
        }
        format!("{}({})", edge.block, list(edge.arguments.iter().map(|&argument| self.operand(argument))))
    }

    fn inst(&mut self, f: &mut Formatter<'_>, inst: &Inst) -> fmt::Result {
        write!(f, "    ")?;
        if !inst.results.is_empty() {
            write!(f, "{} = ", self.definitions(&inst.results))?;
        }
        write!(f, "{}", inst.op)?;
        for (index, &operand) in inst.operands.iter().enumerate() {
            let mark = if inst.releases_operand(index) { "!" } else { "" };
            write!(f, "{} {mark}{}", if index == 0 { "" } else { "," }, self.operand(operand))?;
        }
        inst.on_error.iter().try_for_each(|handler| write!(f, " else {handler}"))?;
        inst.position.iter().try_for_each(|position| write!(f, " at {position}"))?;
        writeln!(f)
    }

    fn terminator(&mut self, terminator: &Terminator) -> String {
        let mut parts: Vec<String> = terminator.operand().map(|operand| self.operand(operand)).into_iter().collect();
        let word = match terminator {
            Terminator::Jump(_) => "jump",
            Terminator::Branch(..) => "branch",
            Terminator::Switch(..) => "switch",
            Terminator::Static(condition, _) => {
                parts.push(format!("#{condition}"));
                "static"
            }
            Terminator::Return(_) => "return",
            Terminator::Fail => "fail",
            Terminator::Unreachable => "unreachable",
        };
        parts.extend(terminator.edges().iter().map(|edge| self.edge(edge)));
        format!("{word} {}", parts.join(", ")).trim_end().to_owned()
    }
}

impl Function {
    /// The text of each instruction that has a position, as the whole function's text numbers its values.
    pub fn placed_insts(&self) -> Vec<(Position, String)> {
        let text = self.to_string();
        let lines = text.lines().filter_map(|line| line.rsplit_once(" at "));
        let placed = lines.filter_map(|(inst, at)| Some((Position::from_u32(at.parse().ok()?), inst.trim().into())));
        placed.collect()
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = FunctionPrinter { function: self, numbers: SecondaryMap::new(), count: 0 };
        let parameters = printer.definitions(self.parameters());
        write!(f, "function @{}({parameters}){} {}", self.name, arrow(self.result), self.purpose.name())?;
        self.code.iter().try_for_each(|code| write!(f, " code {code}"))?;
        if self.slot_count > 0 {
            write!(f, " slots {}", self.slot_count)?;
        }
        writeln!(f, " {{")?;
        self.stack.iter().try_for_each(|(id, array)| writeln!(f, "    stack {id} = {array}"))?;
        for (block, data) in &self.blocks {
            if block != Self::ENTRY {
                write!(f, "{block}")?;
                if !data.parameters.is_empty() {
                    write!(f, "({})", printer.definitions(&data.parameters))?;
                }
                writeln!(f, "{}:", if data.is_cold { " cold" } else { "" })?;
            }
            data.insts.iter().try_for_each(|inst| printer.inst(f, inst))?;
            writeln!(f, "    {}", printer.terminator(&data.terminator))?;
        }
        writeln!(f, "}}")
    }
}

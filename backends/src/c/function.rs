//! Prints a function's statements.
//!
//! Variables and labels are named after their source line, so that a difference between two versions of Python changes
//! no name elsewhere. A value with one use in its own block is printed in place of that use.

use std::rc::Rc;

use pyrolith_ir::{Block, Edge, Function, Inst, Op, Operand, SecondaryMap, Terminator, Type, Value, cfg};
use rustc_hash::FxHashMap;

use super::conditions::{Conditions, Side};
use super::expression::Expression;
use super::lines::Line;
use super::scalars::Scalars;
use super::symbols::{Symbols, array_declaration};
use super::text::{c_type, comment, declaration, string};
use crate::program::source_position;

const LONGEST_INLINED: usize = 90;

pub struct Printer<'a> {
    pub symbols: &'a Symbols<'a>,
    pub function: &'a Function,
    pub scalars: Scalars,
    source: &'a [&'a str],
    uses: SecondaryMap<Value, Uses>,
    names: SecondaryMap<Value, String>,
    labels: SecondaryMap<Block, String>,
    /// How many names of each kind each source line has been given.
    name_counts: FxHashMap<(char, u32), u32>,
    /// The values that wait to be printed where they are used.
    pending: Vec<(Value, Expression)>,
    /// Before a name that only some configurations may use.
    unused_mark: &'static str,
    lines: Vec<Line>,
    condition: Option<Rc<str>>,
    source_line: u32,
    is_jumped_to: SecondaryMap<Block, bool>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// Of the last use.
    block: Option<Block>,
}

pub fn print(symbols: &Symbols, function: &Function, source: &[&str]) -> Vec<Line> {
    let conditions = Conditions::new(function);
    let mut order = hot_blocks_first(function);
    order.retain(|&block| conditions.is_possible(block));
    let has_static = order.iter().any(|&block| matches!(function.blocks[block].terminator, Terminator::Static(..)));
    let mut printer = Printer {
        symbols,
        function,
        scalars: Scalars::of(function),
        source,
        uses: count_uses(function, &order),
        names: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        name_counts: FxHashMap::default(),
        pending: Vec::new(),
        unused_mark: if has_static { "IR_UNUSED " } else { "" },
        lines: Vec::new(),
        condition: None,
        source_line: 0,
        is_jumped_to: SecondaryMap::new(),
    };
    printer.start(&order);
    let mut bodies = Vec::new();
    let mut lines = std::mem::take(&mut printer.lines);
    for (index, &block) in order.iter().enumerate() {
        printer.condition = conditions.of(block);
        printer.block(block, [0, 1].map(|side| conditions.side(function, block, side, &order[index + 1..])));
        bodies.push(std::mem::take(&mut printer.lines));
    }
    for (&block, body) in order.iter().zip(bodies) {
        if printer.is_jumped_to[block] {
            let text = format!("{}:{};", printer.labels[block], if has_static { " IR_UNUSED" } else { "" });
            lines.push(Line { text, condition: conditions.of(block) });
        }
        lines.extend(body);
    }
    lines.push("}".to_owned().into());
    lines
}

/// Each block still comes after those that dominate it, so that a variable can be declared where it is set.
fn hot_blocks_first(function: &Function) -> Vec<Block> {
    let order = cfg::reverse_postorder(function);
    let mut follows_hot = SecondaryMap::<Block, bool>::new();
    let (mut hot, mut cold) = (Vec::new(), Vec::new());
    for block in order {
        let data = &function.blocks[block];
        if block == Function::ENTRY || follows_hot[block] && !data.is_cold {
            data.successors().for_each(|successor| follows_hot[successor] = true);
            hot.push(block);
        } else {
            cold.push(block);
        }
    }
    hot.append(&mut cold);
    hot
}

fn has_effect(op: Op) -> bool {
    matches!(op, Op::Store(_) | Op::Call(_) | Op::CallIndirect | Op::CallTyped(_))
        || matches!(op, Op::Load(access) if access.is_volatile)
}

/// Counts only the uses that lead to an effect, since C compilers warn of a variable that is only set.
fn count_uses(function: &Function, order: &[Block]) -> SecondaryMap<Value, Uses> {
    let mut inputs = SecondaryMap::<Value, Vec<(Operand, Block)>>::new();
    let mut pending = Vec::new();
    for &block in order {
        let data = &function.blocks[block];
        for inst in &data.insts {
            let operands = inst.operands.iter().map(|&operand| (operand, block));
            if has_effect(inst.op) {
                pending.extend(operands);
            } else {
                inst.results.iter().for_each(|&result| inputs[result].extend(operands.clone()));
            }
        }
        pending.extend(data.terminator.operand().map(|operand| (operand, block)));
        for edge in data.terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
                inputs[parameter].push((argument, block));
            }
        }
    }
    let mut uses = SecondaryMap::<Value, Uses>::new();
    while let Some((operand, block)) = pending.pop() {
        if let Operand::Value(value) = operand {
            uses[value] = Uses { count: uses[value].count + 1, block: Some(block) };
            pending.append(&mut inputs[value]);
        }
    }
    uses
}

impl Printer<'_> {
    fn is_used(&self, value: Value) -> bool {
        self.uses[value].count > 0
    }

    /// Tells the C compiler that the next line comes from the current one of the source.
    fn mark_line(&mut self) {
        if let Some(path) = self.symbols.module.debug_path {
            let path = if self.function.code.is_some() { path.as_str() } else { "<pyrolith>" };
            let text = format!("#line {} {}", self.source_line.max(1), string(path));
            self.lines.push(Line { text, condition: self.condition.clone() });
        }
    }

    fn statement(&mut self, text: impl AsRef<str>) {
        self.mark_line();
        self.lines.push(Line { text: format!("    {}", text.as_ref()), condition: self.condition.clone() });
    }

    fn new_name(&mut self, kind: char, line: u32) -> String {
        let count = self.name_counts.entry((kind, line)).or_default();
        *count += 1;
        format!("{kind}{line}_{count}")
    }

    /// The head of the definition, and the variables that are set in more than one place.
    fn start(&mut self, order: &[Block]) {
        let (function, module) = (self.function, self.symbols.module);
        self.lines.push(String::new().into());
        if let Some(code) = function.code.and_then(|code| module.codes.get(code)) {
            self.lines.push(comment(&code.qualified_name).into());
            self.source_line = if module.debug_path.is_some() { code.first_line } else { 0 };
        }
        let mut declared = Vec::new();
        for (index, &parameter) in function.parameters().iter().enumerate() {
            let is_exact = self.symbols.table_parameters(function).is_some();
            self.names[parameter] = if is_exact { format!("(void *)a{index}") } else { format!("a{index}") };
            let is_needed = self.is_used(parameter) && self.unused_mark.is_empty();
            declared.push(format!("a{index}{}", if is_needed { "" } else { " IR_UNUSED" }));
        }
        self.mark_line();
        self.lines.push(format!("{} {{", self.symbols.prototype(function, &declared)).into());
        for (id, &array) in &function.stack {
            if !self.scalars.contains(id) {
                self.statement(format!("IR_UNUSED {};", array_declaration(array, &format!("ir_s{}", id.as_u32()))));
            }
        }
        for (name, ty) in self.scalars.variables() {
            self.statement(format!("IR_UNUSED {} = 0;", declaration(c_type(ty), &name)));
        }
        let mut line = 0;
        for &block in &order[1..] {
            let data = &function.blocks[block];
            let mut lines = data.insts.iter().filter_map(|inst| Some(source_position(module, function, inst)?.0));
            line = lines.next().unwrap_or(line);
            self.labels[block] = self.new_name('b', line);
            for &parameter in &data.parameters {
                if self.is_used(parameter) {
                    self.names[parameter] = self.new_name('p', line);
                    let declaration = declaration(c_type(function.values[parameter]), &self.names[parameter]);
                    self.statement(format!("{}{declaration};", self.unused_mark));
                }
            }
        }
    }

    fn block(&mut self, block: Block, sides: [Option<Side>; 2]) {
        let data = &self.function.blocks[block];
        for inst in &data.insts {
            if has_effect(inst.op) || inst.results.iter().any(|&result| self.is_used(result)) {
                self.show_source(inst);
                self.inst(inst, block);
            }
        }
        self.terminator(&data.terminator, sides);
    }

    fn show_source(&mut self, inst: &Inst) {
        let Some((line, _)) = source_position(self.symbols.module, self.function, inst) else { return };
        if std::mem::replace(&mut self.source_line, line) != line
            && let Some(text) = (line as usize).checked_sub(1).and_then(|index| self.source.get(index))
        {
            self.statement(comment(&format!("{line}: {}", text.trim().chars().take(200).collect::<String>())));
        }
    }

    fn inst(&mut self, inst: &Inst, block: Block) {
        if let Op::Checked(op, ty) = inst.op {
            let (left, right) = (self.operand(inst.operands[0], ty), self.operand(inst.operands[1], ty));
            self.names[inst.results[0]] = self.new_name('v', self.source_line);
            let (name, verb) = (self.names[inst.results[0]].clone(), op.name().trim_start_matches("checked_"));
            self.statement(format!("{} {name};", c_type(ty)));
            let call = format!("__builtin_{verb}_overflow({}, {}, &{name})", left.widened(ty), right.widened(ty));
            return self.define(inst.results.get(1).copied(), &call);
        }
        let expression = self.expression(inst);
        let result = inst.results.first().copied();
        if has_effect(inst.op) {
            self.flush(|waiting| waiting.reads_memory);
        } else if let Some(result) = result
            && matches!(self.uses[result], Uses { count: 1, block: Some(user) } if user == block)
            && expression.text.len() <= LONGEST_INLINED
        {
            // A short queue keeps the search for a value in it quick.
            if self.pending.len() >= 16 {
                self.flush(|_| true);
            }
            return self.pending.push((result, expression));
        }
        self.define(result, &expression.text);
    }

    fn define(&mut self, result: Option<Value>, text: &str) {
        let Some(result) = result.filter(|&result| self.is_used(result)) else {
            let has_value = result.is_some();
            return self.statement(if has_value { format!("(void){text};") } else { format!("{text};") });
        };
        self.names[result] = self.new_name('v', self.source_line);
        let declaration = declaration(c_type(self.function.values[result]), &self.names[result]);
        // C++ lets a jump pass a declaration only if that has no initializer.
        let again = if self.symbols.module.is_cpp { format!("; {}", self.names[result]) } else { String::new() };
        self.statement(format!("{}{declaration}{again} = {text};", self.unused_mark));
    }

    /// Gives variables to the waiting values that cannot wait any longer.
    fn flush(&mut self, is_due: impl Fn(&Expression) -> bool) {
        let due: Vec<_> = self.pending.extract_if(.., |(_, expression)| is_due(expression)).collect();
        for (value, expression) in due {
            self.define(Some(value), &expression.text);
        }
    }

    pub fn value(&mut self, value: Value) -> Expression {
        match self.pending.iter().position(|&(waiting, _)| waiting == value) {
            Some(index) => self.pending.remove(index).1,
            None => Expression::variable(self.names[value].clone()),
        }
    }

    fn terminator(&mut self, terminator: &Terminator, sides: [Option<Side>; 2]) {
        let next = sides[0].as_ref().and_then(|side| side.next);
        match terminator {
            Terminator::Jump(edge) => self.follow(edge, next),
            Terminator::Branch(condition, [if_true, if_false]) => {
                let mut condition = self.operand(*condition, Type::Bool);
                let (mut taken, mut other) = (if_true, if_false);
                if Some(taken.block) == next {
                    (taken, other) = (other, taken);
                    condition.text = condition.negated();
                }
                let condition = match (self.is_cold(taken), self.is_cold(other)) {
                    (true, false) => format!("IR_UNLIKELY({})", condition.text),
                    (false, true) => format!("IR_LIKELY({})", condition.text),
                    _ => condition.text,
                };
                // Without braces, gcc's -Wall judges the indentation, which in a long file takes longer than compiling.
                let transfer = self.transfer(taken, None).join(" ");
                self.statement(format!("if ({condition}) {{ {transfer} }}"));
                self.follow(other, next);
            }
            Terminator::Switch(number, edges) => {
                let number = self.operand(*number, Type::I32);
                self.flush(|_| true);
                let number = if number.is_opaque { number.text } else { format!("(int32_t){{{}}}", number.text) };
                self.statement(format!("switch ({number}) {{"));
                for (index, edge) in edges.iter().enumerate() {
                    let label = if index + 1 == edges.len() { "default".into() } else { format!("case {index}") };
                    let jump = self.transfer(edge, None).concat();
                    self.statement(format!("{label}: {jump}"));
                }
                self.statement("}");
            }
            Terminator::Static(_, edges) => {
                self.flush(|_| true);
                for (edge, side) in edges.iter().zip(sides).filter_map(|(edge, side)| Some((edge, side?))) {
                    self.condition = side.condition;
                    self.follow(edge, side.next);
                }
            }
            Terminator::Return(result) => match result.zip(self.function.result) {
                Some((result, ty)) => {
                    let result = self.operand(result, ty);
                    let needs_cast =
                        self.symbols.module.is_cpp && self.symbols.table_parameters(self.function).is_some();
                    let result = if needs_cast { format!("ir_any{{{}}}", result.text) } else { result.text };
                    self.statement(format!("return {result};"));
                }
                None => self.statement("return;"),
            },
            Terminator::Unreachable => self.statement("__builtin_unreachable();"),
            Terminator::Fail => unreachable!("`fail` is not a machine terminator"),
        }
    }

    fn is_cold(&self, edge: &Edge) -> bool {
        self.function.blocks[edge.block].is_cold
    }

    fn follow(&mut self, edge: &Edge, next: Option<Block>) {
        for statement in self.transfer(edge, next) {
            self.statement(statement);
        }
    }

    /// The statements that set the target's parameters, all as if at once, and go there unless it comes `next`.
    fn transfer(&mut self, edge: &Edge, next: Option<Block>) -> Vec<String> {
        let function = self.function;
        let mut moves = Vec::new();
        for (&parameter, &argument) in function.blocks[edge.block].parameters.iter().zip(&edge.arguments) {
            if self.is_used(parameter) {
                let ty = function.values[parameter];
                moves.push((self.names[parameter].clone(), ty, self.operand(argument, ty).text));
            }
        }
        let mentions =
            |text: &str, name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let (mut statements, mut assignments) = (Vec::new(), Vec::new());
        for (index, (name, ty, text)) in moves.iter().enumerate().filter(|(_, (name, _, text))| name != text) {
            if text.contains('p') && moves[..index].iter().any(|(earlier, ..)| mentions(text, earlier)) {
                let copy = self.new_name('t', self.source_line);
                statements.push(format!("{} = {text};", declaration(c_type(*ty), &copy)));
                assignments.push(format!("{name} = {copy};"));
            } else {
                assignments.push(format!("{name} = {text};"));
            }
        }
        statements.append(&mut assignments);
        if Some(edge.block) != next {
            self.is_jumped_to[edge.block] = true;
            statements.push(format!("goto {};", self.labels[edge.block]));
        }
        statements
    }
}

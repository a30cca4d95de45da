//! Reads a function.
//!
//! For IR that people write there are short forms that the printer never uses: a result's type may be left out, an
//! operation in parentheses stands for its result, `guard %condition else block` goes on if the condition holds, and
//! the label `fail` needs no block.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::lexer::{Cursor, Parsed};
use crate::{
    Access, BinaryOp, Block, BlockData, Builder, CheckedOp, CodeId, Condition, ConstantId, Conversion, Edge, Function,
    Inst, Module, Op, Operand, Position, Purpose, PythonOp, StackArray, Terminator, Type, UnaryOp, Value,
};

struct Parser<'text, 'module> {
    module: &'module Module,
    builder: Builder,
    values: FxHashMap<&'text str, Value>,
    labels: FxHashMap<&'text str, Block>,
    /// The blocks in the order of the text, which becomes their numbering.
    placed: Vec<Block>,
}

pub fn parse(cursor: &mut Cursor, module: &Module) -> Parsed<Function> {
    let builder = Builder::new(Function::new(cursor.symbol()?, Purpose::Ordinary, None));
    let (values, labels) = Default::default();
    let mut parser = Parser { module, builder, values, labels, placed: vec![Function::ENTRY] };
    parser.parameters(cursor)?;
    let function = &mut parser.builder.function;
    function.result = cursor.result_type()?;
    while !cursor.eat("{") {
        if cursor.eat_word("code") {
            function.code = Some(CodeId::from_u32(cursor.number()?));
        } else if cursor.eat_word("slots") {
            function.slot_count = cursor.number()?;
        } else {
            function.purpose = cursor.word_as("a purpose", Purpose::from_name)?;
        }
    }
    cursor.end_line()?;
    while cursor.eat_word("stack") {
        cursor.expect("&")?;
        cursor.word()?;
        cursor.expect("=")?;
        function.stack.push(cursor.array()?);
        cursor.end_line()?;
    }
    parser.block_body(cursor)?;
    while !cursor.eat("}") {
        parser.block_header(cursor)?;
        parser.block_body(cursor)?;
    }
    parser.finish(cursor)
}

fn machine_op(word: &str) -> Option<Op> {
    let parts: Vec<&str> = word.split('.').collect();
    let (name, ty) = (parts[0], Type::from_name(parts.get(1)?)?);
    let access = Access { ty, field: None, is_volatile: parts.len() > 2 };
    match (name, &parts[2..]) {
        ("load", [] | ["volatile"]) => Some(Op::Load(access)),
        ("store", [] | ["volatile"]) => Some(Op::Store(access)),
        ("select", []) => Some(Op::Select(ty)),
        (_, [to]) => Some(Op::Convert { conversion: Conversion::from_name(name)?, from: ty, to: Type::from_name(to)? }),
        (_, []) => (BinaryOp::from_name(name).map(|op| Op::Binary(op, ty)))
            .or(UnaryOp::from_name(name).map(|op| Op::Unary(op, ty)))
            .or(CheckedOp::from_name(name).map(|op| Op::Checked(op, ty)))
            .or(Condition::from_name(name).map(|condition| Op::Compare(condition, ty))),
        _ => None,
    }
}

fn op(cursor: &mut Cursor) -> Parsed<Op> {
    if cursor.sees("@") {
        return Ok(Op::Call(cursor.symbol()?));
    } else if cursor.eat_word("field") {
        return Ok(Op::FieldAddress(cursor.bracketed()?.into()));
    } else if cursor.eat_word("call_typed") {
        return Ok(Op::CallTyped(cursor.bracketed()?.into()));
    }
    let mut op = cursor.word_as("an operation", |word| match word {
        "offset" => Some(Op::Offset),
        "call_indirect" => Some(Op::CallIndirect),
        _ => PythonOp::from_name(word).map(Op::Python).or_else(|| machine_op(word)),
    })?;
    if let Op::Load(access) | Op::Store(access) = &mut op
        && cursor.sees("[")
    {
        access.field = Some(cursor.bracketed()?.into());
    }
    Ok(op)
}

impl<'text> Parser<'text, '_> {
    fn value(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Value> {
        cursor.expect("%")?;
        Ok(*self.values.entry(cursor.word()?).or_insert_with(|| self.builder.new_value(Type::Ptr)))
    }

    fn label(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Block> {
        Ok(*self.labels.entry(cursor.word()?).or_insert_with(|| self.builder.new_block()))
    }

    fn parameters(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        let parameters = cursor.list(|cursor| {
            let value = self.value(cursor)?;
            cursor.expect(":")?;
            self.builder.function.values[value] = cursor.ty()?;
            Ok(value)
        })?;
        self.builder.function.blocks[self.builder.block].parameters = parameters;
        Ok(())
    }

    fn block_header(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        self.builder.block = self.label(cursor)?;
        self.placed.push(self.builder.block);
        if cursor.sees("(") {
            self.parameters(cursor)?;
        }
        self.builder.function.blocks[self.builder.block].is_cold = cursor.eat_word("cold");
        cursor.expect(":")?;
        cursor.end_line()
    }

    fn block_body(&mut self, cursor: &mut Cursor<'text>) -> Parsed<()> {
        loop {
            if let Some(terminator) = self.terminator(cursor)? {
                self.builder.terminate(terminator);
                return cursor.end_line();
            } else if cursor.eat_word("guard") {
                let condition = self.operand(cursor)?;
                cursor.expect("else")?;
                let otherwise = self.edge(cursor)?;
                let next = self.builder.new_block();
                self.builder.terminate(Terminator::Branch(condition, [next.into(), otherwise]));
                self.builder.block = next;
                self.placed.push(next);
            } else {
                let mut results = Vec::new();
                while cursor.sees("%") {
                    results.push((self.value(cursor)?, cursor.eat(":").then(|| cursor.ty()).transpose()?));
                    if !cursor.eat(",") {
                        cursor.expect("=")?;
                    }
                }
                self.inst(cursor, &results)?;
            }
            cursor.end_line()?;
        }
    }

    fn result_type(&self, op: Op, index: usize) -> Option<Type> {
        let Op::Call(name) = op else { return op.result_type(index) };
        match self.module.externs.get(&name) {
            Some(symbol) => symbol.signature.as_ref()?.result,
            None => self.module.functions.iter().find(|function| function.name == name)?.result,
        }
    }

    fn inst(&mut self, cursor: &mut Cursor<'text>, results: &[(Value, Option<Type>)]) -> Parsed<()> {
        let mut inst = Inst::new(op(cursor)?, &[], &[]);
        for (index, &(value, ty)) in results.iter().enumerate() {
            let Some(ty) = ty.or_else(|| self.result_type(inst.op, index)) else {
                return cursor.error(format!("the type of a result of `{}` is not known", inst.op));
            };
            self.builder.function.values[value] = ty;
            inst.results.push(value);
        }
        let mut has_operand = !(cursor.sees("\n") || cursor.sees(")") || matches!(cursor.peek_word(), "else" | "at"));
        while has_operand {
            if inst.operands.len() < 8 && cursor.eat("!") {
                inst.releases |= 1 << inst.operands.len();
            }
            inst.operands.push(self.operand(cursor)?);
            has_operand = cursor.eat(",");
        }
        inst.on_error = cursor.eat_word("else").then(|| self.label(cursor)).transpose()?;
        inst.position = cursor.eat_word("at").then(|| cursor.number().map(Position::from_u32)).transpose()?;
        self.builder.append(inst);
        Ok(())
    }

    fn operand(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Operand> {
        Ok(if cursor.sees("%") {
            self.value(cursor)?.into()
        } else if cursor.eat("(") {
            let result = self.builder.new_value(Type::Ptr);
            self.inst(cursor, &[(result, None)])?;
            cursor.expect(")")?;
            result.into()
        } else if cursor.sees("@") {
            Operand::Address(cursor.symbol()?, if cursor.sees("[") { cursor.index()? } else { 0 })
        } else if cursor.eat("&") {
            Operand::Stack(StackArray::from_u32(cursor.number()?), cursor.index()?)
        } else if cursor.eat("$") {
            ConstantId::from_u32(cursor.number()?).into()
        } else if cursor.eat("^") {
            Operand::Slot(cursor.number()?)
        } else if cursor.eat("#") {
            Operand::Named(cursor.word()?.into())
        } else if cursor.eat("?") {
            Operand::Known(cursor.word()?.into())
        } else if cursor.peek_word().parse::<i64>().is_ok() {
            Operand::Int(cursor.number()?)
        } else {
            Operand::Float(cursor.float()?)
        })
    }

    fn edge(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Edge> {
        let block = self.label(cursor)?;
        let arguments = if cursor.sees("(") { cursor.list(|cursor| self.operand(cursor))? } else { Vec::new() };
        Ok(Edge { block, arguments: arguments.into() })
    }

    fn edges(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Vec<Edge>> {
        let mut edges = Vec::new();
        while cursor.eat(",") {
            edges.push(self.edge(cursor)?);
        }
        Ok(edges)
    }

    fn two_edges(&mut self, cursor: &mut Cursor<'text>) -> Parsed<[Edge; 2]> {
        self.edges(cursor)?.try_into().or_else(|_| cursor.error("expected two edges"))
    }

    fn terminator(&mut self, cursor: &mut Cursor<'text>) -> Parsed<Option<Terminator>> {
        Ok(Some(if cursor.eat_word("jump") {
            Terminator::Jump(self.edge(cursor)?)
        } else if cursor.eat_word("branch") {
            Terminator::Branch(self.operand(cursor)?, self.two_edges(cursor)?)
        } else if cursor.eat_word("switch") {
            Terminator::Switch(self.operand(cursor)?, self.edges(cursor)?)
        } else if cursor.eat_word("static") {
            cursor.expect("#")?;
            Terminator::Static(cursor.word()?.into(), self.two_edges(cursor)?)
        } else if cursor.eat_word("return") {
            Terminator::Return((!cursor.sees("\n")).then(|| self.operand(cursor)).transpose()?)
        } else if cursor.eat_word("fail") {
            Terminator::Fail
        } else if cursor.eat_word("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn finish(mut self, cursor: &Cursor) -> Parsed<Function> {
        let mut function = self.builder.function;
        if let Some(&block) = self.labels.get("fail") {
            function.blocks[block] = BlockData { terminator: Terminator::Fail, is_cold: true, ..BlockData::default() };
            self.placed.push(block);
        }
        let mut numbers = SecondaryMap::<Block, Option<Block>>::new();
        for (index, &block) in self.placed.iter().enumerate() {
            if numbers[block].replace(Block::from_u32(index as u32)).is_some() {
                return cursor.error(format!("a label stands twice in @{}", function.name));
            }
        }
        if let Some(label) = self.labels.iter().filter(|&(_, &block)| numbers[block].is_none()).min() {
            return cursor.error(format!("@{} has no block `{}`", function.name, label.0));
        }
        let placed = self.placed.iter().map(|&block| std::mem::take(&mut function.blocks[block]));
        function.blocks = placed.collect::<Vec<BlockData>>().into_iter().collect();
        for target in function.blocks.values_mut().flat_map(BlockData::successors_mut) {
            *target = numbers[*target].expect("every block is placed");
        }
        Ok(function)
    }
}

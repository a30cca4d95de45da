//! Writes the code that runs before a nest: it tests the requirements, and takes the plain loop if one fails.

use pyrolith_ir::{Block, Builder, Op, Operand, Terminator, Type};
use rustc_hash::FxHashMap;

use super::facts::Facts;
use super::terms::{Node, Term};
use pyrolith_ir::cells::{Cell, Cells};

pub struct Guard<'a> {
    pub out: &'a mut Builder,
    /// The header of the loop as it was.
    pub plain: Block,
    cells: &'a Cells,
    operands: FxHashMap<Term, Operand>,
}

impl<'a> Guard<'a> {
    /// `blocks` are those of the loop, from its header. That block is emptied to hold the guard, so that whatever
    /// leads to the loop need not change.
    pub fn open(out: &'a mut Builder, cells: &'a Cells, blocks: &[Block], facts: &Facts) -> Self {
        let (function, header) = (&mut out.function, blocks[0]);
        let plain = function.blocks.push(function.blocks[header].clone());
        for &block in &blocks[1..] {
            function.blocks[block].successors_mut().filter(|next| **next == header).for_each(|next| *next = plain);
        }
        out.position = std::mem::take(&mut function.blocks[header].insts).iter().find_map(|inst| inst.position);
        out.block = header;
        let mut guard = Self { out, plain, cells, operands: FxHashMap::default() };
        for &requirement in &facts.required {
            let denied = facts.terms.denied(requirement);
            let condition = guard.operand(facts, denied.unwrap_or(requirement));
            guard.out.leave_if(condition, denied.is_some(), plain);
        }
        guard
    }

    fn address_of(&mut self, cell: Cell) -> Operand {
        let place = self.cells.words[cell].place;
        let mut address = Operand::Stack(place.array, 0);
        if let Some(member) = place.member {
            address = self.out.compute(Op::FieldAddress(member), &[address]);
        }
        if place.offset == 0 { address } else { self.out.compute(Op::Offset, &[address, Operand::Int(place.offset)]) }
    }

    pub fn set_cell(&mut self, cell: Cell, value: Operand) {
        let (word, address) = (self.cells.words[cell], self.address_of(cell));
        self.out.store(word.ty, word.field.as_deref(), address, value);
    }

    /// Computes a fixed term.
    pub fn operand(&mut self, facts: &Facts, term: Term) -> Operand {
        if let Some(&known) = self.operands.get(&term) {
            return known;
        }
        let ty = facts.terms.ty(term);
        let operand = match *facts.terms.node(term) {
            Node::Int(number) => Operand::Int(number),
            Node::Float(bits) => Operand::Float(bits),
            Node::Outer(operand) => operand,
            Node::Cell(cell) => {
                let address = self.address_of(cell);
                self.out.load(ty, self.cells.words[cell].field.as_deref(), address)
            }
            Node::Hoisted(address) => {
                let address = self.operand(facts, address);
                self.out.load(ty, None, address)
            }
            Node::Apply(op, ref operands) => {
                let operands: Vec<Operand> = operands.iter().map(|&operand| self.operand(facts, operand)).collect();
                if let Op::Checked(_, ty) = op {
                    let results = [ty, Type::Bool].map(|ty| self.out.new_value(ty));
                    self.out.emit(op, &operands, &results, None);
                    results[1].into()
                } else {
                    self.out.compute(op, &operands)
                }
            }
            ref other => unreachable!("{other:?} is not fixed"),
        };
        self.operands.insert(term, operand);
        operand
    }

    /// Runs one arm of a choice, whose values the other arms cannot use.
    pub fn aside(&mut self, condition: Option<Operand>, arm: impl FnOnce(&mut Self)) {
        let (known, next) = (self.operands.clone(), self.out.new_block());
        if let Some(condition) = condition {
            self.out.leave_if(condition, false, next);
        }
        arm(self);
        (self.operands, self.out.block) = (known, next);
        self.out.terminate(Terminator::Jump(self.plain.into()));
    }
}

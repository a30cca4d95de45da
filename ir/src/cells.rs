//! Cells: the words on the stack that only plain loads and stores can reach. They are a function's C variables.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Block, Element, Function, Inst, Name, Op, Operand, SecondaryMap, StackArray, Type, Value, cfg};

pub type Cell = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StackPlace {
    pub array: StackArray,
    /// The member that `offset` counts from.
    pub member: Option<Name>,
    pub offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word {
    pub place: StackPlace,
    /// Only a frame's position is reached by a field of the access itself, and no variable overlaps it.
    pub field: Option<Name>,
    pub ty: Type,
}

#[derive(Default)]
pub struct Cells {
    pub words: IndexSet<Word, FxBuildHasher>,
    places: SecondaryMap<Value, Option<StackPlace>>,
    escapes: SecondaryMap<StackArray, bool>,
}

impl Cells {
    pub fn of(function: &Function) -> Self {
        let mut cells = Self::default();
        for (array, data) in &function.stack {
            cells.escapes[array] = data.element != Element::Pointer;
        }
        for block in cfg::reverse_postorder(function) {
            let data = &function.blocks[block];
            data.insts.iter().for_each(|inst| cells.survey(inst));
            data.terminator.operands().for_each(|operand| cells.escape(operand));
        }
        // A frame's variable is cleared as an integer, and is one cell all the same.
        let all = cells.words.clone();
        cells.words.retain(|word| word.ty != Type::I64 || !all.contains(&Word { ty: Type::Ptr, ..*word }));
        let mut by_array = FxHashMap::<StackArray, Vec<Word>>::default();
        for word in cells.words.iter().filter(|word| word.field.is_none()) {
            by_array.entry(word.place.array).or_default().push(*word);
        }
        for (array, mut words) in by_array {
            words.sort_by_key(|word| word.place.offset);
            let are_apart = |[first, second]: &[Word; 2]| {
                first.place.member == second.place.member
                    && first.place.offset + i64::from(first.ty.size()) <= second.place.offset
            };
            cells.escapes[array] |= !words.array_windows().all(are_apart);
        }
        cells
    }

    fn survey(&mut self, inst: &Inst) {
        let place = inst.operands.first().and_then(|&operand| self.place(operand));
        let mut rest = inst.operands.get(1..).unwrap_or_default();
        match (inst.op, place) {
            (Op::Offset, Some(place)) if let Operand::Int(distance @ 0..0x1000_0000) = inst.operands[1] => {
                self.places[inst.results[0]] = Some(StackPlace { offset: place.offset + distance, ..place });
            }
            (Op::FieldAddress(member), Some(place @ StackPlace { member: None, offset: 0, .. })) => {
                self.places[inst.results[0]] = Some(StackPlace { member: Some(member), ..place });
            }
            (Op::Load(access) | Op::Store(access), Some(place)) if !access.is_volatile => {
                self.words.insert(Word { place, field: access.field, ty: access.ty });
            }
            _ => rest = &inst.operands,
        }
        rest.iter().for_each(|&operand| self.escape(operand));
    }

    fn escape(&mut self, operand: Operand) {
        if let Some(place) = self.place(operand) {
            self.escapes[place.array] = true;
        }
    }

    fn place(&self, operand: Operand) -> Option<StackPlace> {
        match operand {
            Operand::Stack(array, index) => Some(StackPlace { array, member: None, offset: 8 * i64::from(index) }),
            Operand::Value(value) => self.places[value],
            _ => None,
        }
    }

    /// The cell that a load or a store reaches.
    pub fn touched_by(&self, inst: &Inst) -> Option<Cell> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let place = self.place(inst.operands[0]).filter(|place| !self.escapes[place.array])?;
        [access.ty, Type::Ptr]
            .into_iter()
            .find_map(|ty| self.words.get_index_of(&Word { place, field: access.field, ty }))
    }

    pub fn stored_by(&self, inst: &Inst) -> Option<Cell> {
        self.touched_by(inst).filter(|_| matches!(inst.op, Op::Store(_)))
    }

    /// Whether what a cell holds at the start of a block may be read.
    pub fn is_live(&self, function: &Function, cell: Cell, start: Block) -> bool {
        let (mut pending, mut seen) = (vec![start], SecondaryMap::<Block, bool>::new());
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            let data = &function.blocks[block];
            match data.insts.iter().find(|inst| self.touched_by(inst) == Some(cell)).map(|inst| inst.op) {
                Some(Op::Load(_)) => return true,
                Some(_) => {}
                None => pending.extend(data.successors()),
            }
        }
        false
    }
}

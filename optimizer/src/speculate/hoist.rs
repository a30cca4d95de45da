//! Moves out of a fast loop the guards and the numbers that no iteration changes.

use pyrolith_ir::{Block, Function, Inst, Op, Operand, PythonOp, SecondaryMap, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a loop's stores may change. It runs no unknown code, so nothing else does.
#[derive(Default)]
struct Changes {
    variables: FxHashSet<Operand>,
    attributes: FxHashSet<Operand>,
    has_items: bool,
    has_lengths: bool,
    /// A borrowed reference does not last through the loop.
    has_releases: bool,
}

impl Changes {
    fn note(&mut self, inst: &Inst) {
        use PythonOp::*;
        let Some(op) = inst.python_op() else { return };
        match op {
            LocalSet | LocalSetInt | LocalSetFloat => self.variables.extend([inst.operands[1]]),
            AttrPlace => self.attributes.extend([inst.operands[1]]),
            ItemPlace | ElementPlace => self.has_items = true,
            ListAppend => (self.has_items, self.has_lengths) = (true, true),
            _ => {}
        }
        self.has_releases |= op.info().effects.runs_unknown_code;
    }

    /// Whether the same operands give the same result in each iteration.
    fn spare(&self, inst: &Inst) -> bool {
        use PythonOp::*;
        match inst.python_op() {
            None => true,
            Some(LocalGet | PeekLocal) => !self.variables.contains(&inst.operands[1]),
            Some(PeekAttr) => !self.attributes.contains(&inst.operands[1]),
            Some(PeekElement | PeekItem | PeekGet | PeekContains) => !self.has_items,
            Some(PeekLength | PeekTruth | GuardUnpacks) => !self.has_lengths,
            Some(
                Is | Guard | UnboxInt | UnboxFloat | UnboxReal | IsFloat | SettleReal | PowerOfFloat | MathFunction,
            ) => true,
            Some(PeekCell | PeekGlobal | PeekGlobals | PeekGlobalOf | PeekType | PeekIsInstance | PeekCompare) => true,
            Some(
                PeekSeenType | PeekCode | CodeAt | PeekDefault | PeekMethod | PeekMember | PeekWrapped | PeekShape,
            ) => true,
            Some(op) => matches!(op, GuardLacksMember | GuardGoesFirst | GuardDepth | IsDebug),
        }
    }
}

/// The blocks from `head` to `latch` were made in an order in which each edge goes forward. A hoisted guard misses to
/// `refused`.
pub fn hoist(function: &mut Function, preheader: Block, head: Block, latch: Block, refused: Block) {
    let blocks = || (head.as_u32()..=latch.as_u32()).map(Block::from_u32);
    let mut is_inside = SecondaryMap::<Block, bool>::new();
    for block in blocks().rev() {
        let mut targets = function.blocks[block].terminator.edges().iter().filter(|edge| edge.block > block);
        is_inside[block] = block == latch || targets.any(|edge| is_inside[edge.block]);
    }
    let inside: Vec<Block> = blocks().filter(|&block| is_inside[block]).collect();
    let mut changes = Changes::default();
    inside.iter().flat_map(|&block| &function.blocks[block].insts).for_each(|inst| changes.note(inst));

    let first_inner = function.blocks[head].parameters[0];
    let mut copies = FxHashMap::<Value, Value>::default();
    let mut replaced = FxHashMap::<Operand, Operand>::default();
    let mut furthest = head;
    for &block in &inside {
        let runs_each_time = furthest <= block;
        let targets = function.blocks[block].terminator.edges().iter().map(|edge| edge.block);
        furthest = targets.filter(|&target| is_inside[target]).fold(furthest, Block::max);
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|inst| {
            let is_invariant = |value: Value| value < first_inner || copies.contains_key(&value);
            if !runs_each_time || !changes.spare(inst) || !inst.used_values().all(is_invariant) {
                return true;
            }
            let mut copy = Inst { on_error: inst.on_error.map(|_| refused), ..inst.clone() };
            if inst.is(PythonOp::LocalGet) {
                // What proved it bound may stay in the loop.
                (copy.op, copy.on_error) = (Op::Python(PythonOp::PeekLocal), Some(refused));
            }
            for operand in &mut copy.operands {
                *operand = operand.as_value().and_then(|value| copies.get(&value)).map_or(*operand, |&it| it.into());
            }
            let stays =
                changes.has_releases && inst.results.iter().any(|&value| function.values[value] == Type::Borrowed);
            for result in &mut copy.results {
                let original = std::mem::replace(result, function.values.push(function.values[*result]));
                copies.insert(original, *result);
                replaced.extend((!stays).then_some((Operand::Value(original), Operand::Value(*result))));
            }
            function.blocks[preheader].insts.push(copy);
            stays
        });
        function.blocks[block].insts = insts;
    }

    // The ways out of the loop were made after its head too, and some after its latch.
    let mut is_used = FxHashSet::<Operand>::default();
    for data in function.blocks.values_mut().skip(head.as_u32() as usize).rev() {
        let rewrite = |operand: &mut Operand| {
            *operand = replaced.get(operand).copied().unwrap_or(*operand);
            *operand
        };
        data.terminator.map_operands(|mut operand| rewrite(&mut operand));
        is_used.extend(data.terminator.operands());
        data.insts.reverse();
        data.insts.retain_mut(|inst| {
            let is_spare = |result: &Value| copies.contains_key(result) && !is_used.contains(&(*result).into());
            let stays = !inst.results.first().is_some_and(is_spare);
            is_used.extend(inst.operands.iter_mut().map(rewrite).filter(|_| stays));
            stays
        });
        data.insts.reverse();
    }
}

//! A recursive function becomes a *subroutine*: a machine function whose arguments are not boxed and that has no frame.
//!
//! It finds what its nest has looked up in an *environment*, whose first words also take its result.

use indexmap::IndexSet;
use pyrolith_ir::{
    Access, BinaryOp, Block, BlockData, CodeId, Condition, Function, Inst, Name, Op, Operand, PythonOp, Terminator,
    Type, Value, cfg,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::effects::Journal;
use super::flow::Activation;
use super::homes::{Holder, from_varying_words, varying_words};
use super::translator::{Context, Fact, NO, Outcome, Routine, State, Translator, words};
use super::values::Item;

/// The most words of a result.
const RESULT_WORDS: usize = 40;
const RETURNED: i64 = 0;
const MISSED: i64 = 1;
const MISTYPED: i64 = 2;
const FAILED: i64 = 3;

pub struct Subroutine {
    name: Name,
    entry: Block,
    function: Operand,
}

impl Translator<'_> {
    pub fn call_subroutine(
        &mut self,
        code: CodeId,
        (function, is_fixed): (Operand, bool),
        arguments: Vec<Item>,
    ) -> Outcome<Item> {
        if !is_fixed {
            return Err("it calls a recursive method of an object that changes");
        }
        let context = self.context(usize::MAX, code.as_u32() as usize);
        let mut passed = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            let home = (context, Holder::Argument(index));
            let fitted = self.fit(home, argument)?;
            passed.extend(
                varying_words(&self.shape_of(home).expect("it was fitted"), &fitted).into_iter().map(|(_, word)| word),
            );
        }
        self.clear_suspects();
        self.journal_effects()?;
        if !self.subroutines.contains_key(&code) {
            self.define_subroutine(code, function, context)?;
        }
        let Subroutine { name, function: defined, .. } = self.subroutines[&code];
        self.require_same(true, function, defined);
        let depth =
            self.int(BinaryOp::Subtract, self.routine.depth, Operand::Int(self.activation.stack.len().max(1) as i64));
        let (status, environment) = (self.out.new_value(Type::I32), self.routine.environment);
        self.out.emit(
            Op::Call(name),
            &[&[self.routine.thread, environment, depth], &passed[..]].concat(),
            &[status],
            None,
        );
        let has_returned = self.test(Condition::Equal, Type::I32, status.into(), Operand::Int(RETURNED));
        let other = self.fork(has_returned, true);
        let returned = std::mem::replace(&mut self.out.block, other);
        let others = [self.state.miss, self.state.wrong_type, self.routine.failed];
        let edges = [self.state.miss].into_iter().chain(others).map(Into::into).collect();
        self.out.terminate(Terminator::Switch(status.into(), edges));
        self.out.block = returned;
        if self.knows(Fact::Journals) {
            self.state.journal = if self.knows(Fact::Replaces) { Journal::References } else { Journal::Bytes };
            self.journaled = self.state.journal;
        }
        // Its shape is known once a way that does not recur has been walked.
        let shape = self.shape_of((context, Holder::Result)).ok_or("it calls a function that never returns")?;
        let result = from_varying_words(&shape, |ty, index| {
            let address = self.offset(environment, Operand::Int(8 * index as i64));
            self.out.load(ty, None, address)
        });
        Ok(if self.knows(Fact::Shares((context, Holder::Result))) { result.shared() } else { result })
    }

    fn define_subroutine(&mut self, code: CodeId, function: Operand, context: Context) -> Outcome<()> {
        let entry = self.out.function.blocks.push(BlockData::default());
        let name = format!("{}_call{}", self.out.function.name, self.subroutines.len()).as_str().into();
        self.subroutines.insert(code, Subroutine { name, entry, function });
        let [missed, mistyped, failed] = [MISSED, MISTYPED, FAILED].map(|status| {
            let terminator = Terminator::Return(Some(Operand::Int(status)));
            self.out.function.blocks.push(BlockData { terminator, is_cold: true, ..BlockData::default() })
        });
        let [thread, environment, depth] =
            [Type::Ptr, Type::Ptr, Type::I64].map(|ty| self.out.function.add_parameter(entry, ty).into());
        let scratch = words(&mut self.out.function, 1);
        let routine =
            std::mem::replace(&mut self.routine, Routine { entry, thread, environment, depth, failed, scratch });
        let state = std::mem::replace(&mut self.state, State::new(missed, mistyped));
        let block = std::mem::replace(&mut self.out.block, entry);
        let outcome = self.subroutine_body(code, function, context);
        if outcome.is_err() {
            self.out.jump(missed, &[]);
        }
        (self.routine, self.state, self.out.block) = (routine, state, block);
        outcome
    }

    fn subroutine_body(&mut self, code: CodeId, function: Operand, context: Context) -> Outcome<()> {
        let Routine { entry, environment, depth, .. } = self.routine;
        let mut arguments = Vec::new();
        while let Some(shape) = self.shape_of((context, Holder::Argument(arguments.len()))) {
            let argument = from_varying_words(&shape, |ty, _| self.out.function.add_parameter(entry, ty).into());
            let is_shared = self.knows(Fact::Shares((context, Holder::Argument(arguments.len()))));
            arguments.push(if is_shared { argument.shared() } else { argument });
        }
        let start = self.out.new_block();
        self.out.jump(start, &[]);
        self.out.block = start;
        self.require(Condition::Greater, Type::I64, depth, NO);
        self.look_up(false, Op::Python(PythonOp::GuardStack), &[]);
        self.poll();
        let activation =
            Activation { stack: vec![code], function: Some((function, true)), ..self.activation_of(code, context) };
        let result = self.run_callee(activation, arguments)?;
        let (home, result) = ((context, Holder::Result), self.settled(result));
        let result = self.fit(home, result)?;
        self.clear_suspects();
        self.journal_effects()?;
        for (index, (ty, word)) in (0..).zip(varying_words(&self.shape_of(home).expect("it was fitted"), &result)) {
            let address = self.offset(environment, Operand::Int(8 * index));
            self.out.store(ty, None, address, word);
        }
        self.out.terminate(Terminator::Return(Some(Operand::Int(RETURNED))));
        Ok(())
    }

    /// Moves each subroutine into a function of its own, and fills the environment at the end of the prologue.
    pub fn split_subroutines(&mut self) -> Vec<Function> {
        let mut shared = IndexSet::<Value, FxBuildHasher>::default();
        let split = |&Subroutine { name, entry, .. }: &Subroutine| {
            let mut function = Function { name, ..self.out.function.clone() };
            function.blocks[Function::ENTRY] = std::mem::take(&mut function.blocks[entry]);
            cfg::order_blocks(&mut function);
            read_from_environment(&mut function, &mut shared);
            function
        };
        let functions: Vec<Function> = self.subroutines.values().map(split).collect();
        let Operand::Stack(environment, _) = self.routine.environment else { unreachable!("the nest owns it") };
        self.out.function.stack[environment].count = (RESULT_WORDS + shared.len()) as u32;
        self.ahead(|this| {
            for (index, value) in (RESULT_WORDS as u32..).zip(shared) {
                let ty = this.out.function.values[value];
                let word = this.convert(pyrolith_ir::Conversion::ZeroExtend, ty, in_memory(ty), value.into());
                this.out.store(in_memory(ty), None, Operand::Stack(environment, index), word);
            }
        });
        functions
    }
}

fn in_memory(ty: Type) -> Type {
    if ty == Type::Bool { Type::I64 } else { ty }
}

/// Loads each value of the prologue in the blocks that use it.
fn read_from_environment(function: &mut Function, shared: &mut IndexSet<Value, FxBuildHasher>) {
    let blocks = function.blocks.values();
    let own: FxHashSet<Value> = blocks
        .flat_map(|data| data.insts.iter().flat_map(|inst| &inst.results).chain(&data.parameters))
        .copied()
        .collect();
    let (environment, values) = (function.parameters()[1], &mut function.values);
    for data in function.blocks.values_mut() {
        let (mut loaded, mut loads) = (FxHashMap::default(), Vec::new());
        let mut local = |operand: Operand| {
            let Some(value) = operand.as_value().filter(|value| !own.contains(value)) else { return operand };
            *loaded.entry(value).or_insert_with(|| {
                let (ty, index) = (values[value], RESULT_WORDS + shared.insert_full(value).0);
                let [address, word, truth] = [Type::Ptr, in_memory(ty), Type::Bool].map(|ty| values.push(ty));
                loads.push(Inst::new(Op::Offset, &[environment.into(), Operand::Int(8 * index as i64)], &[address]));
                loads.push(Inst::new(
                    Op::Load(Access { ty: in_memory(ty), field: None, is_volatile: false }),
                    &[address.into()],
                    &[word],
                ));
                loads.extend(
                    (ty == Type::Bool)
                        .then(|| Inst::new(Op::Compare(Condition::NotEqual, Type::I64), &[word.into(), NO], &[truth])),
                );
                Operand::Value(if ty == Type::Bool { truth } else { word })
            })
        };
        data.insts.iter_mut().flat_map(|inst| &mut inst.operands).for_each(|operand| *operand = local(*operand));
        data.terminator.map_operands(&mut local);
        data.insts.splice(..0, loads);
    }
}

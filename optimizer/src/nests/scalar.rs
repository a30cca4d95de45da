//! Turns a kernel that has no vectors into an ordinary function, which every back end can compile.

use pyrolith_ir::kernel::{Carried, Control, Formula, Kernel, Statement};
use pyrolith_ir::{BinaryOp, Block, Builder, Condition, Edge, Function, Op, Operand, Purpose, Terminator, Type, Value};
use rustc_hash::FxHashMap;

struct Translator<'a> {
    kernel: &'a Kernel,
    out: Builder,
    operands: FxHashMap<Value, Operand>,
}

pub fn function(kernel: &Kernel) -> Function {
    let out = Builder::new(Function::new(kernel.name, Purpose::Ordinary, None));
    let mut translator = Translator { kernel, out, operands: FxHashMap::default() };
    kernel.parameters.iter().for_each(|&parameter| translator.receive(Function::ENTRY, parameter));
    translator.statements(&kernel.body);
    translator.out.terminate(Terminator::Return(None));
    translator.out.function
}

impl Translator<'_> {
    fn receive(&mut self, block: Block, value: Value) {
        self.operands.insert(value, self.out.function.add_parameter(block, self.kernel.shapes[value].ty).into());
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Compute(value, Formula::Literal(literal, _)) => _ = self.operands.insert(*value, *literal),
                Statement::Compute(value, Formula::Apply(op, operands)) => {
                    let operands: Vec<Operand> = operands.iter().map(|operand| self.operands[operand]).collect();
                    self.operands.insert(*value, self.out.compute(*op, &operands));
                }
                &Statement::Load(value, place) => {
                    let (ty, done) = (self.kernel.shapes[value].ty, self.out.new_block());
                    self.skip_unless(
                        place.mask,
                        done,
                        &[if ty.is_float() { Operand::Float(0) } else { Operand::Int(0) }],
                    );
                    let loaded = self.out.load(ty, None, self.operands[&place.address]);
                    self.out.jump(done, &[loaded]);
                    self.out.block = done;
                    self.receive(done, value);
                }
                &Statement::Store(value, place) => {
                    let done = self.out.new_block();
                    self.skip_unless(place.mask, done, &[]);
                    self.out.store(
                        self.kernel.shapes[value].ty,
                        None,
                        self.operands[&place.address],
                        self.operands[&value],
                    );
                    self.out.jump(done, &[]);
                    self.out.block = done;
                }
                &Statement::Loop { control: Control::Counted { index, start, stop, step }, ref carried, ref body } => {
                    self.counted_loop([index, start, stop], step, carried, body);
                }
                _ => unreachable!("only a kernel with vectors has {statement:?}"),
            }
        }
    }

    fn skip_unless(&mut self, mask: Option<Value>, done: Block, arguments: &[Operand]) {
        if let Some(mask) = mask {
            let (next, skip) = (self.out.new_block(), Edge { block: done, arguments: arguments.into() });
            self.out.terminate(Terminator::Branch(self.operands[&mask], [next.into(), skip]));
            self.out.block = next;
        }
    }

    fn counted_loop(&mut self, [index, start, stop]: [Value; 3], step: u32, carried: &[Carried], body: &[Statement]) {
        let [header, done] = [(); 2].map(|()| self.out.new_block());
        let entering = [start].into_iter().chain(carried.iter().map(|carried| carried.initial));
        self.out.jump(header, &Vec::from_iter(entering.map(|value| self.operands[&value])));
        self.out.block = header;
        self.receive(header, index);
        for carried in carried {
            self.receive(header, carried.inside);
            self.operands.insert(carried.result, self.operands[&carried.inside]);
        }
        let (index, stop) = (self.operands[&index], self.operands[&stop]);
        let goes_on = self.out.compute(Op::Compare(Condition::Less, Type::I64), &[index, stop]);
        self.out.leave_if(goes_on, false, done);
        self.statements(body);
        let following = self.out.compute(Op::Binary(BinaryOp::Add, Type::I64), &[index, Operand::Int(step.into())]);
        let next = carried.iter().map(|carried| self.operands[&carried.next]);
        self.out.jump(header, &Vec::from_iter([following].into_iter().chain(next)));
        self.out.block = done;
    }
}

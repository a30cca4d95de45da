//! From a typed node to the code that gives its value.

use pyrolith_frontend::cython::typed::{Op, Typed};
use pyrolith_frontend::cython::types::Type as CType;
use pyrolith_frontend::tree::{Expr, UnaryOp};
use pyrolith_ir::{BinaryOp, Operand, PythonOp, Signature, Type};
use pyrolith_runtime_api::{Kind, RuntimeFunction};

use super::machine::{float, int, register, sized};
use super::{NOTHING, TypedBody};

impl<'a> TypedBody<'_, '_, 'a> {
    /// For a typed node that stands where Python's lowering wants a value.
    pub fn whole(&mut self, expr: &'a Expr) -> Operand {
        self.scoped(|this| this.operand(expr))
    }

    /// The objects whose addresses `lower` takes live until it ends.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let code = self.code;
        self.unit.module.codes[code].has_c_code = true;
        let outside = self.c.kept.len();
        self.c.depth += 1;
        let result = lower(self);
        self.c.depth -= 1;
        self.c.kept.split_off(outside).into_iter().for_each(|object| self.release(object));
        result
    }

    /// An object, a memoryview too, is an owned value or a constant.
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Operand {
        match expr.typed() {
            Some(node) => self.placed(expr.span, |this| this.node(expr, node)),
            None => self.unplaced(|this| this.expression(expr)),
        }
    }

    /// As C code takes it: an object is lent.
    pub(super) fn argument(&mut self, expr: &'a Expr) -> Operand {
        if expr.ty().is_object() { self.lend(expr) } else { self.operand(expr) }
    }

    /// Runs all but the last, which it gives.
    pub(super) fn steps(&mut self, operands: &'a [Expr]) -> &'a Expr {
        let (last, others) = operands.split_last().expect("a sequence has a result");
        for other in others {
            let dropped = self.operand(other);
            self.release(dropped);
        }
        last
    }

    fn node(&mut self, expr: &'a Expr, Typed { op, ty, operands }: &'a Typed) -> Operand {
        let ty = ty.plain();
        match op {
            _ if let CType::View(view) = ty
                && self.is_made_of_parts(expr) =>
            {
                self.view_object(expr, view)
            }
            &Op::Int(bits) if bits != 0 && ty.is_address() => self.resize(int(bits), Type::I64, Type::Ptr, false),
            &Op::Int(bits) => int(bits),
            &Op::Symbolic(size) => sized(size),
            Op::Description(described) => {
                let address = self.description(described);
                self.retain(address)
            }
            &Op::Float(number) => float(number),
            Op::Bytes(bytes) => self.bytes(bytes),
            Op::Aggregate { positions, lasts } => self.aggregate(ty, positions, operands, *lasts),
            Op::Copy => {
                let (source, target) = (self.operand(&operands[0]), self.room_for(ty));
                self.store_at(target, ty, source);
                target
            }
            Op::Room(held) => self.room_for(held),
            Op::ResultRoom => self.c.parameters[0],
            Op::Expiring { .. } => self.operand(&operands[0]),
            Op::TypeObject(_) => {
                let address = self.borrow(expr);
                self.retain(address)
            }
            &Op::ClassRecord(class) => self.class_record(class),
            &Op::Function(id, convention) => self.entrance(id, ty.signature().expect("it is a function"), convention),
            &Op::VirtualFunction(id) => {
                let instance = self.borrow(&operands[0]);
                self.virtual_address(instance, id)
            }
            &Op::LibraryFunction(symbol) => {
                Operand::Address(self.declare_extern(symbol, false, ty.signature().expect("it is a function")), 0)
            }
            &Op::Parameter(position) => self.parameter(position, ty, operands.first()),
            Op::SkipsDispatch => self.skips_dispatch(),
            Op::ViewItem(_) if ty.is_object() => {
                // A buffer of objects may hold null pointers, which stand for `None`.
                let place = self.place(expr);
                let item = self.read(Type::Ptr, place, 0);
                self.runtime(RuntimeFunction::CObjectOrNone, &[item])
            }
            Op::Attribute(..) if matches!(ty, CType::View(_)) => self.view_attribute(expr),
            Op::Variable(_) | Op::Item | Op::Member(_) | Op::Attribute(..) | Op::ViewItem(_) | Op::ViewAxes { .. } => {
                let place = self.place(expr);
                self.load_from(place, ty)
            }
            Op::AddressOf => self.writable_place(&operands[0]),
            Op::Convert(conversion) => self.conversion(conversion, &operands[0], ty),
            Op::Nominal { .. } => self.converted_number(&operands[0], ty),
            Op::Unary(UnaryOp::Not) | Op::Compare(_) | Op::All | Op::Any | Op::HasType | Op::IsBound => {
                let truth = self.truth(expr);
                self.resize(truth, Type::Bool, Type::I32, false)
            }
            Op::Unary(_) | Op::Absolute { .. } | Op::SquareRoot | Op::Conjugate => {
                let value = self.operand(&operands[0]);
                self.unary_operation(op, operands[0].ty(), value)
            }
            &Op::Binary(op, rules) => {
                let [left, right] = [0, 1].map(|side| self.operand(&operands[side]));
                self.binary_operation(op, rules, ty, left, right)
            }
            &Op::Advance { is_backward } => {
                let [pointer, count] = [0, 1].map(|side| self.operand(&operands[side]));
                let size = sized(self.item_size(ty));
                let size = match size.as_int() {
                    _ if !is_backward => size,
                    Some(size) => int(-size),
                    None => self.long(BinaryOp::Subtract, int(0), size),
                };
                self.element(pointer, count, size)
            }
            Op::Distance => {
                let [left, right] = [0, 1].map(|side| self.converted_number(&operands[side], ty));
                let (bytes, size) = (self.long(BinaryOp::Subtract, left, right), self.item_size(operands[0].ty()));
                self.long(BinaryOp::Divide, bytes, sized(size.max(1)))
            }
            Op::Choose => self.choose(ty, operands),
            Op::Sequence => {
                let last = self.steps(operands);
                self.operand(last)
            }
            Op::Held(temp) => {
                let held = self.temps[temp];
                self.share(held)
            }
            Op::Call(call) => self.call(call, operands),
            Op::Runtime(RuntimeFunction::CGetElement) if operands[0].ty().is_any_of(&["list", "tuple"]) => {
                self.sequence_item(&operands[0], &operands[1])
            }
            Op::Runtime(RuntimeFunction::CIsInstance) => self.is_instance(&operands[0], &operands[1]),
            &Op::Runtime(function) => self.runtime_node(function, ty, operands),
            Op::Size => {
                let object = self.borrow(&operands[0]);
                self.read_field(Type::I64, object, "PyVarObject.ob_size")
            }
            Op::StringItem => self.string_item(&operands[0], &operands[1]),
            Op::Locals => {
                let frame = self.frame;
                self.value(PythonOp::CLocals, &[frame])
            }
            _ => {
                self.effect(op, operands);
                NOTHING
            }
        }
    }

    fn effect(&mut self, op: &'a Op, operands: &'a [Expr]) {
        match *op {
            Op::Assign if self.holds_slice(&operands[1]) => self.store_slice(&operands[0], &operands[1]),
            Op::Assign => {
                let (value, place) = (self.operand(&operands[0]), self.writable_place(&operands[1]));
                self.note_assignment(&operands[1], place);
                self.store_at(place, operands[1].ty(), value);
            }
            Op::Hold(temp) => {
                let value = self.operand(&operands[0]);
                self.keep(value);
                self.temps.insert(temp, value);
            }
            Op::BindView { keeps_owner } => self.bind_view(&operands[0], &operands[1], keeps_owner),
            Op::BindBuffer { is_writable } => self.bind_buffer(&operands[0], &operands[1], is_writable),
            Op::Clear => self.clear(&operands[0]),
            Op::DescribeParameter(position, name) => self.describe_parameter(position, name),
            Op::BeginModule { ref encoding } => self.begin_module(encoding),
            Op::MakeClass(class) => self.make_class(class, operands),
            Op::ImportAll => self.c.imports = Some(self.gap()),
            _ => unreachable!("{op:?} stands only in its own place of a statement"),
        }
    }

    fn choose(&mut self, ty: &CType, operands: &'a [Expr]) -> Operand {
        let [test, if_true, if_false] = operands else { unreachable!("a choice has two arms") };
        let is_ready = |arm: &Expr| match arm.op() {
            Some((Op::Convert(pyrolith_frontend::cython::typed::Conversion::Number), [inner])) => {
                matches!(inner.op(), Some((Op::Held(_), _))) && inner.ty().as_number().is_some()
            }
            found => matches!(found, Some((Op::Held(_) | Op::Int(_) | Op::Float(_), _))),
        };
        if ty.as_number().is_some() && is_ready(if_true) && is_ready(if_false) {
            let (truth, if_true, if_false) = (self.truth(test), self.operand(if_true), self.operand(if_false));
            return self.select(register(ty), truth, if_true, if_false);
        }
        let blocks = [(); 2].map(|()| self.builder.new_block());
        let (done, result) = self.join_block(if ty.is_object() { Type::Owned } else { register(ty) });
        self.branch_on_truth(test, blocks[0], blocks[1]);
        for (block, arm) in blocks.into_iter().zip([if_true, if_false]) {
            self.builder.block = block;
            let value = self.whole(arm);
            let value = if ty.is_object() { self.own(value) } else { value };
            self.jump_then(done, &[value], done);
        }
        result
    }

    fn runtime_node(&mut self, function: RuntimeFunction, ty: &CType, operands: &'a [Expr]) -> Operand {
        let arguments: Vec<Operand> = operands.iter().map(|operand| self.argument(operand)).collect();
        let result = self.runtime(function, &arguments);
        match Signature::from(function).result {
            _ if function.prototype().result == Kind::Owned => result,
            Some(given) if *ty != CType::Void => self.resize(result, given, register(ty), true),
            _ => NOTHING,
        }
    }
}

//! The addresses of objects, and what is read from them in line.

use pyrolith_frontend::analysis::Binding;
use pyrolith_frontend::cython::typed::{Conversion, Op};
use pyrolith_frontend::cython::types::Type as CType;
use pyrolith_frontend::tree::{self, Expr, ExprKind, Identifier};
use pyrolith_ir::{BinaryOp, Condition, Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::int;
use crate::tree::body::literal;

/// The bit of `tp_flags` that each subclass of these has, which is part of the stable ABI.
const SUBCLASS_FLAGS: [(&str, u32); 7] =
    [("int", 24), ("list", 25), ("tuple", 26), ("bytes", 27), ("str", 28), ("dict", 29), ("type", 31)];

impl<'a> TypedBody<'_, '_, 'a> {
    /// A new reference to the object at an address.
    pub(super) fn retain(&mut self, address: Operand) -> Operand {
        self.value(PythonOp::RetainAddress, &[address])
    }

    /// Holds an object until the expression ends.
    pub(super) fn keep(&mut self, object: Operand) {
        if self.is_owned(object) {
            self.c.kept.push(object);
        }
    }

    pub(super) fn address_of(&mut self, object: Operand) -> Operand {
        self.value(PythonOp::AddressOf, &[object])
    }

    pub(super) fn constant_address(&mut self, constant: &tree::Constant) -> Operand {
        let constant = self.unit.constant(constant).into();
        self.address_of(constant)
    }

    pub(super) fn is_none(&mut self, address: Operand) -> Operand {
        let none = self.constant_address(&tree::Constant::None);
        self.compare(Condition::Equal, Type::Ptr, address, none)
    }

    pub(super) fn has_type(&mut self, object: Operand, class: Operand) -> Operand {
        let own = self.read_field(Type::Ptr, object, "PyObject.ob_type");
        self.compare(Condition::Equal, Type::Ptr, own, class)
    }

    pub(super) fn type_address(&mut self, ty: &CType) -> Operand {
        match ty {
            CType::Builtin(builtin) => self.symbol(builtin.symbol),
            &CType::Class(class) => {
                let record = self.class_record(class);
                self.read_field(Type::Ptr, record, "PylClass.type")
            }
            _ => self.symbol("PyBaseObject_Type"),
        }
    }

    /// The address of an object, which is good until unknown code runs.
    pub(super) fn borrow(&mut self, object: &'a Expr) -> Operand {
        self.object_address(object, true)
    }

    /// The address of an object, which is good until the expression ends. Without the GIL no reference can be taken.
    pub(super) fn lend(&mut self, object: &'a Expr) -> Operand {
        self.object_address(object, self.c.lacks_gil)
    }

    /// With `trusts_memory`, an object that was just read from memory is taken to stay there.
    fn object_address(&mut self, object: &'a Expr, trusts_memory: bool) -> Operand {
        self.placed(object.span, |this| match (&object.kind, object.op()) {
            (_, Some((Op::TypeObject(ty), _))) => this.type_address(ty),
            (_, Some((Op::Convert(Conversion::ObjectAt), [address]))) if trusts_memory => this.operand(address),
            (
                _,
                Some((
                    Op::Convert(
                        conversion @ (Conversion::Assume | Conversion::Test { .. } | Conversion::Required { .. }),
                    ),
                    [inner],
                )),
            ) => {
                let address = this.object_address(inner, trusts_memory);
                this.test_object(conversion, address, object.ty());
                address
            }
            (_, Some((Op::Sequence, operands))) => {
                let last = this.steps(operands);
                this.object_address(last, trusts_memory)
            }
            (_, Some((&Op::Parameter(position), []))) if !this.is_made_of_parts(object) => this.passed(position),
            (_, Some((op, _)))
                if trusts_memory
                    && op.is_place()
                    && !matches!(op, Op::ViewItem(_))
                    && !this.is_made_of_parts(object) =>
            {
                let place = this.place(object);
                this.read(Type::Ptr, place, 0)
            }
            (ExprKind::Temp(temp), _) | (_, Some((Op::Held(temp), _))) => this.address_of(this.temps[temp]),
            (ExprKind::Name(name), _)
                if matches!((this.binding(name), trusts_memory), (Binding::Local(_), _) | (Binding::Cell(_), true)) =>
            {
                this.borrow_variable(name)
            }
            _ => {
                let value = this.operand(object);
                this.keep(value);
                this.address_of(value)
            }
        })
    }

    /// The address of what a variable of the frame holds.
    pub(super) fn borrow_variable(&mut self, name: &Identifier) -> Operand {
        if let Some(address) = self.shared_object(name) {
            return address;
        }
        let (op, variable) = match self.binding(name) {
            Binding::Local(variable) => (PythonOp::LocalGet, variable),
            Binding::Cell(variable) | Binding::NamespaceThenCell(variable) => (PythonOp::CellGet, variable),
            other => unreachable!("{other:?} is no variable of the frame"),
        };
        let operands = [self.frame, literal(variable)];
        if op == PythonOp::LocalGet {
            self.run(PythonOp::LocalCheck, &operands);
        }
        let value = self.emit(op, &operands, 1)[0];
        self.builder.function.values[value] = Type::Borrowed;
        self.address_of(value.into())
    }

    pub(super) fn is_instance(&mut self, object: &'a Expr, class: &'a Expr) -> Operand {
        let (ty, object) = (
            class.op().and_then(|(op, _)| if let Op::TypeObject(ty) = op { Some(ty) } else { None }),
            self.borrow(object),
        );
        let flag = SUBCLASS_FLAGS.iter().find(|(name, _)| ty.is_some_and(|ty| ty.is_builtin(name)));
        let truth = match (flag, ty) {
            (Some(&(_, bit)), _) => {
                let own = self.read_field(Type::Ptr, object, "PyObject.ob_type");
                let flags = self.read_field(Type::I64, own, "PyTypeObject.tp_flags");
                let flag = self.long(BinaryOp::And, flags, int(1_i64 << bit));
                self.is_nonzero(Type::I64, flag)
            }
            (_, Some(ty)) if ty.is_any_of(&["bool", "memoryview", "range", "slice"]) => {
                let class = self.type_address(ty);
                self.has_type(object, class)
            }
            _ => {
                let class = self.borrow(class);
                return self.raw_runtime(RuntimeFunction::CIsInstance, &[object, class]);
            }
        };
        self.resize(truth, Type::Bool, Type::I32, false)
    }

    /// The item of a list or a tuple, which is read in line if the index counts from the front.
    pub(super) fn sequence_item(&mut self, sequence: &'a Expr, index: &'a Expr) -> Operand {
        let (ty, sequence, index) = (sequence.ty(), self.lend(sequence), self.operand(index));
        let (general, (done, item)) = (self.builder.new_cold_block(), self.join_block(Type::Owned));
        let class = self.type_address(ty);
        let is_exact = self.has_type(sequence, class);
        self.builder.leave_if(is_exact, false, general);
        let length = self.read_field(Type::I64, sequence, "PyVarObject.ob_size");
        let from_end = index.as_int().filter(|&index| index < 0);
        let position = from_end.map_or(index, |_| self.long(BinaryOp::Add, length, index));
        let is_within = self.compare(Condition::Below, Type::I64, position, length);
        self.builder.leave_if(is_within, false, general);
        let items = match ty.is_builtin("list") {
            true => self.read_field(Type::Ptr, sequence, "PyListObject.ob_item"),
            false => self.field(sequence, "PyTupleObject.ob_item"),
        };
        let place = self.element(items, position, int(8));
        let found = self.read(Type::Ptr, place, 0);
        let found = self.retain(found);
        self.jump_then(done, &[found], general);
        let found = self.runtime(RuntimeFunction::CGetElement, &[sequence, index, int(1)]);
        self.jump_then(done, &[found], done);
        item
    }

    /// The code at an index. That of `bytes` or of ASCII text is read in line.
    pub(super) fn string_item(&mut self, string: &'a Expr, index: &'a Expr) -> Operand {
        let (ty, string, index) = (string.ty(), self.lend(string), self.operand(index));
        if ty.is_builtin("bytearray") {
            return self.runtime(RuntimeFunction::CStringItem, &[string, index]);
        }
        let (is_text, named) = (ty.is_builtin("str"), |name: &str| Operand::Named(name.into()));
        let (general, (done, code)) = (self.builder.new_block(), self.join_block(Type::I32));
        let is_none = self.is_none(string);
        self.builder.leave_if(is_none, true, general);
        if is_text {
            let state = self.offset(string, named("PYL_ASCII_STATE_AT"));
            let state = self.load_from(state, &CType::number("unsigned char"));
            let bits = self.compute(BinaryOp::And, Type::I32, state, named("PYL_COMPACT_ASCII"));
            let is_ascii = self.compare(Condition::Equal, Type::I32, bits, named("PYL_COMPACT_ASCII"));
            self.builder.leave_if(is_ascii, false, general);
        }
        let length =
            self.read_field(Type::I64, string, if is_text { "PyASCIIObject.length" } else { "PyVarObject.ob_size" });
        let is_within = self.compare(Condition::Below, Type::I64, index, length);
        self.builder.leave_if(is_within, false, general);
        let start = if is_text {
            self.offset(string, named("PYL_ASCII_SIZE"))
        } else {
            self.field(string, "PyBytesObject.ob_sval")
        };
        let byte = self.element(start, index, int(1));
        let byte = self.load_from(byte, &CType::number("unsigned char"));
        self.jump_then(done, &[byte], general);
        let found = self.runtime(RuntimeFunction::CStringItem, &[string, index]);
        self.jump_then(done, &[found], done);
        code
    }
}

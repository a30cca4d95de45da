//! Defines C functions: their entries, their parameters and their exits.

use pyrolith_frontend::cython::typed::Op;
use pyrolith_frontend::cython::types::{Failure, FunctionId, Immediate, Signature, Type as CType, View};
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Expr, ExprKind, StmtKind};
use pyrolith_ir::{Condition, EntityRef, Entry, Function, Name, Operand, PythonOp, Terminator, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{int, register, sized, zero};

/// How a C function is entered and left.
#[derive(Default)]
pub struct Definition {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub gives_object: bool,
    /// What it returns when it fails, unless that is a zero.
    pub on_error: Option<Immediate>,
    /// If it reports an exception and returns as if there were none: its name, and whether a traceback is printed.
    pub unraisable: Option<(String, bool)>,
    /// Its body runs without the GIL.
    pub is_nogil: bool,
    pub takes_gil: bool,
}

impl Definition {
    /// Of a function that only passes a call on.
    pub fn forwarding(signature: &Signature) -> Self {
        let parameters = signature.passed_types().iter().map(register).collect();
        Self { parameters, result: signature.returned_type().map(register), is_nogil: true, ..Self::default() }
    }
}

pub fn symbol_of(id: FunctionId) -> Name {
    let plain: String = id.name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').take(40).collect();
    format!("c{}_{plain}", id.index()).into()
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// What a function of this module really returns.
    pub(super) fn own_result(&self, id: FunctionId) -> Option<Type> {
        let function = &self.declared.functions[id];
        function.signature.returned_type().map(register).or(function.gives_status().then_some(Type::I32))
    }

    pub(super) fn result_register(&self) -> Option<Type> {
        self.own_result(self.c.function?)
    }

    fn definition(&self, id: FunctionId) -> Definition {
        let function = &self.declared.functions[id];
        let signature = &function.signature;
        let class = function.class.map(|class| format!("{}.", class.name)).unwrap_or_default();
        let is_noexcept = signature.failure == Failure::Never && !signature.result.is_object();
        Definition {
            result: self.own_result(id),
            gives_object: signature.result.is_object(),
            on_error: if let Failure::Value { value, .. } = function.own_failure() {
                Some(value)
            } else {
                function.gives_status().then_some(Immediate::Int(-1))
            },
            unraisable: is_noexcept
                .then(|| (format!("{}.{class}{}", self.unit.module.name, id.name), function.shows_traceback)),
            is_nogil: signature.is_nogil && !function.takes_gil,
            takes_gil: function.takes_gil,
            ..Definition::forwarding(signature)
        }
    }

    /// Tells whether `value` is a function that only stands for a C function. It then makes no object.
    pub(super) fn define_function(&mut self, value: &'a Expr) -> bool {
        let ExprKind::Function(function) = &value.kind else { return false };
        let Some((StmtKind::Expr(mark), statements)) = function.body.split_first().map(|(it, rest)| (&it.kind, rest))
        else {
            return false;
        };
        let Some((&Op::Enter(id), _)) = mark.op() else { return false };
        let definition = self.definition(id);
        self.unit.nested_body(value, None, |body| {
            let mut this = body.typed();
            this.c.function = Some(id);
            this.enter_as_c(symbol_of(id), &definition);
            let code = this.code;
            this.unit.module.codes[code].is_inline = this.declared.functions[id].is_inline;
            this.statements(statements);
            this.leave_function();
        });
        true
    }

    /// The address of a new C function that has no source.
    pub(super) fn made_function(
        &mut self,
        name: &str,
        definition: Definition,
        fill: impl FnOnce(&mut TypedBody<'_, '_, 'a>),
    ) -> Operand {
        let (like, mut symbol) = (self.code, Name::default());
        self.unit.made_body(name, like, |body| {
            symbol = format!("c_made{}", body.code.index()).into();
            let mut this = body.typed();
            this.enter_as_c(symbol, &definition);
            fill(&mut this);
            this.leave_function();
        });
        Operand::Address(symbol, 0)
    }

    /// The same for a function that returns what `call` makes of its parameters.
    pub(super) fn thunk(
        &mut self,
        name: &str,
        definition: Definition,
        call: impl FnOnce(&mut TypedBody<'_, '_, 'a>, Vec<Operand>) -> Operand,
    ) -> Operand {
        let result = definition.result;
        self.made_function(name, definition, |this| {
            let value = call(this, this.c.parameters.clone());
            if let Some((ty, place)) = result.zip(this.c.result) {
                this.write(ty, place, 0, value);
            }
        })
    }

    pub(super) fn immediate(&mut self, value: Immediate, ty: Type) -> Operand {
        match value {
            Immediate::Int(bits) if bits != 0 && ty == Type::Ptr => self.resize(int(bits), Type::I64, ty, false),
            Immediate::Int(bits) => int(bits),
            Immediate::Float(bits) => Operand::Float(bits),
        }
    }

    /// Replaces the entry and the two exits that every body starts with.
    fn enter_as_c(&mut self, symbol: Name, definition: &Definition) {
        let (code, frame) = (self.code, self.frame);
        let code = &mut self.unit.module.codes[code];
        (code.entry, code.has_c_code) = (if definition.is_nogil { Entry::CWithoutGil } else { Entry::C }, true);
        let function = &mut self.body.builder.function;
        (function.name, function.result) = (symbol, definition.result);
        self.body.c.parameters =
            definition.parameters.iter().map(|&ty| function.add_parameter(Function::ENTRY, ty).into()).collect();
        let push = function.blocks[Function::ENTRY].insts.pop().expect("the frame is pushed first");
        function.blocks[push.on_error.expect("a push has an error edge")].terminator = Terminator::Unreachable;
        (self.c.lacks_gil, self.c.gives_no_object) = (definition.is_nogil, !definition.gives_object);
        let gil = definition.takes_gil.then(|| self.raw_runtime(RuntimeFunction::CGilTake, &[]));
        self.builder.append(push);
        if definition.is_nogil {
            self.events = Default::default();
        }
        let is_shown = self.events.has_calls;
        if is_shown {
            self.run(PythonOp::FrameShow, &[frame]);
        }
        if let Some(ty) = definition.result.filter(|_| !definition.gives_object) {
            let place = self.room(8);
            self.write(ty, place, 0, zero(ty));
            self.c.result = Some(place);
        }
        let leave = |this: &mut TypedBody, result| {
            if is_shown {
                this.run(PythonOp::FrameWithdraw, &[frame]);
            }
            this.run(PythonOp::FramePop, &[frame]);
            gil.into_iter().for_each(|state| this.undo_gil(true, state));
            this.builder.terminate(Terminator::Return(result));
        };
        let (exit, unwind) = (self.builder.new_block(), self.builder.new_cold_block());
        self.aside(exit, |body| {
            let mut this = body.typed();
            let result = definition.result.map(|ty| match this.c.result {
                Some(place) => this.read(ty, place, 0),
                None => {
                    let object = this.builder.function.add_parameter(exit, Type::Owned);
                    this.value(PythonOp::Surrender, &[object.into()])
                }
            });
            leave(&mut this, result);
        });
        self.aside(unwind, |body| {
            let mut this = body.typed();
            if let Some((name, shows_traceback)) = &definition.unraisable {
                let name = this.bytes(name.as_bytes());
                this.raw_runtime(RuntimeFunction::CUnraisable, &[name, int(*shows_traceback)]);
            }
            let result =
                definition.result.map(|ty| definition.on_error.map_or(zero(ty), |value| this.immediate(value, ty)));
            leave(&mut this, result);
        });
        self.exit = exit;
        self.begin_events(unwind);
    }

    fn signature(&self) -> &'a Signature {
        &self.declared.functions[self.c.function.expect("it is a C function")].signature
    }

    /// The index of a parameter among those that the machine passes.
    pub(super) fn machine_index(&self, position: u32) -> usize {
        position as usize + usize::from(self.signature().result.is_aggregate())
    }

    pub(super) fn passed(&mut self, position: u32) -> Operand {
        let index = self.machine_index(position);
        self.shared_parameter(index).unwrap_or_else(|| self.c.parameters[index])
    }

    pub(super) fn skips_dispatch(&mut self) -> Operand {
        self.passed(self.signature().required().len() as u32)
    }

    /// Reads an optional argument from its struct if it is there.
    fn optional(
        &mut self,
        position: u32,
        ty: Type,
        mut take: impl FnMut(&mut Self, Option<Operand>) -> Operand,
    ) -> Operand {
        let (signature, options) = (self.signature(), *self.c.parameters.last().expect("the options come last"));
        let index = position as usize - signature.required().len();
        let has_any = self.is_nonzero(Type::Ptr, options);
        let count = self.fork(
            Type::I32,
            has_any,
            |this, has_any| if has_any { this.read(Type::I32, options, 0) } else { int(0) },
        );
        let is_given = self.compare(Condition::Greater, Type::I32, count, int(index as i64));
        self.fork(ty, is_given, |this, is_given| {
            let place =
                is_given.then(|| this.offset(options, sized(this.declared.optional_layout(signature).0[index])));
            take(this, place)
        })
    }

    pub(super) fn parameter(&mut self, position: u32, ty: &CType, default: Option<&'a Expr>) -> Operand {
        let Some(default) = default else {
            let passed = self.passed(position);
            return if ty.is_object() { self.retain(passed) } else { passed };
        };
        self.optional(position, if ty.is_object() { Type::Owned } else { register(ty) }, |this, place| match place {
            Some(place) if this.declared.holds_cpp_class(ty) => this.read(Type::Ptr, place, 0),
            Some(place) => this.load_from(place, ty),
            None => this.whole(default),
        })
    }

    /// The address of its record. The owner of a default lasts for the process.
    pub(super) fn view_parameter(&mut self, position: u32, view: &View, default: Option<&'a Expr>) -> Operand {
        let Some(default) = default else { return self.passed(position) };
        self.optional(position, Type::Ptr, |this, place| match place {
            Some(slice) => this.record_of_slice(slice, view),
            None => this.scoped(|this| this.record(default)),
        })
    }

    /// For a function that gives no object.
    pub(super) fn return_from_c(&mut self, span: Span, value: Option<&'a Expr>) {
        if let Some(value) = value {
            self.scoped(|this| {
                let (result, ty) = (this.operand(value), value.ty());
                this.placed(span, |this| match this.shared_result().or(this.c.result) {
                    _ if *ty == CType::Void => {}
                    _ if ty.is_aggregate() => this.store_at(this.c.parameters[0], ty, result),
                    place => this.write(register(ty), place.expect("it has a result"), 0, result),
                });
            });
        }
        self.stop_team();
        self.stand_at(span);
        self.leave_function();
    }
}

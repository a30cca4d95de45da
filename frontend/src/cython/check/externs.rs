//! Calls of what `cdef extern` declares, and of other functions that have C's convention.
//!
//! The shim spells a call as Cython would. An argument has its own type there and not its parameter's, and a name or a
//! literal stands as it is. So the C compiler converts by the real prototype, and a macro gets what it expects.

use std::rc::Rc;

use pyrolith_foreign::{Answer, Expression, Frame, Operation, Passed, Passing};
use pyrolith_runtime_api::RuntimeFunction;

use super::calls::Given;
use super::meanings::{Part, Place};
use super::nodes::{Steps, unwrap};
use super::operators::{as_computed, operand};
use super::{BodyChecker, Meaning, Value};
use crate::cython::declare::{Origin, Reader};
use crate::cython::typed::{Call, Conversion, Op, Target};
use crate::cython::types::assignability::number_fits;
use crate::cython::types::{Failure, Flavor, FunctionId, Immediate, Number, Signature, Type, promotion};
use crate::tree::{Constant, Expr, Name};

/// The bundled macros that assign to their first argument.
const ASSIGNING_MACROS: [&str; 3] = ["Py_CLEAR", "Py_SETREF", "Py_XSETREF"];
/// These act on the frame of their caller. The C compiler finds the macros that hide one.
const FRAME_FUNCTIONS: [&str; 5] = ["setjmp", "_setjmp", "sigsetjmp", "alloca", "__builtin_alloca"];

/// A piece of C, and the values of its parameters.
#[derive(Clone)]
pub(super) struct Spelled {
    pub expression: Expression,
    pub operands: Vec<Expr>,
}

impl Spelled {
    pub fn text(text: impl ToString) -> Self {
        Self { expression: Expression::text(text), operands: Vec::new() }
    }

    pub fn map(self, change: impl FnOnce(Expression) -> Expression) -> Self {
        Self { expression: change(self.expression), operands: self.operands }
    }

    pub fn join(mut self, other: Self, combine: impl FnOnce(Box<Expression>, Box<Expression>) -> Expression) -> Self {
        self.operands.extend(other.operands);
        Self { expression: combine(self.expression.into(), other.expression.into()), operands: self.operands }
    }
}

struct Argument {
    position: usize,
    value: Spelled,
    /// The same for a macro that assigns to it, or takes its address.
    variable: Spelled,
}

fn call_of<'a>(callee: &Expression, arguments: impl Iterator<Item = (usize, &'a Spelled)>) -> Expression {
    let mut arguments: Vec<_> = arguments.collect();
    arguments.sort_by_key(|&(position, _)| position);
    Expression::Call(callee.clone().into(), arguments.into_iter().map(|(_, it)| it.expression.clone()).collect())
}

/// The header may lack the `const` that its declaration has.
fn only_adds_const(pointer: &Type, to: &Type) -> bool {
    pointer.item().zip(to.item()).is_some_and(|(own, wanted)| wanted.is_const() && own == wanted.plain())
}

/// An array that is declared as a struct. A macro that gives one gives the very place, which a copy would not serve for.
fn is_jump_buffer(ty: &Type) -> bool {
    matches!(ty, Type::Struct(id) if matches!(id.name.as_str(), "jmp_buf" | "sigjmp_buf"))
}

impl BodyChecker<'_, '_> {
    /// What a variadic function gets for an argument.
    pub(super) fn variadic_argument(&mut self, part: Part) -> Value {
        let value = as_computed(self.part_value(part));
        let value = self.real(value);
        let ty = match &value.ty {
            Type::Number(number) if number.is_float() => Type::number("double"),
            Type::Number(number) if number.is_open => return value,
            _ if let Some(number) = operand(&value) => Type::Number(promotion::promoted(number.c)),
            ty if ty.is_any_of(&["bytes", "bytearray", "str"]) => Type::number("char").pointer(),
            ty if ty.is_builtin("bool") => Type::number("bint"),
            ty if ty.is_builtin("float") => Type::number("double"),
            ty if !ty.is_object() && *ty != Type::Void => return self.settled(value),
            ty => return self.error(format!("a value of type '{ty}' cannot be passed for '...'")),
        };
        self.converted(value, &ty)
    }

    /// A checked value, for the shim.
    pub(super) fn spelled(&mut self, value: Expr) -> Spelled {
        let ty = value.ty().clone();
        match value.op() {
            Some((Op::Extern(place), operands)) if !ty.is_object() => {
                Spelled { expression: place.expression.clone(), operands: operands.into() }
            }
            Some((&Op::Int(number @ 0..=0x7fff_ffff), _)) if ty == Type::number("int") => Spelled::text(number),
            Some((op, _)) if op.is_place() && matches!(ty, Type::Array(..)) => self.spelled_place(value),
            // `void *` suits any function pointer, whose parts C need not know by their declared names.
            Some((op, _)) if ty.signature().is_some() && !self.shim.is_cpp() && !matches!(op, Op::Function(..)) => {
                Spelled { expression: Expression::Operand(Passed::address()), operands: vec![value] }
            }
            _ => Spelled { expression: Expression::Operand(self.passed(&ty, Reader::Shim)), operands: vec![value] },
        }
    }

    pub(super) fn spelled_place(&mut self, place: Expr) -> Spelled {
        if let Some((&Op::Variable(id), _)) = place.op() {
            self.declared.variables[id].is_addressed = true;
        }
        let ty = if place.ty().signature().is_some() && !self.shim.is_cpp() { Type::Null } else { place.ty().clone() };
        Spelled {
            expression: Expression::At(self.c_type(&ty, Reader::Shim)),
            operands: vec![self.typed(Op::AddressOf, Type::Null, [place])],
        }
    }

    /// C++ converts no integer to an enum by itself.
    fn is_cpp_enum(&self, number: Number) -> bool {
        self.shim.is_cpp() && matches!(number.flavor, Flavor::Enum(_))
    }

    /// Gives the value, and whether it is a place as it was written.
    fn unconverted(&mut self, (span, meaning): Part, parameter: Option<&Type>) -> (Expr, bool) {
        let is_written_place = matches!(meaning, Meaning::Place(Place::Typed(_)));
        let given = self.natural_type(&meaning);
        let expr = match parameter.map(Type::plain) {
            None => self.variadic_argument((span, meaning)).expr,
            Some(&Type::Number(wanted))
                if !matches!(meaning, Meaning::Open(_))
                    && !wanted.is_c_bool()
                    && !self.is_cpp_enum(wanted)
                    && given
                        .as_number()
                        .is_some_and(|it| number_fits(it, wanted) && (!it.is_float() || wanted.is_float())) =>
            {
                let value = as_computed(self.part_value((span, meaning)));
                let is_int = matches!(value.literal(), Some(Constant::Int(it)) if i32::try_from(it).is_ok());
                if is_int { self.convert(value, &Type::number("int")) } else { self.settled(value).expr }
            }
            // The macros of `libc.math` take a float of any width.
            Some(Type::Wide(wanted)) if wanted.is_float() && given.as_number().is_some_and(|it| it.is_float()) => {
                let value = as_computed(self.part_value((span, meaning)));
                self.settled(value).expr
            }
            Some(ty @ Type::View(_)) => {
                let view = self.part_as((span, meaning), ty);
                self.as_slice(view, ty, true)
            }
            Some(ty) => match self.part_as((span, meaning), ty) {
                converted
                    if ty.is_address()
                        && let Some((Op::Convert(Conversion::Assume), [inner])) = converted.op()
                        && inner.ty().is_address()
                        && (!self.shim.is_cpp() || only_adds_const(inner.ty(), ty)) =>
                {
                    unwrap(converted)
                }
                converted => converted,
            },
        };
        let is_place = is_written_place
            && expr.op().is_some_and(|(op, _)| op.is_place() && !matches!(op, Op::Extern(_)))
            && !expr.ty().is_object()
            && !self.is_header_enum(expr.ty());
        (expr, is_place)
    }

    fn argument(&mut self, position: usize, part: Part, parameter: Option<&Type>) -> Argument {
        let (expr, is_place) = self.unconverted(part, parameter);
        let value = match self.spelled(expr.clone()) {
            // A macro may use the parameter's class for what it is declared to be.
            Spelled { operands, .. } if let Some(ty) = parameter.filter(|ty| ty.is_object() && !ty.is_view()) => {
                Spelled { expression: Expression::Operand(self.passed(ty, Reader::Shim)), operands }
            }
            value => value,
        };
        let variable = match &value.expression {
            _ if is_place => self.spelled_place(expr),
            Expression::Operand(passed) if passed.passing != Passing::Memory => {
                Spelled { expression: Expression::Temporary(passed.clone()), ..value.clone() }
            }
            _ => value.clone(),
        };
        Argument { position, value, variable }
    }

    /// Lets a macro replace the reference that an object is passed with, as one around `_PyBytes_Resize` does.
    fn replaceable(&self, argument: &mut Argument) {
        if let Spelled { expression: Expression::Temporary(passed), operands } = &mut argument.variable
            && let [object] = operands.as_slice()
            && object.ty().is_object()
            && !object.ty().is_view()
            && self.body.has_gil
        {
            let word = self.typed(Op::Replaceable, Type::Null, std::mem::take(operands));
            argument.variable = Spelled { expression: Expression::At(passed.ty.clone()), operands: vec![word] };
        }
    }

    pub(super) fn extern_call(&mut self, id: FunctionId, c_name: Name, mut given: Vec<Given>) -> Value {
        let function = self.declared.functions[id].clone();
        self.use_function(id);
        if let Some(call) = self.call_without_shim(id, c_name, &mut given) {
            return call;
        }
        let Some(positions) = self.bound_positions(&function.signature, 0, &given) else { return self.invalid() };
        let parameter = |position: usize| function.signature.parameters.get(position).map(|it| &it.ty);
        let mut arguments: Vec<Argument> =
            positions.into_iter().zip(given).map(|(at, (_, part))| self.argument(at, part, parameter(at))).collect();
        let mut callee = Expression::text(c_name);
        if c_name == "va_start" {
            if !self.open_c_function().map(|it| &self.declared.functions[it]).is_some_and(|it| it.signature.is_variadic)
            {
                return self.error("'va_start' belongs in a function that takes '...'");
            }
            callee = Expression::text("PYL_VA_START");
        }
        let by_value = call_of(&callee, arguments.iter().map(|it| (it.position, &it.value)));
        let by_variable = call_of(&callee, arguments.iter().map(|it| (it.position, &it.variable)));
        let (is_exact, offset) = (self.declared.is_exact(function.module), self.span.start);
        // A function need not have the result that it is declared with, so long as nothing uses that.
        let is_unused = self.body.discarded == Some(self.span) && function.signature.failure == Failure::Never;
        let declared = &function.signature.result;
        let declared = if is_unused && !is_exact && !declared.is_object() { &Type::Void } else { declared };
        let mut uses_frame = FRAME_FUNCTIONS.contains(&c_name.as_str());
        let trial =
            if is_exact || uses_frame { Answer::Known(()) } else { self.shim.compiles(&by_value, false, offset) };
        let may_be_macro =
            trial == Answer::Unknown && c_name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let takes_variables = match trial {
            Answer::Known(()) => is_exact && ASSIGNING_MACROS.contains(&c_name.as_str()),
            Answer::Unknown => self.shim.is_portable(),
            Answer::Refused(_) => {
                let [without, with] =
                    [false, true].map(|may_use_frame| self.shim.compiles(&by_variable, may_use_frame, offset));
                if let Answer::Refused(reason) = with {
                    if *declared != Type::Void {
                        return self.error(format!("the C compiler says: {reason}"));
                    }
                    arguments.sort_by_key(|it| it.position);
                    let operands = arguments.into_iter().flat_map(|it| it.variable.operands).collect();
                    return self.fragment(c_name, Spelled { expression: by_variable, operands }, &reason);
                }
                uses_frame = matches!((without, with), (Answer::Refused(_), Answer::Known(())));
                true
            }
        };
        let frame = match uses_frame {
            true => Frame::Used,
            false if may_be_macro && self.shim.is_portable() && !self.shim.is_cpp() => Frame::UsedIfMacro(c_name),
            false => Frame::Unused,
        };
        let expression = if takes_variables {
            arguments.iter_mut().for_each(|it| self.replaceable(it));
            call_of(&callee, arguments.iter().map(|it| (it.position, &it.variable)))
        } else {
            by_value
        };
        // Cython tests a result that may mean failure in a variable of the declared type.
        let is_as_declared = is_exact || function.signature.failure != Failure::Never;
        let result = if is_as_declared { declared.clone() } else { self.real_type(declared, &expression.type_of()) };
        let parts = arguments
            .into_iter()
            .map(|it| (it.position, if takes_variables { it.variable } else { it.value }.operands))
            .collect();
        if is_jump_buffer(declared) {
            let signature = Signature { result: declared.clone().pointer(), ..(*function.signature).clone() };
            let address = self.call_in_shim(expression, frame, parts, &signature);
            return Value::of(self.typed(Op::Item, declared.clone(), [address, self.long(0)]));
        }
        let call = self.call_in_shim(
            expression,
            frame,
            parts,
            &Signature { result: result.sliced(), ..(*function.signature).clone() },
        );
        let call = self.returned_view(call, declared);
        self.as_declared(call, declared)
    }

    /// The C library's functions are called directly. Some are single instructions, and a bundled file may name a
    /// function of the runtime.
    fn call_without_shim(&mut self, id: FunctionId, c_name: Name, given: &mut Vec<Given>) -> Option<Value> {
        let function = self.declared.functions[id].clone();
        // C++ overloads the library's functions, so emitted C++ must spell the types of the arguments.
        let is_plain = self.declared.is_of_plain_library(id)
            && !self.shim.is_emitted_cpp()
            && !self.declared.takes_any_float(id)
            && !function.signature.needs_adapter();
        let op = match (id.name.as_str(), RuntimeFunction::from_symbol(&c_name)) {
            (_, Some(named)) if self.declared.is_exact(function.module) => Some(Op::Runtime(named)),
            ("sqrt" | "sqrtf", _) if is_plain => Some(Op::SquareRoot),
            ("fabs" | "fabsf", _) if is_plain => Some(Op::Absolute { is_checked: false }),
            // That one is in a static library, which only the C compiler knows of.
            _ if is_plain && c_name != "atexit" => None,
            _ => return None,
        };
        let call = self.c_call(
            Target::Extern { symbol: c_name, is_shim: false },
            &function.signature,
            None,
            std::mem::take(given),
        );
        Some(match (op, call.expr.op()) {
            (Some(op), Some((Op::Call(_), operands))) => Value::of(self.typed(op, call.ty.clone(), operands)),
            _ => call,
        })
    }

    /// What a header's struct is declared to have as a pointer to a function can only be called if it is a method.
    pub(super) fn may_be_cpp_method(&self, address: &Expr) -> bool {
        self.shim.is_cpp() && matches!(address.op(), Some((Op::Extern(_), _)))
    }

    /// A call through a pointer whose function has C's convention.
    pub(super) fn adapted_call(
        &mut self,
        address: Expr,
        signature: &Rc<Signature>,
        given: Vec<Given>,
        skips_dispatch: bool,
    ) -> Value {
        let Some(positions) = self.bound_positions(signature, 0, &given) else { return self.invalid() };
        let (mut steps, mut parts) = (Steps::new(), Vec::new());
        let callee = if self.may_be_cpp_method(&address) {
            self.spelled(address)
        } else {
            let expression = Expression::Operand(self.passed(&Type::Function(signature.clone()), Reader::Shim));
            Spelled { expression, operands: vec![self.hold(&mut steps, address)] }
        };
        for (position, (_, part)) in positions.into_iter().zip(given) {
            let (value, ty) = match signature.parameters.get(position) {
                Some(parameter) => {
                    let value = self.passed_argument(part, parameter);
                    (self.as_slice(value, &parameter.ty, true), parameter.passed_type())
                }
                None => (self.variadic_argument(part).expr, Type::Void),
            };
            parts.push((position, self.hold_argument(&mut steps, value, &ty)));
        }
        parts.sort_by_key(|&(position, _)| position);
        let mut values: Vec<Expr> = parts.into_iter().map(|(_, value)| value).collect();
        let optional = (signature.optional_count > 0).then(|| values.split_off(signature.required().len()));
        values.extend(signature.is_cpdef.then(|| self.c_int(skips_dispatch)));
        values.extend(optional.map(|optional| self.optional_arguments(optional)));
        let arguments: Vec<Spelled> = values
            .into_iter()
            .enumerate()
            .map(|(at, value)| self.spelled_for_pointer(value, signature.required().get(at)))
            .collect();
        let expression = call_of(&callee.expression, arguments.iter().enumerate());
        let operands = callee.operands.into_iter().chain(arguments.into_iter().flat_map(|it| it.operands)).collect();
        let call = self.cpp_pointer_call(Spelled { expression, operands }, signature).unwrap_or_else(|call| {
            self.call_in_shim(call.expression, Frame::Unused, vec![(0, call.operands)], &signature.with_slices())
        });
        let call = self.returned_view(call, &signature.result);
        let call = self.after(steps, call);
        Value::of(if signature.gives_reference { self.taken_result(call, signature) } else { call })
    }

    /// The address of the struct that holds their count, and then them.
    fn optional_arguments(&mut self, values: Vec<Expr>) -> Expr {
        if values.is_empty() {
            return self.null();
        }
        let held = |value: Expr| match value.ty().as_number() {
            Some(number) => self.cast_number(value, &Type::Number(number.closed())),
            None if value.ty().is_object() => self.conversion(Conversion::ObjectAddress, value, &Type::Null),
            None if self.declared.holds_cpp_class(value.ty()) => self.assumed(value, &Type::Null),
            None => value,
        };
        let parts: Vec<Expr> =
            [self.c_int(values.len() as u32)].into_iter().chain(values.into_iter().map(held)).collect();
        let ty = Type::Tuple(parts.iter().map(|part| part.ty().clone()).collect());
        self.size_of(&ty);
        let whole = self.typed(Op::Aggregate { positions: (0..parts.len() as u32).collect(), lasts: false }, ty, parts);
        self.conversion(Conversion::Assume, whole, &Type::Null)
    }

    /// `parts` are in the order in which they are evaluated, each with its place in the expression. `like` gives the
    /// result and how the call fails.
    fn call_in_shim(
        &mut self,
        expression: Expression,
        frame: Frame,
        parts: Vec<(usize, Vec<Expr>)>,
        like: &Signature,
    ) -> Expr {
        self.call_with_handler(expression, frame, parts, like, None)
    }

    /// The same, with the statements that handle an exception of C++.
    pub(super) fn call_with_handler(
        &mut self,
        mut expression: Expression,
        frame: Frame,
        parts: Vec<(usize, Vec<Expr>)>,
        like: &Signature,
        handler: Option<String>,
    ) -> Expr {
        let mut positions = Vec::new();
        for (place, operands) in &parts {
            let first: usize = parts.iter().filter(|(other, _)| other < place).map(|(_, before)| before.len()).sum();
            positions.extend(first..first + operands.len());
        }
        let operands: Vec<Expr> = parts.into_iter().flat_map(|(_, operands)| operands).collect();
        let mut types = vec![Type::Void; operands.len()];
        positions.iter().zip(&operands).for_each(|(&at, operand)| types[at] = operand.ty().clone());
        let mut returned = like.result.clone();
        // The value that means failure must come back as it was written, whatever the type makes of it.
        if let (true, Failure::Value { value: Immediate::Int(mark), .. }) = (returned.is_open(), like.failure) {
            let arguments = vec![
                Expression::text(self.c_type(&returned, Reader::Shim)),
                Expression::text(format!("{mark}LL")),
                expression,
            ];
            (expression, returned) =
                (Expression::Call(Expression::text("PYL_MARKED").into(), arguments), Type::number("long"));
        }
        self.note_use(&returned);
        let result = match &returned {
            Type::Void => None,
            ty if ty.is_address() || ty.is_object() => Some(Passed::address()),
            // Its declared name need not be one that C++ can spell.
            ty @ &Type::Number(number) if self.is_header_enum(ty) => {
                expression = Expression::Call(
                    Expression::text(format!("pyl_cpp::enum_value<{}>", number.size)).into(),
                    vec![expression],
                );
                Some(self.passed(&Type::Number(Number::like(number)), Reader::Shim))
            }
            ty => Some(self.passed(ty, Reader::Shim)),
        };
        let offset = self.span.start;
        let symbol = self.shim.function(&Operation { expression, result, frame, handler }, offset).into();
        let signature =
            Rc::new(Signature { is_nogil: like.is_nogil, ..Signature::plain(returned, types, like.failure) });
        let call = self
            .call_node(
                Call { target: Target::Extern { symbol, is_shim: true }, signature, positions, has_receiver: false },
                operands,
            )
            .expr;
        if like.result.is_open() { self.cast_number(call, &like.result) } else { call }
    }

    /// Evaluates C that cannot fail and needs no GIL.
    pub(super) fn in_shim(&mut self, Spelled { expression, operands }: Spelled, result: Type) -> Expr {
        self.call_in_shim(
            expression,
            Frame::Unused,
            vec![(0, operands)],
            &Signature { is_nogil: true, ..Signature::plain(result, [], Failure::Never) },
        )
    }

    /// A number that C has in a type of its own, with the one that Cython gives it.
    pub(super) fn as_declared(&self, value: Expr, declared: &Type) -> Value {
        match declared.as_number() {
            Some(number) if value.ty() != declared.plain() => self.nominal(value, number, false),
            _ => Value::of(value),
        }
    }

    /// The address that C can call.
    pub(super) fn address_for_c(&mut self, id: FunctionId) -> Expr {
        let function = self.declared.functions[id].clone();
        let ty = Type::Function(function.signature.clone());
        match function.origin {
            Origin::Extern(symbol)
                if self.declared.is_of_plain_library(id)
                    && !self.declared.takes_any_float(id)
                    && !function.signature.needs_adapter()
                    && symbol != "atexit" =>
            {
                self.typed(Op::LibraryFunction(symbol), ty, [])
            }
            Origin::Extern(c_name) => self.extern_node(Spelled::text(c_name), ty.clone(), ty),
            _ => self.entrance_for_c(id, &function.signature),
        }
    }

    pub(super) fn named_macro(&mut self, id: FunctionId) -> Option<Expr> {
        let function = &self.declared.functions[id];
        let Origin::Extern(c_name) = function.origin else { return None };
        (!self.declared.is_exact(function.module)).then(|| self.in_shim(Spelled::text(c_name), Type::Void))
    }
}

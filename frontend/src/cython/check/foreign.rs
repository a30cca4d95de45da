//! What `cdef extern` declares. It may be a macro, or differ from its declaration, so the C compiler has the last word:
//! it answers questions about sizes and offsets, and compiles a shim of small functions that reach the real things.

use indexmap::IndexMap;
use pyrolith_runtime_api::RuntimeFunction;

use super::layout::{Field, Struct};
use super::signatures::Function;
use super::{Checker, Value};
use crate::cython::op::{Arithmetic, Callee, Linkage, Op, Program, Scalar};
use crate::cython::types::{Kind, Number, Signature, Type};
use crate::tree::{Expr, Name};

/// The bundled modules whose functions are the C library's own symbols.
const PLAIN_LIBRARIES: [&str; 3] = ["libc.math", "libc.stdlib", "libc.string"];

/// The bundled typedefs whose size is not the same on every target.
const VARYING_TYPES: [&str; 2] = ["blksize_t", "nlink_t"];

/// The macros of CPython that assign to their first argument, whose address the shim therefore gets.
pub(super) const ASSIGNING_MACROS: [&str; 3] = ["Py_CLEAR", "Py_SETREF", "Py_XSETREF"];

#[derive(Default)]
pub(super) struct Shim {
    /// Each piece of C text stands with the offset in the source that a fault in it is blamed on.
    headers: IndexMap<String, u32>,
    /// With the value that was taken for each.
    questions: IndexMap<String, (i64, u32)>,
    /// By what follows the function's name: its index in the program.
    functions: IndexMap<(String, String), (u32, u32)>,
    /// A file that is not bundled has named a header.
    has_own_headers: bool,
}

pub(super) fn machine_type(scalar: Option<Scalar>) -> &'static str {
    match scalar {
        None => "void",
        Some(Scalar::Pointer) => "void *",
        Some(Scalar::I64) => "int64_t",
        Some(Scalar::F32) => "float",
        Some(Scalar::F64) => "double",
        Some(_) => "int32_t",
    }
}

/// The name of a parameter that leads to a macro's argument.
pub(super) const PLACE: &str = ".place";

impl Checker<'_, '_> {
    fn is_bundled_here(&self) -> bool {
        self.files.is_bundled(self.cx.source.file_at(self.span.start))
    }

    pub(super) fn include_header(&mut self, header: Option<Name>, verbatim: Option<Name>) {
        if header.is_some_and(|name| name.contains(['\n', '"'])) {
            return self.report("the name of a header cannot hold a quote or a line break");
        }
        let header = header.filter(|name| name != "Python.h").map(|name| {
            if name.starts_with('<') { format!("#include {name}") } else { format!("#include \"{name}\"") }
        });
        for text in header.into_iter().chain(verbatim.map(|it| it.to_string())) {
            self.output.foreign.has_own_headers |= !self.is_bundled_here();
            self.output.foreign.headers.entry(text).or_insert(self.span.start);
        }
    }

    /// The value of a constant expression of C, or `guess` until the C compiler has been asked.
    pub(super) fn measure(&mut self, question: String, guess: i64) -> i64 {
        if let Ok(number) = question.parse() {
            return number;
        }
        let value = self.files.answers.get(&question).copied().unwrap_or(guess);
        self.output.foreign.questions.entry(question).or_insert((value, self.span.start));
        value
    }

    fn number_questions(spelling: &str) -> [String; 3] {
        [
            format!("sizeof({spelling})"),
            format!("(({spelling})-1 > ({spelling})0)"),
            format!("(({spelling})0.5 == 0.5)"),
        ]
    }

    fn answered(&self, mut number: Number, spelling: &str) -> Number {
        let [size, is_unsigned, is_float] =
            Self::number_questions(spelling).map(|it| self.files.answers.get(&it).copied());
        if let (Some(size), Some(is_unsigned), Some(is_float)) = (size, is_unsigned, is_float) {
            number.size = size as u32;
            number.kind = if is_float != 0 {
                Kind::Float
            } else if is_unsigned != 0 {
                Kind::Unsigned
            } else {
                Kind::Signed
            };
        }
        number
    }

    /// A typedef of a header's. It is measured only if it is used, since it may not exist.
    pub(super) fn foreign_number(&mut self, number: Number, c_name: Name) -> Number {
        if self.is_bundled_here() && !VARYING_TYPES.contains(&c_name.as_str()) {
            return number;
        }
        self.answered(Number { foreign: Some(c_name), ..number }, &c_name)
    }

    pub(super) fn note_use(&mut self, ty: &Type) {
        let mut numbers = Vec::new();
        ty.walk(&mut |part| {
            if let Type::Number(number) | Type::Wide(number) | Type::Complex(number) = part {
                numbers.push(*number);
            }
        });
        for number in numbers {
            if let Some(spelling) = number.foreign {
                let guesses = [number.size.into(), (number.kind == Kind::Unsigned).into(), number.is_float().into()];
                for (question, guess) in Self::number_questions(&spelling).into_iter().zip(guesses) {
                    self.measure(question, guess);
                }
            }
            if !matches!(number.size, 1 | 2 | 4 | 8 | 16) || number.is_float() && number.size < 4 {
                self.unsupported(&format!("numbers of {} bytes, such as '{}',", number.size, number.name));
            }
        }
    }

    pub(super) fn foreign_field(&mut self, spelling: Name, mut field: Field) -> Field {
        field.offset = self.measure(format!("offsetof({spelling}, {})", field.c_name), field.offset.into()) as u32;
        let member = format!("(({spelling} *)0)->{}", field.c_name);
        match field.ty.plain() {
            &Type::Number(number) | &Type::Wide(number) => {
                let spelling = format!("__typeof__({member})");
                let real = self.answered(Number { foreign: Some(spelling.as_str().into()), ..number }, &spelling);
                let measured = Type::of_number(real);
                self.note_use(&measured);
                if (real.kind, real.size) != (number.kind, number.size) {
                    field.ty = measured;
                }
            }
            &Type::Struct(index)
                if let Struct { foreign: Some(name), declared_name: None, .. } = self.tables.structs[index] =>
            {
                let inner = &mut self.tables.structs[index];
                (inner.declared_name, inner.foreign) =
                    (Some(name), Some(format!("__typeof__(((void)0, {member}))").into()));
            }
            // A header may have an array where a pointer is declared.
            Type::Pointer(item)
                if (item.as_number().is_some() || item.item().is_some())
                    && self.measure(
                        format!("__builtin_types_compatible_p(__typeof__({member}), __typeof__(({member})[0])[])"),
                        0,
                    ) != 0 =>
            {
                field.ty = Type::Array(item.clone(), 1);
            }
            _ => {}
        }
        field
    }

    /// How the shim's C spells a type, if it can.
    pub(super) fn c_spelling(&self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Number(number) | Type::Wide(number) => match (number.foreign, Number::named(&number.base)) {
                (Some(spelling), _) => spelling.to_string(),
                _ if number.base == "_Bool" => "_Bool".into(),
                (_, Some(_)) if number.base != "bint" && number.base != "Py_UNICODE" => number.base.to_string(),
                _ => "int".into(),
            },
            Type::Complex(part) => format!("{} _Complex", part.base),
            Type::Const(inner) => format!("{} const", self.c_spelling(inner)?),
            Type::Pointer(item) | Type::Array(item, _) if !matches!(**item, Type::Array(..)) => {
                format!("{} *", self.c_spelling(item)?)
            }
            Type::Struct(index) => self.tables.structs[*index].foreign?.to_string(),
            Type::Class(index)
                if let Some(spelling) = self.tables.classes[*index].foreign.and_then(|it| it.c_struct) =>
            {
                format!("{spelling} *")
            }
            ty if ty.is_builtin("type") => "PyTypeObject *".into(),
            ty if ty.is_object() => "PyObject *".into(),
            _ => return None,
        })
    }

    /// The C expression for what the shim gets as `name`.
    fn shim_argument(&mut self, name: &str, ty: &Type) -> String {
        let mut passes_aggregates = matches!(ty, Type::View(_));
        ty.walk(&mut |part| {
            passes_aggregates |= matches!(part, Type::Function(it) if it.result.is_aggregate() || it.parameters.iter().any(|it| it.ty.is_aggregate()));
        });
        match (self.c_spelling(ty.plain()), ty.plain()) {
            _ if passes_aggregates => drop(
                self.unsupported("an extern function that takes a memoryview, or a callback with a struct by value,"),
            ),
            // Generated code aligns nothing to more than 8 bytes.
            (Some(spelling), ty) if ty.is_wide() => {
                return format!("((struct __attribute__((packed)) {{ {spelling} value; }} *){name})->value");
            }
            (Some(spelling), Type::Struct(_) | Type::Complex(_)) => return format!("*({spelling} *){name}"),
            (None, Type::Struct(_) | Type::Tuple(_)) => drop(
                self.unsupported("an extern function that takes or gives one of the module's own structs by value"),
            ),
            // `void *` suits whatever the header really asks for, but a macro may look inside a struct.
            (Some(spelling), ty) if !ty.is_address() || matches!(ty.item().map(Type::plain), Some(Type::Struct(_))) => {
                return format!("({spelling}){name}");
            }
            (Some(spelling), ty) if ty.item().is_some_and(|item| item.as_number().is_some()) => {
                return format!("({spelling}){name}");
            }
            _ => {}
        }
        name.into()
    }

    fn shim_function(&mut self, parameters: Vec<Scalar>, result: &Type, value: &str) -> u32 {
        let scalar = (*result != Type::Void && !result.is_aggregate()).then(|| result.register());
        let body = match scalar {
            None if result.is_aggregate() => format!("{} = {value};", self.shim_argument("a0", result)),
            None => format!("{value};"),
            Some(Scalar::Pointer) => format!("return (void *)({value});"),
            Some(_) => format!("return ({})({value});", self.c_spelling(result.plain()).unwrap_or_default()),
        };
        let list: Vec<String> =
            parameters.iter().enumerate().map(|(index, &it)| format!("{} a{index}", machine_type(Some(it)))).collect();
        let key = (
            machine_type(scalar).to_owned(),
            format!("({}) {{ {body} }}", if list.is_empty() { "void".into() } else { list.join(", ") }),
        );
        if let Some(&(callee, _)) = self.output.foreign.functions.get(&key) {
            return callee;
        }
        let linkage = Linkage::Shim(format!("pyl_shim{}", self.output.foreign.functions.len()).into());
        let callee = self.add_callee(Callee { linkage, parameters, result: scalar });
        self.output.foreign.functions.insert(key, (callee, self.span.start));
        callee
    }

    fn is_plain_library(&self, function: &Function) -> bool {
        let namespace = &self.tables.namespaces[function.namespace];
        self.files.is_bundled(namespace.file) && PLAIN_LIBRARIES.contains(&namespace.name.as_str())
    }

    /// Whether it is one of the macros of `libc.math` that classify or compare floats of any width.
    pub(super) fn takes_any_float(&self, function: &Function) -> bool {
        self.is_plain_library(function)
            && (function.name.starts_with("is") || matches!(function.name.as_str(), "signbit" | "fpclassify"))
    }

    /// `signature` is that of one call, which may have more or fewer arguments than the function declares.
    pub(super) fn foreign_callee(&mut self, function: &Function, c_name: Name, signature: &Signature) -> u32 {
        // It would return for the second time into the shim's function, which has ended by then.
        if matches!(c_name.as_str(), "setjmp" | "_setjmp" | "sigsetjmp") {
            self.unsupported(&format!("a call of '{c_name}'"));
        }
        if self.is_plain_library(function)
            && !self.takes_any_float(function)
            && c_name != "atexit"
            && !signature.is_variadic
            && !signature.result.is_aggregate()
            && !signature.parameters.iter().any(|it| it.ty.is_aggregate())
        {
            return self.add_callee(signature.callee(Linkage::Library(c_name)));
        }
        let first = usize::from(signature.result.is_aggregate());
        let mut arguments: Vec<String> = (first..)
            .zip(signature.required())
            .map(|(index, it)| match it.name == PLACE {
                true => format!("(*({})a{index})", self.c_spelling(&it.ty).unwrap_or_else(|| "void **".into())),
                false => self.shim_argument(&format!("a{index}"), &it.ty),
            })
            .collect();
        if let Some(place) = arguments.first_mut().filter(|_| ASSIGNING_MACROS.contains(&c_name.as_str())) {
            *place = "*(PyObject **)a0".into();
        }
        let parameters =
            Signature { optional_count: 0, parameters: signature.required().to_vec(), ..signature.clone() }
                .callee(Linkage::Indirect)
                .parameters;
        self.shim_function(parameters, &signature.result, &format!("{c_name}({})", arguments.join(", ")))
    }

    /// The functions of `libc.math` that are single instructions, and those of the runtime that a bundled file names.
    pub(super) fn intrinsic_call(&self, index: usize, operands: &[Expr]) -> Option<Expr> {
        let function = &self.tables.functions[index];
        if let super::signatures::Origin::Foreign(c_name) = function.origin
            && let Some(named) = RuntimeFunction::from_symbol(&c_name)
            && self.files.is_bundled(self.tables.namespaces[function.namespace].file)
        {
            return Some(self.runtime(named, operands));
        }
        let op = match function.name.as_str() {
            "sqrt" | "sqrtf" => Arithmetic::SquareRoot,
            "fabs" | "fabsf" => Arithmetic::Absolute,
            _ => return None,
        };
        self.is_plain_library(function)
            .then(|| self.op(Op::Arithmetic(op, function.signature.result.register()), operands))
    }

    pub(super) fn read_foreign(&mut self, c_name: Name, ty: &Type) -> Value {
        let ty = ty.plain().clone();
        self.note_use(&ty);
        // The bundled declarations give the values of constants in place of their names.
        if let Some(number) = ty.as_number()
            && c_name.starts_with(|it: char| it.is_ascii_digit() || it == '-')
        {
            let literal = match number.is_float() {
                true => {
                    c_name.parse().ok().map(|value| self.cast_number(self.float(value), Number::of("double"), number))
                }
                false => c_name.parse::<i128>().ok().map(|value| self.int(number.wrap(value as i64))),
            };
            if let Some(expr) = literal {
                return Value { expr, ty };
            }
        }
        let expr = match &ty {
            Type::Struct(_) | Type::Wide(_) | Type::Complex(_) | Type::Tuple(_) => {
                let size = self.size_of(&ty);
                let (memory, callee) =
                    (self.allocate(size, false), self.shim_function(vec![Scalar::Pointer], &ty, &c_name));
                self.op(Op::Sequence, [self.op(Op::Call(callee), [self.address(memory)]), self.address(memory)])
            }
            _ => {
                let callee = self.shim_function(Vec::new(), if ty.is_aggregate() { &Type::Null } else { &ty }, &c_name);
                let value = self.op(Op::Call(callee), []);
                if ty.is_object() { self.retain(value) } else { value }
            }
        };
        Value { expr, ty }
    }

    pub(super) fn foreign_address(&mut self, c_name: Name) -> Expr {
        let callee = self.shim_function(Vec::new(), &Type::Null, &format!("&{c_name}"));
        self.op(Op::Call(callee), [])
    }

    pub(super) fn write_foreign(&mut self, c_name: Name, ty: &Type, value: Expr) -> Expr {
        if ty.is_object() || ty.is_aggregate() {
            let address = self.foreign_address(c_name);
            return self.store_memory(value, address, ty);
        }
        let argument = self.shim_argument("a0", ty);
        let callee = self.shim_function(vec![ty.register()], &Type::Void, &format!("{c_name} = {argument}"));
        self.op(Op::Call(callee), [value])
    }

    pub(super) fn write_shim(&mut self, program: &mut Program) {
        let shim = std::mem::take(&mut self.output.foreign);
        let macros = (shim.has_own_headers || !shim.functions.is_empty() || !shim.questions.is_empty())
            .then(|| (0, include_str!("../../../include/cython_macros.h").into()));
        program.headers =
            macros.into_iter().chain(shim.headers.into_iter().map(|(text, offset)| (offset, text))).collect();
        program.has_own_headers = shim.has_own_headers;
        program.questions = shim.questions.iter().map(|(question, &(_, offset))| (offset, question.clone())).collect();
        for (question, (value, offset)) in shim.questions {
            let text = format!(
                "_Static_assert((long long)({question}) == {value}LL, \"a declaration differs from the header\");"
            );
            program.shim.push((offset, text));
        }
        for (index, ((result, rest), (_, offset))) in shim.functions.into_iter().enumerate() {
            program.shim.push((offset, format!("PYL_SHIM {result} pyl_shim{index}{rest}")));
            program.needs_foreign_c = true;
        }
    }
}

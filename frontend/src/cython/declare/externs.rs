//! What `cdef extern` declares. It may be a macro, or differ from its declaration, so the C compiler has the last word:
//! it answers questions about sizes and offsets, and compiles a shim of small functions that reach the real things.

use indexmap::IndexMap;

use super::{Declarations, Declarer, Field, Struct};
use crate::cython::typed::Program;
use crate::cython::types::{FunctionId, Kind, Number, Signature, Type};
use crate::tree::Name;

/// The bundled modules whose functions are the C library's own symbols.
const PLAIN_LIBRARIES: [&str; 3] = ["libc.math", "libc.stdlib", "libc.string"];
/// The bundled typedefs whose size is not the same on every target.
const VARYING_TYPES: [&str; 2] = ["blksize_t", "nlink_t"];
/// The macros of CPython that assign to their first argument, whose address the shim therefore gets.
pub const ASSIGNING_MACROS: [&str; 3] = ["Py_CLEAR", "Py_SETREF", "Py_XSETREF"];
/// The name of a parameter that leads to a macro's argument.
pub const PLACE: &str = ".place";

/// Each piece of C text stands with the offset in the source that a fault in it is blamed on.
#[derive(Default)]
pub struct Shim {
    headers: IndexMap<String, u32>,
    /// With the value that was taken for each.
    questions: IndexMap<String, (i64, u32)>,
    /// What stands before and after each function's name.
    functions: IndexMap<(&'static str, String), u32>,
    /// A file that is not bundled has named a header.
    has_own_headers: bool,
}

/// How C spells the register that holds a value.
pub(super) fn register_spelling(ty: Option<&Type>) -> &'static str {
    match ty.map(Type::as_number) {
        None => "void",
        Some(None) => "void *",
        Some(Some(number)) => match (number.is_float(), number.size) {
            (true, 4) => "float",
            (true, _) => "double",
            (_, 8) => "int64_t",
            _ => "int32_t",
        },
    }
}

fn number_questions(spelling: &str) -> [String; 3] {
    [format!("sizeof({spelling})"), format!("(({spelling})-1 > ({spelling})0)"), format!("(({spelling})0.5 == 0.5)")]
}

impl Declarations {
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
            &Type::Struct(id) => self.structs[id].foreign?.to_string(),
            &Type::Class(id) if let Some(spelling) = self.classes[id].foreign.and_then(|it| it.c_struct) => {
                format!("{spelling} *")
            }
            ty if ty.is_builtin("type") => "PyTypeObject *".into(),
            ty if ty.is_object() => "PyObject *".into(),
            _ => return None,
        })
    }

    pub fn is_of_plain_library(&self, function: FunctionId) -> bool {
        let module = &self.modules[self.functions[function].module];
        module.is_bundled && PLAIN_LIBRARIES.contains(&module.name.as_str())
    }

    /// Whether it is one of the macros of `libc.math` that classify or compare floats of any width.
    pub fn takes_any_float(&self, function: FunctionId) -> bool {
        self.is_of_plain_library(function)
            && (function.name.starts_with("is") || matches!(function.name.as_str(), "signbit" | "fpclassify"))
    }
}

impl Declarer<'_, '_> {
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
            self.shim.has_own_headers |= !self.is_bundled_here();
            self.shim.headers.entry(text).or_insert(self.span.start);
        }
    }

    /// The value of a constant expression of C, or `guess` until the C compiler has been asked.
    pub(super) fn measure(&mut self, question: String, guess: i64) -> i64 {
        if let Ok(number) = question.parse() {
            return number;
        }
        let value = self.files.answers.get(&question).copied().unwrap_or(guess);
        self.shim.questions.entry(question).or_insert((value, self.span.start));
        value
    }

    fn answered(&self, mut number: Number, spelling: &str) -> Number {
        if let [Some(size), Some(is_unsigned), Some(is_float)] =
            number_questions(spelling).map(|it| self.files.answers.get(&it).copied())
        {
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
    pub(super) fn extern_number(&mut self, number: Number, c_name: Name) -> Number {
        if self.is_bundled_here() && !VARYING_TYPES.contains(&c_name.as_str()) {
            return number;
        }
        self.answered(Number { foreign: Some(c_name), ..number }, &c_name)
    }

    /// Measures the numbers that a type is made of.
    pub fn note_use(&mut self, ty: &Type) {
        let mut numbers = Vec::new();
        ty.walk(&mut |part| numbers.extend(part.numeric_part().filter(|it| it.foreign.is_some())));
        for number in numbers {
            let guesses = [number.size.into(), number.is_unsigned().into(), number.is_float().into()];
            for (question, guess) in number_questions(&number.foreign.unwrap_or_default()).into_iter().zip(guesses) {
                self.measure(question, guess);
            }
            if !matches!(number.size, 1 | 2 | 4 | 8 | 16) || number.is_float() && number.size < 4 {
                self.refuse(&format!("numbers of {} bytes, such as '{}',", number.size, number.name));
            }
        }
    }

    /// A member of the struct that C spells so, as it really is.
    pub(super) fn measured_field(&mut self, spelling: Name, mut field: Field) -> Field {
        if std::mem::replace(&mut field.is_measured, true) {
            return field;
        }
        field.offset = self.measure(format!("offsetof({spelling}, {})", field.c_name), field.offset.into()) as u32;
        let member = format!("(({spelling} *)0)->{}", field.c_name);
        match field.ty.plain() {
            &Type::Number(number) | &Type::Wide(number) => {
                let spelling = format!("__typeof__({member})");
                let real = self.answered(Number { foreign: Some(spelling.as_str().into()), ..number }, &spelling);
                self.note_use(&Type::of_number(real));
                if !real.is_like(number) {
                    field.ty = Type::of_number(real);
                }
            }
            &Type::Struct(id)
                if let Struct { foreign: Some(name), declared_name: None, .. } = self.declared.structs[id] =>
            {
                let inner = &mut self.declared.structs[id];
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

    /// The C expression for what the shim gets as `name`.
    pub fn shim_argument(&mut self, name: &str, ty: &Type) -> String {
        let mut passes_aggregates = matches!(ty, Type::View(_));
        ty.walk(&mut |part| {
            passes_aggregates |= matches!(part, Type::Function(it) if it.result.is_aggregate() || it.parameters.iter().any(|it| it.ty.is_aggregate()));
        });
        match (self.declared.c_spelling(ty.plain()), ty.plain()) {
            _ if passes_aggregates => {
                self.refuse("an extern function that takes a memoryview, or a callback with a struct by value,")
            }
            // Generated code aligns nothing to more than 8 bytes.
            (Some(spelling), ty) if ty.is_wide() => {
                return format!("((struct __attribute__((packed)) {{ {spelling} value; }} *){name})->value");
            }
            (Some(spelling), Type::Struct(_) | Type::Complex(_)) => return format!("(*({spelling} *){name})"),
            (None, Type::Struct(_) | Type::Tuple(_)) => {
                self.refuse("an extern function that takes or gives one of the module's own structs by value")
            }
            // `void *` suits whatever the header really asks for, but a macro may look inside a struct.
            (Some(spelling), ty)
                if !ty.is_address()
                    || matches!(ty.item().map(Type::plain), Some(Type::Struct(_) | Type::Number(_))) =>
            {
                return format!("(({spelling}){name})");
            }
            _ => {}
        }
        name.into()
    }

    /// The symbol of a function of the shim that gives `value`. Its parameters are `a0`, `a1` and so on.
    pub fn shim_function(&mut self, signature: &Signature, value: &str) -> Name {
        let body = match signature.returned_type() {
            None if signature.result.is_aggregate() => {
                format!("{} = {value};", self.shim_argument("a0", &signature.result))
            }
            None => format!("{value};"),
            Some(ty) if ty.as_number().is_none() => format!("return (void *)({value});"),
            Some(ty) => format!("return ({})({value});", self.declared.c_spelling(ty.plain()).unwrap_or_default()),
        };
        let passed = signature.passed_types();
        let list: Vec<String> =
            passed.iter().enumerate().map(|(index, it)| format!("{} a{index}", register_spelling(Some(it)))).collect();
        let rest = format!("({}) {{ {body} }}", if list.is_empty() { "void".into() } else { list.join(", ") });
        let entry = self.shim.functions.entry((register_spelling(signature.returned_type()), rest));
        let symbol = format!("pyl_shim{}", entry.index());
        entry.or_insert(self.span.start);
        symbol.into()
    }

    /// The symbol to call, and whether that is the shim's. `signature` is that of one call, which may have more or fewer
    /// arguments than the function declares.
    pub fn extern_symbol(&mut self, function: FunctionId, c_name: Name, signature: &Signature) -> (Name, bool) {
        // It would return for the second time into the shim's function, which has ended by then.
        if matches!(c_name.as_str(), "setjmp" | "_setjmp" | "sigsetjmp") {
            self.refuse(&format!("a call of '{c_name}'"));
        }
        let has_aggregate =
            signature.result.is_aggregate() || signature.parameters.iter().any(|it| it.ty.is_aggregate());
        let is_plain = self.declared.is_of_plain_library(function) && !self.declared.takes_any_float(function);
        if is_plain && c_name != "atexit" && !signature.is_variadic && !has_aggregate {
            return (c_name, false);
        }
        let first = usize::from(signature.result.is_aggregate());
        let mut arguments: Vec<String> = (first..)
            .zip(&signature.parameters)
            .map(|(index, it)| match it.name == PLACE {
                true => {
                    format!("(*({})a{index})", self.declared.c_spelling(&it.ty).unwrap_or_else(|| "void **".into()))
                }
                false => self.shim_argument(&format!("a{index}"), &it.ty),
            })
            .collect();
        if let Some(place) = arguments.first_mut().filter(|_| ASSIGNING_MACROS.contains(&c_name.as_str())) {
            *place = "*(PyObject **)a0".into();
        }
        (self.shim_function(signature, &format!("{c_name}({})", arguments.join(", "))), true)
    }

    pub fn into_program(self, own_headers: Vec<(&'static str, String)>) -> Program {
        let Shim { headers, questions, functions, has_own_headers } = self.shim;
        let macros = (has_own_headers || !functions.is_empty() || !questions.is_empty())
            .then(|| (0, include_str!("../../../include/cython_macros.h").into()));
        let assertions = questions.iter().map(|(question, &(value, offset))| {
            (
                offset,
                format!(
                    "_Static_assert((long long)({question}) == {value}LL, \"a declaration differs from the header\");"
                ),
            )
        });
        let definitions = functions
            .iter()
            .enumerate()
            .map(|(index, ((result, rest), &offset))| (offset, format!("PYL_SHIM {result} pyl_shim{index}{rest}")));
        Program {
            declared: self.declared,
            headers: macros.into_iter().chain(headers.into_iter().map(|(text, offset)| (offset, text))).collect(),
            has_own_headers,
            questions: questions.iter().map(|(question, &(_, offset))| (offset, question.clone())).collect(),
            shim: assertions.chain(definitions).collect(),
            own_headers,
            needs_foreign_c: !functions.is_empty(),
        }
    }
}

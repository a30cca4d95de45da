//! What `cdef extern` declares may be a macro, or differ from its declaration, so the C compiler has the last word.
//!
//! A native build asks it, and checks the source again with the answers. Emitted C may have none. Its sizes are then
//! symbolic, its integers [open](Number::is_open), and its members are reached through the shim.

use pyrolith_foreign::{Answer, CType, Facts, Size};

use super::{Declarations, Declarer, Entry, Field, Home, Origin, Reader, Struct};
use crate::cython::syntax;
use crate::cython::typed::Program;
use crate::cython::types::{Flavor, FunctionId, Kind, Number, StructId, Type};
use crate::tree::Name;

/// The bundled modules whose functions are the C library's own symbols.
const PLAIN_LIBRARIES: [&str; 3] = ["libc.math", "libc.stdlib", "libc.string"];
/// The bundled typedefs that are not the same on every target.
const VARYING_TYPES: [&str; 2] = ["blksize_t", "nlink_t"];
const FRAME_HEADERS: &str = "#include <frameobject.h>\n#ifndef Py_BUILD_CORE\n#define Py_BUILD_CORE 1\n#endif\n#include <internal/pycore_frame.h>";

impl Declarations {
    pub fn is_of_plain_library(&self, function: FunctionId) -> bool {
        let module = &self.modules[self.functions[function].module];
        module.is_bundled && PLAIN_LIBRARIES.contains(&module.name.as_str())
    }

    /// Whether it is one of the macros of `libc.math` that classify or compare floats of any width.
    pub fn takes_any_float(&self, function: FunctionId) -> bool {
        self.is_of_plain_library(function)
            && (function.name.starts_with("is") || matches!(function.name.as_str(), "signbit" | "fpclassify"))
    }

    /// The bundled declarations have the real types.
    pub fn is_exact(&self, module: usize) -> bool {
        self.modules.get(module).is_some_and(|module| module.is_bundled)
    }
}

/// The number that a declared one really is, if it is one. `spelling` is its type in C.
fn number_with(facts: Facts, declared: Number, spelling: Name) -> Option<Number> {
    let (kind, size) = match facts {
        Facts::Bool => (Kind::Unsigned, 1),
        Facts::Signed(size) => (Kind::Signed, size),
        Facts::Unsigned(size) => (Kind::Unsigned, size),
        Facts::Float(size) => (Kind::Float, size),
        Facts::Pointer => (Kind::Unsigned, 8),
        Facts::Array | Facts::Other => return None,
    };
    Some(Number { kind, size, foreign: Some(spelling), is_open: false, ..declared })
}

/// The name in a line such as `#define counter_t _Thread_local int`.
fn thread_local_macro(line: &str) -> Option<Name> {
    let mut words = line.trim_start().strip_prefix('#')?.split_whitespace();
    let name = words.next().filter(|&word| word == "define").and(words.next())?;
    words.any(|word| matches!(word, "_Thread_local" | "thread_local" | "__thread")).then(|| name.into())
}

impl Declarer<'_, '_> {
    pub(super) fn is_bundled_here(&self) -> bool {
        self.files.is_bundled(self.cx.source.file_at(self.span.start))
    }

    pub(super) fn include_header(&mut self, header: Option<Name>, verbatim: Option<Name>) {
        if header.is_some_and(|name| name.contains(['\n', '"'])) {
            return self.report("the name of a header cannot hold a quote or a line break");
        }
        // The cimport has been reported, and the C compiler would only say that it lacks the header.
        if !self.shim.is_cpp() && self.declared.modules[self.module].name.starts_with("libcpp.") {
            return;
        }
        let (offset, is_own) = (self.span.start, !self.is_bundled_here());
        let line = header.filter(|name| name != "Python.h").map(|name| match name.as_str() {
            // Cython's own code shows the members of a frame to the whole module.
            "frameobject.h" => FRAME_HEADERS.into(),
            _ if name.starts_with('<') => format!("#include {name}"),
            _ => format!("#include \"{name}\""),
        });
        line.iter().for_each(|line| self.shim.include(line.clone(), offset, is_own));
        verbatim.iter().for_each(|text| self.shim.include_after(line.as_deref(), text.to_string(), offset, is_own));
        self.thread_local_types.extend(verbatim.iter().flat_map(|text| text.lines()).filter_map(thread_local_macro));
    }

    /// Has the shim define a module's variable, if its type makes it local to each thread. Gives its name in C.
    pub(super) fn define_thread_local(&mut self, declared: &syntax::Variable) -> Option<Name> {
        let syntax::TypeKind::Named(path) = &declared.ty.kind else { return None };
        let ty = path.last().filter(|name| self.thread_local_types.contains(name))?;
        let c_name = format!("pyl_local_{}", declared.name.span.start);
        self.shim.include(format!("static {ty} {c_name};"), self.span.start, true);
        Some(c_name.into())
    }

    /// No header declares what `cdef extern` names outside a block.
    pub(super) fn declare_for_c(&mut self, name: Name) {
        let (ty, c_name) = match self.entries().get(&name).cloned() {
            Some(Entry::Variable(ty, Home::Extern { c_name, .. })) => (ty, c_name),
            Some(Entry::Function(all)) if let Origin::Extern(c_name) = self.declared.functions[all[0]].origin => {
                (Type::Function(self.declared.functions[all[0]].signature.clone()), c_name)
            }
            _ => return,
        };
        let declaration = format!("extern {};", self.c_type(&ty, Reader::Shim).declare(&c_name));
        self.prototypes.push((self.span.start, declaration));
    }

    /// The value of a constant expression of C that is a size, an offset or a length.
    pub fn measure(&mut self, expression: &str) -> Size {
        let measured = expression.parse().map(Size::Known).or_else(|_| self.shim.size(expression, self.span.start));
        measured.map_err(|reason| self.report(reason)).unwrap_or(Size::Known(1))
    }

    fn as_told(&self, answer: Answer<Facts>, declared: Number, spelling: Name) -> Option<Number> {
        match answer {
            Answer::Known(facts) => number_with(facts, declared, spelling),
            Answer::Unknown if self.shim.is_portable() && declared.flavor == Flavor::Plain && declared.size <= 8 => {
                Some(declared.opened(spelling))
            }
            _ => Some(Number { foreign: Some(spelling), ..declared }),
        }
    }

    /// Plain `char` and `wchar_t` are unsigned on some targets.
    pub(super) fn with_target_sign(&self, ty: Type) -> Type {
        match ty {
            Type::Number(number)
                if self.files.answers.is_char_unsigned && (number.base == "char" || number.name == "wchar_t") =>
            {
                Type::Number(Number { kind: Kind::Unsigned, ..number })
            }
            Type::Pointer(item) => self.with_target_sign((*item).clone()).pointer(),
            Type::Const(inner) => self.with_target_sign((*inner).clone()).constant(),
            other => other,
        }
    }

    /// A typedef of a header's. The C compiler is asked only if it is used, since it may not exist.
    pub(super) fn extern_number(&mut self, number: Number, c_name: Name) -> Type {
        if self.is_bundled_here() && !VARYING_TYPES.contains(&c_name.as_str()) {
            let is_exact_width = number.is_exact_width || number.base.ends_with("long long") && c_name.contains("int");
            return self.with_target_sign(Type::of_number(Number { is_exact_width, ..number }));
        }
        match self.as_told(self.shim.known_facts(&CType::named(c_name)), number, c_name) {
            Some(real) => Type::of_number(real),
            None => {
                let id = self.opaque_struct(number.name, c_name);
                self.declared.cpp.integers.extend((self.shim.is_cpp() && !number.is_float()).then_some(id));
                Type::Struct(id)
            }
        }
    }

    /// Whether a typedef that is declared as a pointer is really an array or a struct.
    pub(super) fn hides_aggregate(&mut self, c_name: Name) -> bool {
        let is_standard = matches!(c_name.as_str(), "va_list" | "jmp_buf" | "sigjmp_buf");
        is_standard
            || !self.is_bundled_here()
                && matches!(
                    self.shim.facts(&CType::named(c_name), self.span.start),
                    Answer::Known(Facts::Array | Facts::Other)
                )
    }

    /// C lets it hold any `int`, and its name need not be a type at all.
    pub(super) fn extern_enum(&mut self, number: Number, c_name: Name) -> Number {
        let real =
            self.shim.known_facts(&CType::named(c_name)).known().and_then(|facts| number_with(facts, number, c_name));
        match real {
            _ if self.is_bundled_here() => number,
            Some(real) if real.size != number.size => real,
            _ => Number { foreign: Some(c_name), ..number },
        }
    }

    /// A type of a header's that can only be held, copied and passed.
    pub(super) fn opaque_struct(&mut self, name: Name, c_name: Name) -> StructId {
        self.declared.structs.push(
            name,
            Struct {
                module: self.module,
                foreign: Some(c_name),
                is_complete: true,
                is_typedef: true,
                ..Struct::default()
            },
        )
    }

    /// The same struct under another spelling, since its own tag need not exist.
    pub(super) fn respelled(&mut self, id: StructId, change: impl FnOnce(&mut Struct)) -> StructId {
        let mut alias = Struct { original: Some(id), is_measured: false, ..self.declared.structs[id].clone() };
        alias.declared_name = alias.declared_name.or(alias.foreign);
        change(&mut alias);
        self.declared.structs.push(id.name, alias)
    }

    /// Measures the numbers that a type is made of.
    pub fn note_use(&mut self, ty: &Type) {
        let mut numbers = Vec::new();
        ty.walk(&mut |part| {
            numbers.extend(part.numeric_part().filter(|it| !it.is_open).and_then(|it| Some((it, it.foreign?))))
        });
        for (number, spelling) in numbers {
            let is_enum = matches!(number.flavor, Flavor::Enum(_));
            match self.shim.facts(&CType::named(spelling), self.span.start) {
                Answer::Refused(reason) if !is_enum => self.report(format!("the C compiler says: {reason}")),
                Answer::Unknown if !is_enum => {
                    self.shim.assume(&format!("sizeof({spelling}) == {}", number.size), self.span.start)
                }
                _ => {}
            }
        }
    }

    /// The type of a value of C that is declared as an integer or a float, as far as it is the same sort of number.
    pub fn real_type(&mut self, declared: &Type, spelled: &CType) -> Type {
        let Some(number) = declared.as_number().filter(|it| !matches!(it.flavor, Flavor::Truth | Flavor::Character))
        else {
            return declared.clone();
        };
        let answer = self.shim.facts(spelled, self.span.start);
        let real = match answer {
            Answer::Known(Facts::Pointer) | Answer::Refused(_) => None,
            Answer::Unknown if self.is_header_enum(declared) => None,
            // It may really be a `double`.
            Answer::Unknown if self.shim.is_portable() && number.is_float() && number.size == 4 => {
                Some(number.opened(format!("__typeof__(({spelled})0 + 0.0f)").into()))
            }
            _ => self.as_told(answer, Number { flavor: Flavor::Plain, ..number }, spelled.to_string().into()),
        };
        let is_unknown_to_c = number.flavor == Flavor::Plain
            && number
                .foreign
                .is_some_and(|it| matches!(self.shim.facts(&CType::named(it), self.span.start), Answer::Refused(_)));
        match real.filter(|real| real.size <= 8 && real.is_float() == number.is_float()) {
            Some(real) if real.is_open => Type::Number(real),
            Some(real) if !real.is_like(number) || number.is_open || is_unknown_to_c => {
                Type::Number(Number { name: number.name, ..Number::like(real) })
            }
            _ => declared.clone(),
        }
    }

    /// A member of the struct that C spells so, as it really is.
    pub(super) fn measured_field(&mut self, spelling: Name, is_exact: bool, mut field: Field) -> Field {
        if std::mem::replace(&mut field.is_measured, true) {
            return field;
        }
        let member = format!("(({spelling} *)0)->{}", field.c_name);
        let (own_type, offset) =
            (CType::named(format_args!("__typeof__({member})")), format!("offsetof({spelling}, {})", field.c_name));
        // CPython's structs differ between the versions that one C file serves.
        let facts = if is_exact && self.shim.is_portable() {
            Answer::Unknown
        } else {
            self.shim.facts(&own_type, self.span.start)
        };
        // A bit field has neither a type nor an offset. If the member is missing, the shim's errors say so.
        let is_refused = matches!(facts, Answer::Refused(_));
        field.offset = if is_refused { Size::symbolic(offset) } else { self.measure(&offset) };
        // The items of an array may be of a struct that has no name in C.
        if let Type::Array(item, length) = &field.ty
            && let Type::Struct(id) = **item
            && self.declared.structs[id].foreign.is_some()
            && !(is_exact || is_refused || self.declared.is_cpp_class(item))
        {
            let held = format!("__typeof__(((void)0, {member}[0]))").into();
            field.ty =
                Type::Array(Type::Struct(self.respelled(id, |alias| alias.foreign = Some(held))).into(), *length);
        }
        let real = match (field.ty.plain().clone(), facts) {
            (ty, _) if self.declared.is_cpp_class(&ty) => None,
            (Type::Struct(id), _) if !is_refused => {
                let held = format!("__typeof__(((void)0, {member}))").into();
                let is_renamed = self.declared.structs[id].foreign.is_some() && !is_exact;
                is_renamed.then(|| Type::Struct(self.respelled(id, |alias| alias.foreign = Some(held))))
            }
            (_, Answer::Unknown) if !self.shim.is_portable() => None,
            (_, Answer::Unknown | Answer::Refused(_)) => return Field { is_indirect: true, ..field },
            (Type::Number(number) | Type::Wide(number), Answer::Known(facts)) => {
                match number_with(facts, number, Name::default()) {
                    Some(real) if facts != Facts::Bool && real.is_like(number) && !number.is_open => None,
                    Some(real) if !matches!(facts, Facts::Bool | Facts::Pointer) => {
                        Some(Type::of_number(Number { name: number.name, flavor: number.flavor, ..Number::like(real) }))
                    }
                    _ => return Field { is_indirect: true, ..field },
                }
            }
            (Type::Pointer(item), Answer::Known(Facts::Array)) => Some(Type::Array(item, 1.into())),
            (Type::Array(item, _), Answer::Known(Facts::Pointer)) => Some(Type::Pointer(item)),
            (Type::Pointer(_), Answer::Known(facts)) if facts != Facts::Pointer => {
                return Field { is_indirect: true, ..field };
            }
            _ => None,
        };
        if let Some(real) = real {
            let real = if field.ty.is_const() { real.constant() } else { real };
            field.declared = Some(std::mem::replace(&mut field.ty, real));
        }
        field
    }

    pub fn into_program(mut self) -> Program {
        self.declare_borrowed();
        self.finish_interface();
        for (offset, declaration) in std::mem::take(&mut self.prototypes) {
            self.shim.include(declaration, offset, true);
        }
        self.include_late_headers();
        Program { declared: self.declared, shim: self.shim, loops_in_shim: false }
    }
}

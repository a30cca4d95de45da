//! The classes that Cython source defines: their text for the C++ compiler, and a C function for each method.
//!
//! A method of a template is a function of its own for each instance that the module names.

use std::rc::Rc;

use pyrolith_foreign::CType;
use pyrolith_foreign::class::{self, Class, FINALIZER, INITIALIZER};
use pyrolith_foreign::interface::{Item, Offer};

use super::{Instance, Overload};
use crate::cython::declare::functions::Context;
use crate::cython::declare::{Declarer, Entries, Entry, Function, Origin, Reader};
use crate::cython::syntax::{Binding, CppClassSyntax, Declaration, TypeKind};
use crate::cython::types::{Failure, Parameter, StructId, Type};
use crate::tree::{FunctionDef, Name};

/// A template whose methods name ever more instances of it stops here.
const MOST_NAME_LENGTH: usize = 2000;

/// A method of one instance.
pub struct DefinedMethod {
    pub class: StructId,
    /// In the table of the class.
    pub position: usize,
    pub is_static: bool,
    pub def: Rc<FunctionDef>,
    pub function: Function,
}

impl Declarer<'_, '_> {
    pub(in crate::cython::declare) fn note_method(&mut self, def: &FunctionDef) {
        if let Some(decorator) = def.decorators.first() {
            self.cx.error(decorator.span, "a method of a cppclass cannot have this decorator");
        }
        self.declared.cpp.bodies.insert(def.name.id, Rc::new(def.clone()));
    }

    fn all_methods(&self, class: StructId) -> Vec<Overload> {
        self.methods_in(class, &self.declared.cpp.instances[&class].syntax, |_| true)
    }

    /// What the source says of a class that its `.pxd` has declared.
    fn completion(&self, class: StructId) -> Option<Rc<CppClassSyntax>> {
        let Instance { syntax, outer, .. } = &self.declared.cpp.instances[&class];
        let Some(outer) = *outer else { return self.declared.cpp.completions.get(&syntax.name.id).cloned() };
        self.completion(outer)?.body.iter().flatten().find_map(|stmt| match self.syntax.declarations.get(&stmt.id)? {
            Declaration::CppClass(nested) if nested.name.name == syntax.name.name => Some(nested.clone()),
            _ => None,
        })
    }

    fn are_one_method(&mut self, first: &Overload, second: &Overload) -> bool {
        if first.c_name != second.c_name && first.name != second.name {
            return false;
        }
        let Some((first, second)) = self.with_types(first, Vec::new()).zip(self.with_types(second, Vec::new())) else {
            return false;
        };
        let mut pairs = first.parameters.iter().zip(&second.parameters);
        first.parameters.len() == second.parameters.len()
            && pairs.all(|(own, other)| self.is_same_in_cpp(&own.0.ty, &other.0.ty))
    }

    pub fn body_of(&mut self, method: &Overload) -> Option<Rc<FunctionDef>> {
        let (class, mut id) = (method.class?, method.own?);
        if let Some(completion) = self.completion(class).filter(|_| !self.declared.cpp.bodies.contains_key(&id)) {
            let candidates = self.methods_in(class, &completion, |_| true);
            id = candidates.into_iter().find(|it| self.are_one_method(method, it))?.own?;
        }
        self.declared.cpp.bodies.get(&id).cloned()
    }

    /// The class with the parameters of its template for arguments.
    fn with_placeholders(&mut self, class: StructId) -> StructId {
        let instance = self.declared.cpp.instances[&class].clone();
        let arguments = instance.syntax.parameters.iter().map(|it| self.placeholder(it.name)).collect();
        self.intern(Instance { arguments, ..instance })
    }

    fn reader_of(&self, class: StructId) -> Reader {
        match &self.declared.cpp.instances[&class] {
            Instance { outer: Some(outer), .. } => self.reader_of(*outer),
            Instance { syntax, .. } if syntax.is_public => Reader::Client,
            _ => Reader::Shim,
        }
    }

    fn member_type(&mut self, ty: &Type, binding: Binding, reader: Reader) -> CType {
        let class = self.declared.cpp_class(ty.item().unwrap_or(ty));
        let outer = class.and_then(|it| self.declared.cpp.instances[&it].outer);
        let mut spelled = self.c_type(ty, reader);
        if outer.is_some_and(|it| self.is_general(it)) {
            spelled = CType::named(format_args!("typename {spelled}"));
        }
        match binding {
            Binding::Value => spelled,
            Binding::Lvalue => CType::named(spelled.declare("&")),
            Binding::Rvalue => CType::named(spelled.declare("&&")),
        }
    }

    fn described_method(&mut self, method: &Overload, reader: Reader) -> Option<class::Method> {
        let (chosen, syntax) = (self.with_types(method, Vec::new())?, &method.syntax);
        let required = syntax.parameters.iter().take_while(|it| it.default.is_none()).count();
        let has_open_default = chosen.parameters[required..].iter().any(|it| self.is_placeholder(&it.0.ty));
        if syntax.is_variadic || !syntax.clauses.template.is_empty() || has_open_default {
            self.refuse("in a cppclass, a method with '...', with a template of its own or with a default for a template's type");
        }
        let mut parameter = |(it, binding): &(Parameter, Binding)| class::Parameter {
            ty: self.member_type(&it.ty, *binding, reader),
            is_object: self.declared.holds_cpp_class(&it.ty),
        };
        Some(class::Method {
            name: method.c_name.to_string(),
            parameters: chosen.parameters.iter().map(&mut parameter).collect(),
            result: self.member_type(&chosen.result, chosen.binding, reader),
            required,
            is_static: method.is_static,
            is_const: syntax.clauses.is_const,
            is_defined: self.body_of(method).is_some(),
        })
    }

    fn template_head(&self, class: StructId) -> String {
        let parameters = &self.declared.cpp.instances[&class].syntax.parameters;
        let parameters: Vec<String> = parameters.iter().map(|it| format!("class {}", it.name)).collect();
        if parameters.is_empty() { String::new() } else { format!("template <{}> ", parameters.join(", ")) }
    }

    /// All but the types in it and its members.
    fn described_class(&mut self, class: StructId) -> Class {
        let (reader, methods) = (self.reader_of(class), self.all_methods(class));
        let outer = |it: &StructId| self.declared.cpp.instances[it].outer;
        let outers: Vec<StructId> = std::iter::successors(outer(&class), outer).collect();
        Class {
            name: self.declared.cpp.instances[&class].c_name.to_string(),
            spelling: self.cpp_spelling(&Type::Struct(class)),
            template: self.template_head(class),
            outer_templates: outers.into_iter().rev().map(|it| self.template_head(it)).collect(),
            bases: self.cpp_bases(class).into_iter().map(|it| self.cpp_spelling(&Type::Struct(it))).collect(),
            nested: Vec::new(),
            members: Vec::new(),
            methods: methods.iter().filter_map(|it| self.described_method(it, reader)).collect(),
        }
    }

    fn check_methods(&mut self, class: StructId) {
        let (methods, bases) = (self.all_methods(class), self.cpp_bases(class));
        for method in methods.iter().filter(|it| matches!(it.c_name.as_str(), INITIALIZER | FINALIZER)) {
            let needs_gil = |it: &Overload| it.c_name == method.c_name && !it.syntax.clauses.is_nogil;
            if method.syntax.clauses.is_nogil && bases.iter().any(|&it| self.all_methods(it).iter().any(needs_gil)) {
                let message = format!("'{}' cannot be nogil, since that of a base needs the GIL", method.name);
                self.cx.error(method.syntax.result.span, message);
            }
        }
        let added = self.completion(class).map(|it| self.methods_in(class, &it, |_| true)).unwrap_or_default();
        for method in added {
            if !methods.iter().any(|it| self.are_one_method(it, &method)) {
                let message = format!("the method '{}' is not in the declaration of the class", method.name);
                self.cx.error(method.syntax.result.span, message);
            }
        }
    }

    fn class_definition(&mut self, class: StructId) -> Class {
        self.check_methods(class);
        self.declared.cpp.defined.push(class);
        let (mut described, reader) = (self.described_class(class), self.reader_of(class));
        for declaration in self.in_body(class, |it| Some(it.clone())) {
            match declaration {
                Declaration::Variables(_, variables) => {
                    for variable in variables.iter().filter(|it| !matches!(it.ty.kind, TypeKind::Function(_))) {
                        let ty = match self.resolve_in(class, &variable.ty) {
                            Type::View(_) | Type::Buffer(..) => {
                                self.cx.error(variable.name.span, "a cppclass cannot hold a memoryview or a buffer");
                                continue;
                            }
                            ty if ty.is_object() => CType::named(class::OBJECT_MEMBER),
                            ty => self.member_type(&ty, Binding::Value, reader),
                        };
                        described.members.push((variable.c_name.unwrap_or(variable.name.name).to_string(), ty));
                    }
                }
                Declaration::CppClass(nested) if nested.body.is_some() => {
                    let Some(Type::Struct(inner)) = self.own_nested_type(class, nested.name.name) else { continue };
                    let inner = self.with_placeholders(inner);
                    let inner = self.class_definition(inner);
                    described.nested.insert(0, inner.forward_declaration() + ";\n");
                    described.nested.push(inner.definition());
                }
                Declaration::Struct { name, is_union, fields: Some(fields), .. } => {
                    let mut text = format!("{} {} {{", if is_union { "union" } else { "struct" }, self.c_name(name));
                    for field in fields {
                        let ty = self.resolve_in(class, &field.ty);
                        let name = field.c_name.unwrap_or(field.name.name);
                        text += &format!(" {};", self.member_type(&ty, Binding::Value, reader).declare(&name));
                    }
                    described.nested.push(text + " };\n");
                }
                Declaration::Enum { name, members, .. } => {
                    let mut text = format!("enum {} {{", name.map(|it| self.c_name(it)).unwrap_or_default());
                    for (member, value) in members {
                        let value = value.map(|it| self.constant_integer(&it));
                        if value == Some(None) {
                            self.cx.error(member.span, "the value of an enum's member must be a constant integer");
                        }
                        let value = value.flatten().map(|it| format!(" = {it}")).unwrap_or_default();
                        text += &format!(" {}{value},", self.c_name(member));
                    }
                    described.nested.push(text + " };\n");
                }
                _ => {}
            }
        }
        described
    }

    /// Writes a class of the source's for the C++ compiler.
    pub(in crate::cython::declare) fn define_cpp_class(&mut self, syntax: &CppClassSyntax) {
        self.require_cpp("a cppclass");
        let Some(Entry::Type(ty)) = self.lookup(syntax.name.name) else { return };
        let is_it = |id: &StructId| self.declared.cpp.instances[id].syntax.name.id == syntax.name.id;
        let Some(class) = self.declared.cpp_class(&ty).filter(is_it) else { return };
        let (class, reader) = (self.with_placeholders(class), self.reader_of(class));
        let described = self.class_definition(class);
        let definitions = self.definitions(reader);
        definitions.name_record(&described.forward_declaration(), None);
        if definitions.begin(class::SUPPORT) {
            definitions.append(class::SUPPORT);
        }
        if syntax.body.is_some() {
            definitions.append(&described.definition());
        }
    }

    /// Writes the methods of all the classes. Gives the offset in the source of the first class, if there is one.
    pub(in crate::cython::declare) fn finish_cpp_classes(&mut self, offers: &mut Vec<Offer>) -> Option<u32> {
        let (classes, errors) = (self.declared.cpp.defined.clone(), self.cx.diagnostics.len());
        for &class in &classes {
            let (described, reader) = (self.described_class(class), self.reader_of(class));
            self.definitions(reader).append(&described.method_definitions());
            if reader == Reader::Client {
                let (name, c_name) = (described.name.clone(), described.name);
                offers.push(Offer {
                    name,
                    c_name,
                    item: Item::Type,
                    is_public: true,
                    is_api: false,
                    is_internal: false,
                });
            }
        }
        // They were reported when the classes were defined.
        self.cx.diagnostics.truncate(errors);
        classes.first().map(|first| self.declared.cpp.instances[first].syntax.name.span.start)
    }

    /// How a method of Cython source fails. C++ keeps only a bit of a `bool`, and assumes that a reference is no null.
    pub fn method_failure(&mut self, method: &Overload, result: &Type, binding: Binding) -> Failure {
        let clause = method.syntax.clauses.exception.as_ref();
        let failure =
            self.surrounded(method.module, None, Vec::new(), |this| Some(this.failure(result, clause, false)));
        match failure.unwrap_or(Failure::Check).with_usual_mark(result) {
            Failure::Value { .. }
                if binding != Binding::Value || result.as_number().is_some_and(|it| it.is_c_bool()) =>
            {
                Failure::Check
            }
            failure => failure,
        }
    }

    fn method_function(&mut self, class: StructId, method: &Overload, def: &FunctionDef) -> Option<Function> {
        let declare = |this: &mut Self| Some(this.declared_signature(&method.syntax, Context::default()));
        let mut signature = self.surrounded(method.module, Some(class), Vec::new(), declare)?;
        if !signature.gives_reference {
            signature.failure = self.method_failure(method, &signature.result, Binding::Value);
        }
        if !method.is_static {
            signature.parameters.insert(0, Parameter::new("this".into(), Type::Struct(class).pointer()));
        }
        // C++ makes and destroys objects where it must, with the GIL or without.
        let is_special = matches!(method.c_name.as_str(), INITIALIZER | FINALIZER);
        let takes_gil = method.syntax.clauses.takes_gil
            || self.syntax.functions[&def.name.id].clauses.takes_gil
            || is_special && !signature.is_nogil;
        signature.is_nogil |= takes_gil;
        let (span, module) = (def.name.span, method.module);
        Some(Function { span, module, takes_gil, is_defined: true, ..self.plain_function(signature, Origin::Own) })
    }

    /// Those of an instance that has been named since the last call.
    pub fn next_defined_methods(&mut self) -> Option<Vec<DefinedMethod>> {
        let class = self.declared.cpp.waiting.pop()?;
        if class.name.len() > MOST_NAME_LENGTH {
            let span = self.declared.cpp.instances[&class].syntax.name.span;
            self.cx.error(span, "the methods of this template name ever more instances of it");
            return None;
        }
        let methods = if self.is_general(class) { Vec::new() } else { self.all_methods(class) };
        let define = |(position, method): (usize, &Overload)| {
            let def = self.body_of(method)?;
            let function = self.method_function(class, method, &def)?;
            Some(DefinedMethod { class, position, is_static: method.is_static, def, function })
        };
        Some(methods.iter().enumerate().filter_map(define).collect())
    }

    /// The types that a method can name with no class before them.
    pub fn types_in_class(&mut self, class: StructId) -> Entries {
        let mut names: Vec<Name> = Vec::new();
        let outer = |it: &StructId| self.declared.cpp.instances[it].outer;
        for class in std::iter::successors(Some(class), outer).collect::<Vec<_>>() {
            names.extend(self.declared.cpp.instances[&class].syntax.parameters.iter().map(|it| it.name));
            for class in self.cpp_lineage(class) {
                names.extend(self.in_body(class, |it| match it {
                    Declaration::CppClass(nested) => Some(nested.name.name),
                    Declaration::Typedef(typedef) => Some(typedef.name.name),
                    Declaration::Struct { name, .. } | Declaration::Enum { name: Some(name), .. } => Some(name.name),
                    _ => None,
                }));
            }
        }
        self.surrounded(self.declared.cpp.instances[&class].module, Some(class), Vec::new(), |this| {
            names.into_iter().filter_map(|name| Some((name, Entry::Type(this.surrounding_type(name)?)))).collect()
        })
    }
}

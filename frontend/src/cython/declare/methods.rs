//! Declares the C methods of a class, and gives each its place in the table.

use std::rc::Rc;

use super::functions::Context;
use super::properties::accessor_role;
use super::{Declarer, Function, Method, Origin, Reading, Site};
use crate::cython::syntax::{Modifiers, SignatureSyntax};
use crate::cython::types::{ClassId, Failure, FunctionId, Parameter, Signature, Type};
use crate::cython::usage::Usage;
use crate::diagnostic::Diagnostic;
use crate::tree::{FunctionDef, Identifier, Name};

/// The special methods that fill a slot of the type, other than those of operators.
const SLOT_METHODS: &str = "cinit init dealloc del getbuffer releasebuffer repr str hash call getattr getattribute setattr \
                            delattr richcmp eq ne lt le gt ge iter next get set delete len contains getitem setitem delitem \
                            neg pos abs invert bool int float index await aiter anext";
pub const OPERATORS: &str = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor";

pub fn fills_slot(name: &str) -> bool {
    let Some(core) = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")) else { return false };
    let is_operator = |name: &str| OPERATORS.split(' ').any(|it| it == name);
    SLOT_METHODS.split(' ').any(|it| it == core)
        || is_operator(core)
        || core.strip_prefix(['r', 'i']).is_some_and(is_operator)
}

impl Declarer<'_, '_> {
    /// Whether a method is called for both sides of its operator, as with `c_api_binop_methods`.
    pub fn is_old_operator(&self, name: Name) -> bool {
        let operator = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        OPERATORS.split(' ').any(|it| Some(it) == operator) && self.directive("c_api_binop_methods")
    }

    pub(super) fn declare_method_prototype(
        &mut self,
        class: ClassId,
        name: Identifier,
        signature: &SignatureSyntax,
        modifiers: Modifiers,
        site: Site,
        is_sealed: bool,
    ) {
        if self.declared.classes[class].foreign.is_some() {
            return self.refuse("a C method of an extern class that has no body");
        }
        if self.declared.classes[class].methods.iter().any(|it| it.name == name.name) {
            return;
        }
        let context = Context { modifiers, receiver: (!modifiers.is_static).then_some(class), has_body: false };
        let functions = self.new_functions(name, signature, context, &self.origin_at(site, None));
        let functions = self.add_functions(name.name, functions);
        self.add_method(class, Method { name: name.name, functions, is_property: false, setter: None }, is_sealed);
    }

    pub(super) fn declare_method(&mut self, class: ClassId, def: &FunctionDef, site: Site, is_sealed: bool) {
        let name = def.name.name;
        if self.syntax.functions.contains_key(&def.name.id)
            && let Some(decorator) = def.decorators.iter().find(|it| accessor_role(it).is_some())
        {
            return self.within(decorator.span, |this| this.declare_accessor(class, def, decorator, site));
        }
        let earlier = self.declared.classes[class]
            .methods
            .iter()
            .find(|method| method.name == name)
            .map(|method| method.functions.clone());
        let own = self.signature_syntax(def).map(|(syntax, modifiers)| {
            let context = Context { modifiers, receiver: (!modifiers.is_static).then_some(class), has_body: true };
            self.new_functions(def.name, &syntax, context, &self.origin_at(site, Some(def)))
        });
        if own.is_none() && earlier.is_none() {
            if self.declared.find_method(class, name).is_some_and(|it| self.declared.is_cpdef(&it.functions)) {
                let message = format!("this 'def' overrides the cpdef method '{name}' only for calls from Python");
                self.cx.diagnostics.push(Diagnostic::warning(def.name.span, message));
            }
            return self.declare_hook(class, def);
        }
        if own.is_some() && fills_slot(&name) {
            return self.report("a special method must be declared with 'def'");
        }
        let is_new = earlier.is_none();
        if let Some(functions) = self.match_definition(def, own, earlier).filter(|_| is_new) {
            self.add_method(class, Method { name, functions, is_property: false, setter: None }, is_sealed);
        }
    }

    fn define_as_c(&mut self, class: ClassId, def: &FunctionDef, signature: Signature, is_hook: bool) -> FunctionId {
        let function =
            Function { class: Some(class), is_hook, is_defined: true, ..self.plain_function(signature, Origin::Own) };
        let id = self.declared.functions.push(def.name.name, function);
        self.declared.definitions.insert(def.name.id, Rc::new([id]));
        id
    }

    /// The special methods that the runtime calls with no Python frame, or with C arguments.
    fn declare_hook(&mut self, class: ClassId, def: &FunctionDef) {
        let parameters = &def.parameters;
        let count = parameters.in_frame_order().count();
        let (result, failure, arity) = match def.name.name.as_str() {
            "__cinit__" if count == 1 && parameters.variadic.is_none() && def.decorators.is_empty() => {
                (Type::number("int"), Failure::MINUS_ONE, 1)
            }
            "__cinit__" => return self.declare_constructor(class, def),
            "__dealloc__" => (Type::Void, Failure::Never, 1),
            "__getbuffer__" => (Type::number("int"), Failure::MINUS_ONE, 3),
            "__releasebuffer__" => (Type::Void, Failure::Never, 2),
            name if let Some(role) =
                ["__getitem__", "__setitem__", "__delitem__"].iter().position(|it| *it == name) =>
            {
                let key = parameters.named().nth(1).map(|it| self.parameter_type(it).0);
                let is_index = key.is_some_and(|ty| ty.as_integer().is_some());
                return self.declared.classes[class].options.takes_index[role] = Some(is_index);
            }
            _ => return,
        };
        if count != arity || parameters.positional_only.len() + parameters.positional.len() != arity {
            return self.report(format!("'{}' takes {arity} parameters", def.name.name));
        }
        let mut types = vec![Type::Class(class)];
        if arity > 1 {
            let buffer = self.type_at_path(&["Py_buffer".into()], Reading::C).unwrap_or(Type::Error);
            types.extend([buffer.pointer(), Type::number("int")].into_iter().take(arity - 1));
        }
        let hook = self.define_as_c(class, def, Signature::plain(result, types, failure), true);
        self.declared.classes[class].hooks.push(hook);
    }

    /// A `__cinit__` that takes only numbers and plain objects, by position, becomes a `cpdef` function.
    fn declare_constructor(&mut self, class: ClassId, def: &FunctionDef) {
        let (usage, all) = (Usage::of(self.cx, &def.body), &def.parameters);
        let is_plain = all.in_frame_order().count() == all.positional.len()
            && all.positional.iter().all(|it| it.default.is_none());
        if !is_plain
            || all.positional.is_empty()
            || def.is_async
            || !def.decorators.is_empty()
            || usage.yields.is_some()
            || usage.gives_value
        {
            return;
        }
        let mut parameters = vec![Parameter::new(all.positional[0].name.name, Type::Class(class))];
        for parameter in &all.positional[1..] {
            let ((ty @ Type::Number(_), _) | (ty @ Type::Object, true)) = self.parameter_type(parameter) else {
                return;
            };
            parameters.push(Parameter::new(parameter.name.name, ty));
        }
        let signature = Signature { parameters, is_cpdef: true, ..Signature::plain(Type::Void, [], Failure::Check) };
        self.declared.classes[class].constructor = Some(self.define_as_c(class, def, signature, false));
    }

    /// Puts a method where the one that it overrides was. Gives that one's slot if callers can use it for both.
    fn override_method(&mut self, class: ClassId, id: FunctionId, old: FunctionId) -> Option<u32> {
        let (function, overridden) = (&self.declared.functions[id], &self.declared.functions[old]);
        let (own, theirs) = (&function.signature, &overridden.signature);
        let narrows = matches!((&own.result, &theirs.result), (&Type::Class(own), &Type::Class(base)) if self.declared.is_subclass(own, base));
        let own = Signature { result: if narrows { &theirs.result } else { &own.result }.clone(), ..(**own).clone() };
        let fits = own.serves_as(theirs, usize::from(!function.is_static))
            && (own.is_cpdef || !theirs.is_cpdef)
            && function.is_static == overridden.is_static;
        let slot = overridden
            .slot
            .filter(|_| (own.is_cpdef, own.optional_count > 0) == (theirs.is_cpdef, theirs.optional_count > 0));
        let marks_otherwise = function.own_failure() != overridden.own_failure() && own.failure != Failure::Never;
        if overridden.is_final {
            self.report(format!("the final method '{}' cannot be overridden", id.name));
        } else if !fits {
            self.report(format!("the signature of '{}' does not fit that of the method which it overrides", id.name));
        }
        self.declared.marked_overrides.extend(marks_otherwise.then_some(id.name));
        self.declared.classes[class].slots.iter_mut().filter(|(_, it)| *it == old).for_each(|(_, it)| *it = id);
        slot
    }

    /// A class may declare an inherited method again, and leave it at that.
    pub(super) fn drop_repeated_methods(&mut self) {
        let mut classes: Vec<ClassId> =
            self.declared.classes.iter().filter(|(_, it)| it.is_own()).map(|(id, _)| id).collect();
        classes.sort_by_key(|&class| self.declared.ancestors(class).count());
        for &class in &classes {
            let Some(base) = self.declared.classes[class].base else { continue };
            for method in self.declared.classes[class].methods.clone() {
                let function = &self.declared.functions[method.functions[0]];
                let is_left = matches!(function.origin, Origin::Own) && !function.is_defined;
                let Some(inherited) = self.declared.find_method(base, method.name).filter(|_| is_left).cloned() else {
                    continue;
                };
                for (&own, &old) in method.functions.iter().zip(inherited.functions.iter()) {
                    self.declared.functions[own].class = None;
                    for &class in &classes {
                        self.declared.classes[class]
                            .slots
                            .iter_mut()
                            .filter(|it| it.1 == own)
                            .for_each(|it| it.1 = old);
                    }
                }
                self.declared.classes[class].methods.retain(|it| it.name != method.name);
            }
        }
    }

    pub(super) fn add_method(&mut self, class: ClassId, method: Method, is_sealed: bool) {
        let name = method.name;
        let inherited = self.declared.find_method(class, name).map(|method| method.functions.clone());
        let is_foreign = self.declared.classes[class].foreign.is_some();
        inherited.iter().flat_map(|it| it.iter()).for_each(|&id| self.declared.functions[id].is_overridden = true);
        self.declared.properties.extend(method.is_property.then_some(name));
        let is_extra = is_sealed && inherited.is_none();
        if is_extra && !self.declared.classes[class].is_final && !self.declared.functions[method.functions[0]].is_final
        {
            self.report(format!("the C method '{name}' is not in the declaration of the class"));
        }
        if self.declared.find_attribute(class, name).is_some() && !is_foreign {
            self.report(format!("'{name}' is declared twice"));
        }
        for (position, &id) in method.functions.iter().enumerate() {
            let old = inherited.as_ref().and_then(|inherited| inherited.get(position)).filter(|_| !is_foreign);
            let mut slot = old.and_then(|&old| self.override_method(class, id, old));
            let (owner, function) = (&mut self.declared.classes[class], &mut self.declared.functions[id]);
            if slot.is_none() && owner.table_offset.is_some() && !is_extra {
                slot = Some(owner.slots.len() as u32);
                owner.slots.push((function.signature.clone(), id));
            }
            (function.class, function.slot) = (Some(class), slot);
        }
        self.declared.classes[class].methods.push(method);
    }
}

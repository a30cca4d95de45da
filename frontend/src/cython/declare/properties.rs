//! The C properties of extern classes: inline methods that are used as attributes.

use super::functions::Context;
use super::{Declarer, Method, Site};
use crate::cython::expressions::dotted;
use crate::cython::types::{ClassId, Failure, Immediate, Signature, Type};
use crate::tree::{Expr, FunctionDef, Name};

/// For `@property` and `@name.setter` and their kin: the last word, and the name if there is one.
pub fn accessor_role(decorator: &Expr) -> Option<(Name, Option<Name>)> {
    match dotted(decorator)?[..] {
        [role] if role == "property" => Some((role, None)),
        [name, role] if matches!(role.as_str(), "getter" | "setter" | "deleter") => Some((role, Some(name))),
        _ => None,
    }
}

fn fault_of_setter(signature: &Signature) -> Option<&'static str> {
    match (&signature.result, signature.failure.with_usual_mark(&signature.result)) {
        _ if signature.parameters.len() != 2 => Some("takes the instance and the value"),
        (Type::Void, Failure::Never) => None,
        (Type::Void, _) => Some("must be 'noexcept' if it is 'void'"),
        (result, Failure::Value { value: Immediate::Int(-1), .. }) if *result == Type::number("int") => None,
        _ => Some("is 'void', or an 'int' with 'except -1'"),
    }
}

impl Declarer<'_, '_> {
    pub(super) fn declare_accessor(&mut self, class: ClassId, def: &FunctionDef, decorator: &Expr, site: Site) {
        let (name, (role, owner)) = (def.name.name, accessor_role(decorator).expect("the caller has looked"));
        let Some((syntax, modifiers)) = self.signature_syntax(def) else { return };
        let context = Context { modifiers, receiver: Some(class), has_body: true };
        let own = self.new_functions(def.name, &syntax, context, &self.origin_at(site, Some(def)));
        let Some(functions) = self.match_definition(def, Some(own), None) else { return };
        let signature = self.declared.functions[functions[0]].signature.clone();
        let known = self.declared.classes[class].methods.iter().position(|it| it.name == name && it.is_property);
        let has_setter = known.is_some_and(|at| self.declared.classes[class].methods[at].setter.is_some());
        let fault = match (role.as_str(), known) {
            _ if !site.is_in_pxd && !site.is_extern => Some("must belong to an extern class"),
            _ if !modifiers.is_inline => Some("must be 'inline'"),
            _ if owner.is_some_and(|owner| owner != name) => Some("must have the name of its property"),
            ("deleter", _) => Some("cannot be a deleter"),
            ("setter", None) => Some("needs a getter before it"),
            ("setter", _) if !has_setter => fault_of_setter(&signature),
            (_, Some(_)) => Some("is declared twice"),
            _ if signature.parameters.len() != 1 => Some("takes only the instance"),
            _ => (signature.result == Type::Void).then_some("cannot be 'void'"),
        };
        if let Some(fault) = fault {
            self.report(format!("the accessor '{name}' of a C property {fault}"));
        }
        match known {
            Some(at) if role == "setter" => {
                functions.iter().for_each(|&id| self.declared.functions[id].class = Some(class));
                self.declared.classes[class].methods[at].setter = Some(functions);
            }
            None => self.add_method(class, Method { name, functions, is_property: true, setter: None }, false),
            Some(_) => {}
        }
    }
}

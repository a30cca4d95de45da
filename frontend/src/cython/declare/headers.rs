//! What `public` and `api` offer to C code.

use pyrolith_foreign::interface::{self, Interface, Item};

use super::{Declarer, Entry, Home, OWN_MODULE, Origin, Reader};
use crate::cython::syntax::Modifiers;
use crate::cython::types::{ClassId, FunctionId, Type, VariableId};
use crate::source::Span;
use crate::tree::{Identifier, Name};

/// What the module must store in a C variable of this name when it starts.
pub enum Publication {
    Function(Name, FunctionId),
    Class(Name, ClassId),
    None(Name),
    /// The address of one that is cimported.
    Variable(Name, VariableId),
}

/// A declaration at the top of the module that has `public`, `api` or both.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub name: Name,
    pub c_name: Name,
    pub span: Span,
    pub is_public: bool,
    pub is_api: bool,
    /// It has neither, but a name in C by which the module's own headers may use it.
    pub is_internal: bool,
}

impl Declarer<'_, '_> {
    /// Whether there is C of the user's so far, which may use the module's names.
    pub(super) fn has_own_c(&self) -> bool {
        self.shim.has_own_headers() || self.has_late_headers()
    }

    /// Notes a declaration at the top of the module.
    pub(super) fn offer(&mut self, name: Identifier, c_name: Option<Name>, modifiers: Modifiers) {
        let is_named = c_name.is_some()
            || self.syntax.functions.contains_key(&name.id) && self.syntax.c_names.contains_key(&name.id);
        let is_internal = is_named && self.has_own_c() && !modifiers.is_public && !modifiers.is_api;
        let (is_public, is_api) = (modifiers.is_public || is_internal, modifiers.is_api);
        let is_new = self.offers.iter().all(|offer| offer.name != name.name);
        if self.module == OWN_MODULE && (is_public || is_api) && !modifiers.is_extern && is_new {
            let c_name = c_name.or(self.syntax.c_names.get(&name.id).copied()).unwrap_or(name.name);
            self.offers.push(Offer { name: name.name, c_name, span: name.span, is_public, is_api, is_internal });
        }
    }

    pub fn publications(&self) -> Vec<Publication> {
        let slot = |c_name: Name| interface::slot(&self.files.module, &c_name).into();
        let publication = |offer: &Offer| match *self.declared.modules[OWN_MODULE].entries.get(&offer.name)? {
            Entry::Function(ref functions)
                if offer.is_internal && !self.declared.functions[functions[0]].is_defined =>
            {
                None
            }
            Entry::Function(ref functions) if !self.declared.is_fused(functions[0]) => {
                Some(Publication::Function(slot(offer.c_name), functions[0]))
            }
            Entry::Variable(ref ty, Home::Extern { .. }) if ty.is_object() => Some(Publication::None(offer.c_name)),
            Entry::Type(Type::Class(id)) => Some(Publication::Class(slot(self.public_names(id)?.1), id)),
            _ => None,
        };
        self.offers
            .iter()
            .filter(|offer| offer.is_public)
            .filter_map(publication)
            .chain(self.borrowed_publications())
            .collect()
    }

    fn offered(&mut self, offer: Offer) -> Option<interface::Offer> {
        let Offer { name, mut c_name, span, mut is_public, is_api, is_internal } = offer;
        self.span = span;
        let reader = if is_internal { Reader::Shim } else { Reader::Client };
        let item = match self.declared.modules[OWN_MODULE].entries.get(&name).cloned()? {
            Entry::Function(functions) if is_internal && !self.declared.functions[functions[0]].is_defined => {
                // One late header may use what another defines.
                let function = self.declared.functions[functions[0]].clone();
                if matches!(function.origin, Origin::Extern(_)) && self.has_late_headers() {
                    let declaration = self.c_type(&Type::Function(function.signature), reader).declare(&c_name);
                    self.prototypes.push((span.start, format!("static {declaration};")));
                }
                return None;
            }
            Entry::Function(functions) if !self.declared.is_fused(functions[0]) => {
                let [_, capsule] = self.declared.function_export(functions[0]);
                Item::Function(self.adapter(&self.declared.functions[functions[0]].signature.clone(), reader), capsule)
            }
            Entry::Variable(ty, home) => {
                is_public = matches!(home, Home::Extern { .. });
                Item::Variable(self.c_type(ty.plain(), reader), self.declared.variable_export(&ty))
            }
            Entry::Type(ty @ Type::Class(id)) => {
                c_name = self.public_names(id)?.1;
                self.c_type(&ty, Reader::Client);
                Item::Class
            }
            Entry::Type(ty) if !matches!(ty, Type::Fused(_)) => {
                let aliased = self.c_type(&ty, Reader::Client);
                // A struct or an enum has its own name by now.
                if !matches!(ty, Type::Struct(id) if id.name == name) {
                    self.own_types.public.alias(&c_name, &aliased);
                }
                Item::Type
            }
            _ => return None,
        };
        Some(interface::Offer {
            name: name.to_string(),
            c_name: c_name.to_string(),
            item,
            is_public,
            is_api,
            is_internal,
        })
    }

    /// Writes the module's headers, and defines for the shim what they declare.
    pub(super) fn finish_interface(&mut self) {
        let mut offers: Vec<_> = self.offers.clone().into_iter().filter_map(|offer| self.offered(offer)).collect();
        let first_class = self.finish_cpp_classes(&mut offers);
        let (module, types) = (self.files.module.clone(), std::mem::take(&mut self.own_types.public));
        let interface = Interface { module, types, offers, is_cpp: self.shim.is_cpp() };
        let (definitions, private) = (interface.definitions(), self.own_types.private.text());
        let offset = first_class.or(self.offers.first().map(|offer| offer.span.start)).unwrap_or(0);
        let is_own = definitions.is_some() || first_class.is_some();
        if is_own || self.shim.has_functions() || !self.prototypes.is_empty() {
            self.shim.include(
                interface.type_definitions() + &private + &definitions.unwrap_or_default(),
                offset,
                is_own,
            );
        }
        self.shim.generated = interface.headers();
    }
}

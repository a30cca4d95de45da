//! With `preliminary_late_includes_cy28`, a header that declares no type follows the module's own declarations. It may
//! then use the variables and functions that have names in C, also those that are cimported.

use pyrolith_foreign::interface;

use super::{Declarer, Entry, Home, OWN_MODULE, Publication, Reader, Site};
use crate::cython::syntax::{self, Declaration};
use crate::cython::types::Type;
use crate::source::Span;
use crate::tree::{Name, Stmt};

const DIRECTIVE: &str = "preliminary_late_includes_cy28";

#[derive(Default)]
pub(super) struct LateHeaders {
    /// Each block's header and verbatim C.
    blocks: Vec<(Span, Option<Name>, Option<Name>)>,
    /// What other modules define: its name in C, and its meaning.
    borrowed: Vec<(Name, Entry)>,
}

impl Declarer<'_, '_> {
    /// Tells whether the block's C has been put off.
    pub(super) fn include_late(&mut self, header: Option<Name>, verbatim: Option<Name>, body: &[Stmt]) -> bool {
        let declares_no_type =
            |stmt: &Stmt| matches!(self.syntax.declarations.get(&stmt.id), Some(Declaration::Variables(..)));
        let is_late = self.directive(DIRECTIVE)
            && header.map_or(verbatim.is_some(), |name| !name.starts_with('<'))
            && !body.is_empty()
            && body.iter().all(declares_no_type);
        self.late_headers.blocks.extend(is_late.then_some((self.span, header, verbatim)));
        is_late
    }

    pub(super) fn has_late_headers(&self) -> bool {
        !self.late_headers.blocks.is_empty()
    }

    /// Follows the declaration of a variable or a function.
    pub(super) fn note_c_name(&mut self, declared: &syntax::Variable, site: Site) {
        let is_borrowed = self.module != OWN_MODULE && !site.is_extern && self.directive(DIRECTIVE);
        let named = declared.c_name.filter(|_| is_borrowed).and_then(|it| Some((it, self.lookup(declared.name.name)?)));
        self.late_headers.borrowed.extend(named);
    }

    pub(super) fn borrowed_publications(&self) -> impl Iterator<Item = Publication> {
        self.late_headers.borrowed.iter().filter_map(|(c_name, entry)| {
            let slot = interface::slot(&self.files.module, c_name).into();
            match entry {
                Entry::Function(functions) => Some(Publication::Function(slot, functions[0])),
                &Entry::Variable(_, Home::Memory(id)) => Some(Publication::Variable(slot, id)),
                _ => None,
            }
        })
    }

    /// Each name is a macro that goes through the address which the module stores when it starts.
    pub(super) fn declare_borrowed(&mut self) {
        for (c_name, entry) in self.late_headers.borrowed.clone() {
            let ty = match entry {
                Entry::Function(functions) => Type::Function(self.declared.functions[functions[0]].signature.clone()),
                Entry::Variable(ty, _) => ty,
                _ => continue,
            };
            let (slot, pointer) =
                (interface::slot(&self.files.module, &c_name), self.c_type(&ty.pointer(), Reader::Shim));
            self.prototypes
                .push((self.span.start, format!("static void *{slot};\n#define {c_name} (*({pointer}){slot})")));
        }
    }

    pub(super) fn include_late_headers(&mut self) {
        for (span, header, verbatim) in std::mem::take(&mut self.late_headers.blocks) {
            self.within(span, |this| this.include_header(header, verbatim));
        }
    }
}

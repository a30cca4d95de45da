//! The fields of a `cdef class` that is a dataclass.

use super::{Declarations, Declarer, Entry};
use crate::cython::expressions::is_named;
use crate::cython::syntax::{TypeKind, TypeSyntax};
use crate::cython::types::ClassId;
use crate::tree::{ClassDef, Constant, Expr, ExprKind, Keyword, Name, NodeId, StmtKind};

pub const MARK: &str = "dataclass";
const FIELD_OPTIONS: &str = "compare default default_factory doc hash init kw_only metadata repr";

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub name: Name,
    pub is_init_only: bool,
    /// Its annotation or else its C type, as it is written.
    pub type_text: Name,
    /// Python code cannot see it.
    pub is_private: bool,
    /// What the class assigns to it: a default, or a call of `field`.
    pub given: Option<Expr>,
    pub is_keyword_only: bool,
    /// A factory that only C can call.
    pub c_factory: Option<Name>,
}

impl Field {
    pub fn new(name: Name, is_init_only: bool, is_private: bool) -> Self {
        Self { name, is_init_only, is_private, ..Self::default() }
    }

    fn keywords(&self) -> Option<&[Keyword]> {
        match &self.given.as_ref()?.kind {
            ExprKind::Call { callee, keywords, .. } if is_named(callee, "field") => Some(keywords),
            _ => None,
        }
    }

    pub fn has(&self, option: &str) -> bool {
        self.keywords().is_some_and(|keywords| keywords.iter().any(|it| it.name == Some(option.into())))
    }

    pub fn has_default(&self) -> bool {
        self.given.is_some() && (self.keywords().is_none() || self.has("default"))
    }

    pub fn flag(&self, option: &str) -> Option<bool> {
        flag(self.keywords()?, option)
    }
}

/// Whether a type is `name` or `name[...]`, in any module.
pub fn names_type(ty: &TypeSyntax, name: &str) -> bool {
    match &ty.kind {
        TypeKind::Named(path) => path.ends_with(&[name.into()]),
        TypeKind::Indexed(base, _) | TypeKind::Array(base, _) => names_type(base, name),
        TypeKind::Hint(hint) => {
            is_named(if let ExprKind::Subscript { object, .. } = &hint.kind { object } else { hint }, name)
        }
        _ => false,
    }
}

pub fn flag(keywords: &[Keyword], option: &str) -> Option<bool> {
    match keywords.iter().find(|it| it.name == Some(option.into()))?.value.kind {
        ExprKind::Constant(Constant::Bool(truth)) => Some(truth),
        _ => None,
    }
}

impl Declarations {
    /// Those of the nearest base that has any.
    pub fn inherited_fields(&self, class: ClassId) -> &[Field] {
        let mut all = self.ancestors(class).skip(1).map(|base| &self.classes[base].fields[..]);
        all.find(|fields| !fields.is_empty()).unwrap_or_default()
    }
}

impl Declarer<'_, '_> {
    pub fn dataclass_options(&self, definition: NodeId) -> Option<&[Keyword]> {
        Some(if let ExprKind::Call { keywords, .. } = &self.mark(definition, MARK)?[0].kind { keywords } else { &[] })
    }

    /// Gives nothing unless it is a dataclass.
    pub fn is_frozen(&self, definition: NodeId) -> Option<bool> {
        Some(flag(self.dataclass_options(definition)?, "frozen") == Some(true))
    }

    /// Follows the declarations of the class's members, and puts the fields of its base before its own.
    pub fn declare_fields(&mut self, class: ClassId, def: &ClassDef) {
        let Some(options) = self.dataclass_options(def.name.id).map(<[_]>::to_vec) else { return };
        let mut own = std::mem::take(&mut self.declared.classes[class].fields);
        let mut fields = self.declared.inherited_fields(class).to_vec();
        let divider = own.iter().position(|field| field.name.is_empty()).unwrap_or(own.len());
        for stmt in &def.body {
            if let StmtKind::Assign { targets, value } = &stmt.kind
                && let ExprKind::Name(name) = targets[0].kind
                && let Some(field) = own.iter_mut().find(|field| field.name == name.name)
            {
                field.given = Some((**value).clone());
            }
        }
        for field in own.iter_mut().filter(|field| field.flag("init") == Some(false)) {
            if let Some(Expr { kind: ExprKind::Call { keywords, .. }, .. }) = &mut field.given
                && let Some(index) = keywords.iter().position(|it| it.name == Some("default_factory".into()))
                && let ExprKind::Name(name) = keywords[index].value.kind
                && let Some(Entry::Function(_)) = self.lookup(name.name)
            {
                field.c_factory = Some(name.name);
                keywords.remove(index);
            }
        }
        for keyword in own.iter().filter_map(Field::keywords).flatten() {
            if !keyword.name.is_some_and(|name| FIELD_OPTIONS.split(' ').any(|option| name == option)) {
                self.cx.error(keyword.span, "a field has no such option");
            }
        }
        let keywords = own.iter().filter_map(Field::keywords).flatten().chain(&options);
        for keyword in keywords.filter(|it| {
            !matches!(it.name.unwrap_or_default().as_str(), "default" | "default_factory" | "metadata" | "doc")
        }) {
            if !matches!(keyword.value.kind, ExprKind::Constant(Constant::Bool(_) | Constant::None))
                || keyword.name.is_none()
            {
                self.cx.error(keyword.span, "this option of a dataclass must be True or False");
            }
        }
        for (index, mut field) in own.into_iter().enumerate().filter(|(_, field)| !field.name.is_empty()) {
            field.is_keyword_only =
                field.flag("kw_only").unwrap_or(index > divider || flag(&options, "kw_only") == Some(true));
            match fields.iter_mut().find(|other| other.name == field.name) {
                Some(inherited) => *inherited = field,
                None => fields.push(field),
            }
        }
        self.declared.classes[class].fields = fields;
    }
}

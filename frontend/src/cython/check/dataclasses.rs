//! A `cdef class` as a dataclass. Its methods are written here as source, since only compiled code reaches every C
//! attribute. What describes its fields comes from a plain dataclass that the standard module makes with the same ones.

use pyrolith_runtime_api::RuntimeFunction;

use super::resolve::is_named;
use super::scopes::Entry;
use super::{Checker, Value};
use crate::cython::syntax::{TypeKind, TypeSyntax};
use crate::cython::types::Type;
use crate::source::{Source, Span};
use crate::tree::{ClassDef, Constant, DictItem, Expr, ExprKind, Identifier, Keyword, Name, NodeId, Stmt, StmtKind};
use crate::visit::{Access, Context, Edit, Rewriter};

pub(super) const MARK: &str = "dataclass";
const FIELD_OPTIONS: &str = "compare default default_factory doc hash init kw_only metadata repr";

#[derive(Clone, Default)]
pub(super) struct Field {
    pub name: Name,
    pub is_init_only: bool,
    /// What the class assigns to it: a default, or a call of `field`.
    given: Option<Expr>,
    is_keyword_only: bool,
    /// A factory that only C can call.
    c_factory: Option<Name>,
}

impl Field {
    pub fn new(name: Name, is_init_only: bool) -> Self {
        Self { name, is_init_only, ..Self::default() }
    }

    fn keywords(&self) -> Option<&[Keyword]> {
        match &self.given.as_ref()?.kind {
            ExprKind::Call { callee, keywords, .. } if is_named(callee, "field") => Some(keywords),
            _ => None,
        }
    }

    fn has(&self, option: &str) -> bool {
        self.keywords().is_some_and(|keywords| keywords.iter().any(|it| it.name == Some(option.into())))
    }

    fn has_default(&self) -> bool {
        self.given.is_some() && (self.keywords().is_none() || self.has("default"))
    }

    fn flag(&self, option: &str) -> Option<bool> {
        flag(self.keywords()?, option)
    }
}

/// Whether a type is `name` or `name[...]`, in any module.
pub(super) fn names_type(ty: &TypeSyntax, name: &str) -> bool {
    match &ty.kind {
        TypeKind::Named(path) => path.ends_with(&[name.into()]),
        TypeKind::Indexed(base, _) | TypeKind::Array(base, _) => names_type(base, name),
        TypeKind::Hint(hint) => {
            is_named(if let ExprKind::Subscript { object, .. } = &hint.kind { object } else { hint }, name)
        }
        _ => false,
    }
}

fn flag(keywords: &[Keyword], option: &str) -> Option<bool> {
    match keywords.iter().find(|it| it.name == Some(option.into()))?.value.kind {
        ExprKind::Constant(Constant::Bool(truth)) => Some(truth),
        _ => None,
    }
}

/// Gives generated code the class's position and new ids, and fills in the names that start with `PYL_`.
struct Adopter {
    span: Span,
    values: Vec<(&'static str, Expr)>,
}

impl Rewriter for Adopter {
    fn stmt(&mut self, cx: &mut Context, stmt: &mut Stmt) -> Edit {
        (stmt.id, stmt.span) = (cx.fresh_id(), self.span);
        match &mut stmt.kind {
            StmtKind::FunctionDef(def) => {
                def.name = cx.identifier(self.span, &def.name.name);
                for parameter in def.parameters.in_frame_order_mut() {
                    (parameter.span, parameter.name) = (self.span, cx.identifier(self.span, &parameter.name.name));
                }
            }
            StmtKind::If { branches, .. } => branches.iter_mut().for_each(|branch| branch.start = self.span.start),
            _ => {}
        }
        self.walk_stmt(cx, stmt);
        Edit::Keep
    }

    fn expr(&mut self, cx: &mut Context, expr: &mut Expr) {
        if let ExprKind::Name(name) = expr.kind
            && let Some((_, value)) = self.values.iter().find(|(own, _)| name.name.strip_prefix("PYL_") == Some(own))
        {
            return *expr = value.clone();
        }
        self.place(cx, expr);
        self.walk_expr(cx, expr);
    }

    fn target(&mut self, cx: &mut Context, target: &mut Expr, access: Access) {
        self.place(cx, target);
        self.walk_target(cx, target, access);
    }

    fn identifier(&mut self, cx: &mut Context, identifier: &mut Identifier, _: Access) {
        *identifier = cx.identifier(self.span, &identifier.name);
    }
}

impl Adopter {
    fn place(&self, cx: &Context, expr: &mut Expr) {
        (expr.id, expr.span) = (cx.fresh_id(), self.span);
        if let ExprKind::Attribute { name_span, .. } = &mut expr.kind {
            *name_span = self.span;
        }
    }
}

impl Checker<'_, '_> {
    fn dataclass_options(&self, definition: NodeId) -> Option<&[Keyword]> {
        Some(if let ExprKind::Call { keywords, .. } = &self.mark(definition, MARK)?[0].kind { keywords } else { &[] })
    }

    /// Gives nothing unless it is a dataclass.
    pub(super) fn is_frozen(&self, definition: NodeId) -> Option<bool> {
        Some(flag(self.dataclass_options(definition)?, "frozen") == Some(true))
    }

    /// Follows the declarations of the class's members, and puts the fields of its base before its own.
    pub(super) fn declare_fields(&mut self, class: usize, def: &ClassDef) {
        let Some(options) = self.dataclass_options(def.name.id).map(<[_]>::to_vec) else { return };
        let mut own = std::mem::take(&mut self.tables.classes[class].fields);
        let mut fields =
            self.tables.classes[class].base.map(|base| self.tables.classes[base].fields.clone()).unwrap_or_default();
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
        self.tables.classes[class].fields = fields;
    }

    /// Replaces the defaults in the body of a dataclass by its description and its methods.
    pub(super) fn expand_dataclass(&mut self, class: usize, def: &mut ClassDef) {
        let Some(options) = self.dataclass_options(def.name.id).map(<[_]>::to_vec) else { return };
        let fields = self.tables.classes[class].fields.clone();
        let mut given = Vec::new();
        def.body.retain(|stmt| match &stmt.kind {
            StmtKind::Assign { targets, value }
                if let ExprKind::Name(name) = targets[0].kind
                    && let Some(field) = fields.iter().find(|it| it.name == name.name) =>
            {
                given.push(DictItem {
                    key: Some(self.string(&name.name)),
                    value: field.given.clone().unwrap_or_else(|| (**value).clone()),
                });
                false
            }
            _ => true,
        });
        let inherited = self.tables.classes[class].base.map(|base| self.tables.classes[base].fields.len()).unwrap_or(0);
        let mut described = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let is_own = index >= inherited || self.syntax_declares(def, field.name);
            let ty = self.find_attribute(class, field.name).map_or(Type::Object, |attribute| attribute.ty);
            let annotation = if field.is_init_only {
                self.imported("dataclasses", "InitVar")
            } else {
                self.string(&self.spell(&ty, "", &|ty| self.base_name(ty)))
            };
            let parts = vec![
                self.string(&field.name),
                self.embed(Value::object(annotation)),
                self.constant(Constant::Bool(field.is_keyword_only)),
            ];
            described.extend(is_own.then(|| self.node(ExprKind::Tuple(parts))));
        }
        let options_dict =
            options.iter().map(|it| DictItem { key: it.name.map(|name| self.string(&name)), value: it.value.clone() });
        let mut values = vec![
            ("options", self.node(ExprKind::Dict(options_dict.collect()))),
            ("given", self.node(ExprKind::Dict(given))),
            ("fields", self.node(ExprKind::Tuple(described))),
        ];
        let own_type = self.load(super::expressions::Meaning::Type(Type::Class(class)));
        let checked = [
            ("class", own_type),
            ("other", Value { expr: self.name("other"), ty: Type::Class(class) }),
            ("describe", Value::object(self.object_call(RuntimeFunction::CDataclassDescriber, []))),
            ("factory", Value::object(self.imported("dataclasses", "_HAS_DEFAULT_FACTORY"))),
            ("guard", Value::object(self.imported("reprlib", "recursive_repr"))),
            ("hash", Value::object(self.imported("builtins", "hash"))),
            ("repr", Value::object(self.imported("builtins", "repr"))),
            ("unknown", Value::object(self.imported("builtins", "NotImplemented"))),
        ];
        values.extend(checked.map(|(name, value)| (name, self.embed(value))));
        let binds =
            |name: &str| self.ancestors(class).any(|it| self.tables.classes[it].python_names.contains(&name.into()));
        let text = methods(&fields, &options, &self.tables.classes[class].python_names, binds("__post_init__"));
        let (mut module, faults) = crate::parser::parse(&Source::new(text), self.cx.version);
        if !faults.is_empty() {
            return self.report("a field without a default follows one with a default");
        }
        Adopter { span: self.span, values }.visit_body(self.cx, &mut module.body);
        def.body.extend(module.body);
    }

    fn syntax_declares(&self, def: &ClassDef, name: Name) -> bool {
        let declarations = def.body.iter().filter_map(|stmt| self.syntax.declarations.get(&stmt.id));
        declarations.into_iter().any(|it| matches!(it, crate::cython::syntax::Declaration::Variables(_, all) if all.iter().any(|it| it.name.name == name)))
    }
}

fn methods(fields: &[Field], options: &[Keyword], defined: &[Name], has_post_init: bool) -> String {
    let is_on = |option, default| flag(options, option).unwrap_or(default);
    let lacks = |name: &str| !defined.contains(&name.into());
    let stored = || fields.iter().filter(|field| !field.is_init_only);
    let is_compared = |field: &&Field| field.flag("compare") != Some(false);
    let tuple = |owner: &str, chosen: &[&Field]| {
        format!("({})", String::from_iter(chosen.iter().map(|it| format!("{owner}.{}, ", it.name))))
    };
    let mut text = String::from(
        "__dataclass_fields__, __dataclass_params__, __match_args__ = PYL_describe(PYL_class, PYL_fields, PYL_given, PYL_options)\n",
    );
    if !is_on("match_args", true) || !lacks("__match_args__") {
        text = text.replace(", __match_args__ =", " =").replace('\n', "[:2]\n");
    }
    if is_on("init", true) && lacks("__init__") {
        text += &initializer(fields, has_post_init);
    }
    if is_on("repr", true) && lacks("__repr__") {
        let shown = stored().filter(|field| field.flag("repr") != Some(false));
        let parts: Vec<String> = shown.map(|it| format!("'{0}=' + PYL_repr(self.{0}), ", it.name)).collect();
        text += &format!(
            "@PYL_guard()\ndef __repr__(self): return self.__class__.__qualname__ + '(' + ', '.join([{}]) + ')'\n",
            parts.concat()
        );
    }
    let compared: Vec<&Field> = stored().filter(is_compared).collect();
    for (name, symbol) in [("eq", "=="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")] {
        if (if name == "eq" { is_on("eq", true) } else { is_on("order", false) }) && lacks(&format!("__{name}__")) {
            let test = match name {
                "eq" => {
                    String::from_iter(compared.iter().map(|it| format!("self.{0} == PYL_other.{0} and ", it.name)))
                        + "True"
                }
                _ => format!("{} {symbol} {}", tuple("self", &compared), tuple("PYL_other", &compared)),
            };
            text += &format!(
                "def __{name}__(self, other): return ({test}) if other.__class__ is self.__class__ else PYL_unknown\n"
            );
        }
    }
    if (is_on("unsafe_hash", false) || is_on("eq", true) && is_on("frozen", false)) && lacks("__hash__") {
        let hashed: Vec<&Field> = stored().filter(|field| field.flag("hash").unwrap_or(is_compared(field))).collect();
        text += &format!("def __hash__(self): return PYL_hash({})\n", tuple("self", &hashed));
    }
    text
}

fn initializer(fields: &[Field], has_post_init: bool) -> String {
    let own = if fields.iter().any(|field| field.name == "self") { "__dataclass_self__" } else { "self" };
    let (mut positional, mut keyword_only, mut body) = (String::new(), String::new(), String::new());
    for field in fields {
        let (name, is_passed) = (field.name, field.flag("init") != Some(false));
        let description = format!("__dataclass_fields__['{name}']");
        let made = format!("PYL_class.{description}.default_factory()");
        let (default, value) = match (field.has("default_factory"), field.has_default()) {
            _ if let Some(factory) = field.c_factory => (String::new(), Some(format!("{factory}()"))),
            (true, _) if is_passed => {
                ("=PYL_factory".into(), Some(format!("{made} if {name} is PYL_factory else {name}")))
            }
            (true, _) => (String::new(), Some(made)),
            (_, true) if is_passed => (format!("={description}.default"), Some(name.to_string())),
            (_, true) => (String::new(), Some(format!("PYL_class.{description}.default"))),
            _ => (String::new(), is_passed.then(|| name.to_string())),
        };
        if is_passed {
            *(if field.is_keyword_only { &mut keyword_only } else { &mut positional }) += &format!(", {name}{default}");
        }
        body.extend(value.filter(|_| !field.is_init_only).map(|value| format!("    {own}.{name} = {value}\n")));
    }
    if has_post_init {
        let passed: String =
            fields.iter().filter(|field| field.is_init_only).map(|field| format!("{}, ", field.name)).collect();
        body += &format!("    {own}.__post_init__({passed})\n");
    }
    let star = if keyword_only.is_empty() { "" } else { ", *" };
    format!("def __init__({own}{positional}{star}{keyword_only}):\n{body}    pass\n")
}

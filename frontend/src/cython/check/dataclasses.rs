//! The methods of a `cdef class` that is a dataclass. They are built here as trees, since only compiled code reaches
//! every C attribute. What describes its fields comes from a plain dataclass that the standard module makes.

use pyrolith_runtime_api::RuntimeFunction;

use super::{BodyChecker, Value};
use crate::cython::declare::dataclasses::{Field, flag};
use crate::cython::syntax::Declaration;
use crate::cython::types::{ClassId, Type};
use crate::tree::{
    ClassDef, CompareOp, Constant, DictItem, Expr, ExprKind, FunctionDef, Keyword, LogicalOp, Name, Stmt, StmtKind,
};

/// Unlike `__dataclass_fields__`, it has the private ones too.
const FIELDS: &str = "__pyrolith_fields__";
const ORDERINGS: [(&str, CompareOp); 4] = [
    ("__lt__", CompareOp::Less),
    ("__le__", CompareOp::LessOrEqual),
    ("__gt__", CompareOp::Greater),
    ("__ge__", CompareOp::GreaterOrEqual),
];

impl BodyChecker<'_, '_> {
    /// Replaces the defaults in the body of a dataclass by its description and its methods.
    pub(super) fn expand_dataclass(&mut self, class: ClassId, def: &mut ClassDef) {
        let Some(options) = self.dataclass_options(def.name.id).map(<[_]>::to_vec) else { return };
        let declared = self.declared.classes[class].clone();
        let description = self.describe_fields(class, def, &options);
        def.body.push(description);
        let is_on = |option, default| flag(&options, option).unwrap_or(default);
        let stored: Vec<&Field> = declared.fields.iter().filter(|field| !field.is_init_only).collect();
        let chosen = |is_chosen: &dyn Fn(&Field) -> bool| {
            stored.iter().filter(|it| is_chosen(it)).map(|it| it.name).collect::<Vec<_>>()
        };
        let is_compared = |field: &Field| field.flag("compare") != Some(false);
        let compared = chosen(&is_compared);
        let mut methods = Vec::new();
        if is_on("init", true) && !declared.binds("__init__") {
            methods.push(self.initializer(class, &declared.fields));
        }
        methods.extend(
            is_on("repr", true).then(|| self.representation(&chosen(&|field| field.flag("repr") != Some(false)))),
        );
        methods.extend(is_on("eq", true).then(|| self.comparison_method(class, "__eq__", CompareOp::Equal, &compared)));
        for (name, op) in ORDERINGS.into_iter().filter(|_| is_on("order", false)) {
            methods.push(self.comparison_method(class, name, op, &compared));
        }
        if is_on("unsafe_hash", false) || is_on("eq", true) && is_on("frozen", false) {
            let hashed = self
                .field_tuple(&self.name("self"), &chosen(&|field| field.flag("hash").unwrap_or(is_compared(field))));
            methods.push(self.plain_def(
                "__hash__",
                &["self".into()],
                vec![self.cx.give_back(self.call_of(self.imported("builtins", "hash"), [hashed]))],
            ));
        }
        def.body.extend(
            methods
                .into_iter()
                .filter(|method| !declared.binds(&method.name.name))
                .map(|method| self.def_statement(method)),
        );
    }

    /// The statement that binds what the standard module's functions look for.
    fn describe_fields(&mut self, class: ClassId, def: &mut ClassDef, options: &[Keyword]) -> Stmt {
        let declared = self.declared.classes[class].clone();
        let mut given = Vec::new();
        def.body.retain(|stmt| {
            let StmtKind::Assign { targets, value } = &stmt.kind else { return true };
            let field = declared
                .fields
                .iter()
                .find(|it| matches!(targets[0].kind, ExprKind::Name(name) if name.name == it.name));
            given.extend(field.map(|it| DictItem {
                key: Some(self.string(&it.name)),
                value: it.given.clone().unwrap_or_else(|| (**value).clone()),
            }));
            field.is_none()
        });
        let inherited = self.declared.inherited_fields(class).len();
        let declares = |name: Name| {
            let mut declarations = def.body.iter().filter_map(|stmt| self.syntax.declarations.get(&stmt.id));
            declarations
                .any(|it| matches!(it, Declaration::Variables(_, all) if all.iter().any(|it| it.name.name == name)))
        };
        let own =
            declared.fields.iter().enumerate().filter(|(index, field)| *index >= inherited || declares(field.name));
        let describe = |(_, field): (usize, &Field)| {
            let annotation = if field.is_init_only {
                self.imported("dataclasses", "InitVar")
            } else {
                self.string(&field.type_text)
            };
            let flags = [field.is_keyword_only, field.is_private].map(|it| self.constant(Constant::Bool(it)));
            self.node(ExprKind::Tuple([vec![self.string(&field.name), annotation], flags.into()].concat()))
        };
        let options_dict =
            options.iter().map(|it| DictItem { key: it.name.map(|name| self.string(&name)), value: it.value.clone() });
        let parts = [
            ExprKind::Tuple(own.map(describe).collect()),
            ExprKind::Dict(given),
            ExprKind::Dict(options_dict.collect()),
        ]
        .map(|it| self.node(it));
        let describer = self.runtime(RuntimeFunction::CDataclassDescriber, Type::Object, []);
        let described = self.call_of(describer, [vec![self.type_object(&Type::Class(class))], parts.into()].concat());
        let mut targets = Vec::from(
            [FIELDS, "__dataclass_fields__", "__dataclass_params__", "__match_args__"].map(|it| self.name(it)),
        );
        let wants_match_args = flag(options, "match_args") != Some(false) && !declared.binds("__match_args__");
        targets.truncate(3 + usize::from(wants_match_args));
        let upper = Some(Box::new(self.cx.integer(self.span, targets.len() as u32)));
        let kept = self.item_of(described, self.node(ExprKind::Slice { lower: None, upper, step: None }));
        self.cx.assign(self.span, self.node(ExprKind::Tuple(targets)), kept)
    }

    fn field_tuple(&self, owner: &Expr, names: &[Name]) -> Expr {
        self.node(ExprKind::Tuple(names.iter().map(|name| self.attribute_of(owner.clone(), name)).collect()))
    }

    fn compared(&self, left: Expr, op: CompareOp, right: Expr) -> Expr {
        self.node(ExprKind::Compare { left: Box::new(left), rest: vec![(op, right)] })
    }

    fn either(&self, test: Expr, body: Expr, orelse: Expr) -> Expr {
        self.node(ExprKind::Conditional { test: Box::new(test), body: Box::new(body), orelse: Box::new(orelse) })
    }

    fn representation(&self, names: &[Name]) -> FunctionDef {
        let shown = |value, conversion| {
            self.node(ExprKind::Field(Box::new(crate::tree::Field {
                value,
                conversion,
                format_spec: None,
                text: None,
            })))
        };
        let mut parts = vec![
            shown(self.attribute_of(self.attribute_of(self.name("self"), "__class__"), "__qualname__"), None),
            self.string("("),
        ];
        for (index, name) in names.iter().enumerate() {
            parts.extend([
                self.string(&format!("{}{name}=", if index == 0 { "" } else { ", " })),
                shown(self.attribute_of(self.name("self"), name), Some(b'r')),
            ]);
        }
        parts.push(self.string(")"));
        let def = self.plain_def(
            "__repr__",
            &["self".into()],
            vec![self.cx.give_back(self.node(ExprKind::Formatted(parts)))],
        );
        FunctionDef { decorators: vec![self.call_of(self.imported("reprlib", "recursive_repr"), [])], ..def }
    }

    fn comparison_method(&mut self, class: ClassId, name: &str, op: CompareOp, fields: &[Name]) -> FunctionDef {
        let (own, other) = (self.name("self"), self.embed(Value { expr: self.name("other"), ty: Type::Class(class) }));
        let outcome = if op == CompareOp::Equal {
            let equal = |name: &Name| {
                self.compared(self.attribute_of(own.clone(), name), op, self.attribute_of(other.clone(), name))
            };
            self.node(ExprKind::Logical {
                op: LogicalOp::And,
                values: fields.iter().map(equal).chain([self.constant(Constant::Bool(true))]).collect(),
            })
        } else {
            self.compared(self.field_tuple(&own, fields), op, self.field_tuple(&other, fields))
        };
        let is_alike = self.compared(
            self.attribute_of(self.name("other"), "__class__"),
            CompareOp::Is,
            self.attribute_of(own, "__class__"),
        );
        let result = self.either(is_alike, outcome, self.imported("builtins", "NotImplemented"));
        self.plain_def(name, &["self".into(), "other".into()], vec![self.cx.give_back(result)])
    }

    fn initializer(&mut self, class: ClassId, fields: &[Field]) -> FunctionDef {
        let own: Name =
            if fields.iter().any(|field| field.name == "self") { "__dataclass_self__" } else { "self" }.into();
        let mut def = self.plain_def("__init__", &[own], vec![self.stmt(StmtKind::Pass)]);
        for field in fields {
            let (name, is_passed) = (field.name, field.flag("init") != Some(false));
            let option = |fields: Expr, option| self.attribute_of(self.item_of(fields, self.string(&name)), option);
            let of_class = |name| option(self.attribute_of(self.type_object(&Type::Class(class)), FIELDS), name);
            let (made, factory) =
                (self.call_of(of_class("default_factory"), []), self.imported("dataclasses", "_HAS_DEFAULT_FACTORY"));
            let (default, value) = match (field.has("default_factory"), field.has_default()) {
                _ if let Some(factory) = field.c_factory => (None, Some(self.call_of(self.name(&factory), []))),
                (true, _) if is_passed => (
                    Some(factory.clone()),
                    Some(self.either(self.compared(self.name(&name), CompareOp::Is, factory), made, self.name(&name))),
                ),
                (true, _) => (None, Some(made)),
                (_, true) if is_passed => (Some(option(self.name(FIELDS), "default")), Some(self.name(&name))),
                (_, true) => (None, Some(of_class("default"))),
                _ => (None, is_passed.then(|| self.name(&name))),
            };
            def.body.extend(
                value
                    .filter(|_| !field.is_init_only)
                    .map(|value| self.cx.assign(self.span, self.attribute_of(self.name(&own), &name), value)),
            );
            let parameters =
                if field.is_keyword_only { &mut def.parameters.keyword_only } else { &mut def.parameters.positional };
            if is_passed
                && !field.is_keyword_only
                && default.is_none()
                && parameters.iter().any(|it| it.default.is_some())
            {
                self.report("a field without a default follows one with a default");
            }
            parameters.extend(is_passed.then(|| self.parameter(name, default)));
        }
        if self.declared.ancestors(class).any(|it| self.declared.classes[it].binds("__post_init__")) {
            let passed: Vec<Expr> =
                fields.iter().filter(|field| field.is_init_only).map(|field| self.name(&field.name)).collect();
            def.body.push(self.cx.evaluate(self.call_of(self.attribute_of(self.name(&own), "__post_init__"), passed)));
        }
        def
    }
}

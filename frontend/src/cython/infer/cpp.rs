//! The types of the expressions that involve C++. Each function gives nothing for any other expression.

use super::expressions::Typer;
use crate::cython::declare::cpp::{Actual, Overload};
use crate::cython::declare::{Entry, Reading};
use crate::cython::expressions::{form, index_items};
use crate::cython::syntax::Form;
use crate::cython::types::Type;
use crate::tree::{Constant, Expr, ExprKind, Keyword, Name};

impl Typer<'_, '_, '_> {
    fn actual(&mut self, expr: &Expr) -> Actual {
        let is_literal =
            matches!(expr.kind, ExprKind::Constant(Constant::Int(_) | Constant::Bytes(_) | Constant::Str { .. }));
        Actual { ty: self.value(expr), is_literal }
    }

    pub(super) fn cpp_operator(&mut self, symbol: &str, operands: &[&Type]) -> Option<Type> {
        operands.iter().any(|it| self.declarer.declared.is_cpp_class(it)).then_some(())?;
        if operands.contains(&&Type::Error) {
            return Some(Type::Error);
        }
        let chosen =
            self.declarer.choose_operator(symbol, &operands.iter().map(|it| Actual::of(it)).collect::<Vec<_>>());
        Some(chosen.map_or(Type::Object, |it| it.result.plain().clone()))
    }

    pub(super) fn cpp_negation(&mut self, operand: &Expr) -> Option<Type> {
        self.declarer.shim.is_cpp().then_some(())?;
        let ty = self.value(operand);
        self.cpp_operator("!", &[&ty]).filter(|it| *it != Type::Object)
    }

    /// A call of a function of `cython.operator`.
    pub(super) fn cpp_operation(&mut self, name: &str, arguments: &[Expr]) -> Option<Type> {
        let name = name.strip_prefix("operator.")?;
        let types: Vec<Type> = arguments.iter().map(|it| self.value(it)).collect();
        let int = Type::number("int");
        match (name, &types[..]) {
            ("typeid", _) => Some(self.declarer.type_info()),
            ("comma", [left, right]) if let Some(result) = self.cpp_operator(",", &[left, right]) => Some(result),
            ("comma", [.., last]) => Some(last.clone()),
            ("preincrement", [object]) => self.cpp_operator("++", &[object]),
            ("predecrement", [object]) => self.cpp_operator("--", &[object]),
            ("postincrement", [object]) => self.cpp_operator("++", &[object, &int]),
            ("postdecrement", [object]) => self.cpp_operator("--", &[object, &int]),
            _ => None,
        }
    }

    pub(super) fn cpp_member(&mut self, whole: &Type, name: Name) -> Option<Type> {
        let class = self.declarer.declared.cpp_class(whole)?;
        Some(self.declarer.data_member(class, name).map_or(Type::Object, |it| it.1.plain().clone()))
    }

    /// The class that an expression names.
    fn class_named(&mut self, expr: &Expr) -> Option<Type> {
        let mut root = expr;
        while let ExprKind::Subscript { object, .. } | ExprKind::Attribute { object, .. } = &root.kind {
            root = object;
        }
        let ExprKind::Name(name) = root.kind else { return None };
        matches!(self.declarer.lookup(name.name)?, Entry::Type(_) | Entry::Module(_)).then_some(())?;
        self.declarer.type_of_expression(expr, Reading::Mixed).filter(|it| self.declarer.declared.is_cpp_class(it))
    }

    pub(super) fn static_member(&mut self, object: &Expr, name: Name) -> Option<Entry> {
        self.declarer.shim.is_cpp().then_some(())?;
        let owner = match &object.kind {
            ExprKind::Attribute { object, name, .. }
                if let Some(Entry::Type(nested @ Type::Number(_))) = self.static_member(object, *name) =>
            {
                nested
            }
            _ => self.class_named(object)?,
        };
        self.declarer.static_member(&owner, name)
    }

    /// An empty list stands for those of an object whose type is not known yet.
    fn overloads(&mut self, callee: &Expr) -> Option<Vec<Overload>> {
        match (self.declarer.entry_of(callee), &callee.kind) {
            (Some(Entry::Overloads(all)), _) => Some(all.to_vec()),
            (None, ExprKind::Attribute { object, name, .. }) => {
                if let Some(Entry::Overloads(all)) = self.static_member(object, *name) {
                    return Some(all.to_vec());
                }
                let whole = Some(self.value(object)).filter(|it| *it != Type::Error);
                let Some(whole) = whole else { return Some(Vec::new()) };
                let class = self.declarer.declared.cpp_class(whole.item().unwrap_or(&whole))?;
                Some(self.declarer.methods(class, *name)).filter(|it| !it.is_empty())
            }
            _ => None,
        }
    }

    pub(super) fn cpp_call(&mut self, callee: &Expr, arguments: &[Expr], keywords: &[Keyword]) -> Option<Type> {
        self.declarer.shim.is_cpp().then_some(())?;
        if let Some((Form::New, [class])) = form(callee) {
            return Some(self.declarer.required_type(class).pointer());
        }
        if let Some(class) = self.class_named(callee) {
            return Some(class);
        }
        let (all, explicit) = match &callee.kind {
            ExprKind::Subscript { object, index } if let Some(all) = self.overloads(object) => {
                let types = index_items(index).iter().map(|it| self.declarer.type_of_expression(it, Reading::C));
                (all, types.collect::<Option<Vec<_>>>()?)
            }
            _ if let Some(all) = self.overloads(callee) => (all, Vec::new()),
            ExprKind::Name(_) => {
                let class = self.value(callee);
                let class = self.declarer.declared.cpp_class(&class)?;
                (self.declarer.methods(class, "operator()".into()), Vec::new())
            }
            ExprKind::Subscript { .. }
                if let ty = self.value(callee)
                    && let Some(class) = self.declarer.declared.cpp_class(&ty) =>
            {
                (self.declarer.methods(class, "operator()".into()), Vec::new())
            }
            _ => return None,
        };
        let given: Vec<Actual> =
            arguments.iter().chain(keywords.iter().map(|it| &it.value)).map(|it| self.actual(it)).collect();
        if all.is_empty() || given.iter().any(|it| it.ty == Type::Error) {
            return Some(Type::Error);
        }
        Some(
            self.declarer.choose_overload(&all, &explicit, &given).map_or(Type::Object, |it| it.result.plain().clone()),
        )
    }
}

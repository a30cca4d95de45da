//! Fused types: their specialisations, and the choice among those at compile time and at run time.

use std::rc::Rc;

use pyrolith_runtime_api::RuntimeFunction;

use super::expressions::Meaning;
use super::resolve::dotted;
use super::scopes::Entry;
use super::{Checker, Value};
use crate::cython::types::assignability::pointer_fits;
use crate::cython::types::{Flavor, Order, Parameter, Signature, Type, View};
use crate::tree::{CompareOp, Constant, Expr, ExprKind, FunctionDef, Keyword, Stmt, StmtKind};

const MOST_SPECIALIZATIONS: usize = 1000;

/// What each fused type stands for, by its index.
pub(super) type Specialization = Vec<(usize, Type)>;

fn substitute(ty: &Type, chosen: &[(usize, Type)]) -> Type {
    let inner = |item: &Type| Rc::new(substitute(item, chosen));
    let view = |view: &View| Rc::new(View { item: substitute(&view.item, chosen), ..*view });
    match ty {
        Type::Fused(index) => chosen.iter().find(|(other, _)| other == index).map_or(ty, |(_, ty)| ty).clone(),
        Type::Pointer(item) => Type::Pointer(inner(item)),
        Type::Const(item) => Type::Const(inner(item)),
        Type::Array(item, count) => Type::Array(inner(item), *count),
        Type::Tuple(items) => Type::Tuple(items.iter().map(|item| substitute(item, chosen)).collect()),
        Type::View(own) => Type::View(view(own)),
        Type::Buffer(base, own) => Type::Buffer(base.clone(), view(own)),
        Type::Function(signature) => {
            let parameters = signature
                .parameters
                .iter()
                .map(|it| Parameter { name: it.name, ty: substitute(&it.ty, chosen) })
                .collect();
            Type::Function(Rc::new(Signature {
                parameters,
                result: substitute(&signature.result, chosen),
                ..**signature
            }))
        }
        _ => ty.clone(),
    }
}

fn index_items(index: &Expr) -> &[Expr] {
    if let ExprKind::Tuple(items) = &index.kind { items } else { std::slice::from_ref(index) }
}

impl Checker<'_, '_> {
    pub(super) fn specialized(&self, ty: Type) -> Type {
        if self.specialization.is_empty() { ty } else { substitute(&ty, &self.specialization) }
    }

    /// In the order in which they first stand.
    pub(super) fn fused_in(&self, types: &[Type]) -> Vec<usize> {
        let mut found = Vec::new();
        for ty in types {
            ty.walk(&mut |part| {
                if let Type::Fused(index) = part
                    && !found.contains(index)
                {
                    found.push(*index);
                }
            });
        }
        found
    }

    pub(super) fn specializations(&mut self, types: &[Type]) -> Vec<Specialization> {
        let mut all = vec![self.specialization.clone()];
        for fused in self.fused_in(types) {
            let members = &self.tables.fused[fused].1;
            if all.len() * members.len() > MOST_SPECIALIZATIONS {
                self.report(format!("this has more than {MOST_SPECIALIZATIONS} specialisations"));
                all.truncate(1);
            }
            let members = &self.tables.fused[fused].1;
            all = all
                .iter()
                .flat_map(|first| members.iter().map(move |ty| [&first[..], &[(fused, ty.clone())]].concat()))
                .collect();
        }
        all
    }

    pub(super) fn instances_of(&mut self, ty: &Type) -> Vec<Type> {
        self.specializations(std::slice::from_ref(ty)).iter().map(|chosen| substitute(ty, chosen)).collect()
    }

    pub(super) fn each_specialization<T>(
        &mut self,
        types: &[Type],
        mut work: impl FnMut(&mut Self) -> T,
    ) -> Vec<(Specialization, T)> {
        let outer = self.specialization.clone();
        let mut results = Vec::new();
        for chosen in self.specializations(types) {
            self.specialization = chosen;
            let result = work(self);
            results.push((std::mem::replace(&mut self.specialization, outer.clone()).split_off(outer.len()), result));
        }
        results
    }

    pub(super) fn is_fused(&self, function: usize) -> bool {
        !self.tables.functions[function].specialization.is_empty()
    }

    fn key_of(&self, ty: &Type) -> String {
        self.spell(ty, "", &|ty| self.base_name(ty))
    }

    /// What names a specialisation in `__signatures__`.
    pub(super) fn signature_key(&self, chosen: &[(usize, Type)]) -> String {
        chosen.iter().map(|(_, ty)| self.key_of(ty)).collect::<Vec<_>>().join("|")
    }

    /// An index that names C types, as the key of a specialisation.
    pub(super) fn signature_index(&mut self, index: &Expr) -> Option<Value> {
        let is_variable =
            |this: &mut Self, item: &Expr| dotted(item).is_some_and(|path| this.is_variable_name(path[0]));
        let is_candidate =
            |item: &Expr| !matches!(item.kind, ExprKind::Constant(_) | ExprKind::Tuple(_) | ExprKind::Call { .. });
        let mut types = Vec::new();
        for item in index_items(index) {
            let mut base = item;
            while let ExprKind::Subscript { object, .. } = &base.kind {
                base = object;
            }
            if !is_candidate(item) || is_variable(self, base) {
                return None;
            }
            types.push((0, self.type_of_expression(item, false)?));
        }
        let is_c = |ty: &Type| !ty.is_object() && self.enum_class(ty).is_none() || matches!(ty, Type::View(_));
        types
            .iter()
            .any(|(_, ty)| is_c(ty))
            .then(|| self.literal(Constant::string(self.signature_key(&types).as_str().into())))
    }

    pub(super) fn indexed_function(&mut self, functions: &[usize], index: &Expr) -> Option<Rc<[usize]>> {
        let types: Vec<Type> =
            index_items(index).iter().map(|item| self.type_of_expression(item, true)).collect::<Option<_>>()?;
        let fits = |&&function: &&usize| {
            let chosen = &self.tables.functions[function].specialization;
            chosen.len() == types.len() && chosen.iter().zip(&types).all(|((_, own), ty)| own.is_same(ty))
        };
        let found = functions.iter().find(fits).copied();
        if found.is_none() {
            self.cx.error(index.span, "no specialisation has these types");
        }
        Some([found.unwrap_or(functions[0])].into())
    }

    /// The specialisation that a function pointer of this type can lead to.
    pub(super) fn pick_for_pointer(&mut self, meaning: Meaning, pointer: &Type) -> Meaning {
        let Meaning::Function(functions, None) = &meaning else { return meaning };
        let fits =
            |&&index: &&usize| pointer_fits(&Type::Function(self.tables.functions[index].signature.clone()), pointer);
        functions.iter().find(fits).map_or_else(
            || Meaning::Function(functions.clone(), None),
            |&index| Meaning::Function([index].into(), None),
        )
    }

    /// How far an argument is from a parameter's type, or `None` if it does not convert at compile time.
    fn distance(&self, argument: &Value, ty: &Type) -> Option<u32> {
        let ty = ty.plain();
        let view_fits =
            |given: &View, wanted: &View| given.item.is_same(&wanted.item) && given.dimensions == wanted.dimensions;
        Some(match (&argument.ty, ty) {
            (Type::Error, _) => 0,
            (given, _)
                if given.is_same(ty) && !(argument.literal().is_some() && ty.is_object() && !given.is_object()) =>
            {
                0
            }
            (Type::Number(given) | Type::Wide(given), Type::Number(wanted) | Type::Wide(wanted))
                if given.is_float() == wanted.is_float() =>
            {
                let is_lossy = wanted.size < given.size || wanted.kind != given.kind || wanted.flavor == Flavor::Truth;
                1 + u32::from(given.rank.abs_diff(wanted.rank)) + if is_lossy { 20 } else { 0 }
            }
            (Type::Number(given), Type::Number(wanted)) if !given.is_float() => 60 - u32::from(wanted.rank),
            (Type::Number(_) | Type::Complex(_), Type::Complex(part)) => 80 - u32::from(part.rank),
            (Type::View(given) | Type::Buffer(_, given), Type::View(wanted) | Type::Buffer(_, wanted)) => {
                (view_fits(given, wanted) && (wanted.order == Order::Strided || wanted.order == given.order))
                    .then_some(1)?
            }
            (Type::Class(given), Type::Class(wanted)) => self.ancestors(*given).position(|it| it == *wanted)? as u32,
            (given, Type::Pointer(_)) if pointer_fits(given, ty) => {
                1 + u32::from(given.item().zip(ty.item()).is_none_or(|(a, b)| !a.plain().is_same(b.plain())))
            }
            (Type::Array(given, _), Type::View(wanted)) if given.is_same(&wanted.item) => 2,
            (Type::Builtin(_), Type::Pointer(_))
                if ty.is_c_string() && super::objects::string_kind(&argument.ty).is_some() =>
            {
                50
            }
            (_, Type::Object) => 100,
            (_, _) if argument.is_none() && ty.is_object() => 100,
            _ => return None,
        })
    }

    pub(super) fn select_function(
        &mut self,
        functions: &[usize],
        has_receiver: bool,
        arguments: &[Expr],
        keywords: &[Keyword],
    ) -> Option<usize> {
        if let [only] = functions {
            return Some(*only);
        }
        let first = self.tables.functions[functions[0]].clone();
        let named = keywords.iter().filter_map(|it| {
            Some((first.signature.parameters.iter().position(|own| Some(own.name) == it.name)?, &it.value))
        });
        let mut given = Vec::new();
        for (index, argument) in (usize::from(has_receiver)..).zip(arguments).chain(named) {
            if first.general_types.get(index).is_some_and(|ty| !self.fused_in(std::slice::from_ref(ty)).is_empty()) {
                given.push((index, self.value(argument.clone())));
            }
        }
        // An object says nothing of its type until run time.
        if first.signature.is_cpdef && given.iter().any(|(_, value)| value.ty == Type::Object) {
            return None;
        }
        let total = |&function: &usize| {
            let parameters = &self.tables.functions[function].signature.parameters;
            let distances: Option<Vec<u32>> =
                given.iter().map(|(index, value)| self.distance(value, &parameters[*index].ty)).collect();
            Some((distances?.into_iter().sum::<u32>(), function))
        };
        functions.iter().filter_map(total).min().map(|(_, function)| function)
    }

    /// `T is int` or `T in other`, where one side names a fused type. The result ignores a `not`.
    pub(super) fn type_test(&mut self, left: &Expr, op: CompareOp, right: &Expr) -> Option<bool> {
        let mut names_fused = |side: &Expr| match dotted(side).and_then(|path| self.entry_at_path(&path)) {
            Some(Entry::Type(ty)) => !self.fused_in(&[ty]).is_empty(),
            Some(Entry::Cython(path)) => {
                matches!(path.as_str(), "cython.integral" | "cython.floating" | "cython.numeric")
            }
            _ => false,
        };
        if !names_fused(left) && !names_fused(right) {
            return None;
        }
        let given = self.type_of_expression(left, true)?;
        if matches!(op, CompareOp::In | CompareOp::NotIn) {
            let outer = std::mem::take(&mut self.specialization);
            let types: Option<Vec<Type>> =
                index_items(right).iter().map(|item| self.type_of_expression(item, true)).collect();
            let members: Option<Vec<Type>> =
                types.map(|types| types.iter().flat_map(|ty| self.instances_of(ty)).collect());
            self.specialization = outer;
            return Some(members?.iter().any(|member| member.is_same(&given)));
        }
        let other = self.type_of_expression(right, true)?;
        if !self.fused_in(&[given.clone(), other.clone()]).is_empty() {
            self.report("this fused type is not specialised here");
        }
        Some(given.is_same(&other))
    }

    /// What the runtime matches an argument against: a letter, a rank, and the type or the items' description.
    fn matcher(&mut self, ty: &Type) -> Expr {
        let none = self.none();
        let (kind, rank, detail) = match ty.plain() {
            Type::Number(number) if number.flavor == Flavor::Truth => (b'?', 0, none),
            Type::Number(number) | Type::Wide(number) => (
                if number.is_float() { b'f' } else { b'i' },
                2 * u32::from(number.rank) + u32::from(number.is_signed()),
                none,
            ),
            Type::Complex(part) => (b'c', part.rank.into(), none),
            Type::View(view) | Type::Buffer(_, view) => {
                let description = self.describe(&view.item).unwrap_or(Constant::None);
                (b'v', 4 * view.dimensions + view.order as u32, self.constant(description))
            }
            Type::Builtin(_) | Type::Class(_) => {
                let class = self.type_address(ty.plain());
                (b't', 0, self.retain(class))
            }
            ty if ty.is_c_string() => (b't', 0, self.retain(self.symbol("PyBytes_Type"))),
            _ => (b'O', 0, none),
        };
        self.node(ExprKind::Tuple(vec![
            self.cx.integer(self.span, kind.into()),
            self.cx.integer(self.span, rank),
            detail,
        ]))
    }

    /// Binds the name of the `def`s to an object that calls the one which suits its arguments.
    pub(super) fn define_dispatcher(
        &mut self,
        versions: Vec<(Specialization, FunctionDef)>,
        types: &[Type],
        decorators: Vec<Expr>,
        out: &mut Vec<Stmt>,
    ) {
        let name = versions[0].1.name.name;
        // The first parameter that has a fused type chooses for that type.
        let choosers: Vec<usize> = (0..types.len())
            .filter(|&at| self.fused_in(&types[..=at]).len() > self.fused_in(&types[..at]).len())
            .collect();
        let mut entries = Vec::new();
        for (chosen, def) in versions {
            out.push(self.stmt(StmtKind::FunctionDef(Box::new(def))));
            let matchers = choosers.iter().map(|&at| self.matcher(&substitute(&types[at], &chosen))).collect();
            let entry =
                vec![self.string(&self.signature_key(&chosen)), self.name(&name), self.node(ExprKind::Tuple(matchers))];
            let (temp, save) = self.cx.save(self.span, self.node(ExprKind::Tuple(entry)));
            out.push(save);
            entries.push(self.node(ExprKind::Take(temp)));
        }
        let choosers = Constant::Tuple(choosers.into_iter().map(|at| Constant::Int(at.into())).collect());
        let made = self.object_call(
            RuntimeFunction::CFusedNew,
            [self.lend(self.node(ExprKind::Tuple(entries))), self.lend(self.constant(choosers))],
        );
        let decorated =
            decorators.into_iter().rev().fold(made, |inner, decorator| self.cx.call(self.span, decorator, vec![inner]));
        out.push(self.cx.assign_name(self.span, &name, decorated));
    }
}

//! Fused types in bodies: indices of them, and the `def` that chooses a specialisation at run time.

use pyrolith_runtime_api::RuntimeFunction;

use super::functions::is_fresh;
use super::{BodyChecker, Value};
use crate::cython::declare::Reading;
use crate::cython::expressions::{dotted, index_items, is_named};
use crate::cython::types::Type;
use crate::cython::types::substitution::{Specialization, fused_in};
use crate::tree::{Constant, Expr, ExprKind, FunctionDef, Stmt};

impl BodyChecker<'_, '_> {
    /// An index that names C types, as the key of a specialisation.
    pub(super) fn signature_index(&mut self, index: &Expr) -> Option<Value> {
        let mut types = Vec::new();
        for item in index_items(index) {
            let mut base = item;
            while let ExprKind::Subscript { object, .. } = &base.kind {
                base = object;
            }
            let is_type_name = matches!(base.kind, ExprKind::Intrinsic(..))
                || dotted(base).is_some_and(|path| !self.is_variable_name(path[0]));
            types.push(is_type_name.then(|| self.type_of_expression(item, Reading::Mixed))??);
        }
        let is_c = |ty: &Type| !ty.is_object() && self.declared.enum_class(ty).is_none() || matches!(ty, Type::View(_));
        types
            .iter()
            .any(is_c)
            .then(|| self.literal(Constant::string(self.declared.signature_key(&types).as_str().into())))
    }

    pub(super) fn define_fused_function(
        &mut self,
        mut def: FunctionDef,
        receiver: Option<&Type>,
        types: &[Type],
        out: &mut Vec<Stmt>,
    ) {
        let (decorators, mut releases) = (std::mem::take(&mut def.decorators), Vec::new());
        // Every specialisation shares one value of each default.
        for default in
            def.parameters.in_frame_order_mut().filter_map(|it| it.default.as_mut()).filter(|it| is_fresh(it))
        {
            let value = Value::object(self.object(default.clone()));
            *default = self.saved(value, &mut releases, out).expr;
        }
        let (outer, mut versions) = (self.specialization.clone(), Vec::new());
        for chosen in self.specializations(types) {
            self.specialization = chosen.clone();
            versions.push((chosen[outer.len()..].to_vec(), self.specialized_function(def.clone(), receiver)));
        }
        self.specialization = outer;
        self.define_dispatcher(versions, types, decorators, out);
        out.extend(releases);
    }

    /// What the runtime matches an argument against: a letter, a rank, and the type or the items' description.
    fn matcher(&mut self, ty: &Type) -> Expr {
        let none = self.none();
        let (kind, rank, detail) = match ty.plain() {
            ty if ty.is_truth() => (b'?', 0, none),
            Type::Number(number) | Type::Wide(number) => (
                if number.is_float() { b'f' } else { b'i' },
                2 * u32::from(number.rank) + u32::from(number.is_signed()),
                none,
            ),
            Type::Complex(part) => (b'c', part.rank.into(), none),
            Type::View(view) | Type::Buffer(_, view) => {
                (b'v', 4 * view.dimensions + view.order as u32, self.description(&view.item).unwrap_or(none))
            }
            ty @ (Type::Builtin(_) | Type::Class(_)) => (b't', 0, self.type_object(ty)),
            ty if ty.is_c_string() => (b't', 0, self.type_object(&Type::python("bytes"))),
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
        mut decorators: Vec<Expr>,
        out: &mut Vec<Stmt>,
    ) {
        let name = versions[0].1.name.name;
        // The first parameter that has a fused type chooses for that type.
        let choosers: Vec<usize> =
            (0..types.len()).filter(|&at| fused_in(&types[..=at]).len() > fused_in(&types[..at]).len()).collect();
        let mut entries = Vec::new();
        for (chosen, def) in versions {
            out.push(self.def_statement(def));
            let matchers = choosers.iter().map(|&at| self.matcher(&types[at].substitute(&chosen))).collect();
            let entry = vec![
                self.string(&self.declared.signature_key(chosen.iter().map(|it| &it.1))),
                self.name(&name),
                self.node(ExprKind::Tuple(matchers)),
            ];
            let (temp, save) = self.cx.save(self.span, self.node(ExprKind::Tuple(entry)));
            out.push(save);
            entries.push(self.node(ExprKind::Take(temp)));
        }
        let choosers = Constant::Tuple(choosers.into_iter().map(|at| Constant::Int(at.into())).collect());
        let made = self.runtime(
            RuntimeFunction::CFusedNew,
            Type::Object,
            [self.node(ExprKind::Tuple(entries)), self.constant(choosers)],
        );
        // A plain bound method could not be indexed.
        let made = match decorators.pop_if(|it| is_named(it, "classmethod")) {
            Some(_) => self.runtime(RuntimeFunction::CFusedForClass, Type::Object, [made]),
            None => made,
        };
        out.push(self.cx.assign_name(self.span, &name, self.decorated(made, decorators)));
    }
}

//! The loops over dicts, lists, tuples and strings that need no iterator. A hidden variable holds what they go through.

use pyrolith_runtime_api::RuntimeFunction;

use super::loops::{Count, Items};
use super::{BodyChecker, Value};
use crate::cython::declare::{Entry, Storage};
use crate::cython::expressions::{has_star, items};
use crate::cython::infer::type_of;
use crate::cython::typed::{Conversion, Op, Rules};
use crate::cython::types::Type;
use crate::tree::{BinaryOp, CompareOp, Expr, ExprKind, Name, Stmt, StmtKind};

/// A checked object, and the runtime's letter for the part of it that a loop takes.
pub(super) type Entries = (Value, u8);

fn is_plain_dict(ty: &Type) -> bool {
    matches!(ty, Type::Builtin(builtin) if builtin.name == "dict" && builtin.items.is_empty())
}

impl BodyChecker<'_, '_> {
    fn can_hide_object(&self) -> bool {
        self.wants_direct_operations()
            && self.scopes.last().is_some_and(|it| it.is_function())
            && self.body.team.is_none()
    }

    fn hidden_object(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Name {
        self.body.hidden_objects += 1;
        let name = Name::from(&format!(".iterated{}", self.body.hidden_objects));
        out.push(self.cx.assign_name(self.span, &name, value));
        name
    }

    /// Gives the iterable back, perhaps with a part that is checked, unless it is a dict or may be a view of one.
    pub(super) fn dict_entries(&mut self, target: &Expr, iter: Expr) -> Result<Entries, Expr> {
        if !self.can_hide_object() {
            return Err(iter);
        }
        if is_plain_dict(&type_of(self, &iter)) {
            return Ok((Value { expr: self.object(iter), ty: Type::python("dict") }, b'd'));
        }
        let ExprKind::Call { callee, arguments, keywords } = &iter.kind else { return Err(iter) };
        let ExprKind::Attribute { object, name, .. } = &callee.kind else { return Err(iter) };
        let is_pair = items(target).is_some_and(|it| it.len() == 2 && !has_star(it));
        let is_view = matches!(name.as_str(), "keys" | "values") || *name == "items" && is_pair;
        let is_value = matches!(self.entry_of(object), None | Some(Entry::Variable(..)));
        let may_be_dict = |ty: &Type| *ty == Type::Object || is_plain_dict(ty);
        if !is_view
            || !is_value
            || !arguments.is_empty()
            || !keywords.is_empty()
            || !may_be_dict(&type_of(self, object))
        {
            return Err(iter);
        }
        let mapping = self.value((**object).clone());
        if may_be_dict(&mapping.ty) {
            return Ok((mapping, name.as_bytes()[0]));
        }
        let mapping = self.embed(mapping);
        Err(self.call_of(self.attribute_of(mapping, name), []))
    }

    /// `first` starts each round.
    pub(super) fn dict_loop(
        &mut self,
        target: Expr,
        (mapping, part): Entries,
        mut first: Vec<Stmt>,
        [body, orelse]: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        let words = Type::Array(Type::Void.pointer().into(), 4.into());
        let cursor = self.new_variable(".cursor".into(), words, Storage::Local);
        let arguments =
            [mapping.expr, self.c_int(mapping.ty.is_builtin("dict")), self.c_int(part), self.variable(cursor)];
        let source = self.hidden_object(self.runtime(RuntimeFunction::CEntriesStart, Type::Object, arguments), out);
        let arguments = [self.name(&source), self.c_int(part), self.variable(cursor)];
        let test = self.runtime(RuntimeFunction::CEntriesNext, Type::number("bint"), arguments);
        let [key, value] = [2, 3].map(|word| {
            let address = self.item_at(self.variable(cursor), self.long(word));
            self.conversion(Conversion::ObjectAt, address, &Type::Object)
        });
        match items(&target).filter(|_| part == b'i') {
            // The value is only lent, and assigning the key may free it.
            Some([for_key, for_value]) => {
                let (temp, save) = self.cx.save(self.span, value);
                first.push(save);
                self.assign(for_key.clone(), Value::object(key), &mut first);
                self.assign(for_value.clone(), Value::object(self.node(ExprKind::Take(temp))), &mut first);
            }
            _ => self.assign(target, Value::object(key), &mut first),
        }
        first.extend(self.suite(body));
        let kind = StmtKind::While { test: Box::new(test), body: first, orelse: self.block(orelse) };
        out.extend([self.stmt(kind), self.cx.assign_name(self.span, &source, self.none())]);
    }

    /// What a loop goes through, if that is a list or a tuple, and whether it does so backwards.
    pub(super) fn sequence_in<'e>(&mut self, iter: &'e Expr) -> Option<(&'e Expr, bool)> {
        let (sequence, is_reversed) = match self.builtin_call(iter) {
            Some(("reversed", [inner])) => (inner, true),
            _ => (iter, false),
        };
        let is_read = matches!(sequence.kind, ExprKind::Name(_) | ExprKind::Attribute { .. });
        (is_read && self.can_hide_object() && type_of(self, sequence).is_any_of(&["list", "tuple"]))
            .then_some((sequence, is_reversed))
    }

    /// The body may change the length of a list.
    pub(super) fn sequence_loop(
        &mut self,
        target: Expr,
        (sequence, is_reversed): (&Expr, bool),
        mut first: Vec<Stmt>,
        [body, orelse]: [Vec<Stmt>; 2],
        out: &mut Vec<Stmt>,
    ) {
        let ty = type_of(self, sequence);
        let sequence = Value { expr: self.value_as(sequence.clone(), &ty), ty: ty.clone() };
        let source = self.hidden_object(self.required(sequence, "TypeError", "'NoneType' object is not iterable"), out);
        let (sequence, word) = (self.assumed(self.name(&source), &ty), Type::number("size_t"));
        let length = self.cast_number(self.typed(Op::Size, Type::number("Py_ssize_t"), [sequence.clone()]), &word);
        let position = self.hidden_variable(if is_reversed { length.clone() } else { self.int(-1, word.clone()) }, out);
        let op = if is_reversed { BinaryOp::Subtract } else { BinaryOp::Add };
        let next = self.arithmetic(op, Rules::default(), position.clone(), self.int(1, word));
        let test = self.after(
            vec![self.assignment_to(position.clone(), next)],
            self.compare(CompareOp::Less, position.clone(), length),
        );
        let item = Value::object(self.runtime(
            RuntimeFunction::CGetElement,
            Type::Object,
            [sequence, position, self.c_int(1)],
        ));
        let item = match if let Type::Builtin(builtin) = &ty { builtin.iterated() } else { None } {
            Some(held) => self.converted(item, &held),
            None => item,
        };
        self.assign(target, item, &mut first);
        first.extend(self.suite(body));
        let kind = StmtKind::While { test: Box::new(test), body: first, orelse: self.block(orelse) };
        out.extend([self.stmt(kind), self.cx.assign_name(self.span, &source, self.none())]);
    }

    /// For a `str` or a `bytes` whose items go to a C integer.
    #[expect(clippy::result_large_err, reason = "it is no error, and is not passed on")]
    pub(super) fn code_count(&mut self, string: Value, wanted: &Type, out: &mut Vec<Stmt>) -> Result<Count, Value> {
        if !self.can_hide_object() || wanted.as_integer().is_none() || !string.ty.is_any_of(&["str", "bytes"]) {
            return Err(string);
        }
        let ty = string.ty.clone();
        let name = self.hidden_object(self.required(string, "TypeError", "'NoneType' object is not iterable"), out);
        let string = self.assumed(self.name(&name), &ty);
        let length = self.runtime(RuntimeFunction::CLength, Type::number("long"), [string.clone()]);
        let bounds = [self.long(0), length, self.long(1)];
        Ok(Count { bounds, is_unsigned: false, is_reversed: false, items: Items::Codes(string) })
    }

    pub(super) fn code_at(&self, string: Expr, position: Expr) -> Expr {
        let ty = Type::number(if string.ty().is_builtin("str") { "Py_UCS4" } else { "unsigned char" });
        self.typed(Op::StringItem, ty, [string, position])
    }
}

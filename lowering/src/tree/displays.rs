//! Tuples, lists, sets and dicts that are written out.

use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{DictItem, Expr, ExprKind};
use pyrolith_ir::{Constant, ConstantId, Operand, PythonOp};

use super::body::Body;

/// Past this many, values are added one by one, so that few are live at once.
pub const MOST_OPERANDS: usize = 30;

/// The operations that make a collection, add one item and add many.
type Collection = [PythonOp; 3];
const LIST: Collection = [PythonOp::MakeList, PythonOp::ListAppend, PythonOp::ListExtend];
const SET: Collection = [PythonOp::MakeSet, PythonOp::SetAdd, PythonOp::SetUpdate];

pub fn is_starred(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Starred(_))
}

impl<'a> Body<'_, 'a> {
    pub fn tuple(&mut self, span: Span, items: &'a [Expr]) -> Operand {
        if let Some(constants) = self.constants(items) {
            return self.intern(Constant::Tuple(constants));
        }
        if items.len() > MOST_OPERANDS || items.iter().any(is_starred) {
            let list = self.collection(span, LIST, items);
            return self.apply(PythonOp::ListToTuple, &[list]);
        }
        let items: Vec<_> = items.iter().map(|item| self.expression(item)).collect();
        self.at(span).value(PythonOp::MakeTuple, &items)
    }

    pub fn list(&mut self, span: Span, items: &'a [Expr]) -> Operand {
        self.constant_collection(span, LIST, Constant::Tuple, items)
            .unwrap_or_else(|| self.collection(span, LIST, items))
    }

    pub fn set(&mut self, span: Span, items: &'a [Expr]) -> Operand {
        self.constant_collection(span, SET, Constant::FrozenSet, items)
            .unwrap_or_else(|| self.collection(span, SET, items))
    }

    fn constants(&mut self, items: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<ConstantId>> {
        let constant =
            |item: &'a Expr| if let ExprKind::Constant(constant) = &item.kind { Some(constant) } else { None };
        let constants: Vec<_> = items.into_iter().map(constant).collect::<Option<_>>()?;
        Some(constants.into_iter().map(|constant| self.unit.constant(constant)).collect())
    }

    /// CPython does the same from three items on, which shows in the order of a set.
    fn constant_collection(
        &mut self,
        span: Span,
        [make, _, extend]: Collection,
        freeze: fn(Vec<ConstantId>) -> Constant,
        items: &'a [Expr],
    ) -> Option<Operand> {
        let constants = if items.len() > 2 { self.constants(items)? } else { return None };
        let (collection, frozen) = (self.at(span).value(make, &[]), self.intern(freeze(constants)));
        self.run(extend, &[collection, frozen]);
        Some(collection)
    }

    fn collection(&mut self, span: Span, [make, add, extend]: Collection, items: &'a [Expr]) -> Operand {
        let first_count =
            if items.len() > MOST_OPERANDS { 0 } else { items.iter().take_while(|it| !is_starred(it)).count() };
        let first: Vec<_> = items[..first_count].iter().map(|item| self.expression(item)).collect();
        let collection = self.at(span).value(make, &first);
        for item in &items[first_count..] {
            if let ExprKind::Starred(iterable) = &item.kind {
                let iterable = self.expression(iterable);
                self.at(span).add_all(extend, collection, iterable);
            } else {
                let item = self.expression(item);
                self.at(span).run(add, &[collection, item]);
            }
        }
        collection
    }

    pub fn add_all(&mut self, extend: PythonOp, collection: Operand, source: Operand) {
        self.run(extend, &[collection, source]);
        self.release(source);
    }

    pub fn dict(&mut self, span: Span, items: &'a [DictItem]) -> Operand {
        let mut dict = None;
        for run in items.chunk_by(|first, second| first.key.is_some() && second.key.is_some()) {
            let addition = match run[0].key {
                Some(_) => self.dict_of_pairs(span, run),
                None => {
                    dict = dict.or_else(|| Some(self.at(span).value(PythonOp::MakeDict, &[])));
                    self.expression(&run[0].value)
                }
            };
            match dict {
                Some(dict) => self.at(span).add_all(PythonOp::DictUpdate, dict, addition),
                None => dict = Some(addition),
            }
        }
        dict.unwrap_or_else(|| self.at(span).value(PythonOp::MakeDict, &[]))
    }

    fn dict_of_pairs(&mut self, span: Span, items: &'a [DictItem]) -> Operand {
        let parts = || items.iter().flat_map(|item| item.key.iter().chain([&item.value]));
        if let Some(constants) = self.constants(parts()) {
            let pairs = self.intern(Constant::Tuple(constants));
            return self.at(span).value(PythonOp::MakeConstantDict, &[pairs]);
        }
        self.dict_from(span, items, |body, item| [body.optional(item.key.as_ref()), body.expression(&item.value)])
    }

    pub fn dict_from<T>(
        &mut self,
        span: Span,
        items: &'a [T],
        pair: impl Fn(&mut Self, &'a T) -> [Operand; 2],
    ) -> Operand {
        if items.len() * 2 <= MOST_OPERANDS {
            let operands: Vec<_> = items.iter().flat_map(|item| pair(self, item)).collect();
            return self.at(span).value(PythonOp::MakeDict, &operands);
        }
        let dict = self.at(span).value(PythonOp::MakeDict, &[]);
        for item in items {
            let [key, value] = pair(self, item);
            self.at(span).run(PythonOp::DictAdd, &[dict, key, value]);
        }
        dict
    }
}

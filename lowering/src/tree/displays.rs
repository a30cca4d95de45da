//! Tuples, lists, sets and dicts that are written out.

use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{DictItem, Expr, ExprKind};
use pyrolith_ir::{Constant, ConstantId, Operand, PythonOp};

use super::body::Body;
use super::data::{data_size, is_flat, pair_size};

/// Past this many, values are added one by one, so that few are live at once.
pub const MOST_OPERANDS: usize = 30;

/// From this many constants on, CPython fills a list from a tuple, and a set from a frozenset, which shows in its order.
pub const LEAST_FROZEN: usize = 3;

/// In a long display, a run of so many items that are data is added at once.
const LEAST_RUN: usize = 3;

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

    pub fn constants<'e>(&mut self, items: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<ConstantId>> {
        let constant =
            |item: &'e Expr| if let ExprKind::Constant(constant) = &item.kind { Some(constant) } else { None };
        let constants: Vec<_> = items.into_iter().map(constant).collect::<Option<_>>()?;
        Some(constants.into_iter().map(|constant| self.unit.constant(constant)).collect())
    }

    fn constant_collection(
        &mut self,
        span: Span,
        [make, _, extend]: Collection,
        freeze: fn(Vec<ConstantId>) -> Constant,
        items: &'a [Expr],
    ) -> Option<Operand> {
        let constants = if items.len() >= LEAST_FROZEN { self.constants(items)? } else { return None };
        let (collection, frozen) = (self.at(span).value(make, &[]), self.intern(freeze(constants)));
        self.run(extend, &[collection, frozen]);
        Some(collection)
    }

    fn collection(&mut self, span: Span, [make, add, extend]: Collection, items: &'a [Expr]) -> Operand {
        let first_count =
            if items.len() > MOST_OPERANDS { 0 } else { items.iter().take_while(|it| !is_starred(it)).count() };
        let first: Vec<_> = items[..first_count].iter().map(|item| self.expression(item)).collect();
        let collection = self.at(span).value(make, &first);
        for run in items[first_count..].chunk_by(|first, second| data_size(first).and(data_size(second)).is_some()) {
            if run.len() >= LEAST_RUN && items.len() > MOST_OPERANDS {
                let run = self.data_list(span, run);
                self.add_all(extend, collection, run);
                continue;
            }
            for item in run {
                if let ExprKind::Starred(iterable) = &item.kind {
                    let iterable = self.expression(iterable);
                    self.at(span).add_all(extend, collection, iterable);
                } else {
                    let item = self.expression(item);
                    self.at(span).run(add, &[collection, item]);
                }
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
        let pair =
            |body: &mut Self, item: &'a DictItem| [body.optional(item.key.as_ref()), body.expression(&item.value)];
        if is_flat(items) {
            return self.data_dict(span, items);
        }
        // Cython adds each item as soon as it has it, which shows if hashing a key raises or runs code.
        let is_constant = |item: &DictItem| matches!(item.key, Some(Expr { kind: ExprKind::Constant(_), .. }));
        let shows_order = self.unit.analysis.cython.is_some() && !items.iter().rev().skip(1).all(is_constant);
        if items.len() * 2 <= MOST_OPERANDS && !shows_order {
            return self.dict_from(span, items, pair);
        }
        let dict = self.at(span).value(PythonOp::MakeDict, &[]);
        for run in items.chunk_by(|first, second| pair_size(first).and(pair_size(second)).is_some()) {
            if run.len() >= LEAST_RUN {
                let run = self.data_dict(span, run);
                self.add_all(PythonOp::DictUpdate, dict, run);
            } else {
                self.add_pairs(span, dict, run, pair);
            }
        }
        dict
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
        self.add_pairs(span, dict, items, pair);
        dict
    }

    fn add_pairs<T>(
        &mut self,
        span: Span,
        dict: Operand,
        items: &'a [T],
        pair: impl Fn(&mut Self, &'a T) -> [Operand; 2],
    ) {
        for item in items {
            let [key, value] = pair(self, item);
            self.at(span).run(PythonOp::DictAdd, &[dict, key, value]);
        }
    }
}

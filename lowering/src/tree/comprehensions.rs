//! Comprehensions, inlined or with a body of their own, and generator expressions.

use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::analysis::{Isolated, flags};
use pyrolith_frontend::source::Span;
use pyrolith_frontend::tree::{Clause, Comprehension, ComprehensionKind, Expr, ExprKind};
use pyrolith_ir::{Operand, PythonOp};

use super::blame::Blamed;
use super::body::{Body, literal};
use super::loops::Iteration;
use super::regions::{Duty, Jump};
use super::suspensions::Origin;

/// A comprehension, and what it fills.
#[derive(Clone, Copy)]
struct Work<'a> {
    span: Span,
    comprehension: &'a Comprehension,
    collection: Operand,
}

impl<'a> Body<'_, 'a> {
    pub fn comprehension(&mut self, expr: &Expr, comprehension: &'a Comprehension) -> Operand {
        let (span, first) = (expr.span, &comprehension.clauses[0]);
        if let Some(isolated) = self.unit.analysis.inlined.get(&expr.id) {
            return self.inlined_comprehension(span, comprehension, isolated);
        }
        let code = self.unit.nested_body(expr, None, |body| body.comprehension_body(span, comprehension));
        let none = self.none();
        let function = self.at(span).make_function(expr.id, code, [none; 3]);
        let iterable = self.expression(&first.iter);
        let blamed = self.blame(Blamed::OtherIterable, first.iter.span, span);
        self.at(if self.is_at_least(PythonVersion::V3_15) { span } else { blamed });
        let iterator = self.apply(if first.is_async { PythonOp::GetAsyncIter } else { PythonOp::GetIter }, &[iterable]);
        let result = self.at(span).value(PythonOp::Call, &[function, iterator]);
        let is_coroutine = self.unit.analysis.scopes[&expr.id].flags & flags::COROUTINE != 0;
        if is_coroutine { self.await_value(result, Origin::Await) } else { result }
    }

    fn comprehension_body(&mut self, span: Span, comprehension: &'a Comprehension) {
        self.begin();
        let first = &comprehension.clauses[0];
        let result = self.with_slot(|body, slot| {
            let iteration = body.iteration(slot, first.is_async, Blamed::OtherIterable, span, &first.iter);
            let iterator = body.load_local(0);
            body.at(span)
                .run(if first.is_async { PythonOp::SlotPut } else { PythonOp::LoopStartIterator }, &[slot, iterator]);
            body.enter(iteration.duty());
            body.collect(span, comprehension, iteration)
        });
        self.leave(Jump::Return, result);
    }

    fn inlined_comprehension(
        &mut self,
        span: Span,
        comprehension: &'a Comprehension,
        isolated: &[Isolated],
    ) -> Operand {
        let first = &comprehension.clauses[0];
        self.with_slots(1 + isolated.len() as u32, |body, first_slot| {
            let iteration =
                body.iteration(Operand::Slot(first_slot), first.is_async, Blamed::OtherIterable, span, &first.iter);
            body.start(iteration, &first.iter);
            for (&Isolated { variable, .. }, slot) in isolated.iter().zip((first_slot + 1..).map(Operand::Slot)) {
                body.run(PythonOp::LocalStash, &[body.frame, literal(variable), slot]);
                body.enter(Duty::Unstash { variable, slot });
            }
            body.enter(iteration.duty());
            for Isolated { variable, .. } in isolated.iter().filter(|it| it.is_cell) {
                let cell = body.at(span).value(PythonOp::CellNew, &[]);
                body.run(PythonOp::LocalSet, &[body.frame, literal(*variable), cell]);
            }
            let collection = body.collect(span, comprehension, iteration);
            isolated.iter().for_each(|_| body.finish());
            collection
        })
    }

    /// Runs the clauses, the region of the first being entered.
    fn collect(&mut self, span: Span, comprehension: &'a Comprehension, first: Iteration) -> Operand {
        let collection = match comprehension.kind {
            ComprehensionKind::List => self.at(span).value(PythonOp::MakeList, &[]),
            ComprehensionKind::Set => self.at(span).value(PythonOp::MakeSet, &[]),
            ComprehensionKind::Dict => self.at(span).value(PythonOp::MakeDict, &[]),
            ComprehensionKind::Generator => self.none(),
        };
        self.clauses(Work { span, comprehension, collection }, first, &comprehension.clauses);
        collection
    }

    fn clauses(&mut self, work: Work<'a>, iteration: Iteration, clauses: &'a [Clause]) {
        self.for_each_item(iteration, |body, item, latch| {
            body.assign(&clauses[0].target, item);
            clauses[0].conditions.iter().for_each(|condition| body.require(work.span, condition, latch));
            let Some(next) = clauses.get(1) else { return body.element(work) };
            body.with_slot(|body, slot| {
                let iteration = body.iteration(slot, next.is_async, Blamed::OtherIterable, work.span, &next.iter);
                body.start(iteration, &next.iter);
                body.enter(iteration.duty());
                body.clauses(work, iteration, &clauses[1..]);
            });
        });
    }

    fn element(&mut self, Work { span, comprehension, collection }: Work<'a>) {
        let Comprehension { kind, key, element, .. } = comprehension;
        let key = key.as_ref().map(|key| (key.span, self.expression(key)));
        let blamed = key.map_or(element.span, |(key, _)| key.to(element.span));
        let (element, is_many) = match &element.kind {
            ExprKind::Starred(iterable) => (&**iterable, true),
            _ => (element, false),
        };
        let value = self.expression(element);
        self.at(if self.is_at_least(PythonVersion::V3_12) { blamed } else { span });
        match (kind, key, is_many) {
            (ComprehensionKind::List, _, false) => self.run(PythonOp::ListAppend, &[collection, value]),
            (ComprehensionKind::List, _, true) => self.add_all(PythonOp::ListExtend, collection, value),
            (ComprehensionKind::Set, _, false) => self.run(PythonOp::SetAdd, &[collection, value]),
            (ComprehensionKind::Set, _, true) => self.add_all(PythonOp::SetUpdate, collection, value),
            (ComprehensionKind::Dict, Some((_, key)), _) => self.run(PythonOp::DictAdd, &[collection, key, value]),
            (ComprehensionKind::Dict, None, _) => self.add_all(PythonOp::DictUpdate, collection, value),
            (ComprehensionKind::Generator, _, false) => {
                let sent = self.yield_value(value);
                self.release(sent);
            }
            (ComprehensionKind::Generator, _, true) => self.yield_each(value, blamed),
        }
    }
}

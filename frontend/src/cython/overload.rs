//! Chooses among functions of one name by the types of the arguments. It takes candidates and types, and knows nothing
//! of why there are several: today they are the specialisations of a fused function.

use super::declare::Declarations;
use super::types::assignability::pointer_fits;
use super::types::{Flavor, FunctionId, Type};

pub struct Argument {
    /// That of its parameter.
    pub position: usize,
    pub ty: Type,
    pub is_none: bool,
}

/// What it takes to pass an argument, from the best. The number orders those of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Exact,
    /// Nothing of the value is lost.
    Widening(u32),
    /// To a smaller type or another sign.
    Narrowing(u32),
    /// To another kind of number.
    Numeric(u32),
    /// To or from an object.
    Coercion(u32),
}

fn cost(declared: &Declarations, argument: &Argument, wanted: &Type) -> Option<Cost> {
    let wanted = wanted.plain();
    Some(match (&argument.ty, wanted) {
        (given, _) if given.is_same(wanted) => Cost::Exact,
        (Type::Number(given) | Type::Wide(given), Type::Number(wanted) | Type::Wide(wanted))
            if given.is_float() == wanted.is_float() =>
        {
            let distance = given.rank.abs_diff(wanted.rank).into();
            let is_lossy = wanted.size < given.size || wanted.kind != given.kind || wanted.flavor == Flavor::Truth;
            if is_lossy { Cost::Narrowing(distance) } else { Cost::Widening(distance) }
        }
        (Type::Number(given), Type::Number(wanted)) if !given.is_float() => {
            Cost::Numeric(u32::from(u8::MAX - wanted.rank))
        }
        (Type::Number(_) | Type::Complex(_), Type::Complex(part)) => Cost::Numeric(2 * u32::from(u8::MAX - part.rank)),
        (Type::View(given) | Type::Buffer(_, given), Type::View(wanted) | Type::Buffer(_, wanted)) => {
            let fits =
                given.item.is_same(&wanted.item) && given.dimensions == wanted.dimensions && given.conforms_to(wanted);
            fits.then_some(Cost::Widening(0))?
        }
        (&Type::Class(given), &Type::Class(wanted)) => {
            Cost::Widening(declared.ancestors(given).position(|it| it == wanted)? as u32)
        }
        (given, Type::Pointer(_)) if pointer_fits(given, wanted) => Cost::Widening(
            given.item().zip(wanted.item()).is_none_or(|(own, other)| !own.plain().is_same(other.plain())).into(),
        ),
        (Type::Array(given, _), Type::View(wanted)) if given.is_same(&wanted.item) => Cost::Widening(1),
        (given, Type::Pointer(_)) if given.is_python_string() && wanted.is_c_string() => Cost::Coercion(0),
        (given, Type::Number(_) | Type::Complex(_)) if wanted.python_equivalent().as_ref() == Some(given) => {
            Cost::Coercion(u32::from(u8::MAX - wanted.numeric_part()?.rank))
        }
        (given, Type::Object) if given.is_object() => Cost::Widening(u32::MAX),
        (_, Type::Object) => Cost::Coercion(u32::MAX),
        _ if argument.is_none && wanted.is_object() => Cost::Widening(u32::MAX),
        _ => return None,
    })
}

/// The candidate whose worst argument fits best, and of those that are alike the first. Only the parameters whose types
/// differ among the candidates have a say.
pub fn choose(declared: &Declarations, candidates: &[FunctionId], arguments: &[Argument]) -> Option<FunctionId> {
    let parameter =
        |id: FunctionId, position: usize| declared.functions[id].signature.parameters.get(position).map(|it| &it.ty);
    let differs = |it: &&Argument| {
        candidates.iter().any(|&id| parameter(id, it.position) != parameter(candidates[0], it.position))
    };
    let deciding: Vec<&Argument> = arguments.iter().filter(differs).collect();
    // The `def` of a `cpdef` function can look at an object when it runs.
    if declared.functions[candidates[0]].signature.is_cpdef && deciding.iter().any(|it| it.ty == Type::Object) {
        return None;
    }
    let costs = |id: FunctionId| {
        let mut costs =
            deciding.iter().map(|it| cost(declared, it, parameter(id, it.position)?)).collect::<Option<Vec<_>>>()?;
        costs.sort_by(|left, right| right.cmp(left));
        Some((costs, id))
    };
    candidates.iter().copied().filter_map(costs).min_by(|left, right| left.0.cmp(&right.0)).map(|(_, id)| id)
}

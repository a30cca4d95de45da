//! Guesses the dtypes of the arrays that come from outside the module. The likeliest guesses each get a version.

use pyrolith_runtime_api::typed::Scalar::{self, *};

use super::assumptions::Premise;
use super::evidence::Node;
use super::types::Types;

/// With more arrays than this, those that are used alike are taken to have one dtype.
const MOST_APART: usize = 4;
/// A guess that is less likely than this part of the best is left to the version for any arrays.
const LEAST_SHARE: f64 = 0.14;

/// An array whose dtype the module does not show.
#[derive(Clone, Copy)]
pub struct OpenArray {
    pub root: Node,
    /// Its items are used as indices, as bits or as truths.
    pub is_whole: bool,
    /// None of those uses rules out a bool.
    pub may_be_mask: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Guess {
    pub premise: Premise,
    pub dtypes: Vec<(Node, Scalar)>,
    /// An unknown number may be complex too.
    pub has_complexes: bool,
}

impl From<Premise> for Guess {
    fn from(premise: Premise) -> Self {
        Self { premise, dtypes: Vec::new(), has_complexes: false }
    }
}

/// Only the ratios matter. A module mostly works with the dtypes that it names.
fn likelihood(dtype: Scalar, array: &OpenArray, named: Types) -> f64 {
    match (dtype, array.is_whole) {
        (Float32 | Float64 | Complex128, true) => 0.0,
        (Float64, _) => 1.0,
        _ if named.has(dtype) => 0.9,
        (Bool8, _) if array.may_be_mask => 0.85,
        (Int64, true) => 0.8,
        (Int64, false) | (Int32 | Uint8, true) => 0.2,
        _ => 0.0,
    }
}

/// Arrays that are used alike mostly have one dtype.
fn likelihood_of_all(arrays: &[OpenArray], dtypes: &[Scalar], named: Types) -> f64 {
    let of_class = |is_whole: bool| {
        let members = || arrays.iter().zip(dtypes).filter(move |(array, _)| array.is_whole == is_whole);
        let distinct: Types = members().map(|(_, &dtype)| dtype).collect();
        let mixture = (members().count() as f64).powi(1 - distinct.iter().count().max(1) as i32);
        let of_dtype = |dtype| {
            let holders = members().filter(|&(_, &held)| held == dtype);
            holders.map(|(array, _)| likelihood(dtype, array, named)).fold(1.0, f64::min)
        };
        distinct.iter().map(of_dtype).product::<f64>() * mixture
    };
    of_class(true) * of_class(false)
}

/// From the likeliest.
pub fn guesses(arrays: &[OpenArray], named: Types) -> Vec<Guess> {
    let mut combinations = vec![Vec::new()];
    for (index, array) in arrays.iter().enumerate() {
        let like = arrays[..index].iter().position(|other| other.is_whole == array.is_whole);
        let like = like.filter(|_| arrays.len() > MOST_APART);
        let options = || {
            ((Types::REAL | Types::COMPLEXES) - Types::PYTHON).iter().filter(|&it| likelihood(it, array, named) > 0.0)
        };
        let extended = |earlier: &Vec<Scalar>| {
            let allowed = options().filter(|&dtype| like.is_none_or(|like| earlier[like] == dtype));
            allowed.map(|dtype| [&earlier[..], &[dtype]].concat()).collect::<Vec<_>>()
        };
        combinations = combinations.iter().flat_map(extended).collect();
    }
    let mut ranked = Vec::new();
    for dtypes in combinations {
        let (all, weight) = (Types::of(&dtypes), likelihood_of_all(arrays, &dtypes, named));
        let premises = match all {
            _ if all.has(Float32) => &[(Premise::Singles, 1.0)][..],
            _ if all.has(Float64) || all.has(Complex128) || all.is_empty() => &[(Premise::Doubles, 1.0)],
            _ => &[(Premise::Integers, 1.0), (Premise::Doubles, 0.4)],
        };
        let dtypes: Vec<_> = arrays.iter().map(|array| array.root).zip(dtypes).collect();
        ranked.extend(
            premises.iter().map(|&(premise, part)| (weight * part, Guess { dtypes: dtypes.clone(), ..premise.into() })),
        );
    }
    ranked.sort_by(|first, second| second.0.total_cmp(&first.0));
    let least = LEAST_SHARE * ranked[0].0;
    ranked.into_iter().filter(|&(weight, _)| weight >= least).map(|(_, guess)| guess).collect()
}

//! The table of the functions that generated code calls, read from `api.h` so that the two cannot disagree.

use std::sync::LazyLock;

use pyrolith_ir::{Name, Signature, Type};

pub struct Prototype {
    pub name: Name,
    pub parameter_names: Vec<&'static str>,
    pub signature: Signature,
    /// It never looks at the frame's position.
    pub is_quiet: bool,
}

/// In the order of their names.
pub fn prototypes() -> &'static [Prototype] {
    static PROTOTYPES: LazyLock<Vec<Prototype>> = LazyLock::new(|| {
        let headers = [include_str!("../c/api.h"), include_str!("../c/cython_api.h")];
        let mut prototypes: Vec<_> = headers.iter().flat_map(|text| text.split("\nPYL_").skip(1)).map(parse).collect();
        prototypes.sort_by_key(|prototype| prototype.name);
        prototypes
    });
    &PROTOTYPES
}

pub fn prototype(name: Name) -> Option<&'static Prototype> {
    let index = prototypes().binary_search_by_key(&name, |prototype| prototype.name).ok()?;
    Some(&prototypes()[index])
}

/// Reads what follows `PYL_`.
fn parse(text: &'static str) -> Prototype {
    let (kind, text) = text.split_once(' ').expect("a prototype follows its macro");
    let (head, text) = text.split_once('(').expect("a prototype has parameters");
    let (parameters, _) = text.split_once(')').expect("the parameters end");
    let (result, name) = declaration(head);
    let (parameters, parameter_names) = (parameters.split(',').filter(|&text| text != "void").map(declaration))
        .map(|(ty, name)| (ty.expect("a parameter is not void"), name))
        .unzip();
    let signature = Signature { parameters, result };
    Prototype { name: name.into(), parameter_names, signature, is_quiet: kind == "QUIET" }
}

fn declaration(text: &'static str) -> (Option<Type>, &'static str) {
    let (ty, name) = text.split_at(text.rfind([' ', '*']).expect("a declaration has a type") + 1);
    let ty = match ty.trim() {
        "void" => None,
        "int" => Some(Type::I32),
        "double" => Some(Type::F64),
        "int64_t" | "Py_ssize_t" => Some(Type::I64),
        pointer if pointer.ends_with('*') => Some(Type::Ptr),
        other => panic!("`api.h` uses the type `{other}`"),
    };
    (ty, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_prototype_that_spans_lines() {
        let found = prototype("pyl_loop_start_call".into()).unwrap();
        assert_eq!(found.parameter_names, ["thread", "slot", "callable", "items", "count"]);
        assert_eq!(found.signature.parameters, [Type::Ptr, Type::Ptr, Type::Ptr, Type::Ptr, Type::I64]);
        assert_eq!(found.signature.result, Some(Type::I32));
        assert!(!found.is_quiet);
    }

    #[test]
    fn reads_a_prototype_with_no_parameters() {
        let found = prototype("pyl_assertion_error".into()).unwrap();
        assert!(found.is_quiet && found.parameter_names.is_empty());
    }
}

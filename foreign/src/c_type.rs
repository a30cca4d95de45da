//! Types as C spells them, and how their values travel between generated code and C.

use std::fmt;

use crate::Size;

#[derive(Clone, Debug, PartialEq)]
pub enum CType {
    /// Such as `unsigned int` or `struct tm`.
    Named(String),
    Const(Box<Self>),
    Pointer(Box<Self>),
    Array(Box<Self>, Size),
    Function {
        result: Box<Self>,
        parameters: Vec<Self>,
        is_variadic: bool,
    },
}

impl CType {
    pub fn named(name: impl fmt::Display) -> Self {
        Self::Named(name.to_string())
    }

    pub fn void() -> Self {
        Self::named("void")
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }

    /// The declaration of `inner` with this type.
    pub fn declare(&self, inner: &str) -> String {
        let grouped = if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        match self {
            Self::Named(name) => format!("{name} {inner}").trim_end().into(),
            Self::Const(ty) => ty.declare(format!("const {inner}").trim_end()),
            Self::Pointer(item) => item.declare(&format!("*{inner}")),
            Self::Array(item, length) => item.declare(&format!("{grouped}[{length}]")),
            Self::Function { result, parameters, is_variadic } => {
                let parameters = parameters.iter().map(Self::to_string).chain(is_variadic.then(|| "...".into()));
                result.declare(&format!("{grouped}({})", parameter_list(parameters)))
            }
        }
    }
}

impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.declare(""))
    }
}

pub(crate) fn parameter_list(parameters: impl IntoIterator<Item = String>) -> String {
    let parameters: Vec<String> = parameters.into_iter().collect();
    if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
}

/// How generated code holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Narrower integers are widened to this.
    I32,
    I64,
    F32,
    F64,
    Pointer,
    /// By its address. As a result, through an address that comes before the arguments.
    Memory,
    /// The address that a reference of C++ is. Only an adapter has one.
    Reference,
}

impl Passing {
    pub(crate) fn register(self) -> CType {
        match self {
            Self::I32 => CType::named("int32_t"),
            Self::I64 => CType::named("int64_t"),
            Self::F32 => CType::named("float"),
            Self::F64 => CType::named("double"),
            Self::Pointer | Self::Memory | Self::Reference => CType::void().pointer(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passed {
    pub ty: CType,
    pub passing: Passing,
}

impl Passed {
    /// An address that suits any pointer.
    pub fn address() -> Self {
        Self { ty: CType::void().pointer(), passing: Passing::Pointer }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declarator_nests_inside_out() {
        let text = CType::Const(CType::named("char").into()).pointer();
        let rows = CType::Array(CType::named("int").into(), 3.into()).pointer();
        let function = CType::Function { result: rows.into(), parameters: vec![text], is_variadic: true };
        assert_eq!(function.pointer().declare("f"), "int (*(*f)(char const *, ...))[3]");
    }
}

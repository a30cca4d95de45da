//! Types as text.

use std::fmt;

use super::{Failure, Immediate, Order, Signature, Type};

/// As `typeof` and messages give it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object => f.write_str("Python object"),
            Self::Builtin(builtin) if builtin.items.is_empty() => write!(f, "{} object", builtin.name),
            Self::Builtin(builtin) if builtin.repeats => write!(f, "tuple[{},...] object", builtin.items[0]),
            Self::Builtin(builtin) => write!(f, "{}[{}] object", builtin.name, listed(&builtin.items, ",")),
            _ => f.write_str(&self.source_text()),
        }
    }
}

fn listed(types: &[Type], separator: &str) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(separator)
}

impl Type {
    /// As a declaration in Cython source has it.
    pub fn source_text(&self) -> String {
        self.spell("", &Self::base_name)
    }

    /// The name of a type that is not derived from another.
    pub fn base_name(&self) -> String {
        match self {
            Self::Number(number) | Self::Wide(number) => number.name.to_string(),
            Self::Complex(part) => format!("{} complex", part.name),
            Self::Builtin(builtin) => builtin.name.into(),
            Self::Class(id) => id.name.to_string(),
            Self::Struct(id) => id.name.to_string(),
            Self::Fused(id) => id.name.to_string(),
            Self::Tuple(items) => format!("({})", listed(items, ", ")),
            Self::Buffer(base, view) => format!("{}[{},ndim={}]", base.base_name(), view.item, view.dimensions),
            Self::View(view) => {
                let mut axes = vec![":"; view.dimensions as usize];
                match view.order {
                    Order::C => axes[view.dimensions as usize - 1] = "::1",
                    Order::Fortran => axes[0] = "::1",
                    Order::Strided => {}
                }
                let item = if view.item == Self::Object { "object".into() } else { view.item.to_string() };
                format!("{}{item}[{}]", if view.is_const { "const " } else { "" }, axes.join(", "))
            }
            Self::Void => "void".into(),
            Self::Null => "void *".into(),
            _ => "object".into(),
        }
    }

    /// C's declaration of `inner` with this type. `base` names what is not derived from another type.
    pub fn spell(&self, inner: &str, base: &dyn Fn(&Self) -> String) -> String {
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.to_owned() };
        match self {
            Self::Pointer(item) => item.spell(&format!("*{inner}"), base),
            Self::Array(item, count) => item.spell(&format!("{}[{count}]", grouped()), base),
            Self::Const(item) if item.as_number().is_some_and(|it| it.is_const_typedef) => item.spell(inner, base),
            Self::Const(item) if item.is_address() => item.spell(format!("const {inner}").trim_end(), base),
            Self::Const(item) => format!("const {}", item.spell(inner, base)),
            Self::Function(signature) => {
                let parameters: Vec<_> = signature.parameters.iter().map(|it| it.ty.spell("", base)).collect();
                let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
                signature.result.spell(&format!("{}({parameters}){}", grouped(), clauses(signature)), base)
            }
            _ if inner.is_empty() => base(self),
            _ => format!("{} {inner}", base(self)).replace("* ", "*"),
        }
    }
}

fn clauses(signature: &Signature) -> String {
    let failure = match signature.failure {
        _ if signature.result.is_object() => String::new(),
        Failure::Never => " noexcept".into(),
        Failure::Check => " except *".into(),
        Failure::Value { value, is_ambiguous } => {
            let value = match value {
                Immediate::Float(bits) => format!("{:?}", f64::from_bits(bits)),
                _ if signature.result.is_address() => "NULL".into(),
                Immediate::Int(number) => number.to_string(),
            };
            format!(" except{} {value}", if is_ambiguous { "?" } else { "" })
        }
    };
    failure + if signature.is_nogil { " nogil" } else { "" }
}

//! The functions of Python and of NumPy that a typed nest computes itself.

use pyrolith_runtime_api::typed::{FloatOperation, MathFunction, Scalar};

use super::types::{self, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Range,
    Reversed,
    Enumerate,
    Zip,
    Length,
    CharacterCode,
    Absolute,
    Minimum,
    Maximum,
    Divmod,
    Power,
    /// `bool`, `int`, `float`, `complex`, or one of NumPy's types.
    Convert(Scalar),
    Round(Rounding),
    Classify(Class),
    SquareRoot,
    FloatAbsolute,
    Math(MathFunction),
    MathOfTwo(FloatOperation),
    /// `radians` or `degrees`.
    Angle {
        is_to_radians: bool,
    },
    /// One with no effect, which is called as it is, on boxed numbers. It gives a number of this type.
    Boxed(Scalar),
    Ufunc(Ufunc),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down,
    Up,
    ToEven,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Nan,
    Infinite,
    Finite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ufunc {
    Absolute,
    SquareRoot,
    Minimum,
    Maximum,
    Classify(Class),
    Floor,
    Ceiling,
    /// One that gives floats for integers too. NumPy's own loop computes it, since C's library may round otherwise.
    Loop,
    /// One whose loop is called for floats alone.
    FloatLoop,
}

impl Function {
    /// What it gives, unless that follows from its arguments.
    pub fn result(self) -> Option<Types> {
        use Function::*;
        Some(Types::from(match self {
            Length | CharacterCode | Round(_) => Scalar::Int,
            Convert(scalar) | Boxed(scalar) => scalar,
            Classify(_) => Scalar::Bool,
            SquareRoot | FloatAbsolute | Math(_) | MathOfTwo(_) | Angle { .. } => Scalar::Float,
            Ufunc(self::Ufunc::Classify(_)) => Scalar::Bool8,
            Ufunc(self::Ufunc::SquareRoot | self::Ufunc::Loop) => Scalar::Float64,
            _ => return None,
        }))
    }
}

fn class(name: &str) -> Option<Class> {
    Some(match name {
        "isnan" => Class::Nan,
        "isinf" => Class::Infinite,
        "isfinite" => Class::Finite,
        _ => return None,
    })
}

/// By a path such as `math.sqrt`.
pub fn find(path: &str) -> Option<Function> {
    use Function::*;
    let (module, name) = path.split_once('.')?;
    Some(match (module, name) {
        ("builtins", "range") => Range,
        ("builtins", "reversed") => Reversed,
        ("builtins", "enumerate") => Enumerate,
        ("builtins", "zip") => Zip,
        ("builtins", "len") => Length,
        ("builtins", "ord") => CharacterCode,
        ("builtins", "abs") => Absolute,
        ("builtins", "min") => Minimum,
        ("builtins", "max") => Maximum,
        ("builtins", "divmod") => Divmod,
        ("builtins", "pow") => Power,
        ("builtins", "bool") => Convert(Scalar::Bool),
        ("builtins", "int") => Convert(Scalar::Int),
        ("builtins", "float") => Convert(Scalar::Float),
        ("builtins", "complex") => Convert(Scalar::Complex),
        ("builtins", "round") => Round(Rounding::ToEven),
        ("math", "floor") => Round(Rounding::Down),
        ("math", "ceil") => Round(Rounding::Up),
        ("math", "sqrt") => SquareRoot,
        ("math", "fabs") => FloatAbsolute,
        ("math", "pow") => MathOfTwo(FloatOperation::Power),
        ("math", "atan2") => MathOfTwo(FloatOperation::Atan2),
        ("math", "radians" | "degrees") => Angle { is_to_radians: name == "radians" },
        ("math", "acosh" | "asinh" | "atanh" | "cbrt" | "copysign" | "exp2" | "fmod" | "gamma" | "hypot")
        | ("math", "ldexp" | "lgamma" | "remainder")
        | ("cmath", "phase") => Boxed(Scalar::Float),
        ("math", "comb" | "factorial" | "gcd" | "isqrt" | "lcm" | "perm" | "trunc") => Boxed(Scalar::Int),
        ("cmath", "cos" | "exp" | "log" | "rect" | "sin" | "sqrt") => Boxed(Scalar::Complex),
        ("math", _) if let Some(class) = class(name) => Classify(class),
        ("math", _) => Math(math_function(name)?),
        ("numpy", _) if let Some(scalar) = types::named(name).filter(|_| name.len() > 3) => Convert(scalar),
        ("numpy", _) => Ufunc(ufunc(name)?),
        _ => return None,
    })
}

fn math_function(name: &str) -> Option<MathFunction> {
    MathFunction::ALL.iter().copied().find(|function| format!("{function:?}").to_lowercase() == name)
}

fn ufunc(name: &str) -> Option<Ufunc> {
    const LOOPS: &str = "arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt copysign cos cosh deg2rad degrees \
        exp exp2 expm1 fabs hypot log log10 log1p log2 rad2deg radians rint sin sinh tan tanh";
    Some(match name {
        "abs" | "absolute" => Ufunc::Absolute,
        "sqrt" => Ufunc::SquareRoot,
        "minimum" => Ufunc::Minimum,
        "maximum" => Ufunc::Maximum,
        "floor" => Ufunc::Floor,
        "ceil" => Ufunc::Ceiling,
        "trunc" | "sign" | "square" => Ufunc::FloatLoop,
        _ if LOOPS.split_whitespace().any(|other| other == name) => Ufunc::Loop,
        _ => Ufunc::Classify(class(name)?),
    })
}

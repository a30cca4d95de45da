//! One whole operation on what a header declares, such as "call this macro" or "read this member as a `long`".
//!
//! It is spelled as Cython would spell it, so it works whatever the real declaration is, and the C compiler resolves
//! it. Generated code reaches it as a function whose parameters are plain registers.

use ustr::Ustr;

use crate::c_type::parameter_list;
use crate::{CType, Passed, Passing};

/// Hides the functions that act on their caller's frame, so that a macro which calls one does not compile.
const WITHOUT_FRAME: &str = "PYL_WITHOUT_FRAME ";

/// Each [`Self::Operand`], [`Self::Temporary`] and [`Self::At`] takes one parameter, from left to right.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A name or a literal, which a macro may paste, quote or need as a constant.
    Text(String),
    Operand(Passed),
    /// The same in a variable of its own, for a macro that needs one.
    Temporary(Passed),
    /// The variable of that type at an address.
    At(CType),
    Member(Box<Self>, String),
    /// A member of what a pointer leads to.
    Arrow(Box<Self>, String),
    Item(Box<Self>, Box<Self>),
    Call(Box<Self>, Vec<Self>),
    Prefix(&'static str, Box<Self>),
    Infix(Box<Self>, &'static str, Box<Self>),
    /// One after the other, for the forms of C++.
    Pieces(Vec<Self>),
}

impl Expression {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn address(self) -> Self {
        Self::Prefix("&", self.into())
    }

    pub fn assign(self, value: Self) -> Self {
        Self::Infix(self.into(), "=", value.into())
    }

    /// `parameter` names the next one.
    fn spell(&self, parameter: &mut dyn FnMut(Passing) -> String) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Operand(Passed { ty, passing: Passing::Memory }) | Self::At(ty) => {
                format!("(*({}){})", ty.clone().pointer(), parameter(Passing::Pointer))
            }
            Self::Operand(Passed { ty, passing }) => format!("(({ty}){})", parameter(*passing)),
            Self::Temporary(Passed { ty, passing }) => format!("(({ty}){{({ty}){}}})", parameter(*passing)),
            Self::Member(whole, name) => format!("{}.{name}", whole.spell(parameter)),
            Self::Arrow(pointer, name) => format!("{}->{name}", pointer.spell(parameter)),
            Self::Item(array, index) => format!("{}[{}]", array.spell(parameter), index.spell(parameter)),
            Self::Call(callee, arguments) => {
                let callee = callee.spell(parameter);
                format!("{callee}({})", arguments.iter().map(|it| it.spell(parameter)).collect::<Vec<_>>().join(", "))
            }
            Self::Pieces(pieces) => pieces.iter().map(|it| it.spell(parameter)).collect(),
            Self::Prefix(operator, operand) => format!("({operator}{})", operand.spell(parameter)),
            Self::Infix(left, operator, right) => {
                format!("({} {operator} {})", left.spell(parameter), right.spell(parameter))
            }
        }
    }

    /// For where it is not evaluated, as in `sizeof`.
    pub fn unevaluated(&self) -> String {
        // The operands differ, or a compiler would warn of `restrict` parameters.
        let mut count = 0;
        self.spell(&mut |passing| {
            count += 1;
            format!("(({})0)[{count}]", passing.register().pointer())
        })
    }

    pub fn type_of(&self) -> CType {
        CType::named(format_args!("__typeof__({})", self.unevaluated()))
    }

    /// That of a number after C's promotions, which a bit field has too.
    pub fn promoted_type(&self) -> CType {
        CType::named(format_args!("__typeof__(({}) + 0)", self.unevaluated()))
    }

    /// A question that has an answer if this compiles, as a statement in a function of its own.
    pub(crate) fn trial(&self, may_use_frame: bool) -> String {
        format!("sizeof(({{ {}{}; 0; }}))", if may_use_frame { "" } else { WITHOUT_FRAME }, self.unevaluated())
    }
}

/// Whether an operation calls `setjmp` or `alloca`, and so must be expanded in the function that uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frame {
    Unused,
    Used,
    /// The header is not at hand, so it may if this name is that of a macro.
    UsedIfMacro(Ustr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub expression: Expression,
    /// With none, the expression may also be a statement that a macro expands to.
    pub result: Option<Passed>,
    pub frame: Frame,
    /// The statements that handle any exception of C++. They return, unless the operation has no result.
    pub handler: Option<String>,
}

impl Operation {
    /// The definition of a function, or of a macro that stands for one.
    pub(crate) fn define(&self, symbol: &str, is_cpp: bool) -> String {
        if let Frame::UsedIfMacro(name) = self.frame {
            let [expanded, called] =
                [Frame::Used, Frame::Unused].map(|frame| Self { frame, ..self.clone() }.define(symbol, is_cpp));
            return format!("#ifdef {name}\n{expanded}\n#else\n{called}\n#endif");
        }
        let mut registers = Vec::new();
        let mut parameter = |passing: Passing| {
            registers.push(passing.register());
            format!("pyl_a{}", registers.len() - 1)
        };
        let (result, value) = match &self.result {
            None => (CType::void(), self.expression.spell(&mut parameter)),
            Some(Passed { ty, passing: Passing::Memory }) => {
                (CType::void(), Expression::At(ty.clone()).assign(self.expression.clone()).spell(&mut parameter))
            }
            Some(Passed { ty, passing }) => {
                let (register, value) = (passing.register(), self.expression.spell(&mut parameter));
                let is_cast_once = *passing == Passing::Pointer || *ty == register;
                let value = if is_cast_once {
                    format!("({register})({value})")
                } else {
                    format!("({register})({ty})({value})")
                };
                (register, value)
            }
        };
        let declared = registers.iter().enumerate().map(|(index, ty)| ty.declare(&format!("pyl_a{index}")));
        if self.frame == Frame::Used {
            let names: Vec<String> = (0..registers.len()).map(|index| format!("x{index}")).collect();
            let starts: String =
                declared.zip(&names).map(|(variable, name)| format!("{variable} = pyl_{name}; ")).collect();
            let names: Vec<String> = names.iter().map(|name| format!("pyl_{name}")).collect();
            return format!("#define {symbol}({}) __extension__({{ {starts}{value}; }})", names.join(", "));
        }
        let head = result.declare(&format!("{symbol}({})", parameter_list(declared)));
        let guard = if matches!(self.expression, Expression::Call(..)) { WITHOUT_FRAME } else { "" };
        let body = format!("{guard}{}{value};", if result == CType::void() { "" } else { "return " });
        match &self.handler {
            Some(handler) => format!("PYL_SHIM {head} noexcept {{ try {{ {body} }} catch (...) {{ {handler} }} }}"),
            // No exception may unwind through generated code.
            None if is_cpp => format!("PYL_SHIM {head} noexcept {{ {body} }}"),
            None => format!("PYL_SHIM {head} {{ {body} }}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_takes_its_operands_from_left_to_right() {
        let record = || CType::named("record");
        let index = Expression::Operand(Passed { ty: CType::named("short"), passing: Passing::I32 });
        let items = Expression::Member(Expression::At(record()).into(), "items".into());
        let expression = Expression::Item(items.into(), index.into());
        let result = Some(Passed { ty: record(), passing: Passing::Memory });
        assert_eq!(
            Operation { expression, result, frame: Frame::Unused, handler: None }.define("f", false),
            "PYL_SHIM void f(void *pyl_a0, void *pyl_a1, int32_t pyl_a2) \
             { ((*(record *)pyl_a0) = (*(record *)pyl_a1).items[((short)pyl_a2)]); }"
        );
    }
}

//! A function that C can call, in front of a generated one. Generated code passes every aggregate by its address.

use crate::c_type::parameter_list;
use crate::{CType, Passed, Passing};

#[derive(Clone, Debug, PartialEq)]
pub struct Adapter {
    pub parameters: Vec<Passed>,
    pub result: Option<Passed>,
    /// The generated function finds the further arguments with `PYL_VA_START`.
    pub is_variadic: bool,
    /// The result is an object of C++, which the generated function leaves in a `maybe`.
    pub adopts_result: bool,
}

impl Adapter {
    pub fn c_type(&self) -> CType {
        CType::Function {
            result: self.result_type().into(),
            parameters: self.parameters.iter().map(|it| it.ty.clone()).collect(),
            is_variadic: self.is_variadic,
        }
    }

    fn result_type(&self) -> CType {
        self.result.as_ref().map_or(CType::void(), |it| it.ty.clone())
    }

    /// The definition of `name`, which calls the generated function at the address `target`.
    pub(crate) fn define(&self, name: &str, target: &str) -> String {
        let names: Vec<String> = (0..self.parameters.len()).map(|index| format!("pyl_a{index}")).collect();
        let declared = self.parameters.iter().zip(&names).map(|(it, name)| it.ty.declare(name));
        let list = parameter_list(declared.chain(self.is_variadic.then(|| "...".into())));
        let head = self.result_type().declare(&format!("{name}({list})"));

        let passing = self.result.as_ref().map(|it| it.passing);
        let mut arguments =
            Vec::from_iter((passing == Some(Passing::Memory)).then(|| (Passing::Pointer, "&pyl_result".into())));
        arguments.extend(self.parameters.iter().zip(&names).map(|(Passed { ty, passing }, name)| match passing {
            Passing::Memory => (*passing, format!("PYL_PARAMETER_AT(__typeof__({ty}), {name})")),
            Passing::Reference => (*passing, format!("std::addressof({name})")),
            _ => (*passing, name.clone()),
        }));
        let in_register = passing.filter(|&it| it != Passing::Memory);
        let callee = CType::Function {
            result: in_register.map_or(CType::void(), Passing::register).into(),
            parameters: arguments.iter().map(|(passing, _)| passing.register()).collect(),
            is_variadic: false,
        };
        let arguments: Vec<String> = arguments.iter().map(|(it, text)| format!("({}){text}", it.register())).collect();

        let result = self.result_type();
        let (held, returned) = match passing {
            Some(Passing::Reference) => {
                (CType::named(format_args!("std::add_pointer<{result} >::type")), "*pyl_result".into())
            }
            _ if self.adopts_result => (
                CType::named(format_args!("pyl_cpp::maybe<{result} >")),
                format!("pyl_cpp::adopt<{result} >(&pyl_result)"),
            ),
            _ => (result, "pyl_result".to_owned()),
        };
        let mut lines = Vec::from_iter(passing.map(|_| held.declare("pyl_result")));
        if let Some(last) = names.last().filter(|_| self.is_variadic) {
            lines.extend([
                "va_list pyl_rest".into(),
                format!("va_start(pyl_rest, {last})"),
                "PYL_VA_ENTER(pyl_rest)".into(),
            ]);
        }
        let store = in_register.map(|_| format!("pyl_result = ({held})")).unwrap_or_default();
        lines.push(format!("{store}(({}){target})({})", callee.pointer(), arguments.join(", ")));
        lines.extend((self.is_variadic && !names.is_empty()).then(|| "PYL_VA_LEAVE(pyl_rest)".into()));
        lines.extend(passing.map(|_| format!("return {returned}")));
        format!("{head} {{\n{}}}\n", lines.iter().map(|line| format!("    {line};\n")).collect::<String>())
    }
}

//! Chooses among overloads by the types of the arguments, and deduces the arguments of function templates.
//!
//! The choice gives the types that arguments are converted to, and that of the result. The C++ compiler chooses again.

use super::Overload;
use crate::cython::declare::Declarer;
use crate::cython::declare::functions::Context;
use crate::cython::syntax::{Binding, ExceptionSyntax};
use crate::cython::types::assignability::pointer_fits;
use crate::cython::types::{Flavor, Parameter, Signature, Type};
use crate::tree::{BinaryOp, CompareOp, Name, UnaryOp};

/// What is known of an argument.
#[derive(Clone)]
pub struct Actual {
    pub ty: Type,
    /// A whole number that C++ reads as an `int`, or a string that it reads as an array.
    pub is_literal: bool,
}

/// An overload, with the types that it has in one call.
#[derive(Clone)]
pub struct Chosen {
    pub overload: Overload,
    pub parameters: Vec<(Parameter, Binding)>,
    pub result: Type,
    pub binding: Binding,
    /// The arguments of its template, if C++ would not deduce them, because the call suggests several types for one.
    pub settled: Vec<Type>,
}

impl Actual {
    pub fn of(ty: &Type) -> Self {
        Self { ty: ty.clone(), is_literal: false }
    }
}

impl Chosen {
    pub fn exception(&self) -> Option<&ExceptionSyntax> {
        self.overload.syntax.clauses.exception.as_ref()
    }
}

/// The symbol of a binary operator or a comparison, if C++ has it.
pub fn operator_of(op: Result<BinaryOp, CompareOp>) -> Option<&'static str> {
    Some(match op {
        Ok(BinaryOp::Add) => "+",
        Ok(BinaryOp::Subtract) => "-",
        Ok(BinaryOp::Multiply) => "*",
        Ok(BinaryOp::Divide | BinaryOp::FloorDivide) => "/",
        Ok(BinaryOp::Modulo) => "%",
        Ok(BinaryOp::And) => "&",
        Ok(BinaryOp::Or) => "|",
        Ok(BinaryOp::Xor) => "^",
        Ok(BinaryOp::ShiftLeft) => "<<",
        Ok(BinaryOp::ShiftRight) => ">>",
        Err(CompareOp::Equal) => "==",
        Err(CompareOp::NotEqual) => "!=",
        Err(CompareOp::Less) => "<",
        Err(CompareOp::LessOrEqual) => "<=",
        Err(CompareOp::Greater) => ">",
        Err(CompareOp::GreaterOrEqual) => ">=",
        _ => return None,
    })
}

pub fn prefix_of(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Not => "!",
        UnaryOp::Invert => "~",
        UnaryOp::Plus => "+",
        UnaryOp::Minus => "-",
    }
}

// What it takes to pass an argument, from the least.
const PROMOTION: u32 = 10;
const CONVERSION: u32 = 100;
const CONSTRUCTION: u32 = 1000;
const COERCION: u32 = 10_000;

impl Declarer<'_, '_> {
    /// `bound` has the arguments of its template.
    pub(super) fn with_types(&mut self, overload: &Overload, bound: Vec<(Name, Type)>) -> Option<Chosen> {
        let (syntax, class) = (&overload.syntax, overload.class);
        self.surrounded(overload.module, class, bound, |this| {
            let mut parameters = Vec::new();
            for written in &syntax.parameters {
                let mut parameter = this.c_parameter(written, true);
                parameter.ty = match parameter.ty {
                    Type::Array(item, _) => Type::Pointer(item),
                    ty @ Type::Function(_) => ty.pointer(),
                    ty => ty,
                };
                parameters.push((parameter, this.binding_of(&written.ty, class)));
            }
            let (result, binding) = (this.resolve(&syntax.result), this.binding_of(&syntax.result, class));
            Some(Chosen { overload: overload.clone(), parameters, result, binding, settled: Vec::new() })
        })
    }

    pub fn function_type(&mut self, overload: &Overload) -> Type {
        let mut syntax = (*overload.syntax).clone();
        let mut context = Context::default();
        context.modifiers.is_extern = overload.own.is_none();
        let throws = match syntax.clauses.exception.take_if(|it| matches!(it, ExceptionSyntax::Cpp(_))) {
            Some(ExceptionSyntax::Cpp(handler)) => Some((handler, overload.module)),
            _ => None,
        };
        let resolve = |this: &mut Self| {
            Some(Type::Function(Signature { throws, ..this.declared_signature(&syntax, context) }.into()))
        };
        self.surrounded(overload.module, overload.class, Vec::new(), resolve).unwrap_or(Type::Error)
    }

    pub(super) fn involves_class(&mut self, overload: &Overload) -> bool {
        let errors = self.cx.diagnostics.len();
        let chosen = self.with_types(overload, Vec::new());
        self.cx.diagnostics.truncate(errors);
        chosen.is_some_and(|it| {
            let mut types = it.parameters.iter().map(|it| &it.0.ty).chain([&it.result]);
            types.any(|ty| self.declared.holds_cpp_class(ty))
        })
    }

    /// Finds what the placeholders in `pattern` stand for.
    fn deduce(&mut self, pattern: &Type, given: &Type, found: &mut Vec<(Name, Type)>) {
        match (pattern.plain(), given.plain()) {
            (Type::Struct(id), _) if self.is_placeholder(pattern) => {
                let given = if pattern.is_const() { given.plain() } else { given };
                let decayed = match given {
                    Type::Array(item, _) => Type::Pointer(item.clone()),
                    Type::Function(_) => given.clone().pointer(),
                    other => other.clone(),
                };
                found.push((id.name, decayed));
            }
            (Type::Pointer(pattern), Type::Pointer(given) | Type::Array(given, _)) => {
                self.deduce(pattern, given, found)
            }
            (Type::Pointer(pattern), Type::Function(_)) => self.deduce(pattern, given, found),
            (Type::Function(pattern), Type::Function(given)) => {
                self.deduce(&pattern.result, &given.result, found);
                pattern
                    .parameters
                    .iter()
                    .zip(&given.parameters)
                    .for_each(|(own, other)| self.deduce(&own.ty, &other.ty, found));
            }
            _ => {
                let Some((pattern, given)) = self.declared.cpp_class(pattern).zip(self.declared.cpp_class(given))
                else {
                    return;
                };
                let pattern = self.declared.cpp.instances[&pattern].clone();
                for class in self.cpp_lineage(given) {
                    let given = self.declared.cpp.instances[&class].clone();
                    if given.c_name == pattern.c_name {
                        let outers =
                            pattern.outer.zip(given.outer).map(|(own, other)| (Type::Struct(own), Type::Struct(other)));
                        for (pattern, given) in pattern.arguments.iter().cloned().zip(given.arguments).chain(outers) {
                            self.deduce(&pattern, &given, found);
                        }
                    }
                }
            }
        }
    }

    /// Gives nothing if an argument of its template stays unknown.
    fn specialized(&mut self, overload: &Overload, explicit: &[Type], given: &[Actual]) -> Option<Chosen> {
        let template = &overload.syntax.clauses.template;
        (explicit.len() <= template.len()).then_some(())?;
        let mut bound: Vec<(Name, Type)> = template.iter().map(|it| it.name).zip(explicit.iter().cloned()).collect();
        let open = &template[explicit.len()..];
        let mut is_disputed = false;
        if !open.is_empty() {
            let placeholders: Vec<_> = open.iter().map(|it| (it.name, self.placeholder(it.name))).collect();
            let general = self.with_types(overload, [bound.clone(), placeholders].concat())?;
            let (mut found, mut objects) = (Vec::new(), Vec::new());
            // A literal adapts to what the other arguments say, and a Python object to what any says.
            for is_literal in [false, true] {
                for ((parameter, _), actual) in
                    general.parameters.iter().zip(given).filter(|it| it.1.is_literal == is_literal)
                {
                    let ty = match &actual.ty {
                        ty if is_literal && ty.is_builtin("bytes") => Type::number("char").constant().pointer(),
                        ty if is_literal && *ty == Type::number("long") => Type::number("int"),
                        ty => ty.clone(),
                    };
                    self.deduce(&parameter.ty, &ty, if ty.is_object() { &mut objects } else { &mut found });
                }
            }
            for parameter in open {
                let mut suggested = found.iter().filter(|it| it.0 == parameter.name).map(|it| &it.1);
                let mut deduced = suggested.next();
                for other in suggested {
                    is_disputed |= deduced.is_some_and(|it| !it.is_same(other));
                    deduced = deduced.map(|it| if other.is_const() && it.is_same(other.plain()) { other } else { it });
                }
                let deduced = deduced.or_else(|| objects.iter().find(|it| it.0 == parameter.name).map(|it| &it.1));
                let deduced = deduced.cloned().or_else(|| parameter.has_default.then(|| self.default_argument()))?;
                bound.push((parameter.name, deduced));
            }
        }
        let settled =
            bound.iter().map(|it| it.1.clone()).take_while(|it| is_disputed && !self.is_omitted(it)).collect();
        Some(Chosen { settled, ..self.with_types(overload, bound)? })
    }

    fn cost(&mut self, actual: &Actual, wanted: &Type, may_construct: bool, is_template: bool) -> Option<u32> {
        let Actual { ty: given, is_literal } = actual;
        let (given, wanted) = (given.plain(), wanted.plain());
        Some(match (given, wanted) {
            (_, Type::Number(number))
                if *is_literal
                    && *given == Type::number("long")
                    && number.base == "int"
                    && number.flavor == Flavor::Plain =>
            {
                0
            }
            // A template takes an object as it is only if no other declaration converts it.
            _ if given.is_object() && given.is_same(wanted) && is_template => 3 * COERCION + 1,
            _ if self.is_same_in_cpp(given, wanted) => u32::from(*is_literal),
            (Type::Number(own) | Type::Wide(own), Type::Number(other) | Type::Wide(other)) => {
                let distance = u32::from(own.rank.abs_diff(other.rank));
                match other.flavor {
                    _ if own.is_float() && !other.is_float() => return None,
                    Flavor::Enum(_) => 2 * CONVERSION,
                    Flavor::Truth if own.flavor == Flavor::Truth => 1,
                    Flavor::Truth => CONVERSION + PROMOTION,
                    _ if own.is_float() == other.is_float() && own.size <= other.size => {
                        PROMOTION + distance + u32::from(own.kind != other.kind)
                    }
                    _ if own.is_float() == other.is_float() => 5 * PROMOTION + distance,
                    _ => CONVERSION + u32::from(other.size != 8),
                }
            }
            (Type::Number(_) | Type::Complex(_), Type::Complex(_)) => 2 * CONVERSION,
            _ if self.derives_from(given, wanted) => PROMOTION,
            (_, Type::Pointer(item)) if given.item().is_some_and(|own| self.derives_from(own, item)) => PROMOTION,
            (_, Type::Pointer(item)) if pointer_fits(given, wanted) => {
                if *item.plain() == Type::Void {
                    CONVERSION
                } else {
                    1
                }
            }
            (_, Type::Pointer(_)) if given.is_python_string() && wanted.is_c_string() => {
                if *is_literal {
                    1
                } else {
                    COERCION + 1
                }
            }
            _ if given.is_python_string() && self.declared.is_cpp_string(wanted) => {
                if *is_literal {
                    CONSTRUCTION
                } else {
                    COERCION
                }
            }
            _ if given.is_c_string() && self.declared.is_cpp_string(wanted) => CONSTRUCTION,
            _ if wanted.is_object() => {
                if given.is_object() {
                    CONVERSION
                } else {
                    4 * COERCION
                }
            }
            _ if given.is_object() && wanted.python_equivalent().as_ref() == Some(given) => COERCION,
            (_, Type::Number(_)) if given.is_python_string() => 3 * COERCION,
            _ if (given.is_object() || matches!(given, Type::Tuple(_))) && self.declared.converts_with_cpp(wanted) => {
                2 * COERCION
            }
            _ if may_construct && self.converts_by_constructor(given, wanted) => CONSTRUCTION,
            _ => return None,
        })
    }

    /// Whether the class has a constructor that takes just an object of another class, or is taken to have one.
    pub fn converts_by_constructor(&mut self, given: &Type, wanted: &Type) -> bool {
        if self.are_nested_namesakes(given, wanted) {
            return true;
        }
        let Some(class) = self.declared.cpp_class(wanted).filter(|_| self.declared.is_cpp_class(given)) else {
            return false;
        };
        let (actual, constructors) = ([Actual { ty: given.clone(), is_literal: false }], self.constructors(class));
        constructors.iter().filter(|it| it.syntax.parameters.len() == 1).any(|it| {
            self.specialized(it, &[], &actual)
                .is_some_and(|it| self.cost(&actual[0], &it.parameters[0].0.ty, false, false).is_some())
        })
    }

    fn total_cost(
        &mut self,
        overload: &Overload,
        explicit: &[Type],
        given: &[Actual],
    ) -> Option<(Option<u32>, Chosen)> {
        let parameters = &overload.syntax.parameters;
        let required = parameters.iter().take_while(|it| it.default.is_none()).count();
        (given.len() >= required && (given.len() <= parameters.len() || overload.syntax.is_variadic)).then_some(())?;
        let chosen = self.specialized(overload, explicit, given)?;
        let is_template = !overload.syntax.clauses.template.is_empty();
        let pairs = chosen.parameters.iter().zip(given);
        let costs = pairs.map(|((parameter, _), it)| self.cost(it, &parameter.ty, true, is_template));
        let is_general = is_template || overload.syntax.is_variadic;
        Some((costs.sum::<Option<u32>>().map(|it| 2 * it + u32::from(is_general)), chosen))
    }

    /// The first of those that fit best. If only one takes that many arguments, their conversions say what is wrong.
    pub fn choose_overload(&mut self, overloads: &[Overload], explicit: &[Type], given: &[Actual]) -> Option<Chosen> {
        let mut found: Vec<_> = overloads.iter().filter_map(|it| self.total_cost(it, explicit, given)).collect();
        if found.len() > 1 {
            found.retain(|it| it.0.is_some());
        }
        found.into_iter().min_by_key(|it| it.0).map(|it| it.1)
    }

    /// The operator function for these operands. A method has one parameter fewer, unless it is declared with both.
    pub fn choose_operator(&mut self, symbol: &str, given: &[Actual]) -> Option<Chosen> {
        let overloads =
            self.operators(format!("operator{symbol}").into(), &given.iter().map(|it| &it.ty).collect::<Vec<_>>());
        let is_binary = given.len() == 2 && !matches!(symbol, "()" | "[]");
        let found: Vec<_> = overloads
            .iter()
            .filter_map(|it| {
                let takes_all = it.class.is_none() || is_binary && it.syntax.parameters.len() == 2;
                self.total_cost(it, &[], &given[usize::from(!takes_all)..])
            })
            .collect();
        found.into_iter().filter(|it| it.0.is_some()).min_by_key(|it| it.0).map(|it| it.1)
    }

    /// The types of the iterator and of the items that a loop gets from an object.
    pub fn iteration_types(&mut self, container: &Type) -> Option<(Type, Type)> {
        let begin = self.declared.cpp_class(container).map(|class| self.methods(class, "begin".into()))?;
        let iterator = self.choose_overload(&begin, &[], &[])?.result.plain().clone();
        let item = match iterator.item() {
            Some(item) => item.clone(),
            None => self.choose_operator("*", &[Actual { ty: iterator.clone(), is_literal: false }])?.result,
        };
        Some((iterator, item.plain().clone()))
    }
}

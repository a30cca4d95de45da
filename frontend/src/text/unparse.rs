//! Expressions as source text. For what the parser builds, it is exactly the text that CPython keeps of an annotation.

use rustc_hash::FxHashMap;

use super::repr;
use crate::cython::typed::Op;
use crate::tree::{
    BinaryOp, CompareOp, Comprehension, ComprehensionKind, Constant, Expr, ExprKind, Field, Function, Identifier,
    Keyword, LogicalOp, Name, NodeId, Parameter, Parameters, Temp, UnaryOp,
};

/// How tightly a place binds. An expression that binds more loosely gets parentheses there.
pub type Level = u8;
pub const TUPLE: Level = 0;
pub const TEST: Level = 1;
const OR: Level = 2;
const AND: Level = 3;
const NOT: Level = 4;
const COMPARISON: Level = 5;
const BIT_OR: Level = 6;
const BIT_XOR: Level = 7;
const BIT_AND: Level = 8;
const SHIFT: Level = 9;
const SUM: Level = 10;
const TERM: Level = 11;
const FACTOR: Level = 12;
const POWER: Level = 13;
const AWAIT: Level = 14;
const ATOM: Level = 15;

/// `written_names` undoes mangling.
pub fn annotation(expr: &Expr, written_names: &FxHashMap<NodeId, Name>) -> String {
    let mut unparser = Unparser { written_names: Some(written_names), ..Unparser::default() };
    unparser.expr(expr, TEST);
    unparser.out
}

#[derive(Default)]
pub struct Unparser<'tree> {
    pub out: String,
    /// The functions that the text refers to. Their bodies are statements, which the caller prints.
    pub functions: Vec<(NodeId, &'tree Function)>,
    written_names: Option<&'tree FxHashMap<NodeId, Name>>,
    temps: FxHashMap<Temp, usize>,
}

impl<'tree> Unparser<'tree> {
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.out += text;
        self
    }

    fn name(&mut self, id: NodeId, name: Name) -> &mut Self {
        self.put(self.written_names.and_then(|names| names.get(&id)).unwrap_or(&name).as_str())
    }

    pub fn identifier(&mut self, identifier: &Identifier) -> &mut Self {
        self.name(identifier.id, identifier.name)
    }

    /// Temps are numbered as they appear.
    pub fn temp(&mut self, temp: Temp) -> &mut Self {
        let next = self.temps.len() + 1;
        let number = *self.temps.entry(temp).or_insert(next);
        self.put(&format!("${number}"))
    }

    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put(if index > 0 { separator } else { "" }), item);
        }
        self
    }

    pub fn list(&mut self, items: &'tree [Expr]) -> &mut Self {
        self.separated(", ", items, |this, item| this.expr(item, TEST))
    }

    pub fn optional(&mut self, prefix: &str, expr: Option<&'tree Expr>) -> &mut Self {
        match expr {
            Some(expr) => self.put(prefix).expr(expr, TEST),
            None => self,
        }
    }

    pub fn expr(&mut self, expr: &'tree Expr, level: Level) -> &mut Self {
        if level > own_level(&expr.kind) { self.put("(").bare(expr).put(")") } else { self.bare(expr) }
    }

    fn bare(&mut self, expr: &'tree Expr) -> &mut Self {
        let own = own_level(&expr.kind);
        match &expr.kind {
            ExprKind::Lambda { parameters, body } => {
                let has_positional = !parameters.positional_only.is_empty() || !parameters.positional.is_empty();
                self.put(if has_positional { "lambda " } else { "lambda" });
                self.parameters(parameters).put(": ").expr(body, TEST)
            }
            ExprKind::Constant(constant) => self.constant(constant),
            ExprKind::Name(name) => self.identifier(name),
            ExprKind::Attribute { object, name, .. } => {
                let dot = if matches!(object.kind, ExprKind::Constant(Constant::Int(_))) { " ." } else { "." };
                self.expr(object, ATOM).put(dot).name(expr.id, *name)
            }
            ExprKind::Subscript { object, index } => self.expr(object, ATOM).put("[").expr(index, TUPLE).put("]"),
            ExprKind::Slice { lower, upper, step } => {
                self.optional("", lower.as_deref()).put(":").optional("", upper.as_deref());
                self.optional(":", step.as_deref())
            }
            ExprKind::Starred(value) => self.put("*").expr(value, BIT_OR),
            ExprKind::Tuple(items) if items.is_empty() => self.put("()"),
            ExprKind::Tuple(items) => self.list(items).put(if items.len() == 1 { "," } else { "" }),
            ExprKind::List(items) => self.put("[").list(items).put("]"),
            ExprKind::Set(items) if items.is_empty() => self.put("{*()}"),
            ExprKind::Set(items) => self.put("{").list(items).put("}"),
            ExprKind::Dict(items) => {
                self.put("{").separated(", ", items, |this, item| this.entry(item.key.as_ref(), &item.value)).put("}")
            }
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Logical { op, values } => {
                let separator = if *op == LogicalOp::And { " and " } else { " or " };
                self.separated(separator, values, |this, value| this.expr(value, own + 1))
            }
            ExprKind::Unary { op, operand } => self.put(unary_symbol(*op)).expr(operand, own),
            ExprKind::Binary { left, op, right } => {
                let is_power = Level::from(*op == BinaryOp::Power);
                self.expr(left, own + is_power)
                    .put(" ")
                    .put(binary_symbol(*op))
                    .put(" ")
                    .expr(right, own + 1 - is_power)
            }
            ExprKind::Compare { left, rest } => {
                self.expr(left, own + 1);
                self.separated("", rest, |this, (op, right)| this.put(compare_symbol(*op)).expr(right, own + 1))
            }
            ExprKind::Conditional { test, body, orelse } => {
                self.expr(body, TEST + 1).put(" if ").expr(test, TEST + 1).put(" else ").expr(orelse, TEST)
            }
            ExprKind::Named { target, value } => self.identifier(target).put(" := ").expr(value, ATOM),
            ExprKind::Call { callee, arguments, keywords } => match (&arguments[..], &keywords[..]) {
                ([only], []) if is_generator(only) => self.expr(callee, ATOM).bare(only),
                _ => self.expr(callee, ATOM).arguments(arguments, keywords),
            },
            ExprKind::Await(value) => self.put("await ").expr(value, ATOM),
            ExprKind::Yield(value) => self.put("(yield").optional(" ", value.as_deref()).put(")"),
            ExprKind::YieldFrom(value) => self.put("(yield from ").expr(value, TEST).put(")"),
            ExprKind::Formatted(_) | ExprKind::Template(_) | ExprKind::Field(_) => {
                let mut body = Vec::new();
                self.string_part(expr, &mut body);
                self.put(if matches!(expr.kind, ExprKind::Template(_)) { "t" } else { "f" }).put(&repr::string(&body))
            }
            ExprKind::Function(function) => self.function(expr.id, function),
            ExprKind::InPlace { left, op, right } => {
                self.put("(").expr(left, ATOM).put(" ").put(binary_symbol(*op)).put("= ").expr(right, TEST).put(")")
            }
            ExprKind::Temp(temp) => self.temp(*temp),
            ExprKind::Take(temp) => self.put("take ").temp(*temp),
            ExprKind::CellOf(name) => self.put("%CellOf(").identifier(name).put(")"),
            ExprKind::Typed(node) => {
                self.put(&node.to_string());
                if let Op::Hold(temp) | Op::Held(temp) = node.op {
                    self.temp(temp);
                }
                if node.operands.is_empty() { self } else { self.arguments(&node.operands, &[]) }
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self.put(&format!("%{intrinsic:?}")).arguments(arguments, &[]),
        }
    }

    pub fn constant(&mut self, constant: &Constant) -> &mut Self {
        let text = repr::constant(constant);
        match constant {
            Constant::Ellipsis => self.put("..."),
            Constant::Float(_) | Constant::Complex { .. } => self.put(&text.replace("inf", "1e309")),
            Constant::Str { has_u_prefix: true, .. } => self.put("u").put(&text),
            _ => self.put(&text),
        }
    }

    fn entry(&mut self, key: Option<&'tree Expr>, value: &'tree Expr) -> &mut Self {
        match key {
            Some(key) => self.expr(key, TEST).put(": ").expr(value, TEST),
            None => self.put("**").expr(value, BIT_OR),
        }
    }

    pub fn arguments(&mut self, arguments: &'tree [Expr], keywords: &'tree [Keyword]) -> &mut Self {
        self.put("(").list(arguments).put(if arguments.is_empty() || keywords.is_empty() { "" } else { ", " });
        self.separated(", ", keywords, |this, keyword| match keyword.name {
            Some(name) => this.put(&name).put("=").expr(&keyword.value, TEST),
            None => this.put("**").expr(&keyword.value, TEST),
        });
        self.put(")")
    }

    pub fn parameters(&mut self, parameters: &'tree Parameters) -> &mut Self {
        let marked = |mark, parameter: &'tree Parameter| (mark, Some(parameter));
        let needs_star = parameters.variadic.is_some() || !parameters.keyword_only.is_empty();
        let all = (parameters.positional_only.iter().map(|parameter| marked("", parameter)))
            .chain((!parameters.positional_only.is_empty()).then_some(("/", None)))
            .chain(parameters.positional.iter().map(|parameter| marked("", parameter)))
            .chain(needs_star.then_some(("*", parameters.variadic.as_ref())))
            .chain(parameters.keyword_only.iter().map(|parameter| marked("", parameter)))
            .chain(parameters.keywords.iter().map(|parameter| marked("**", parameter)));
        self.separated(", ", all, |this, (mark, parameter)| match parameter {
            Some(Parameter { name, annotation, default, .. }) => {
                this.put(mark).identifier(name).optional(": ", annotation.as_ref()).optional("=", default.as_ref())
            }
            None => this.put(mark),
        })
    }

    fn comprehension(&mut self, comprehension: &'tree Comprehension) -> &mut Self {
        let (open, close) = match comprehension.kind {
            ComprehensionKind::List => ("[", "]"),
            ComprehensionKind::Set | ComprehensionKind::Dict => ("{", "}"),
            ComprehensionKind::Generator => ("(", ")"),
        };
        if comprehension.kind == ComprehensionKind::Dict {
            self.put(open).entry(comprehension.key.as_ref(), &comprehension.element);
        } else {
            self.put(open).expr(&comprehension.element, TEST);
        }
        for clause in &comprehension.clauses {
            self.put(if clause.is_async { " async for " } else { " for " });
            self.expr(&clause.target, TUPLE).put(" in ").expr(&clause.iter, TEST + 1);
            self.separated("", &clause.conditions, |this, condition| this.put(" if ").expr(condition, TEST + 1));
        }
        self.put(close)
    }

    /// Adds what stands between the quotes of an f-string or a t-string, before it is escaped.
    fn string_part(&mut self, part: &'tree Expr, body: &mut Vec<u8>) {
        match &part.kind {
            ExprKind::Formatted(parts) | ExprKind::Template(parts) => {
                parts.iter().for_each(|part| self.string_part(part, body));
            }
            ExprKind::Constant(Constant::Str { text, .. }) => {
                let doubled = |&byte: &u8| std::iter::repeat_n(byte, if matches!(byte, b'{' | b'}') { 2 } else { 1 });
                body.extend(text.0.iter().flat_map(doubled));
            }
            ExprKind::Field(field) => self.field(field, body),
            _ => unreachable!("a string has no other parts"),
        }
    }

    fn field(&mut self, field: &'tree Field, body: &mut Vec<u8>) {
        let value = field.text.as_ref().map(|text| text.0.clone()).unwrap_or_else(|| {
            let start = self.out.len();
            self.expr(&field.value, TEST + 1).out.split_off(start).into_bytes()
        });
        body.extend(if value.starts_with(b"{") { &b"{ "[..] } else { b"{" });
        body.extend(value);
        body.extend(field.conversion.into_iter().flat_map(|conversion| [b'!', conversion]));
        if let Some(spec) = &field.format_spec {
            body.push(b':');
            self.string_part(spec, body);
        }
        body.push(b'}');
    }

    fn function(&mut self, id: NodeId, function: &'tree Function) -> &mut Self {
        self.put("%Function(").put(&function.name).optional(", defaults=", function.defaults.as_ref());
        self.optional(", keyword_defaults=", function.keyword_defaults.as_ref());
        self.optional(", annotations=", function.annotations.as_ref());
        self.functions.push((id, function));
        self.put(")")
    }
}

fn is_generator(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Comprehension(it) if it.kind == ComprehensionKind::Generator)
}

fn own_level(kind: &ExprKind) -> Level {
    match kind {
        ExprKind::Tuple(items) if !items.is_empty() => TUPLE,
        ExprKind::Named { .. } => TUPLE,
        ExprKind::Lambda { .. } | ExprKind::Conditional { .. } => TEST,
        ExprKind::Logical { op: LogicalOp::Or, .. } => OR,
        ExprKind::Logical { op: LogicalOp::And, .. } => AND,
        ExprKind::Unary { op: UnaryOp::Not, .. } => NOT,
        ExprKind::Unary { .. } => FACTOR,
        ExprKind::Compare { .. } => COMPARISON,
        ExprKind::Await(_) | ExprKind::Take(_) => AWAIT,
        ExprKind::Binary { op, .. } => match op {
            BinaryOp::Or => BIT_OR,
            BinaryOp::Xor => BIT_XOR,
            BinaryOp::And => BIT_AND,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => SHIFT,
            BinaryOp::Add | BinaryOp::Subtract => SUM,
            BinaryOp::Multiply
            | BinaryOp::MatrixMultiply
            | BinaryOp::Divide
            | BinaryOp::FloorDivide
            | BinaryOp::Modulo => TERM,
            BinaryOp::Power => POWER,
        },
        _ => ATOM,
    }
}

fn unary_symbol(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Not => "not ",
        UnaryOp::Invert => "~",
        UnaryOp::Plus => "+",
        UnaryOp::Minus => "-",
    }
}

pub fn binary_symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::MatrixMultiply => "@",
        BinaryOp::Divide => "/",
        BinaryOp::FloorDivide => "//",
        BinaryOp::Modulo => "%",
        BinaryOp::Power => "**",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
    }
}

fn compare_symbol(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Less => " < ",
        CompareOp::LessOrEqual => " <= ",
        CompareOp::Equal => " == ",
        CompareOp::NotEqual => " != ",
        CompareOp::Greater => " > ",
        CompareOp::GreaterOrEqual => " >= ",
        CompareOp::Is => " is ",
        CompareOp::IsNot => " is not ",
        CompareOp::In => " in ",
        CompareOp::NotIn => " not in ",
    }
}

//! Makes programs with any shape of control flow, which end and do nothing undefined.

use std::fmt::Write;

use fastrand::Rng;
use pyrolith_ir::Type;

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const FLOATS: [Type; 2] = [Type::F32, Type::F64];
const TYPES: [Type; 8] = [Type::Bool, Type::I8, Type::I16, Type::I32, Type::I64, Type::I64, Type::F32, Type::F64];
const FUNCTIONS: usize = 6;
const BLOCKS: usize = 7;

struct Generator {
    rng: Rng,
    text: String,
    count: u32,
    in_scope: Vec<(String, Type)>,
    /// The parameters, after the fuel, of each function so far.
    signatures: Vec<Vec<Type>>,
}

pub fn program(seed: u64) -> String {
    let text = "hidden @report(i64)\ndata @memory = zeroed ptr[4]\n".to_owned();
    let mut generator = Generator { rng: Rng::with_seed(seed), text, count: 0, in_scope: vec![], signatures: vec![] };
    (0..FUNCTIONS).for_each(|_| generator.function());
    generator.in_scope.clear();
    generator.line("function @PyInit_program() exported {".into());
    for function in (0..FUNCTIONS).cycle().take(FUNCTIONS * 3) {
        let result = generator.call(function, 30);
        generator.report(&result, Type::I64);
    }
    generator.text + "return\n}\n"
}

fn bits(ty: Type) -> u32 {
    ty.name()[1..].parse().unwrap_or(1)
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self, ty: Type) -> String {
        self.count += 1;
        self.in_scope.push((format!("%{}", self.count), ty));
        format!("%{}", self.count)
    }

    fn define(&mut self, ty: Type, operation: String) -> String {
        let name = self.fresh(ty);
        self.line(format!("{name} = {operation}"));
        name
    }

    fn operand(&mut self, ty: Type) -> String {
        let candidates: Vec<_> = self.in_scope.iter().filter(|value| value.1 == ty).collect();
        if !candidates.is_empty() && self.rng.u8(..5) > 0 {
            let recent = self.rng.usize(..candidates.len()).max(self.rng.usize(..candidates.len()));
            return candidates[recent].0.clone();
        }
        if ty.is_float() {
            return self.pick(&["0.0", "-0.0", "0.1", "-2.5", "1e30", "7.0", "0x7ff0000000000000"]).into();
        }
        let (largest, any) = (i64::MAX >> (64 - bits(ty)), self.rng.i64(..) >> (64 - bits(ty)));
        let number = self.pick(&[0, 1, -1, 3, largest, -largest - 1, any, any]);
        (if ty == Type::Bool { number & 1 } else { number }).to_string()
    }

    fn operands(&mut self, types: &[Type]) -> String {
        types.iter().map(|&ty| format!(", {}", self.operand(ty))).collect()
    }

    fn types(&mut self, most: usize) -> Vec<Type> {
        (0..self.rng.usize(..=most)).map(|_| self.pick(&TYPES)).collect()
    }

    fn parameters(&mut self, types: &[Type]) -> String {
        types.iter().map(|&ty| format!(", {}: {}", self.fresh(ty), ty.name())).collect()
    }

    fn call(&mut self, function: usize, fuel: u32) -> String {
        let arguments = self.operands(&self.signatures[function].clone());
        self.define(Type::I64, format!("@f{function} {fuel}{arguments}"))
    }

    /// The sign and the payload of a NaN are not specified, so its bits must never be seen.
    fn without_nan(value: &str, ty: Type) -> String {
        let name = ty.name();
        if ty.is_float() { format!("(select.{name} (eq.{name} {value}, {value}), {value}, 9.0)") } else { value.into() }
    }

    fn report(&mut self, value: &str, ty: Type) {
        let value = Self::without_nan(value, ty);
        self.line(match ty {
            Type::I64 => format!("@report {value}"),
            Type::F64 => format!("@report (cast.f64.i64 {value})"),
            Type::F32 => format!("store.f32 &0[2], {value}\n@report (zext.i32.i64 (load.i32 &0[2]))"),
            _ => format!("@report (zext.{}.i64 {value})", ty.name()),
        });
    }

    fn function(&mut self) {
        self.in_scope.clear();
        let signature = self.types(12);
        let parameters = self.parameters(&signature);
        self.line(format!("function @f{}(%fuel: i32{parameters}) -> i64 {{", self.signatures.len()));
        self.line("stack &0 = ptr[3]\nstore.ptr &0[0], 0\nstore.i64 &0[1], -1".into());
        let blocks: Vec<Vec<Type>> = (0..BLOCKS).map(|_| self.types(5)).collect();
        (0..4).for_each(|_| self.instruction());
        let first = self.operands(&blocks[0]);
        self.line(format!("jump b0(%fuel{first})"));
        let everywhere = self.in_scope.len();
        for (block, types) in blocks.iter().enumerate() {
            self.in_scope.truncate(everywhere);
            let (parameters, cold) = (self.parameters(types), self.pick(&["", "", " cold"]));
            self.line(format!("b{block}(%fuel{block}: i32{parameters}){cold}:"));
            (0..self.rng.u8(..14)).for_each(|_| self.instruction());
            for _ in 0..3 {
                let ty = self.pick(&TYPES);
                let value = self.operand(ty);
                self.report(&value, ty);
            }
            self.terminator(block, &blocks);
        }
        self.line("done(%result: i64):\nreturn %result\n}".into());
        self.signatures.push(signature);
    }

    fn terminator(&mut self, block: usize, blocks: &[Vec<Type>]) {
        let result = self.operand(Type::I64);
        self.line(format!("guard (gt.i32 %fuel{block}, 0) else done({result})"));
        let edges = [block + 1, self.rng.usize(..BLOCKS), block].map(|target| {
            format!("b{}((sub.i32 %fuel{block}, 1){})", target % BLOCKS, self.operands(&blocks[target % BLOCKS]))
        });
        let (condition, number, other) = (self.operand(Type::Bool), self.operand(Type::I32), self.pick(&[0, 1, 1, 2]));
        let [next, far, again] = &edges;
        let terminator = match self.rng.u8(..5) {
            0 => format!("jump {next}"),
            1 => format!(
                "switch (rem.i32 {number}, 4), x{block}, y{block}, x{block}, z{block}\n\
                 x{block}:\njump {next}\ny{block}:\njump {again}\nz{block}:\njump {far}"
            ),
            _ => format!("branch {condition}, {far}, {}", edges[other]),
        };
        self.line(terminator);
    }

    fn instruction(&mut self) {
        let ty = self.pick(&TYPES);
        let (name, left, right) = (ty.name(), self.operand(ty), self.operand(ty));
        let (integer, float) = (self.pick(&INTEGERS), self.pick(&FLOATS));
        let (result, operation) = match (self.rng.u8(..10), ty) {
            (0, _) => (ty, format!("select.{name} {}, {left}, {right}", self.operand(Type::Bool))),
            (1, _) if !self.signatures.is_empty() && self.rng.u8(..3) == 0 => {
                let callee = self.rng.usize(..self.signatures.len());
                return drop(self.call(callee, 0));
            }
            (2..=4, Type::Bool) => {
                (integer, format!("{}.bool.{} {left}", self.pick(&["zext", "sext"]), integer.name()))
            }
            (_, Type::Bool) => (ty, format!("{}.bool {left}, {right}", self.pick(&["and", "or", "xor", "eq", "ne"]))),
            (1 | 2, _) => {
                let conditions =
                    &["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule"][..if ty.is_float() { 6 } else { 8 }];
                (Type::Bool, format!("{}.{name} {left}, {right}", self.pick(conditions)))
            }
            (3, _) => {
                let (address, volatile) = (self.address(ty), self.pick(&["", "", ".volatile"]));
                return self.line(format!("store.{name}{volatile} {address}, {}", Self::without_nan(&left, ty)));
            }
            (4, _) => (ty, format!("load.{name}{} {}", self.pick(&["", "", ".volatile"]), self.address(ty))),
            (5, Type::F32 | Type::F64) => (ty, format!("{}.{name} {left}", self.pick(&["neg", "abs", "sqrt"]))),
            (6, Type::F32 | Type::F64) => {
                let small = format!("(select.{name} (lt.{name} (abs.{name} {left}), 127.0), {left}, -3.5)");
                (integer, format!("ftoi.{name}.{} {small}", integer.name()))
            }
            (_, Type::F32 | Type::F64) => {
                (ty, format!("{}.{name} {left}, {right}", self.pick(&["add", "sub", "mul", "div"])))
            }
            (5, _) if bits(integer) < bits(ty) => (integer, format!("trunc.{name}.{} {left}", integer.name())),
            (5, _) if bits(integer) > bits(ty) => {
                (integer, format!("{}.{name}.{} {left}", self.pick(&["zext", "sext"]), integer.name()))
            }
            (5, _) if self.rng.bool() => (Type::Bool, format!("trunc.{name}.bool {left}")),
            (5, _) => (float, format!("itof.{name}.{} {left}", float.name())),
            (6, _) => {
                let (verb, wrapped, overflowed) =
                    (self.pick(&["add", "sub", "mul"]), self.fresh(ty), self.fresh(Type::Bool));
                return self.line(format!("{wrapped}, {overflowed} = checked_{verb}.{name} {left}, {right}"));
            }
            (7, _) if self.rng.bool() => {
                let shift = self.pick(&["shl", "shr", "ushr"]);
                (ty, format!("{shift}.{name} {left}, (and.{name} {right}, {})", bits(ty) - 1))
            }
            (7, _) => {
                let divisor = format!("(select.{name} (ule.{name} (add.{name} {right}, 1), 1), -7, {right})");
                (ty, format!("{}.{name} {left}, {divisor}", self.pick(&["div", "rem"])))
            }
            _ => (ty, format!("{}.{name} {left}, {right}", self.pick(&["add", "sub", "mul", "and", "or", "xor"]))),
        };
        self.define(result, operation);
    }

    fn address(&mut self, ty: Type) -> String {
        let (base, mask) = (self.pick(&["@memory", "@memory[2]", "&0[0]"]), 16 - bits(ty) / 8);
        format!("(offset {base}, (and.i64 {}, {mask}))", self.operand(Type::I64))
    }
}

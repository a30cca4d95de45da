//! Prints kernels as MLIR, in the `affine`, `scf`, `vector` and `arith` dialects. Memory is reached through the `llvm`
//! dialect, since a kernel has pointers and no `memref`.

use std::fmt::Write;

use pyrolith_ir::kernel::{Carried, Control, Formula, Kernel, Place, Shape, Statement};
use pyrolith_ir::{BinaryOp, Condition, Conversion, Op, Operand, SecondaryMap, Type, UnaryOp, Value};

struct Printer<'a> {
    kernel: &'a Kernel,
    text: String,
    depth: usize,
    temp_count: u32,
    /// Whether a value is defined outside every loop, as the bounds of an `affine.for` must be.
    is_symbol: SecondaryMap<Value, bool>,
    /// The casts of those bounds to `index`, which go before the outermost loop that is open.
    casts: String,
}

macro_rules! line {
    ($printer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($printer.text, "{}{line}", "  ".repeat($printer.depth)).expect("a string takes any text");
    }};
}

pub fn print<'a>(kernels: impl Iterator<Item = &'a Kernel>) -> String {
    let mut text = String::from("module {\n");
    for kernel in kernels {
        let (is_symbol, casts) = Default::default();
        let mut printer = Printer { kernel, text, depth: 1, temp_count: 0, is_symbol, casts };
        printer.function();
        text = printer.text;
    }
    text + "}\n"
}

fn scalar_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "i1",
        Type::Ptr => "!llvm.ptr",
        other => other.name(),
    }
}

fn shape_name(Shape { ty, lanes }: Shape) -> String {
    if lanes == 1 { scalar_name(ty).into() } else { format!("vector<{lanes}x{}>", scalar_name(ty)) }
}

fn alignment(ty: Type) -> u32 {
    ty.name()[1..].parse().map_or(8, |bits: u32| bits / 8)
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn binary_name(op: BinaryOp, ty: Type) -> &'static str {
    match (op, ty.is_float()) {
        (BinaryOp::Add, true) => "addf",
        (BinaryOp::Subtract, true) => "subf",
        (BinaryOp::Multiply, true) => "mulf",
        (BinaryOp::Divide, true) => "divf",
        (BinaryOp::Add, _) => "addi",
        (BinaryOp::Subtract, _) => "subi",
        (BinaryOp::Multiply, _) => "muli",
        (BinaryOp::Divide, _) => "divsi",
        (BinaryOp::Remainder, _) => "remsi",
        (BinaryOp::DivideUnsigned, _) => "divui",
        (BinaryOp::RemainderUnsigned, _) => "remui",
        (BinaryOp::And, _) => "andi",
        (BinaryOp::Or, _) => "ori",
        (BinaryOp::Xor, _) => "xori",
        (BinaryOp::ShiftLeft, _) => "shli",
        (BinaryOp::ShiftRight, _) => "shrsi",
        (BinaryOp::ShiftRightUnsigned, _) => "shrui",
    }
}

fn comparison_name(condition: Condition, ty: Type) -> &'static str {
    let (of_integers, of_floats) = match condition {
        Condition::Equal => ("cmpi eq", "cmpf oeq"),
        Condition::NotEqual => ("cmpi ne", "cmpf une"),
        Condition::Less => ("cmpi slt", "cmpf olt"),
        Condition::LessOrEqual => ("cmpi sle", "cmpf ole"),
        Condition::Greater => ("cmpi sgt", "cmpf ogt"),
        Condition::GreaterOrEqual => ("cmpi sge", "cmpf oge"),
        Condition::Below => ("cmpi ult", "cmpf olt"),
        Condition::BelowOrEqual => ("cmpi ule", "cmpf ole"),
    };
    if ty.is_float() { of_floats } else { of_integers }
}

fn conversion_name(conversion: Conversion, to: Type) -> &'static str {
    match conversion {
        Conversion::Truncate => "trunci",
        Conversion::ZeroExtend => "extui",
        Conversion::SignExtend => "extsi",
        Conversion::IntToFloat => "sitofp",
        Conversion::FloatToInt => "fptosi",
        Conversion::ResizeFloat if to == Type::F64 => "extf",
        Conversion::ResizeFloat => "truncf",
        Conversion::Reinterpret => "bitcast",
    }
}

impl Printer<'_> {
    fn ty(&self, value: Value) -> String {
        shape_name(self.kernel.shapes[value])
    }

    fn types(&self, values: impl IntoIterator<Item = Value>) -> String {
        list(values.into_iter().map(|value| self.ty(value)))
    }

    /// Defines a value that the kernel has no name for.
    fn temp(&mut self, operation: impl std::fmt::Display) -> String {
        self.temp_count += 1;
        line!(self, "%t{} = {operation}", self.temp_count);
        format!("%t{}", self.temp_count)
    }

    fn function(&mut self) {
        let kernel = self.kernel;
        let parameters = list(kernel.parameters.iter().map(|&value| format!("{value}: {}", self.ty(value))));
        line!(self, "func.func @{}({parameters}) {{", kernel.name);
        self.depth += 1;
        kernel.parameters.iter().for_each(|&value| self.is_symbol[value] = true);
        for statement in &kernel.body {
            let start = self.text.len();
            self.statement(statement);
            self.text.insert_str(start, &std::mem::take(&mut self.casts));
            if let Statement::Compute(value, _) = statement {
                self.is_symbol[*value] = true;
            }
        }
        line!(self, "return");
        self.depth -= 1;
        line!(self, "}}");
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Compute(value, formula) => {
                let operation = self.formula(formula, self.kernel.shapes[*value]);
                line!(self, "{value} = {operation}");
            }
            Statement::Load(value, place) => self.load(*value, place),
            Statement::Store(value, place) => self.store(*value, place),
            Statement::Loop { control: Control::While(goes_on), carried, body } => {
                self.while_loop(*goes_on, carried, body)
            }
            &Statement::Loop { control: Control::Counted { index, start, stop, step }, ref carried, ref body } => {
                self.counted_loop([index, start, stop], step, carried, body);
            }
        }
    }

    fn formula(&mut self, formula: &Formula, shape: Shape) -> String {
        let ty = shape_name(shape);
        match formula {
            Formula::Literal(Operand::Float(bits), Type::F32) => {
                format!("arith.constant {:#010x} : f32", (f64::from_bits(*bits) as f32).to_bits())
            }
            Formula::Literal(Operand::Float(bits), _) => format!("arith.constant {bits:#018x} : f64"),
            Formula::Literal(number, _) => format!("arith.constant {number} : {ty}"),
            Formula::Apply(op, operands) => self.operation(*op, operands, &ty),
            Formula::Splat(value, _) => format!("vector.broadcast {value} : {} to {ty}", self.ty(*value)),
            Formula::LaneNumbers(_, lanes) => format!("arith.constant dense<[{}]> : {ty}", list(0..*lanes)),
            Formula::Shuffle(value, picks) => match (self.ty(*value), &picks[..]) {
                (from, [lane]) => format!("vector.extract {value}[{lane}] : {ty} from {from}"),
                (from, _) => format!("vector.shuffle {value}, {value} [{}] : {from}, {from}", list(picks)),
            },
            Formula::Any(mask) => format!("vector.reduction <or>, {mask} : {} into i1", self.ty(*mask)),
        }
    }

    fn operation(&mut self, op: Op, operands: &[Value], ty: &str) -> String {
        let (first, all) = (self.ty(operands[0]), list(operands));
        match op {
            Op::Binary(op, scalar) => {
                let flags =
                    if scalar.is_float() && self.kernel.float_rules.contracts { " fastmath<contract>" } else { "" };
                format!("arith.{} {all}{flags} : {ty}", binary_name(op, scalar))
            }
            Op::Unary(UnaryOp::Negate, _) => format!("arith.negf {all} : {ty}"),
            Op::Unary(UnaryOp::Absolute, _) => format!("llvm.intr.fabs({all}) : ({ty}) -> {ty}"),
            Op::Unary(UnaryOp::SquareRoot, _) => format!("llvm.intr.sqrt({all}) : ({ty}) -> {ty}"),
            Op::Compare(condition, scalar) => format!("arith.{}, {all} : {first}", comparison_name(condition, scalar)),
            Op::Select(_) => format!("arith.select {all} : {first}, {ty}"),
            Op::Offset => {
                format!("llvm.getelementptr {}[{}] : (!llvm.ptr, i64) -> !llvm.ptr, i8", operands[0], operands[1])
            }
            Op::Convert { conversion, to, .. } => {
                let cast = format!("arith.{} {all} : {first} to {ty}", conversion_name(conversion, to));
                // A lane that is masked off may hold any float, and its poison must not spread to a branch.
                if conversion == Conversion::FloatToInt {
                    format!("llvm.freeze {} : {ty}", self.temp(cast))
                } else {
                    cast
                }
            }
            other => unreachable!("no kernel has {other:?}"),
        }
    }

    /// The address or the addresses, their type, and the mask.
    fn reach(&mut self, place: &Place, lanes: u32) -> (String, String, String) {
        let mask = place.mask.map(|mask| mask.to_string());
        let mask = mask.unwrap_or_else(|| self.temp(format!("arith.constant dense<true> : vector<{lanes}xi1>")));
        let Some(offsets) = place.offsets else { return (place.address.to_string(), "!llvm.ptr".into(), mask) };
        let ty = shape_name(Shape { ty: Type::Ptr, lanes });
        let step =
            format!("llvm.getelementptr {}[{offsets}] : (!llvm.ptr, vector<{lanes}xi64>) -> {ty}, i8", place.address);
        (self.temp(step), ty, mask)
    }

    fn load(&mut self, value: Value, place: &Place) {
        let shape @ Shape { ty: scalar, lanes } = self.kernel.shapes[value];
        let (ty, alignment) = (shape_name(shape), alignment(scalar));
        let plain = format!("llvm.load {} {{alignment = 1 : i64}} : !llvm.ptr -> {ty}", place.address);
        if place.mask.is_none() && place.offsets.is_none() {
            return line!(self, "{value} = {plain}");
        }
        let zero = if scalar.is_float() { "0.0" } else { "0" };
        if let Some(mask) = place.mask.filter(|_| lanes == 1) {
            let zero = self.temp(format!("arith.constant {zero} : {ty}"));
            line!(self, "{value} = scf.if {mask} -> {ty} {{");
            let loaded = self.temp(plain);
            line!(self, "scf.yield {loaded} : {ty}");
            return line!(self, "}} else {{ scf.yield {zero} : {ty} }}");
        }
        let zero = self.temp(format!("arith.constant dense<{zero}> : {ty}"));
        let (address, pointer, mask) = self.reach(place, lanes);
        let kind = if place.offsets.is_some() { "gather" } else { "load" };
        line!(
            self,
            "{value} = llvm.intr.masked.{kind} {address}, {mask}, {zero} {{alignment = {alignment} : i32}} \
             : ({pointer}, vector<{lanes}xi1>, {ty}) -> {ty}"
        );
    }

    fn store(&mut self, value: Value, place: &Place) {
        let shape @ Shape { ty: scalar, lanes } = self.kernel.shapes[value];
        let (ty, alignment) = (shape_name(shape), alignment(scalar));
        let plain = format!("llvm.store {value}, {} {{alignment = 1 : i64}} : {ty}, !llvm.ptr", place.address);
        match (place.mask, place.offsets) {
            (None, None) => line!(self, "{plain}"),
            (Some(mask), _) if lanes == 1 => line!(self, "scf.if {mask} {{ {plain} }}"),
            _ => {
                let (address, pointer, mask) = self.reach(place, lanes);
                let kind = if place.offsets.is_some() { "scatter" } else { "store" };
                line!(
                    self,
                    "llvm.intr.masked.{kind} {value}, {address}, {mask} {{alignment = {alignment} : i32}} \
                     : {ty}, vector<{lanes}xi1> into {pointer}"
                );
            }
        }
    }

    /// The results and `=`, the variables with their initial values, and their types.
    fn heading(&self, carried: &[Carried]) -> [String; 3] {
        let results = if carried.is_empty() { String::new() } else { list(carried.iter().map(|it| it.result)) + " = " };
        let variables = list(carried.iter().map(|it| format!("{} = {}", it.inside, it.initial)));
        [results, variables, self.types(carried.iter().map(|it| it.inside))]
    }

    fn bound(&mut self, value: Value) -> String {
        self.temp_count += 1;
        let name = format!("%t{}", self.temp_count);
        self.casts += &format!("    {name} = arith.index_cast {value} : i64 to index\n");
        name
    }

    fn counted_loop(&mut self, [index, start, stop]: [Value; 3], step: u32, carried: &[Carried], body: &[Statement]) {
        let [results, variables, types] = self.heading(carried);
        let variables = if carried.is_empty() { variables } else { format!(" iter_args({variables}) -> ({types})") };
        let is_affine = self.is_symbol[start] && self.is_symbol[stop];
        if is_affine {
            let (start, stop, counter) = (self.bound(start), self.bound(stop), format!("%i{}", index.as_u32()));
            line!(self, "{results}affine.for {counter} = {start} to {stop} step {step}{variables} {{");
            line!(self, "  {index} = arith.index_cast {counter} : index to i64");
        } else {
            let step = self.temp(format!("arith.constant {step} : i64"));
            line!(self, "{results}scf.for {index} = {start} to {stop} step {step}{variables} : i64 {{");
        }
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        if !carried.is_empty() {
            let dialect = if is_affine { "affine" } else { "scf" };
            line!(self, "{dialect}.yield {} : {types}", list(carried.iter().map(|it| it.next)));
        }
        self.depth -= 1;
        line!(self, "}}");
    }

    fn while_loop(&mut self, goes_on: Value, carried: &[Carried], body: &[Statement]) {
        let [results, variables, types] = self.heading(carried);
        line!(self, "{results}scf.while ({variables}) : ({types}) -> ({types}) {{");
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        line!(self, "scf.condition({goes_on}) {} : {types}", list(carried.iter().map(|it| it.next)));
        self.depth -= 1;
        let passed = || carried.iter().map(|it| (format!("%p{}", it.inside.as_u32()), self.ty(it.inside)));
        let (parameters, names) =
            (list(passed().map(|(name, ty)| format!("{name}: {ty}"))), list(passed().map(|it| it.0)));
        line!(self, "}} do {{ ^again({parameters}): scf.yield {names} : {types} }}");
    }
}

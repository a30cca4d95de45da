//! Names and defines a module's data, and declares its functions.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use indexmap::IndexMap;
use pyrolith_ir::kernel::Kernel;
use pyrolith_ir::{
    Array, Constant, ConstantId, Data, Element, EntityRef, Function, Module, Name, Operand, Purpose, Signature,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::text::{c_type, declaration, literals};
use crate::program::reachable_symbols;

/// The data whose elements are the module's constants.
const CONSTANTS: &str = "constants";

/// The types through which the runtime calls the functions of a table, by the number of parameters. C leaves a call
/// through any other type than the function's own undefined.
const TABLE_RESULT: &str = "PyObject *";
const TABLE_PARAMETERS: [&[&str]; 2] = [
    &["PyThreadState *", "PyObject *", "PyObject **"],
    &["PyThreadState *", "PylFrame *", "PylResumable *", "PyObject *"],
];

pub struct Symbols<'a> {
    pub module: &'a Module,
    pub signatures: FxHashMap<Name, Signature>,
    reachable: FxHashSet<Name>,
    exported: FxHashSet<Name>,
    in_tables: FxHashSet<Name>,
    /// A name made from its value, for each constant that the code uses. Unlike the index, it is the same for every
    /// version of Python.
    constants: BTreeMap<u32, String>,
    /// A short name for each long expression of sizes and offsets.
    numbers: IndexMap<Name, String>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module) -> Self {
        let externs = module.externs.iter().filter_map(|(&name, symbol)| Some((name, symbol.signature.clone()?)));
        let functions = module.functions.iter();
        let exported = functions.clone().filter(|function| function.purpose == Purpose::Exported);
        let tables =
            module.data.values().flat_map(|data| if let Data::Functions(names) = data { &names[..] } else { &[] });
        Self {
            module,
            signatures: externs
                .chain(functions.clone().map(|function| (function.name, function.signature())))
                .collect(),
            reachable: reachable_symbols(module, functions),
            exported: exported.map(|function| function.name).collect(),
            in_tables: tables.copied().collect(),
            constants: constant_names(module),
            numbers: number_names(module),
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = &'a Function> {
        self.module.functions.iter().filter(|function| self.reachable.contains(&function.name))
    }

    pub fn kernels(&self) -> impl Iterator<Item = &'a Kernel> {
        self.module.kernels.iter().filter(|kernel| self.reachable.contains(&kernel.name))
    }

    /// The module's own symbols get a prefix, which keeps them apart from those of the headers and the runtime.
    pub fn name(&self, symbol: Name) -> String {
        let is_public = self.module.externs.contains_key(&symbol) || self.exported.contains(&symbol);
        match is_public {
            true if is_identifier(&symbol) => symbol.to_string(),
            _ => format!("m_{}", symbol.replace(|character: char| !character.is_ascii_alphanumeric(), "_")),
        }
    }

    pub fn number(&self, expression: Name) -> &str {
        self.numbers.get(&expression).map_or(expression.as_str(), String::as_str)
    }

    /// An element of the module's data.
    pub fn element(&self, symbol: Name, index: u32) -> String {
        match self.constants.get(&index).filter(|_| symbol == CONSTANTS) {
            Some(constant) => format!("{}[{constant}]", self.name(symbol)),
            None => format!("{}[{index}]", self.name(symbol)),
        }
    }

    /// The types of the parameters, where they are more exact than the IR's.
    pub fn table_parameters(&self, function: &Function) -> Option<&'static [&'static str]> {
        let types = TABLE_PARAMETERS.into_iter().find(|types| types.len() == function.parameters().len());
        types.filter(|_| self.in_tables.contains(&function.name))
    }

    /// The start of a definition, or of a declaration if there are no `parameter_names`.
    pub fn prototype(&self, function: &Function, parameter_names: &[String]) -> String {
        let exact = self.table_parameters(function);
        let mut parameters = Vec::new();
        for (index, &value) in function.parameters().iter().enumerate() {
            let ty = exact.map_or(c_type(function.values[value]), |types| types[index]);
            parameters.push(parameter_names.get(index).map_or(ty.into(), |name| declaration(ty, name)));
        }
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let result = exact.map(|_| TABLE_RESULT).or(function.result.map(c_type)).unwrap_or("void");
        let storage = match function.purpose {
            Purpose::Exported if !is_identifier(&function.name) && self.module.is_cpp => {
                "extern \"C\" __attribute__((used, visibility(\"hidden\")))"
            }
            Purpose::Exported if !is_identifier(&function.name) => "__attribute__((used)) static",
            Purpose::Exported if self.module.is_cpp => "extern \"C\" __attribute__((visibility(\"default\")))",
            Purpose::Exported => "__attribute__((visibility(\"default\")))",
            // What deserves inlining has been inlined.
            Purpose::FastPath | Purpose::Typed => "IR_UNUSED __attribute__((noinline)) static",
            Purpose::Inlined => "IR_UNUSED __attribute__((always_inline)) static inline",
            // Unoptimized, each value takes a word of the stack.
            Purpose::RunsOnce if function.values.len() < 1 << 16 => "IR_UNUSED IR_UNOPTIMIZED static",
            Purpose::RunsOnce => "IR_UNUSED __attribute__((cold)) static",
            _ if function.code.is_some_and(|code| self.module.codes[code].is_inline) => "IR_UNUSED static inline",
            Purpose::Ordinary | Purpose::Hot => "IR_UNUSED static",
        };
        format!("{storage} {}({parameters})", declaration(result, &self.name(function.name)))
    }

    /// Everything that must come before the functions.
    pub fn declarations(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.functions().map(|function| self.prototype(function, &[]) + ";").collect();
        lines.extend(self.kernels().map(|kernel| super::kernels::prototype(kernel, &self.name(kernel.name)) + ";"));
        // The name of a module's entry point comes from its file, and may be one that only the assembler can spell.
        for symbol in self.functions().map(|function| function.name).filter(|symbol| !is_identifier(symbol)) {
            let alias = format!(".globl \"{symbol}\"\n.set \"{symbol}\", {}", self.name(symbol));
            lines.push(format!("__asm__({});", literals(alias.as_bytes()).join(" ")));
        }
        lines.push(String::new());
        lines.extend(
            self.numbers.iter().map(|(expression, name)| format!("enum {{ {name} = (int64_t)({expression}) }};")),
        );
        if !self.constants.is_empty() {
            lines.push("enum {".into());
            let mut previous: Option<(u32, &String)> = None;
            for (&index, name) in &self.constants {
                lines.push(match previous.replace((index, name)) {
                    None => format!("    {name} = {index},"),
                    Some((last, _)) if last + 1 == index => format!("    {name},"),
                    Some((last, last_name)) => format!("    {name} = {last_name} + {},", index - last),
                });
            }
            lines.extend(["};".into(), String::new()]);
        }
        for (&symbol, data) in self.module.data.iter().filter(|(symbol, _)| self.reachable.contains(symbol)) {
            let name = self.name(symbol);
            match data {
                Data::Zeroed(array @ Array { element: Element::Named(_), .. }) => {
                    let (declaration, alignment) = (array_declaration(*array, &name), array.static_alignment());
                    lines.push(format!("IR_UNUSED static {declaration} __attribute__((aligned({alignment})));"));
                }
                Data::Zeroed(array) => lines.push(format!("IR_UNUSED static {};", array_declaration(*array, &name))),
                Data::Bytes(bytes) => {
                    lines.push(format!("IR_UNUSED static const _Alignas(16) char {name}[] ="));
                    lines.extend(literals(bytes).into_iter().map(|literal| format!("    {literal}")));
                    lines.last_mut().expect("there is a literal").push(';');
                }
                Data::Functions(functions) => {
                    lines.push(format!("IR_UNUSED static void *const {name}[] = {{"));
                    lines.extend(functions.iter().map(|&function| format!("    (void *){},", self.name(function))));
                    lines.push(if functions.is_empty() { "    NULL};" } else { "};" }.into());
                }
            }
        }
        lines
    }
}

fn is_identifier(symbol: &str) -> bool {
    symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn array_declaration(array: Array, name: &str) -> String {
    match array.element {
        Element::Pointer => format!("ir_ptr {name}[{}]", array.count),
        Element::Aligned(bytes) => format!("_Alignas({bytes}) char {name}[{}][{bytes}]", array.count),
        Element::Named(ty) => format!("{ty} {name}[{}]", array.count),
    }
}

fn operands(module: &Module) -> impl Iterator<Item = Operand> {
    let blocks = module.functions.iter().flat_map(|function| function.blocks.values());
    blocks.flat_map(|block| {
        block.insts.iter().flat_map(|inst| inst.operands.iter().copied()).chain(block.terminator.operands())
    })
}

fn number_names(module: &Module) -> IndexMap<Name, String> {
    const LONGEST_SPELLED: usize = 48;
    let mut names = IndexMap::new();
    for operand in operands(module) {
        if let Operand::Named(expression) = operand
            && expression.len() > LONGEST_SPELLED
        {
            let count = names.len();
            names.entry(expression).or_insert_with(|| format!("ir_n{count}"));
        }
    }
    names
}

fn constant_names(module: &Module) -> BTreeMap<u32, String> {
    let table = Name::from(CONSTANTS);
    let mut is_used = vec![false; module.constants.iter().len()];
    for operand in operands(module) {
        if let Operand::Address(symbol, index) = operand
            && symbol == table
            && let Some(is_used) = is_used.get_mut(index as usize)
        {
            *is_used = true;
        }
    }
    let mut digests: Vec<u64> = Vec::new();
    let mut taken = FxHashSet::default();
    let mut names = BTreeMap::new();
    for (id, constant) in module.constants.iter() {
        let of_members = |members: &[ConstantId]| members.iter().map(|id| digests[id.index()]).collect::<Vec<_>>();
        let digest = match constant {
            Constant::Tuple(members) | Constant::FrozenSet(members) => FxBuildHasher.hash_one(of_members(members)),
            _ => FxBuildHasher.hash_one(constant),
        };
        digests.push(digest);
        if is_used[id.index()] {
            let name = constant_name(constant, digest);
            let name = if taken.insert(name.clone()) { format!("K_{name}") } else { format!("K{}_{name}", id.index()) };
            names.insert(id.as_u32(), name);
        }
    }
    names
}

fn constant_name(constant: &Constant, digest: u64) -> String {
    const LONGEST: usize = 32;
    let (kind, spelling) = match constant {
        Constant::None => return "None".into(),
        Constant::Ellipsis => return "Ellipsis".into(),
        Constant::Bool(truth) => return if *truth { "True" } else { "False" }.into(),
        Constant::Int(number) if number.bits() <= 64 => ("int", number.to_string().replace('-', "minus_").into_bytes()),
        Constant::Int(_) => ("int", vec![0]),
        Constant::Float(bits) => ("float", format!("{:?}", f64::from_bits(*bits)).into_bytes()),
        Constant::Complex(..) => ("complex", vec![0]),
        Constant::Str(text) => ("str", text.clone()),
        Constant::Bytes(bytes) => ("bytes", bytes.clone()),
        Constant::Tuple(_) => ("tuple", vec![0]),
        Constant::FrozenSet(_) => ("frozenset", vec![0]),
    };
    let plain = |&byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' };
    let word: String = spelling.iter().take(LONGEST).map(plain).collect();
    if word.as_bytes() == spelling {
        return format!("{kind}_{word}");
    }
    format!("{}_{:06x}", format!("{kind}_{word}").trim_end_matches('_'), digest >> 40)
}

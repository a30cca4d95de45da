//! The module's data, and the function that hands it to the runtime. `objects/modules.c` describes the format.

use pyrolith_ir::{
    Array, Builder, Code, CodeId, Constant, Data, Element, Entry, Extern, Function, Module, Name, Op, Operand, Outline,
    Purpose, SecondaryMap, Signature, Terminator, Type, Variable,
};
use pyrolith_runtime_api::RuntimeFunction;

use super::machine::{Emitter, Unit, address, symbols};
use super::marshal::Marshal;

const NAME: &str = "module_name";
const TABLES: &str = "tables";
const INPUTS: &str = "inputs";
const BODIES: &str = "bodies";

pub(crate) fn module_record() -> Data {
    Data::Zeroed(Array { element: Element::Named("PylModule".into()), count: 1 })
}

pub fn add_tables(unit: &mut Unit, bodies: Vec<Name>, slot_counts: &SecondaryMap<CodeId, u32>) {
    let tables = marshalled(unit, slot_counts);
    let size = Operand::Int(tables.len() as i64);
    let zeroed = |element, count: usize| Data::Zeroed(Array { element, count: count.max(1) as u32 });
    let data = [
        (symbols::MODULE, module_record()),
        (NAME, Data::Bytes([unit.module.name.as_bytes(), b"\0"].concat())),
        (INPUTS, Data::Bytes(inputs(unit.module))),
        (TABLES, Data::Bytes(tables)),
        (symbols::CONSTANTS, zeroed(Element::Pointer, unit.constants.len())),
        (BODIES, Data::Functions(bodies)),
        (symbols::ATTRIBUTES, zeroed(Element::Named("PylAttribute".into()), unit.attributes.len())),
        (symbols::KNOWN, zeroed(Element::Pointer, unit.known.len())),
    ];
    let mut arguments: Vec<Operand> = data.iter().map(|(name, _)| address(name, 0)).collect();
    arguments.insert(4, size);
    unit.module.data.extend(data.map(|(name, data)| (Name::from(name), data)));
    let symbol = if unit.module.is_shared { shared_init_symbol } else { init_symbol }(&unit.module.name);
    let function = Function::new(symbol, Purpose::Exported, Some(Type::Ptr));
    let mut out = Emitter::new(unit, function);
    let definition = out.call(RuntimeFunction::ModuleInit, &arguments, None);
    out.terminate(Terminator::Return(definition));
    let function = out.builder.function;
    unit.module.functions.push(function);
}

/// The machine IR that stands for a module of a shared library, and only calls its entry point there.
pub fn forwarder(module_name: &str) -> Module {
    let (mut module, shared) = (Module::default(), shared_init_symbol(module_name));
    let signature = Signature { parameters: Vec::new(), result: Some(Type::Ptr) };
    module.externs.insert(shared, Extern { signature: Some(signature), is_hidden: false });
    let mut out = Builder::new(Function::new(init_symbol(module_name), Purpose::Exported, Some(Type::Ptr)));
    let definition = out.new_value(Type::Ptr);
    out.emit(Op::Call(shared), &[], &[definition], None);
    out.terminate(Terminator::Return(Some(definition.into())));
    module.functions.push(out.function);
    module
}

fn shared_init_symbol(module_name: &str) -> Name {
    let spelled = |it: char| if it.is_ascii_alphanumeric() { it.into() } else { format!("_{:x}_", u32::from(it)) };
    format!("PyInitShared_{}", module_name.chars().map(spelled).collect::<String>()).as_str().into()
}

/// The name that the import system looks for.
fn init_symbol(module_name: &str) -> Name {
    let name = module_name.rsplit('.').next().unwrap_or(module_name);
    let symbol = match name.is_ascii() {
        true => format!("PyInit_{name}"),
        false => format!("PyInitU_{}", punycode::encode(name).expect("a module's name is short")),
    };
    symbol.replace('-', "_").as_str().into()
}

fn inputs(module: &Module) -> Vec<u8> {
    let mut bytes = vec![module.is_cython.into(), module.is_traced.into(), module.lets_stop_iteration_out.into()];
    for input in &module.inputs {
        bytes.extend(input.path.bytes().chain([0]).chain(input.hash.to_le_bytes()));
    }
    bytes.push(0);
    bytes
}

fn marshalled(unit: &Unit, slot_counts: &SecondaryMap<CodeId, u32>) -> Vec<u8> {
    let mut out = Marshal::new(&unit.module.constants);
    out.tuple(6);
    out.text(&unit.module.file_name);
    out.tuple_of(unit.constants.iter().copied());
    out.tuple(unit.module.codes.len());
    for (id, code) in &unit.module.codes {
        write_code(&mut out, code, slot_counts[id]);
    }
    out.tuple_of(unit.globals.iter().copied());
    out.tuple_of(unit.attributes.iter().copied());
    out.tuple(unit.known.len());
    unit.known.iter().for_each(|name| out.text(name));
    out.bytes
}

fn write_code(out: &mut Marshal, code: &Code, slot_count: u32) {
    out.tuple(18);
    out.text(&code.name);
    out.text(&code.qualified_name);
    match code.docstring {
        Some(docstring) => out.constant(docstring),
        None => out.value(&Constant::None),
    }
    for number in
        [code.flags, code.argument_count, code.positional_only_count, code.keyword_only_count, code.first_line]
    {
        out.number(number);
    }
    out.tuple(code.variables.len());
    code.variables.iter().for_each(|variable| out.text(&variable.name));
    out.byte_string(&code.variables.iter().map(kind).collect::<Vec<u8>>());
    out.tuple_of(code.names.iter().copied());
    out.number(code.positions.len() as u32);
    out.byte_string(&line_table(code));
    out.number(slot_count);
    out.number((code.entry == Entry::Frameless).into());
    out.number(code.starts_at_call.into());
    out.text(&code.other_file.unwrap_or_default());
    out.byte_string(&outline(&code.outline));
}

fn outline(outline: &Outline) -> Vec<u8> {
    let nested: Vec<_> = outline.nested.iter().map(|code| code.as_u32()).collect();
    let item_stores: Vec<_> = outline.item_stores.iter().map(|position| position.as_u32()).collect();
    let numbers = [nested.len() as u32, item_stores.len() as u32].into_iter().chain(nested).chain(item_stores);
    outline
        .digest
        .to_le_bytes()
        .into_iter()
        .chain(numbers.flat_map(u32::to_le_bytes))
        .chain(outline.uses.clone())
        .collect()
}

/// The `CO_FAST_` flags.
fn kind(variable: &Variable) -> u8 {
    let flags = [variable.is_hidden, variable.is_local, variable.is_cell, variable.is_free];
    flags.iter().zip([0x10, 0x20, 0x40, 0x80]).filter(|&(&is_set, _)| is_set).map(|(_, bit)| bit).sum()
}

/// CPython's `co_linetable`, with an entry of one code unit for each position.
fn line_table(code: &Code) -> Vec<u8> {
    const ONE_LINE: u8 = 10;
    const NO_COLUMNS: u8 = 13;
    const LONG: u8 = 14;
    let start = |form: u8| 0x80 | form << 3;
    let mut table = Vec::new();
    let mut line = code.first_line;
    // A generator that has not started stands at its first line, with no columns.
    if code.is_resumable() {
        table.extend([start(NO_COLUMNS), 0]);
    }
    for range in code.positions.values().skip(usize::from(code.is_resumable())) {
        let step = i64::from(range.line) - i64::from(std::mem::replace(&mut line, range.line));
        if (0..3).contains(&step) && range.end_line == range.line && range.column.max(range.end_column) < 128 {
            table.extend([start(ONE_LINE + step as u8), range.column as u8, range.end_column as u8]);
            continue;
        }
        table.push(start(LONG));
        let signed_step = (step.unsigned_abs() as u32) << 1 | u32::from(step < 0);
        for mut number in [signed_step, range.end_line - range.line, range.column + 1, range.end_column + 1] {
            while number >= 64 {
                table.push(64 | (number & 63) as u8);
                number >>= 6;
            }
            table.push(number as u8);
        }
    }
    table
}

//! Chooses which case each read of an attribute tries first, from how the source spells it: a member of a module or a
//! class, a constant of the object's class, or else the object's own. A wrong choice costs only time.

use pyrolith_ir::{Function, Inst, Module, Op, Operand, PythonOp};
use rustc_hash::FxHashSet;

use crate::builtins::{Spellings, text};

pub fn choose_reads(module: &mut Module) {
    let namespaces = namespaces(module);
    for function in &mut module.functions {
        let code = &module.codes[function.code.expect("a body has a code")];
        let spellings = Spellings::of(function, &module.constants);
        let is_namespace = |object| {
            spellings.definer(object).is_some_and(|read| match (read.python_op(), &read.operands[..]) {
                (Some(PythonOp::GlobalGet | PythonOp::PeekGlobal), [_, name])
                | (Some(PythonOp::NameGet | PythonOp::PeekGlobalOf), [_, _, name]) => namespaces.contains(name),
                (Some(PythonOp::LocalGet), [_, Operand::Int(0)]) => code.variables[0].name == "cls",
                _ => false,
            })
        };
        let choose = |inst: &Inst| {
            use PythonOp::*;
            let op = inst.python_op().filter(|op| matches!(op, GetAttr | PeekAttr | GetMethod))?;
            let is_constant = || text(&module.constants, inst.operands[1]).is_some_and(is_upper_case);
            Some(match op {
                GetAttr if is_namespace(inst.operands[0]) => GetStatic,
                PeekAttr if is_namespace(inst.operands[0]) => PeekStatic,
                GetMethod if is_namespace(inst.operands[0]) => GetStaticMethod,
                GetAttr if is_constant() => GetConstant,
                PeekAttr if is_constant() => PeekConstant,
                _ => return None,
            })
        };
        let choices: Vec<_> = function.insts().map(choose).collect();
        for (inst, choice) in function.blocks.values_mut().flat_map(|data| &mut data.insts).zip(choices) {
            inst.op = choice.map_or(inst.op, Op::Python);
        }
    }
}

fn is_upper_case(name: &str) -> bool {
    name.len() > 2 && name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}

/// The names that the module's body binds by an import or a class statement, unless they are spelled as constants.
fn namespaces(module: &Module) -> FxHashSet<Operand> {
    use PythonOp::*;
    let body: &Function = &module.functions[0];
    let spellings = Spellings::of(body, &module.constants);
    let makes_namespace = |inst: &Inst| match inst.python_op() {
        Some(ImportName | ImportLazily | ImportFrom) => true,
        Some(Call | CallKeywords) => spellings.definer(inst.operands[0]).is_some_and(|it| it.is(BuildClass)),
        _ => false,
    };
    let binds_namespace = |store: &&Inst| {
        let name = text(&module.constants, store.operands[1]).unwrap_or_default();
        // A class may come out of a decorator, and then its name tells.
        let is_class_name = name.trim_start_matches('_').starts_with(char::is_uppercase);
        !is_upper_case(name) && (is_class_name || spellings.definer(store.operands[2]).is_some_and(makes_namespace))
    };
    let stores = body.insts().filter(|inst| inst.is(NameSet) || inst.is(GlobalSet));
    stores.filter(binds_namespace).map(|store| store.operands[1]).collect()
}

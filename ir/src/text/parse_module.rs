//! Reads the items of a module.

use super::lexer::{Cursor, Parsed};
use super::parse_function;
use crate::{Code, Constant, ConstantId, Data, Extern, Module, Signature, SourceRange, Variable};

pub fn parse(text: &str) -> Parsed<Module> {
    let mut module = Module::default();
    parse_into(&mut module, text)?;
    Ok(module)
}

/// Adds items to a module. They may refer to the ones that are there.
pub fn parse_into(module: &mut Module, text: &str) -> Parsed<()> {
    let cursor = &mut Cursor::new(text);
    while !cursor.is_done() {
        match cursor.word()? {
            "module" => (module.name, module.file_name) = (cursor.quoted_name()?, cursor.quoted_name()?),
            "constant" => {
                let id = constant_id(cursor)?;
                cursor.expect("=")?;
                if module.constants.intern(constant(cursor)?) != id {
                    return cursor.error("constants are distinct, and numbered in order");
                }
            }
            "code" => {
                if cursor.number::<usize>()? != module.codes.len() {
                    return cursor.error("codes are numbered in order");
                }
                cursor.expect("=")?;
                module.codes.push(code(cursor)?);
                continue;
            }
            word @ ("extern" | "hidden") => {
                let name = cursor.symbol()?;
                let signature = cursor.sees("(").then(|| signature(cursor)).transpose()?;
                module.externs.insert(name, Extern { signature, is_hidden: word == "hidden" });
            }
            "data" => {
                let name = cursor.symbol()?;
                cursor.expect("=")?;
                module.data.insert(name, data(cursor)?);
            }
            "function" => {
                let function = parse_function::parse(cursor, module)?;
                module.functions.push(function);
            }
            word => return cursor.error(format!("`{word}` starts no item")),
        }
        cursor.end_line()?;
    }
    Ok(())
}

fn constant_id(cursor: &mut Cursor) -> Parsed<ConstantId> {
    cursor.expect("$")?;
    Ok(ConstantId::from_u32(cursor.number()?))
}

fn constant(cursor: &mut Cursor) -> Parsed<Constant> {
    Ok(match cursor.word()? {
        "none" => Constant::None,
        "ellipsis" => Constant::Ellipsis,
        "true" => Constant::Bool(true),
        "false" => Constant::Bool(false),
        "int" => Constant::Int(cursor.number()?),
        "float" => Constant::Float(cursor.float()?),
        "complex" => Constant::Complex(cursor.float()?, cursor.float()?),
        "str" => Constant::Str(cursor.bytes()?),
        "bytes" => Constant::Bytes(cursor.bytes()?),
        "tuple" => Constant::Tuple(cursor.list(constant_id)?),
        "frozenset" => Constant::FrozenSet(cursor.list(constant_id)?),
        word => return cursor.error(format!("`{word}` is no kind of constant")),
    })
}

fn signature(cursor: &mut Cursor) -> Parsed<Signature> {
    Ok(Signature { parameters: cursor.list(Cursor::ty)?, result: cursor.result_type()? })
}

fn data(cursor: &mut Cursor) -> Parsed<Data> {
    Ok(match cursor.word()? {
        "bytes" => Data::Bytes(cursor.bytes()?),
        "zeroed" => Data::Zeroed(cursor.array()?),
        "functions" => Data::Functions(cursor.list(Cursor::symbol)?),
        word => return cursor.error(format!("`{word}` is no kind of data")),
    })
}

/// Reads the names, and then any of the attributes, on this line or later ones.
fn code(cursor: &mut Cursor) -> Parsed<Code> {
    let mut code = Code { name: cursor.quoted_name()?, qualified_name: cursor.quoted_name()?, ..Code::default() };
    loop {
        if cursor.sees("\n") {
            cursor.end_line()?;
        } else if cursor.eat_word("flags") {
            code.flags = cursor.number()?;
        } else if cursor.eat_word("line") {
            code.first_line = cursor.number()?;
        } else if cursor.eat_word("arguments") {
            code.argument_count = cursor.number()?;
            code.positional_only_count = cursor.number()?;
            code.keyword_only_count = cursor.number()?;
        } else if cursor.eat_word("file") {
            code.other_file = Some(cursor.quoted_name()?);
        } else if cursor.eat_word("docstring") {
            code.docstring = Some(constant_id(cursor)?);
        } else if cursor.eat_word("variables") {
            code.variables = cursor.list(variable)?;
        } else if cursor.eat_word("names") {
            code.names = cursor.list(constant_id)?;
        } else if cursor.eat_word("positions") {
            code.positions = cursor.list(range)?.into_iter().collect();
        } else {
            return Ok(code);
        }
    }
}

fn variable(cursor: &mut Cursor) -> Parsed<Variable> {
    Ok(Variable {
        name: cursor.quoted_name()?,
        is_local: cursor.eat_word("local"),
        is_cell: cursor.eat_word("cell"),
        is_free: cursor.eat_word("free"),
        is_hidden: cursor.eat_word("hidden"),
    })
}

fn range(cursor: &mut Cursor) -> Parsed<SourceRange> {
    let mut location = || -> Parsed<(u32, u32)> {
        let line = cursor.number()?;
        cursor.expect(":")?;
        Ok((line, cursor.number()?))
    };
    let ((line, column), (end_line, end_column)) = (location()?, location()?);
    Ok(SourceRange { line, column, end_line, end_column })
}

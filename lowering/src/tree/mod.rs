//! The checked tree to object IR, with one [`body::Body`] for each code object.

pub(crate) mod blame;
pub(crate) mod body;
mod calls;
mod comprehensions;
mod conditions;
mod data;
mod displays;
mod endings;
mod events;
mod exceptions;
mod expressions;
mod imports;
mod loops;
mod outline;
mod patterns;
pub(crate) mod regions;
mod statements;
mod strings;
mod suspensions;
mod variables;
mod with_blocks;

use std::sync::LazyLock;

use pyrolith_frontend::analysis::{Analysis, Scope, flags};
use pyrolith_frontend::source::{Source, Span};
use pyrolith_frontend::tree::{self, NodeId};
use pyrolith_frontend::{Checked, PythonVersion};
use pyrolith_ir::{Code, CodeId, Constant, ConstantId, Entry, Module, SourceRange, Variable};
use rustc_hash::FxHashMap;

use body::Body;

#[derive(Clone, Debug)]
pub struct Options {
    /// The dotted name.
    pub module_name: String,
    /// The source's file name, with no folder.
    pub file_name: String,
    pub version: PythonVersion,
    /// The third number of the release.
    pub patch: u8,
}

/// It recurses as deep as the tree, so the caller provides a large stack.
pub fn lower(checked: &Checked, source: &Source, options: &Options) -> Module {
    let module = Module {
        name: options.module_name.as_str().into(),
        file_name: options.file_name.as_str().into(),
        is_cpp: checked.analysis.cython.as_ref().is_some_and(|it| it.shim.is_emitted_cpp()),
        foreign_c: checked.analysis.cython.as_ref().map(|program| program.shim.embedded()).unwrap_or_default(),
        is_cython: checked.analysis.cython.is_some(),
        lets_stop_iteration_out: checked.analysis.python_2.stop_iteration_leaves_generators,
        releases_stored_value_last: checked.analysis.cython.is_none() && options.version >= PythonVersion::V3_14,
        ..Module::default()
    };
    let mut unit = Unit {
        analysis: &checked.analysis,
        source,
        version: options.version,
        patch: options.patch,
        module,
        lowered: FxHashMap::default(),
        c: Default::default(),
    };
    unit.body(&checked.analysis.module_scope, None, None, |body| body.statements_and_return(&checked.module.body));
    unit.module.functions.sort_by_key(|function| function.code);
    unit.module
}

/// What the bodies of a module share.
pub(crate) struct Unit<'a> {
    pub analysis: &'a Analysis,
    source: &'a Source,
    version: PythonVersion,
    patch: u8,
    pub module: Module,
    /// A function in a `finally` is met more than once.
    lowered: FxHashMap<NodeId, CodeId>,
    pub c: crate::cython::Shared,
}

impl<'a> Unit<'a> {
    /// `offset` is where it starts, unless it is the module's.
    fn body(
        &mut self,
        scope: &'a Scope,
        docstring: Option<ConstantId>,
        offset: Option<u32>,
        fill: impl FnOnce(&mut Body<'_, 'a>),
    ) -> CodeId {
        let events = self.events_of(scope, offset);
        let variables = scope.variables.iter().map(|it| Variable {
            name: it.name,
            is_local: it.is_local,
            is_cell: it.is_cell,
            is_free: it.is_free,
            is_hidden: it.is_hidden,
        });
        let code = self.module.codes.push(Code {
            name: scope.name,
            qualified_name: scope.qualified_name,
            docstring,
            flags: scope.flags,
            argument_count: scope.argument_count,
            positional_only_count: scope.positional_only_count,
            keyword_only_count: scope.keyword_only_count,
            first_line: scope.first_line,
            other_file: scope.other_file,
            variables: variables.collect(),
            ..Code::default()
        });
        if self.analysis.cython.is_some() && self.module.codes[code].is_function() && !events.has_calls {
            self.module.codes[code].entry = Entry::Frameless;
        }
        let mut body = Body::open(self, scope, code, events);
        fill(&mut body);
        body.close();
        code
    }

    /// A body that has no source and no variables. Tracebacks place it in the file of the code that it is `like`.
    pub fn made_body(&mut self, name: &str, like: CodeId, fill: impl FnOnce(&mut Body<'_, 'a>)) {
        static EMPTY: LazyLock<Scope> = LazyLock::new(Scope::default);
        let (name, Code { first_line, other_file, .. }) = (name.into(), &self.module.codes[like]);
        let flags = flags::OPTIMIZED | flags::NEW_LOCALS;
        let code = Code {
            name,
            qualified_name: name,
            flags,
            first_line: *first_line,
            other_file: *other_file,
            ..Code::default()
        };
        let code = self.module.codes.push(code);
        let mut body = Body::open(self, &EMPTY, code, Default::default());
        fill(&mut body);
        body.close();
    }

    /// Lowers the body that an expression defines, unless that is done.
    pub fn nested_body(
        &mut self,
        &tree::Expr { id, span, .. }: &tree::Expr,
        docstring: Option<ConstantId>,
        fill: impl FnOnce(&mut Body<'_, 'a>),
    ) -> CodeId {
        if let Some(&code) = self.lowered.get(&id) {
            return code;
        }
        let code = self.body(&self.analysis.scopes[&id], docstring, Some(span.start), fill);
        self.lowered.insert(id, code);
        code
    }

    pub fn range(&self, span: Span) -> SourceRange {
        let (start, end) = (self.source.locate(span.start), self.source.locate(span.end));
        SourceRange { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }

    pub fn constant(&mut self, constant: &tree::Constant) -> ConstantId {
        let converted = match constant {
            tree::Constant::None => Constant::None,
            tree::Constant::Ellipsis => Constant::Ellipsis,
            tree::Constant::Bool(value) => Constant::Bool(*value),
            tree::Constant::Int(value) => Constant::Int(value.clone()),
            tree::Constant::Float(value) => Constant::Float(value.to_bits()),
            tree::Constant::Complex { real, imaginary } => Constant::Complex(real.to_bits(), imaginary.to_bits()),
            tree::Constant::Str { text, .. } => Constant::Str(text.0.clone()),
            tree::Constant::Bytes(bytes) => Constant::Bytes(bytes.clone()),
            tree::Constant::Tuple(items) => Constant::Tuple(items.iter().map(|it| self.constant(it)).collect()),
            tree::Constant::FrozenSet(items) => Constant::FrozenSet(items.iter().map(|it| self.constant(it)).collect()),
        };
        self.module.constants.intern(converted)
    }
}

//! The C that one module needs beside its generated code, gathered while its source is checked.

use indexmap::IndexMap;

use crate::{Adapter, Answer, Answers, CType, Expression, Facts, Operation, Size, Snippet};

const PREAMBLE: &str = include_str!("preamble.h");
const CPP_PREAMBLE: &str = include_str!("preamble.hpp");
/// The macros that the runtime takes from CPython's `opcode.h`, in any version. A user's header may have other uses
/// for these names.
const OPCODES: &str = include_str!("opcodes.txt");

/// Each piece of text stands with the offset in the source that a fault in it is blamed on.
#[derive(Clone, Debug, Default)]
pub struct Shim {
    answers: Answers,
    /// The `#include` lines, the verbatim C, and what the module defines for them.
    headers: IndexMap<String, u32>,
    /// By its `#include` line: the last verbatim C that follows a header.
    last_parts: IndexMap<String, String>,
    /// Those that have no answer yet.
    questions: IndexMap<String, u32>,
    assertions: IndexMap<String, u32>,
    /// With [`SYMBOL`] for their names.
    functions: IndexMap<String, u32>,
    has_own_headers: bool,
    uses_frame: bool,
    /// The headers for `public` and `api`: what follows the source's stem in each name, and the text.
    pub generated: Vec<(&'static str, String)>,
}

/// No C text holds it.
const SYMBOL: &str = "\0";

fn symbol(index: usize) -> String {
    format!("pyl_shim{index}")
}

fn snippets(texts: &IndexMap<String, u32>) -> impl Iterator<Item = Snippet> {
    texts.iter().map(|(text, &offset)| (offset, text.clone()))
}

impl Shim {
    pub fn new(answers: Answers) -> Self {
        Self { answers, ..Self::default() }
    }

    pub fn is_portable(&self) -> bool {
        self.answers.is_portable
    }

    pub fn is_cpp(&self) -> bool {
        self.answers.is_cpp
    }

    /// Whether the generated code is C++ itself.
    pub fn is_emitted_cpp(&self) -> bool {
        self.is_cpp() && (self.is_portable() || self.answers.embeds_cpp)
    }

    /// `is_own` says that it is the user's, and not bundled.
    pub fn include(&mut self, text: String, offset: u32, is_own: bool) {
        self.has_own_headers |= is_own;
        self.headers.entry(text).or_insert(offset);
    }

    /// Verbatim C stands right after its header and what has followed that so far, even if others have come since.
    pub fn include_after(&mut self, header: Option<&str>, text: String, offset: u32, is_own: bool) {
        let last = header.map(|header| self.last_parts.get(header).map_or(header, String::as_str));
        match last.and_then(|last| self.headers.get_index_of(last)).filter(|_| !self.headers.contains_key(&text)) {
            Some(index) => {
                self.has_own_headers |= is_own;
                self.headers.shift_insert(index + 1, text.clone(), offset);
                self.last_parts.extend(header.map(|header| (header.into(), text)));
            }
            None => self.include(text, offset, is_own),
        }
    }

    fn answer(&self, question: &str) -> Answer<i64> {
        match self.answers.values.get(question) {
            Some(Ok(value)) => Answer::Known(*value),
            Some(Err(reason)) => Answer::Refused(reason.clone()),
            None => Answer::Unknown,
        }
    }

    fn ask(&mut self, question: &str, offset: u32) -> Answer<i64> {
        let answer = self.answer(question);
        if answer == Answer::Unknown {
            self.questions.entry(question.into()).or_insert(offset);
        }
        answer
    }

    /// The value of a constant expression. Emitted C asserts it.
    pub fn value(&mut self, expression: &str, offset: u32) -> Answer<i64> {
        let answer = self.ask(expression, offset);
        if let Answer::Known(value) = answer {
            self.assume(&format!("(long long)({expression}) == {value}LL"), offset);
        }
        answer
    }

    /// Makes emitted C fail to compile unless the condition holds.
    pub fn assume(&mut self, condition: &str, offset: u32) {
        let text = format!("_Static_assert({condition}, \"the header differs from what was assumed of it\");");
        self.assertions.entry(text).or_insert(offset);
    }

    /// The value of a constant expression that is a size, an offset or a length, or else why it has none.
    pub fn size(&mut self, expression: &str, offset: u32) -> Result<Size, String> {
        match if self.is_portable() { Answer::Unknown } else { self.ask(expression, offset) } {
            Answer::Known(..0) => Err(format!("{expression} is negative")),
            Answer::Known(value) => Ok(Size::Known(value.min(Size::LIMIT.into()) as u32)),
            Answer::Refused(reason) => Err(format!("the C compiler says: {reason}")),
            Answer::Unknown => Ok(Size::symbolic(expression)),
        }
    }

    pub fn facts(&mut self, ty: &CType, offset: u32) -> Answer<Facts> {
        self.value(&Facts::question(ty), offset).map(Facts::from_answer)
    }

    /// The same, but with no question asked if there is no answer yet.
    pub fn known_facts(&self, ty: &CType) -> Answer<Facts> {
        self.answer(&Facts::question(ty)).map(Facts::from_answer)
    }

    pub fn compiles(&mut self, expression: &Expression, may_use_frame: bool, offset: u32) -> Answer<()> {
        self.ask(&expression.trial(may_use_frame), offset).map(drop)
    }

    fn define(&mut self, text: String, offset: u32) -> String {
        let entry = self.functions.entry(text);
        let index = entry.index();
        entry.or_insert(offset);
        symbol(index)
    }

    /// The symbol of the function that does the operation.
    pub fn function(&mut self, operation: &Operation, offset: u32) -> String {
        self.uses_frame |= operation.frame == crate::Frame::Used;
        self.define(operation.define(SYMBOL, self.is_cpp()), offset)
    }

    /// The symbol of a function that takes the address of a generated function, and gives that of its adapter. No
    /// two generated functions may have the same `identity`.
    pub fn adapter(&mut self, adapter: &Adapter, identity: usize, offset: u32) -> String {
        let [target, name] = ["target", "adapter"].map(|part| format!("{SYMBOL}_{part}{identity}"));
        let text = format!(
            "static void *{target};\nstatic {}PYL_SHIM void *{SYMBOL}(void *pyl_a0) {{ \
             __atomic_store_n(&{target}, pyl_a0, __ATOMIC_RELAXED); return (void *){name}; }}",
            adapter.define(&name, &target)
        );
        self.define(text, offset)
    }

    pub fn has_own_headers(&self) -> bool {
        self.has_own_headers
    }

    pub fn has_functions(&self) -> bool {
        !self.functions.is_empty()
    }

    /// Whether the module must go through the C compiler whole, with the shim [embedded](Self::embedded).
    pub fn must_be_embedded(&self) -> bool {
        self.uses_frame || self.is_emitted_cpp()
    }

    /// Once they have answers, the source must be checked again.
    pub fn open_questions(&self) -> Vec<Snippet> {
        snippets(&self.questions).collect()
    }

    pub fn headers(&self) -> Vec<Snippet> {
        let preambles = [PREAMBLE].into_iter().chain(self.is_cpp().then_some(CPP_PREAMBLE));
        preambles.map(|text| (0, text.into())).chain(snippets(&self.headers)).collect()
    }

    /// They follow the headers, and each starts with the macro `PYL_SHIM`.
    pub fn functions(&self) -> Vec<Snippet> {
        let functions = snippets(&self.functions).enumerate();
        functions.map(|(index, (offset, text))| (offset, text.replace(SYMBOL, &symbol(index)))).collect()
    }

    /// All of it, for a C file that holds the module too.
    pub fn embedded(&self) -> String {
        if self.headers.is_empty() && self.functions.is_empty() && self.assertions.is_empty() {
            return String::new();
        }
        // A macro among them may hold statements, as `assert` does, which only a function can.
        let [start, end] =
            ["__attribute__((unused)) static void pyl_assumptions(void) {", "}"].map(|it| (0, it.to_owned()));
        let assertions = [start].into_iter().chain(snippets(&self.assertions)).chain([end]);
        let assertions = assertions.filter(|_| self.is_portable() && !self.assertions.is_empty());
        let parts = self.headers().into_iter().chain(assertions).chain(self.functions());
        let opcodes =
            OPCODES.split_whitespace().filter(|_| self.has_own_headers).map(|name| format!("#undef {name}\n"));
        let opening = opcodes.collect::<String>() + "#define PYL_SHIM __attribute__((unused)) static inline\n";
        parts.fold(opening, |all, (_, text)| all + &text + "\n")
    }
}

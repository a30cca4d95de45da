//! Compiles text after one module's headers, and blames the C compiler's errors on the module's source.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use object::{Object as _, ObjectSection};

use crate::c_compiler::Rejection;
use crate::diagnostics::{complaints, mark};
use crate::{CCompiler, Fault, Snippet};

/// The file name under which the C compiler reports a snippet, whose line is then its offset in the source.
const SOURCE: &str = "<source>";
/// The same for a question, whose line is its index.
const QUESTION: &str = "<question>";
const ANSWERS: &str = ".pyl_answers";

const OPENING: &str = "#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stddef.h>
#ifdef __cplusplus
#define PYL_SHIM extern \"C\"
#define PYL_CONSTANT constexpr
#else
#define PYL_SHIM
#define PYL_CONSTANT const
#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"
#endif
";

pub struct Session<'a> {
    pub compiler: CCompiler,
    pub include_folders: &'a [PathBuf],
    pub opt_level: u8,
    pub is_cpp: bool,
    /// A refusal will count as no answer, so it need not be a true one.
    pub is_hasty: bool,
    /// The `#include` lines and the verbatim C.
    pub headers: Vec<Snippet>,
    /// The names and texts of the module's own headers, which the user's may include before they are first written.
    pub generated: Vec<(OsString, &'a str)>,
}

type Step = fn(&CCompiler, &Path, &Path, &[String]) -> anyhow::Result<Vec<u8>>;

pub struct Object {
    pub bytes: Vec<u8>,
    /// The files that were read, but for the system's and the interpreter's.
    pub files: Vec<PathBuf>,
}

impl Session<'_> {
    pub fn without_missing_headers(mut self) -> Self {
        for (_, text) in &mut self.headers {
            if let Some(name) = text.strip_prefix("#include ").filter(|name| !name.contains('\n')) {
                *text = format!("#if __has_include({name})\n{text}\n#endif");
            }
        }
        Self { is_hasty: true, ..self }
    }

    pub fn compile(&self, snippets: &[Snippet]) -> Result<Object, Fault> {
        let text = self.opening() + &marked(snippets);
        self.run_on_text(&text, self.opt_level).map_err(|error| blame(error, None))
    }

    /// Compiles a C file of the user's, which the source names at `offset`.
    pub fn compile_file(&self, path: &Path, offset: u32) -> Result<Object, Fault> {
        let path = std::path::absolute(path)?;
        self.run(CCompiler::compile, &path, None, self.opt_level).map_err(|error| blame(error, Some(offset)))
    }

    /// Gives text in place of an object: that of a C file of the user's, or else that of the headers.
    pub fn preprocess(&self, path: Option<&Path>) -> anyhow::Result<Object> {
        match path {
            Some(path) => self.run(CCompiler::preprocess, &std::path::absolute(path)?, None, self.opt_level),
            None => self.run(CCompiler::preprocess, self.file_name(), Some(&self.opening()), self.opt_level),
        }
    }

    /// The value of each constant expression, or else why the C compiler refuses it.
    pub fn ask(&self, questions: &[&str]) -> Result<Vec<Result<i64, String>>, Fault> {
        let mut answers = vec![Ok(0); questions.len()];
        loop {
            let mut text = self.opening();
            for (index, question) in (0..).zip(questions).filter(|&(index, _)| answers[index as usize].is_ok()) {
                // A function of its own keeps its faults from the others, and lets it hold statements.
                text += &format!(
                    "{}void pyl_question{index}(void) {{ __attribute__((used, section(\"{ANSWERS}\"))) \
                     static PYL_CONSTANT long long pyl_answer[2] = {{{index}, (long long)({question})}}; }}\n",
                    mark(QUESTION, index)
                );
            }
            let error = match self.run_on_text(&text, 0) {
                Ok(object) => return read_answers(&object.bytes, answers),
                Err(error) => error,
            };
            let said = error.downcast_ref::<Rejection>().map_or("", |rejection| &rejection.said);
            let mut has_progressed = false;
            for complaint in complaints(said) {
                // After a fault in a header, nothing else that the compiler says can be trusted.
                let Some(index) = complaint.number_in(QUESTION) else { break };
                let Some(answer) = answers.get_mut(index as usize) else { continue };
                // A cast to a type that nothing declares draws this as a second complaint.
                let is_sequel = answer.is_err() && complaint.message.contains("expression");
                if answer.is_ok() {
                    (*answer, has_progressed) = (Err(complaint.message.into()), true);
                }
                // The same holds after a macro that leaves a brace open, or closes one.
                if complaint.message.starts_with("expected ") && !is_sequel && !self.is_hasty {
                    break;
                }
            }
            if !has_progressed {
                return Err(blame(error, None));
            }
        }
    }

    /// Its ending tells the compiler the language of the text.
    fn file_name(&self) -> &'static Path {
        Path::new(if self.is_cpp { "extern.cpp" } else { "extern.c" })
    }

    fn opening(&self) -> String {
        OPENING.to_owned() + &marked(&self.headers)
    }

    fn run_on_text(&self, text: &str, opt_level: u8) -> anyhow::Result<Object> {
        self.run(CCompiler::compile, self.file_name(), Some(text), opt_level)
    }

    fn run(&self, step: Step, file: &Path, text: Option<&str>, opt_level: u8) -> anyhow::Result<Object> {
        const RULE: &str = "extern.d";
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let generated = self.generated.iter().map(|(name, text)| (Path::new(name), *text));
        for (name, text) in generated.chain(text.map(|text| (file, text))) {
            fs::write(folder.path().join(name), text).context("cannot write a temporary file")?;
        }
        let mut flags = vec![format!("-O{opt_level}"), "-I.".into()];
        flags.extend(CCompiler::include_flags(self.include_folders)?);
        flags.extend(["-MMD", "-MF", RULE].map(String::from));
        let bytes = step(&self.compiler.for_file(file), folder.path(), file, &flags)?;
        let mut files = prerequisites(&fs::read_to_string(folder.path().join(RULE)).unwrap_or_default());
        files.retain(|it| it.is_absolute() && !self.compiler.include_folders.iter().any(|own| it.starts_with(own)));
        Ok(Object { bytes, files })
    }
}

fn marked(snippets: &[Snippet]) -> String {
    let mut text = String::new();
    for (offset, snippet) in snippets {
        // The lines of verbatim C must all lead to the same place.
        let is_joined = snippet.contains("\\\n") || snippet.contains("/*");
        for line in if is_joined { vec![snippet.as_str()] } else { snippet.lines().collect() } {
            text.extend([&mark(SOURCE, *offset), line, "\n"]);
        }
    }
    text
}

fn read_answers(object: &[u8], mut answers: Vec<Result<i64, String>>) -> Result<Vec<Result<i64, String>>, Fault> {
    let file = object::File::parse(object)?;
    for section in file.sections().filter(|section| section.name() == Ok(ANSWERS)) {
        for [index, value] in section.data()?.as_chunks().0.as_chunks().0 {
            let answer = answers.get_mut(usize::from_le_bytes(*index)).context("an answer has no question")?;
            *answer = Ok(i64::from_le_bytes(*value));
        }
    }
    Ok(answers)
}

/// The first error, at the place in the source that it leads to, or else at `fallback`.
fn blame(error: anyhow::Error, fallback: Option<u32>) -> Fault {
    let Some(Rejection { said, .. }) = error.downcast_ref() else { return Fault::Tools(error) };
    let first = complaints(said).into_iter().next();
    let blamed = first.and_then(|it| Some((it.number_in(SOURCE).or(it.includer_in(SOURCE)).or(fallback)?, it.message)));
    match blamed {
        Some((offset, message)) => Fault::Source(offset, format!("the C compiler says: {message}")),
        None => Fault::Tools(error),
    }
}

/// The files that the rule of a C compiler's `-MMD` depends on.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    const SPACE: &str = "\0";
    let plain = rule.replace("\\\n", " ").replace("\\ ", SPACE).replace("\\#", "#").replace("$$", "$");
    plain.split_ascii_whitespace().skip(1).map(|name| name.replace(SPACE, " ").into()).collect()
}

//! Brings a Cython source's headers, C files and `# distutils:` settings to the C compiler and the linker.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use pyrolith_backends::link::Libraries;
use pyrolith_foreign::interface::GENERATED;
use pyrolith_foreign::settings::{Key, Settings};
use pyrolith_foreign::{CCompiler, Fault, Object, Session, Shim, openmp};
use pyrolith_frontend::PythonVersion;
use pyrolith_frontend::cython::typed::Program;
use pyrolith_frontend::diagnostic::Diagnostic;
use pyrolith_frontend::source::{Source, Span};

use crate::error::usage;
use crate::files::folder_of;
use crate::modules::Unit;
use crate::pipeline::Pipeline;
use crate::{Backend, Compiler, Error, Options, Report, codegen};

/// An answer can lead to new questions, as the size of a struct does to that of its member.
const MOST_ROUNDS: usize = 32;

/// What a module is linked with, beside its own code and the runtime.
#[derive(Default)]
pub struct Linked {
    pub objects: Vec<Vec<u8>>,
    pub libraries: Libraries,
}

/// One source, as the C compiler's client.
pub struct Foreign<'a> {
    compiler: &'a Compiler,
    unit: &'a Unit,
    source: &'a Source,
    options: &'a Options,
    settings: Settings<'a>,
}

fn error_of(unit: &Unit, source: &Source, fault: Fault) -> Error {
    match fault {
        Fault::Tools(error) => usage(error),
        Fault::Source(offset, message) => {
            let start = source.all_text().floor_char_boundary(offset as usize) as u32;
            Error::Source(Report::new(&unit.path, source, vec![Diagnostic::error(Span { start, end: start }, message)]))
        }
    }
}

pub fn settings<'a>(unit: &Unit, source: &'a Source) -> Result<Settings<'a>, Error> {
    Settings::parse(source.cython_texts()).map_err(|fault| error_of(unit, source, fault))
}

/// A path in a setting counts from the source's folder if it exists there, and else from the current one.
fn locate(unit: &Unit, name: &str) -> PathBuf {
    Some(folder_of(&unit.path).join(name)).filter(|path| path.exists()).unwrap_or_else(|| name.into())
}

/// Where a header for `public` or `api` is written.
pub fn header_path(unit: &Unit, ending: &str) -> PathBuf {
    let mut name = unit.path.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    unit.path.with_file_name(name)
}

/// The options, with the folders and libraries that the source adds.
pub fn options_for(source: &Source, unit: &Unit, options: &Options) -> Result<Options, Error> {
    let mut options = options.clone();
    let Some(files) = &source.cython else { return Ok(options) };
    let settings = settings(unit, source)?;
    options.include_folders.extend(settings.values(Key::IncludeDirs).map(|name| locate(unit, name)));
    options.library_folders.extend(settings.values(Key::LibraryDirs).map(|name| locate(unit, name)));
    options.libraries.extend(settings.values(Key::Libraries).filter(|&name| name != "m").map(String::from));
    options.include_folders.push(folder_of(&unit.path).to_owned());
    for folder in files.folders() {
        // NumPy keeps its headers apart from its declarations.
        let folders = [folder.to_owned(), folder.join("_core/include"), folder.join("core/include")];
        options.include_folders.extend(folders.into_iter().filter(|folder| folder.is_dir()));
    }
    Ok(options)
}

/// Only a C compiler can make a function that `setjmp` returns into twice, or that `alloca` extends. And only a C++
/// compiler can inline the operations of C++.
pub fn backend_for(options: &Options, program: Option<&Program>) -> Backend {
    if program.is_some_and(|program| program.shim.must_be_embedded()) { Backend::C } else { options.backend }
}

/// A module of C++ is compiled as that if the C back end is asked for, or if its loops would else run slower than that
/// makes them.
pub fn choose_embedding(unit: &Unit, source: &mut Source, version: PythonVersion, options: &Options) {
    let wants_speed = options.backend == Backend::Llvm && options.opt_level > 1;
    let is_cpp = source.cython.as_ref().is_some_and(|files| files.answers.is_cpp)
        || settings(unit, source).is_ok_and(|settings| settings.is_cpp());
    let loops_in_shim = || {
        let pipeline = Pipeline { unit, source, version, patch: 0, options, levels: &[] };
        pyrolith_frontend::cython::program(source, &pipeline.front_options()).loops_in_shim
    };
    let embeds_cpp = is_cpp && (options.backend == Backend::C || wants_speed && loops_in_shim());
    source.cython.iter_mut().for_each(|files| files.answers.embeds_cpp = embeds_cpp);
}

/// A module that has teams, and whose own C knows of OpenMP, gets OpenMP's teams if the C compiler has them.
pub fn choose_teams(
    compiler: &Compiler,
    unit: &Unit,
    source: &mut Source,
    version: PythonVersion,
    options: &Options,
) -> Result<(), Error> {
    let has_any = |words: &[&str]| words.iter().any(|word| source.all_text().contains(word));
    if source.cython.is_none() || !has_any(&["prange", "cython.parallel"]) || !has_any(&["extern", "sources"]) {
        return Ok(());
    }
    let pipeline = Pipeline { unit, source, version, patch: 0, options, levels: &[] };
    let program = pyrolith_frontend::cython::program(source, &pipeline.front_options());
    let foreign = Foreign::new(compiler, &pipeline)?;
    let adds_openmp = foreign.may_use_openmp(&program) && foreign.can_link_openmp(&program).is_some();
    source.cython.iter_mut().for_each(|files| files.answers.adds_openmp = adds_openmp);
    Ok(())
}

/// For emitted C. What the headers that are at hand say makes its code simpler, and it then asserts that.
pub fn measure_leniently(
    compiler: &Compiler,
    unit: &Unit,
    source: &mut Source,
    version: PythonVersion,
    options: &Options,
) {
    let lacks_header = measure(compiler, unit, source, version, options).is_err();
    if lacks_header {
        let _ = ask_in_rounds(compiler, unit, source, version, options, true);
    }
    let has_refusals = source.cython.as_ref().is_some_and(|files| files.answers.values.values().any(Result::is_err));
    let is_refused = || Pipeline { unit, source, version, patch: 0, options, levels: &[] }.check(None).is_err();
    // The reason for any refusal may be a header that is missing, or is not the one that the C will be compiled with.
    if lacks_header || has_refusals && is_refused() {
        source.cython.iter_mut().for_each(|files| files.answers.values.retain(|_, answer| answer.is_ok()));
    }
}

/// Asks the C compiler for the types, sizes, offsets and constants that the source takes from headers.
pub fn measure(
    compiler: &Compiler,
    unit: &Unit,
    source: &mut Source,
    version: PythonVersion,
    options: &Options,
) -> Result<(), Error> {
    ask_in_rounds(compiler, unit, source, version, options, false)
}

fn ask_in_rounds(
    compiler: &Compiler,
    unit: &Unit,
    source: &mut Source,
    version: PythonVersion,
    options: &Options,
    skips_missing: bool,
) -> Result<(), Error> {
    if source.cython.is_none() || !["extern", "cppclass"].iter().any(|word| source.all_text().contains(word)) {
        return Ok(());
    }
    for _ in 0..MOST_ROUNDS {
        let pipeline = Pipeline { unit, source, version, patch: 0, options, levels: &[] };
        let program = pyrolith_frontend::cython::program(source, &pipeline.front_options());
        let open = program.shim.open_questions();
        if open.is_empty() {
            // Only now is it known whether a macro needs its caller's frame.
            if !program.shim.is_cpp() || program.shim.is_emitted_cpp() || !program.shim.must_be_embedded() {
                return Ok(());
            }
            source.cython.iter_mut().for_each(|files| files.answers.embeds_cpp = true);
            continue;
        }
        let foreign = Foreign::new(compiler, &pipeline)?;
        let questions: Vec<&str> = open.iter().map(|(_, question)| question.as_str()).collect();
        let session = foreign.session(&program)?;
        let answers =
            foreign.blamed(if skips_missing { session.without_missing_headers() } else { session }.ask(&questions))?;
        let known = &mut source.cython.as_mut().expect("it was tested").answers.values;
        known.extend(open.into_iter().map(|(_, question)| question).zip(answers));
    }
    Err(crate::pipeline::internal(&unit.path, "the questions about the headers do not end"))
}

impl<'a> Foreign<'a> {
    pub fn new(compiler: &'a Compiler, pipeline: &Pipeline<'a>) -> Result<Self, Error> {
        let &Pipeline { unit, source, options, .. } = pipeline;
        Ok(Self { compiler, unit, source, options, settings: settings(unit, source)? })
    }

    fn blamed<T>(&self, result: Result<T, Fault>) -> Result<T, Error> {
        result.map_err(|fault| error_of(self.unit, self.source, fault))
    }

    fn adds_openmp(&self) -> bool {
        self.source.cython.as_ref().is_some_and(|files| files.answers.adds_openmp)
    }

    fn can_link_openmp(&self, program: &Program) -> Option<()> {
        let mut session = Session { headers: Vec::new(), is_cpp: false, ..self.session(program).ok()? };
        session.compiler.last_arguments.push(openmp::FLAG.into());
        let object = session.compile(&[(0, openmp::TEAMS.into())]).ok()?.bytes;
        let driver = self.compiler.c_compiler().ok()?.linker_arguments(&[openmp::FLAG.into()]).ok()?;
        let libraries =
            Libraries { driver: Some(driver), sysroot: self.options.sysroot.clone(), ..Libraries::default() };
        codegen::link(&[object], &libraries, self.options, self.compiler.target).ok().map(drop)
    }

    /// As it runs on the user's C.
    pub fn c_compiler(&self) -> Result<CCompiler, Error> {
        let mut compiler = self.compiler.c_compiler()?;
        compiler.last_arguments.extend(self.adds_openmp().then(|| openmp::FLAG.into()));
        if self.source.cython.is_none() { Ok(compiler) } else { self.blamed(self.settings.configure(compiler)) }
    }

    fn session<'p>(&'p self, program: &'p Program) -> Result<Session<'p>, Error> {
        let name = |ending| header_path(self.unit, ending).file_name().unwrap_or_default().to_owned();
        Ok(Session {
            compiler: self.c_compiler()?,
            include_folders: &self.options.include_folders,
            opt_level: self.options.opt_level,
            is_cpp: program.shim.is_cpp(),
            is_hasty: false,
            headers: program.shim.headers(),
            generated: program.shim.generated.iter().map(|(ending, text)| (name(ending), text.as_str())).collect(),
        })
    }

    /// The headers for `public` and `api` that are missing or old. One that no compiler made is never replaced.
    pub fn headers_to_write<'p>(&self, program: &'p Program) -> Result<Vec<(PathBuf, &'p str)>, Error> {
        let mut due = Vec::new();
        for (ending, text) in &program.shim.generated {
            let path = header_path(self.unit, ending);
            match fs::read(&path) {
                Ok(old) if old == text.as_bytes() => {}
                Ok(old) if ![GENERATED, "/* Generated by Cython"].iter().any(|it| old.starts_with(it.as_bytes())) => {
                    let message = format!("{} was not generated, so it is not replaced; rename it", path.display());
                    return Err(Error::Usage(message));
                }
                _ => due.push((path, text.as_str())),
            }
        }
        Ok(due)
    }

    pub fn write_headers(&self, program: &Program) -> Result<(), Error> {
        self.headers_to_write(program)?.iter().try_for_each(|(path, text)| {
            let written = crate::files::replace(path, text.as_bytes(), 0o666);
            written.with_context(|| format!("cannot write {}", path.display())).map_err(usage)
        })
    }

    fn compile_sources(&self, program: &Program) -> Result<Vec<Object>, Error> {
        let compile =
            |(offset, name)| self.blamed(self.session(program)?.compile_file(&locate(self.unit, name), offset));
        self.settings.placed(Key::Sources).map(compile).collect()
    }

    /// The C back end has a shim of its own, but one that is compiled apart blames the user's lines for its faults.
    pub fn linked(&self, program: &Program) -> Result<Linked, Error> {
        self.blamed(self.settings.require_buildable(&self.unit.name, self.compiler.target.is_char_signed()))?;
        let mut objects = self.compile_sources(program)?;
        let has_own_c = program.shim.has_own_headers() || !objects.is_empty();
        let mut files: Vec<PathBuf> = objects.iter().flat_map(|object| &object.files).cloned().collect();
        if program.shim.has_functions() || program.shim.has_own_headers() {
            let is_embedded = backend_for(self.options, Some(program)) == Backend::C;
            let opt_level = if is_embedded { 0 } else { self.options.opt_level };
            let shim =
                self.blamed(Session { opt_level, ..self.session(program)? }.compile(&program.shim.functions()))?;
            files.extend_from_slice(&shim.files);
            objects.extend((!is_embedded).then_some(shim));
        }
        if has_own_c && openmp::is_mentioned(&program.shim.headers(), &files) {
            let session = Session { headers: Vec::new(), is_cpp: false, ..self.session(program)? };
            objects.push(self.blamed(session.compile(&[(0, openmp::TEAMS.into())]))?);
        }
        let objects = objects.into_iter().map(|object| object.bytes).collect();
        Ok(Linked { objects, libraries: self.libraries(has_own_c, &program.shim)? })
    }

    /// If the module holds any C, these are all that the C compiler would link.
    fn libraries(&self, has_own_c: bool, shim: &Shim) -> Result<Libraries, Error> {
        let has_shim = shim.has_functions();
        let exports = self.settings.values(Key::ExportSymbols).map(String::from).collect();
        let libraries = Libraries { exports, ..codegen::libraries(self.options) };
        let objects: Vec<String> =
            self.settings.values(Key::ExtraObjects).map(|name| locate(self.unit, name).display().to_string()).collect();
        let mut arguments = self.settings.link_arguments(has_own_c);
        arguments.extend(self.adds_openmp().then(|| openmp::FLAG.into()));
        if !has_own_c && !has_shim && objects.is_empty() && arguments.is_empty() {
            return Ok(libraries);
        }
        arguments.extend((shim.is_cpp() || self.settings.has_cpp_sources()).then(|| "-lstdc++".into()));
        let names = libraries.names.iter().map(|name| format!("-l{name}")).collect();
        let driver = self.compiler.c_compiler()?.linker_arguments(&[objects, names, arguments].concat());
        Ok(Libraries { names: Vec::new(), driver: Some(driver.map_err(usage)?), ..libraries })
    }

    /// The C files and headers of the user's, and whether the C compiler could follow them all.
    fn c_files(&self, program: &Program) -> (Vec<PathBuf>, bool) {
        let headers = || self.blamed(self.session(program)?.compile(&[]));
        let parts =
            [program.shim.has_own_headers().then(|| headers().map(|it| vec![it])), Some(self.compile_sources(program))];
        let is_whole = parts.iter().flatten().all(Result::is_ok);
        (parts.into_iter().flatten().flatten().flatten().flat_map(|object| object.files).collect(), is_whole)
    }

    /// Whether the linker may read a library or an object of the user's.
    pub fn links_other_files(&self) -> bool {
        let mut named = [Key::ExtraObjects, Key::ExtraLinkArgs].into_iter().flat_map(|it| self.settings.values(it));
        !self.options.libraries.is_empty() || named.next().is_some()
    }

    /// All that the C compiler would see of the headers and the C files, and then the user's files as they are.
    pub fn preprocessed(&self, program: &Program, skips_missing: bool) -> Result<Vec<Vec<u8>>, Error> {
        let mut session = self.session(program)?;
        let mut parts = Vec::new();
        for (_, name) in self.settings.placed(Key::Sources) {
            parts.push(session.preprocess(Some(&locate(self.unit, name))).map_err(usage)?);
        }
        if skips_missing {
            session = session.without_missing_headers();
        }
        if !session.headers.is_empty() {
            parts.push(session.preprocess(None).map_err(usage)?);
        }
        let listed = self.settings.values(Key::Depends).map(|name| locate(self.unit, name));
        let files = parts.iter().flat_map(|part| part.files.clone()).chain(listed);
        let texts: Vec<_> = files.map(|path| fs::read(path).unwrap_or_default()).collect();
        Ok(parts.into_iter().map(|part| part.bytes).chain(texts).collect())
    }

    /// A header that is not at hand may do so too.
    pub fn may_use_openmp(&self, program: &Program) -> bool {
        let (files, is_whole) = self.c_files(program);
        !is_whole || openmp::is_mentioned(&program.shim.headers(), &files)
    }

    /// The other files that the source needs. Where the C compiler cannot follow the headers, they are left out.
    pub fn files_read(&self, program: &Program) -> Vec<PathBuf> {
        let declarations = self.source.cython.iter().flat_map(|files| files.paths()).map(Path::to_owned);
        let listed =
            [Key::Sources, Key::Depends, Key::ExtraObjects].into_iter().flat_map(|it| self.settings.values(it));
        let listed = listed.filter_map(|name| std::path::absolute(locate(self.unit, name)).ok());
        declarations.chain(listed.filter(|path| path.is_file())).chain(self.c_files(program).0).collect()
    }
}

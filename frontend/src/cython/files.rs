//! Finds the files that a Cython source includes or cimports, before it is parsed, so that they can key a cache.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::bundled::{self, BUILTIN_MODULE, BUILTIN_STRUCTS, TYPEID_MODULE};
use crate::PythonVersion;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Token, TokenKind, tokenize};
use crate::source::{Source, Span, Transcode};

const MOST_FILES: usize = 2000;

/// How a file is asked for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// The index of the file that asks, and the path as written.
    Include(usize, String),
    /// The index of the file that asks, and the dotted name with its leading dots.
    Module(usize, String),
    /// The source's own `.pxd`.
    Own,
}

#[derive(Clone, Debug)]
struct File {
    start: usize,
    path: PathBuf,
    /// Its dotted name, if it was cimported.
    module: String,
}

/// The files that one Cython source depends on, numbered from 1.
#[derive(Clone, Debug, Default)]
pub struct Files {
    others: Vec<File>,
    links: IndexMap<Request, usize>,
    /// The source is a `.py` file, which has only Python's syntax.
    is_pure: bool,
    /// The source's dotted name.
    pub(crate) module: String,
    /// What the C compiler has said of the headers.
    pub answers: pyrolith_foreign::Answers,
    /// Names that are defined as if by `DEF`, with the text of their values.
    pub constants: Vec<(String, String)>,
    /// The target's processor, as `uname` calls it.
    pub machine: String,
    /// The macro `CYTHON_WITHOUT_ASSERTIONS` is defined for the build.
    pub drops_assertions: bool,
}

impl Files {
    fn file(&self, file: usize) -> Option<&File> {
        self.others.get(file.checked_sub(1)?)
    }

    pub(crate) fn start(&self, file: usize) -> Option<usize> {
        self.file(file).map(|file| file.start)
    }

    pub(crate) fn at(&self, offset: u32) -> usize {
        self.others.partition_point(|file| file.start <= offset as usize)
    }

    pub(crate) fn path(&self, file: usize) -> Option<&Path> {
        self.file(file).map(|file| &*file.path)
    }

    /// The path of another file than the source, as seen from the source's folder if it was included from there.
    pub(crate) fn name(&self, file: usize) -> Option<PathBuf> {
        let path = self.path(file)?;
        match self.links().find(|&(_, linked)| linked == file)?.0 {
            Request::Include(asker, written) => Some(self.name(*asker).unwrap_or_default().with_file_name(written)),
            _ => path.file_name().map(PathBuf::from),
        }
    }

    /// The source or the `.pxd` that the file is part of.
    fn includer(&self, file: usize) -> usize {
        match self.links().find(|&(_, linked)| linked == file) {
            Some((&Request::Include(asker, _), _)) if asker < file => self.includer(asker),
            _ => file,
        }
    }

    pub(crate) fn module_of(&self, file: usize) -> &str {
        self.file(file).map_or(&self.module, |file| &file.module)
    }

    pub(crate) fn is_bundled(&self, file: usize) -> bool {
        self.path(file).is_some_and(Path::is_relative)
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (&Request, usize)> {
        self.links.iter().map(|(request, &file)| (request, file))
    }

    pub(crate) fn linked(&self, request: &Request) -> Option<usize> {
        self.links.get(request).copied()
    }

    /// Each `.pxd` and each file that only those include, with the `.pxd` that it is part of.
    pub(crate) fn parts_of_definition_files(&self) -> Vec<(usize, usize)> {
        let mut owners: BTreeMap<usize, usize> = BTreeMap::from([(0, 0)]);
        // A file is linked before anything that it asks for.
        for (request, file) in self.links() {
            let owner = if let Request::Include(asker, _) = request { owners[asker] } else { file };
            let known = owners.entry(file).or_insert(owner);
            *known = if owner == 0 { 0 } else { *known };
        }
        owners.into_iter().filter(|&(_, owner)| owner != 0).collect()
    }

    /// What a build depends on, beside the files' texts.
    pub fn identity(&self) -> impl std::hash::Hash {
        let others: Vec<_> = self.others.iter().map(|file| (file.start, &file.path, &file.module)).collect();
        (others, self.links().collect::<Vec<_>>())
    }

    /// Those that are not bundled.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.others.iter().map(|file| &*file.path).filter(|path| path.is_absolute())
    }

    /// Where the files lie, and so where the headers that they name may.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.paths().filter_map(Path::parent)
    }
}

impl Source {
    pub(crate) fn has_cython_syntax(&self, file: usize) -> bool {
        self.cython.as_ref().is_some_and(|files| file > 0 || !files.is_pure)
    }

    /// Where each file of Cython source starts, and its text. The source's own comes first.
    pub fn cython_texts(&self) -> impl Iterator<Item = (u32, &str)> {
        let files = self.cython.iter().flat_map(|files| 0..=files.others.len());
        files.map(|file| self.file_range(file)).map(|range| (range.start as u32, &self.all_text()[range]))
    }

    fn files(&mut self) -> &mut Files {
        self.cython.get_or_insert_default()
    }

    /// `read` is called unless the file is there already.
    fn link<E>(&mut self, request: Request, file: File, read: impl FnOnce() -> Result<String, E>) -> Result<(), E> {
        let known = self.files().others.iter().position(|other| other.path == file.path);
        if known.is_none() {
            let start = self.append(&read()?) as usize;
            self.files().others.push(File { start, ..file });
        }
        let index = known.map_or(self.files().others.len(), |index| index + 1);
        self.files().links.insert(request, index);
        Ok(())
    }
}

/// Whether the source is a `.pyx` file, has a `.pxd` beside it, or imports `cython`.
pub fn is_cython(source: &Source, path: &Path) -> bool {
    let imports_cython = || {
        let (tokens, _) = tokenize(source, 0, PythonVersion::V3_15);
        let is_module = |token: &Token| &source.text()[token.span.start as usize..token.span.end as usize] == "cython";
        let mut lines =
            tokens.split(|it| it.kind.is_layout() || matches!(it.kind, TokenKind::Semicolon | TokenKind::Colon));
        lines.any(|line| match line {
            [Token { kind: TokenKind::From, .. }, module, ..] => is_module(module),
            [Token { kind: TokenKind::Import, .. }, rest @ ..] => {
                rest.split(|it| it.kind == TokenKind::Comma).any(|item| item.first().is_some_and(is_module))
            }
            _ => false,
        })
    };
    is_pyx(path) || path.with_extension("pxd").is_file() || source.text().contains("cython") && imports_cython()
}

fn is_pyx(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pyx"))
}

/// A file that cannot be read, its text as far as it is known, and the reason.
pub type Unreadable = Box<(PathBuf, Source, Diagnostic)>;

/// Makes `source`, which was read from `path` and is the module `name`, Cython source. Adds every file that it may ask
/// for and that exists. `import_path` is called only for a file that is found nowhere else.
pub fn add_dependencies(
    source: &mut Source,
    path: &Path,
    name: &str,
    include_folders: &[PathBuf],
    import_path: &dyn Fn() -> Vec<PathBuf>,
    transcode: Transcode<'_>,
) -> Result<(), Unreadable> {
    let is_pure = !is_pyx(path);
    source.cython = Some(Files { is_pure, module: name.to_owned(), ..Files::default() });
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("/"));
    let root = folder.ancestors().find(|folder| !is_package(folder)).unwrap_or(folder);
    let included: Vec<&Path> = include_folders.iter().map(PathBuf::as_path).collect();
    let far = LazyCell::new(import_path);
    let own_name = if name == "__main__" { module_name(&path) } else { name.to_owned() };
    let mut index = 0;
    while index <= source.files().others.len().min(MOST_FILES) {
        let here = source.files().path(index).unwrap_or(&path).parent().unwrap_or(folder).to_owned();
        // An included file cimports as the file that includes it does.
        let home = source.files().includer(index);
        let home = source.files().path(home).unwrap_or(&path).parent().unwrap_or(folder).to_owned();
        let is_bundled = source.files().is_bundled(index);
        for request in (index == 0).then_some(Request::Own).into_iter().chain(requests(source, index)) {
            let find = |roots: &[&Path]| {
                let candidates: Vec<PathBuf> = match &request {
                    Request::Own => [vec![path.with_extension("pxd")], module_paths(&own_name, &here, roots)].concat(),
                    Request::Include(_, name) => [&*here].iter().chain(roots).map(|root| root.join(name)).collect(),
                    Request::Module(_, name) => module_paths(name, &home, roots),
                };
                candidates.into_iter().find(|candidate| candidate.is_file()).and_then(|it| it.canonicalize().ok())
            };
            let wanted = if let Request::Module(_, name) = &request { name.as_str() } else { "" };
            let package = wanted.split('.').next().unwrap_or_default();
            let is_ours = ["cpython", "cython", "libc", "libcpp", "openmp", "posix"].contains(&package);
            let near = match request {
                _ if is_bundled => None,
                Request::Own => find(&[&[root], &included[..]].concat()),
                _ => find(&[root, folder]).or_else(|| (!is_ours).then(|| find(&included))?),
            };
            // Last comes Python 2's implicit relative import.
            let further = || find(&far.iter().chain([&home]).map(PathBuf::as_path).collect::<Vec<_>>());
            if let Some(found) = near.or_else(|| (!is_ours && request != Request::Own).then(further)?) {
                let file = File { start: 0, path: found.clone(), module: module_name(&found) };
                source.link(request, file, || read(&found, transcode))?;
            } else if let Some(text) = bundled::text_of(wanted) {
                let file = File { start: 0, path: format!("<{wanted}>").into(), module: wanted.into() };
                source.link(request, file, || Ok::<_, Unreadable>(bundled::with_iterators(text)))?;
            }
        }
        index += 1;
    }
    Ok(())
}

fn read(path: &Path, transcode: Transcode<'_>) -> Result<String, Unreadable> {
    let unreadable = |error| {
        Box::new((
            Source::new(String::new()),
            Diagnostic::error(Span::default(), format!("cannot read this file: {error}")),
        ))
    };
    let decoded = fs::read(path).map_err(unreadable).and_then(|bytes| Source::decode(&bytes, transcode));
    decoded.map(|file| file.text().to_owned()).map_err(|fault| Box::new((path.to_owned(), fault.0, fault.1)))
}

fn is_package(folder: &Path) -> bool {
    ["py", "pyx", "pxd"].iter().any(|extension| folder.join("__init__").with_extension(extension).is_file())
}

fn module_name(path: &Path) -> String {
    let packages = path.ancestors().skip(1).take_while(|folder| is_package(folder)).filter_map(Path::file_name);
    let stem = path.file_stem().filter(|stem| !stem.to_string_lossy().starts_with("__init__"));
    let mut parts: Vec<_> = stem.into_iter().chain(packages).map(|part| part.to_string_lossy()).collect();
    parts.reverse();
    parts.join(".")
}

fn module_paths(name: &str, here: &Path, roots: &[&Path]) -> Vec<PathBuf> {
    let rest = name.trim_start_matches('.');
    let relative = (1..name.len() - rest.len()).fold(here.to_owned(), |folder, _| folder.join(".."));
    let roots = if rest == name { roots } else { &[&*relative] };
    let nested = rest.replace('.', "/");
    let forms = [
        format!("{rest}.pxd"),
        format!("{nested}.pxd"),
        format!("./{nested}/__init__.cython-30.pxd"),
        format!("./{nested}/__init__.pxd"),
    ];
    roots.iter().flat_map(|root| forms.iter().map(|form| root.join(form))).collect()
}

fn unquoted(literal: &str) -> &str {
    literal.trim_start_matches(char::is_alphabetic).trim_matches(['"', '\''])
}

/// What the tokens of one file might ask for.
fn requests(source: &Source, file: usize) -> Vec<Request> {
    let (tokens, _) = tokenize(source, file, PythonVersion::V3_13);
    let text = |token: &Token| &source.all_text()[token.span.start as usize..token.span.end as usize];
    let joined = |tokens: &[Token]| tokens.iter().map(text).collect::<String>();
    let names = |tokens: &[Token]| -> Vec<String> {
        let items =
            tokens.split(|it| matches!(it.kind, TokenKind::Comma | TokenKind::LeftParen | TokenKind::RightParen));
        items.filter_map(|item| item.split(|it| it.kind == TokenKind::As).next().map(joined)).collect()
    };
    let mut modules = Vec::new();
    let mut found = Vec::new();
    for line in tokens.split(|it| it.kind.is_layout() || matches!(it.kind, TokenKind::Semicolon | TokenKind::Colon)) {
        let words: Vec<&str> = line.iter().map(text).collect();
        match words[..] {
            ["include", path] => found.push(Request::Include(file, unquoted(path).to_owned())),
            ["import", ..] => {
                modules.extend(
                    names(&line[1..]).iter().filter_map(|name| name.strip_prefix("cython.cimports.")).map(String::from),
                );
            }
            ["cimport", ..] => modules.extend(names(&line[1..])),
            ["from", ..] => {
                let Some(at) = words.iter().position(|&word| word == "cimport" || word == "import") else { continue };
                let mut module = joined(&line[1..at]);
                if words[at] == "import" {
                    let Some(rest) = module.strip_prefix("cython.cimports") else { continue };
                    module = rest.trim_start_matches('.').to_owned();
                }
                let members = names(&line[at + 1..]);
                modules.extend(members.iter().map(|member| member_of(&module, member)));
                if members.iter().any(|member| bundled::may_be_in_cpython(&module, member)) {
                    modules.push("cpython".into());
                }
                modules.push(module);
            }
            _ => {}
        }
    }
    // A type may stand in a string.
    let names_struct = |word: &str| word == "__getbuffer__" || BUILTIN_STRUCTS.iter().any(|name| word.contains(name));
    if tokens.iter().map(text).any(names_struct) {
        modules.push(BUILTIN_MODULE.into());
    }
    if tokens.iter().map(text).any(|word| word == "typeid") {
        modules.push(TYPEID_MODULE.into());
    }
    let modules =
        modules.iter().map(|name| name.trim_start_matches("cython.cimports.")).filter(|name| !name.is_empty());
    found.extend(modules.map(|name| Request::Module(file, name.to_owned())));
    found
}

/// The dotted name of a package's module.
pub fn member_of(package: &str, member: &str) -> String {
    if package.is_empty() || package.ends_with('.') {
        format!("{package}{member}")
    } else {
        format!("{package}.{member}")
    }
}

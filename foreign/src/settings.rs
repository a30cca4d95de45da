//! The `# distutils: name = values` comments at the top of Cython's files, and what they mean to a C compiler.

use std::path::{Path, absolute};

use crate::c_compiler::CPP_ENDINGS;
use crate::{CCompiler, Fault};

macro_rules! keys {
    ($($key:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key { $($key,)* }

        impl Key {
            pub fn name(self) -> &'static str {
                match self { $(Self::$key => $name,)* }
            }

            fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$key),)* _ => None }
            }
        }
    };
}

keys! {
    DefineMacros "define_macros",
    Depends "depends",
    ExportSymbols "export_symbols",
    ExtraCompileArgs "extra_compile_args",
    ExtraLinkArgs "extra_link_args",
    ExtraObjects "extra_objects",
    IncludeDirs "include_dirs",
    Language "language",
    Libraries "libraries",
    LibraryDirs "library_dirs",
    Name "name",
    NpPythran "np_pythran",
    RuntimeLibraryDirs "runtime_library_dirs",
    Sources "sources",
    UndefMacros "undef_macros",
}

impl Key {
    /// Whether a cimported or included file passes it on to the source.
    fn is_inherited(self) -> bool {
        use Key::*;
        !matches!(self, DefineMacros | ExportSymbols | ExtraObjects | Name | Sources | UndefMacros)
    }

    /// Whether a value such as `-Wl,-z,now` stays whole outside brackets.
    fn keeps_commas(self) -> bool {
        matches!(self, Self::DefineMacros | Self::ExtraCompileArgs | Self::ExtraLinkArgs)
    }
}

/// They would give the user's C other types than generated code has.
const OTHER_ABIS: [&str; 5] = ["-fpack-struct", "-fshort-wchar", "-m32", "-mlong-double-", "-mabi="];

/// The arguments that a path follows.
const PATH_OPTIONS: [&str; 6] = ["-I", "-idirafter", "-imacros", "-include", "-iquote", "-isystem"];

#[derive(Clone, Debug)]
pub struct Setting<'a> {
    /// Where its line starts in the source.
    pub offset: u32,
    pub key: Key,
    pub values: Vec<&'a str>,
}

/// Those that hold for one source.
#[derive(Clone, Debug, Default)]
pub struct Settings<'a>(pub Vec<Setting<'a>>);

impl<'a> Settings<'a> {
    /// Takes the text of each file with its offset, the source's first.
    pub fn parse(files: impl IntoIterator<Item = (u32, &'a str)>) -> Result<Self, Fault> {
        let mut settings = Self::default();
        for (file, (mut end, text)) in files.into_iter().enumerate() {
            let is_comment = |line: &&str| line.trim().is_empty() || line.trim().starts_with('#');
            for line in text.split_inclusive('\n').take_while(is_comment) {
                let offset = end;
                end += line.len() as u32;
                let comment = line.trim().trim_start_matches('#').trim_start();
                let Some((kind @ ("distutils" | "cython"), setting)) = comment.split_once(':') else { continue };
                let Some((name, list)) = setting.split_once('=') else { continue };
                match Key::named(name.trim()) {
                    Some(Key::Language) if file > 0 && settings.last(Key::Language).is_some() => {}
                    Some(key) if file == 0 || key.is_inherited() => {
                        settings.0.push(Setting { offset, key, values: values(list.trim(), key.keeps_commas()) });
                    }
                    None if file == 0 && kind == "distutils" => {
                        return Err(Fault::Source(offset, format!("there is no setting '{}'", name.trim())));
                    }
                    _ => {}
                }
            }
        }
        settings.refuse(
            Key::Language,
            |name| name != "c" && name != "c++",
            |_| "the language is 'c' or 'c++'".into(),
        )?;
        let is_true = |word: &str| !["false", "f", "no", "n", "off", "0"].contains(&word.to_lowercase().as_str());
        settings.refuse(Key::NpPythran, is_true, |_| "Pyrolith does not support Pythran".into())?;
        Ok(settings)
    }

    pub fn is_cpp(&self) -> bool {
        self.values(Key::Language).last() == Some("c++")
    }

    /// Whether the user's C is compiled with this macro, given the definitions that come before the settings'.
    pub fn defines(&self, name: &str, earlier: &[String]) -> bool {
        let is_it = |definition: &str| definition.split('=').next() == Some(name);
        let is_set = earlier.iter().map(String::as_str).chain(self.values(Key::DefineMacros)).any(is_it)
            && !self.values(Key::UndefMacros).any(is_it);
        self.values(Key::ExtraCompileArgs).fold(is_set, |is_set, argument| match argument.split_at_checked(2) {
            Some((option @ ("-D" | "-U"), definition)) if is_it(definition) => option == "-D",
            _ => is_set,
        })
    }

    fn last(&self, key: Key) -> Option<&Setting<'a>> {
        self.0.iter().rfind(|setting| setting.key == key)
    }

    pub fn has_cpp_sources(&self) -> bool {
        self.values(Key::Sources).any(|name| name.rsplit_once('.').is_some_and(|(_, it)| CPP_ENDINGS.contains(&it)))
    }

    /// Each value, with the offset of its setting.
    pub fn placed(&self, key: Key) -> impl Iterator<Item = (u32, &'a str)> {
        let settings = self.0.iter().filter(move |setting| setting.key == key);
        settings.flat_map(|setting| setting.values.iter().map(|&value| (setting.offset, value)))
    }

    pub fn values(&self, key: Key) -> impl Iterator<Item = &'a str> {
        self.placed(key).map(|(_, value)| value)
    }

    fn refuse(&self, key: Key, is_bad: impl Fn(&str) -> bool, reason: impl Fn(&str) -> String) -> Result<(), Fault> {
        let bad = self.placed(key).find(|(_, value)| is_bad(value));
        bad.map_or(Ok(()), |(offset, value)| Err(Fault::Source(offset, reason(value))))
    }

    /// Refuses what a build cannot honour, but a tool that compiles emitted C can.
    pub fn require_buildable(&self, module_name: &str, is_char_signed: bool) -> Result<(), Fault> {
        self.refuse(
            Key::Name,
            |name| name != module_name,
            |name| format!("this module is built as '{module_name}'; pass --module-name {name}"),
        )?;
        let is_c = |name: &str| {
            Path::new(name)
                .extension()
                .is_some_and(|it| ["c", "s", "S"].iter().chain(&CPP_ENDINGS).any(|own| it == *own))
        };
        self.refuse(Key::Sources, |name| !is_c(name), |name| format!("'{name}' is not C, C++ or assembly"))?;
        let is_symbol = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.refuse(Key::ExportSymbols, |name| !is_symbol(name), |name| format!("'{name}' is not a name of C's"))?;
        let other_char = if is_char_signed {
            ["-funsigned-char", "-fno-signed-char"]
        } else {
            ["-fsigned-char", "-fno-unsigned-char"]
        };
        let is_other_abi = |argument: &str| OTHER_ABIS.iter().chain(&other_char).any(|it| argument.starts_with(it));
        self.refuse(Key::ExtraCompileArgs, is_other_abi, |argument| {
            format!("with '{argument}', C code would not have the types that the module has")
        })
    }

    /// The compiler for the user's C.
    pub fn configure(&self, mut compiler: CCompiler) -> Result<CCompiler, Fault> {
        // What older compilers only warn of, and declarations that are approximate rely on.
        const LENIENT: [&str; 5] = [
            "-Wno-incompatible-pointer-types",
            "-Wno-int-conversion",
            "-Wno-pointer-sign",
            "-Wno-deprecated-declarations",
            "-Wno-cpp",
        ];
        let last = &mut compiler.last_arguments;
        last.extend(LENIENT.map(String::from));
        last.extend(self.values(Key::DefineMacros).map(|definition| format!("-D{definition}")));
        last.extend(self.values(Key::UndefMacros).map(|name| format!("-U{name}")));
        last.extend(self.last(Key::ExportSymbols).map(|_| "-fvisibility=default".into()));
        let mut arguments = self.values(Key::ExtraCompileArgs);
        while let Some(argument) = arguments.next() {
            match PATH_OPTIONS.iter().find_map(|option| Some((option, argument.strip_prefix(option)?))) {
                // The compiler runs in another folder.
                Some((option, joined)) => {
                    let path = if joined.is_empty() { arguments.next().unwrap_or(".") } else { joined };
                    let is_searched = ["-include", "-imacros"].contains(option) && !Path::new(path).exists();
                    let path = if is_searched { path.into() } else { absolute(path)?.display().to_string() };
                    last.extend([(*option).into(), path]);
                }
                // These would only turn warnings, which nobody sees, into errors.
                None if argument.starts_with("-Werror") || argument == "-pedantic-errors" => {}
                None => last.push(argument.into()),
            }
        }
        // The linker reads only machine code.
        last.push("-fno-lto".into());
        Ok(compiler)
    }

    /// What follows the objects when the module is linked. Only C of the user's own can need OpenMP's library, which
    /// not every compiler has.
    pub fn link_arguments(&self, has_own_c: bool) -> Vec<String> {
        let is_openmp = |argument: &&str| argument.split('=').next() == Some("-fopenmp");
        let folders = self.values(Key::RuntimeLibraryDirs).flat_map(|it| ["-Xlinker".into(), format!("-rpath={it}")]);
        let arguments = self.values(Key::ExtraLinkArgs).chain(self.values(Key::ExtraCompileArgs).filter(is_openmp));
        folders.chain(arguments.filter(|it| has_own_c || !is_openmp(it)).map(String::from)).collect()
    }
}

/// In brackets, commas part the values. Outside them spaces do, and commas too unless they are to be kept.
fn values(list: &str, keeps_commas: bool) -> Vec<&str> {
    let bracketed = list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let mut quote = None;
    let parts = bracketed.unwrap_or(list).split(|character| match character {
        '"' | '\'' if quote.is_none_or(|open| open == character) => {
            quote = quote.xor(Some(character));
            false
        }
        ',' => quote.is_none() && (bracketed.is_some() || !keeps_commas),
        ' ' | '\t' => quote.is_none() && bracketed.is_none(),
        _ => false,
    });
    let parts = parts.map(|part| part.trim().trim_end_matches(',')).filter(|part| !part.is_empty());
    parts.map(unquoted).collect()
}

fn unquoted(part: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| part.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_split_as_its_form_says() {
        assert_eq!(values("a b, c,d", false), ["a", "b", "c", "d"]);
        assert_eq!(values("-Wl,-z,now, 'x y' N=\"q r\"", true), ["-Wl,-z,now", "x y", "N=\"q r\""]);
        assert_eq!(values("[a b, \",c\", ]", true), ["a b", ",c"]);
    }

    #[test]
    fn another_file_passes_on_only_some_settings() {
        let own =
            "#!/bin/sh\n\n# cython: libraries = a\n# cython: boundscheck=False\nx = 1\n# distutils: libraries = late";
        let other = "# distutils: libraries = b\n# distutils: sources = b.c\n# distutils: unknown = 1\n";
        let settings = Settings::parse([(0, own), (100, other)]).unwrap();
        let found: Vec<_> = settings.0.iter().map(|it| (it.offset, it.key, it.values[0])).collect();
        assert_eq!(found, [(11, Key::Libraries, "a"), (100, Key::Libraries, "b")]);
    }
}

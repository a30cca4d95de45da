//! The Python modules of a package in one library, with one runtime. Each keeps a small file that leads there.

use std::hash::Hash;
use std::path::Path;

use anyhow::Context;
use pyrolith_backends::{self as backends, link};
use pyrolith_lowering::late::{self, forwarder};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::{Key, Kind};
use crate::error::usage;
use crate::module_cache::Product;
use crate::modules::Unit;
use crate::outputs::LIBRARY_INFIX;
use crate::pipeline::guarded;
use crate::{Backend, Compiler, Error, Output, codegen};

/// A module that waits to be linked.
pub struct Member {
    pub name: String,
    objects: Vec<Vec<u8>>,
}

impl Member {
    pub fn package(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }
}

pub struct Library {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The members' own files, in their order.
    pub forwarders: Vec<Vec<u8>>,
}

/// Each object follows its size.
fn pack(objects: &[Vec<u8>]) -> Vec<u8> {
    objects.iter().flat_map(|object| [&object.len().to_le_bytes()[..], object].concat()).collect()
}

fn unpack(mut bytes: &[u8]) -> Vec<Vec<u8>> {
    let next = || {
        let (size, rest) = bytes.split_first_chunk()?;
        let object;
        (object, bytes) = rest.split_at(usize::from_le_bytes(*size));
        Some(object.to_vec())
    };
    std::iter::from_fn(next).collect()
}

impl Compiler {
    /// Gives nothing for a module outside any package, nor for Cython source, whose runtime holds state of its own.
    pub(crate) fn member(&self, source: &Path) -> Result<Option<Output<Member>>, Error> {
        let unit = Unit { is_shared: true, ..self.unit(source)? };
        if !unit.name.contains('.') && !unit.is_package() {
            return Ok(None);
        }
        if guarded(source, || Ok(self.decode(&unit)?.cython.is_some()))? {
            return Ok(None);
        }
        let warn = || self.with_pipeline(&unit, |pipeline| Ok(pipeline.check(None)?.1));
        let make = || {
            self.with_pipeline(&unit, |pipeline| {
                let (checked, warnings) = pipeline.check(None)?;
                Ok(Output { value: pack(&self.objects(pipeline, &checked)?), warnings })
            })
        };
        let Output { value, warnings } = self.cached(&unit, Product::Member, warn, make)?;
        Ok(Some(Output { value: Member { name: unit.name.clone(), objects: unpack(&value) }, warnings }))
    }

    /// A process loads only one library of a name, and a forwarder that is not rebuilt still needs its old one. So this
    /// is part of the name.
    fn library_hash(&self, objects: &[Vec<u8>]) -> String {
        let mut hasher = Xxh3::new();
        (objects, &self.options.libraries, self.options.debug_info).hash(&mut hasher);
        format!("{:016x}", hasher.digest())
    }

    /// The objects that define the fast paths which the members share.
    fn common_paths(&self, objects: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, Error> {
        let mut symbols = link::undefined_symbols(objects).map_err(usage)?;
        symbols.retain(|symbol| late::is_common_path(symbol));
        let layout = &self.runtime()?.layout;
        let options = backends::Options { debug: false, ..codegen::backend_options(&self.options, self.target) };
        let backend =
            if self.options.backend == Backend::Llvm { backends::Backend::Llvm } else { backends::Backend::Cranelift };
        let make = || {
            let late = late::Options { layout: Some(layout), opt_level: options.opt_level };
            let module = late::common_paths(symbols.iter().copied(), &late);
            backends::objects(backend, &module, layout, &options).map(|objects| pack(&objects)).map_err(usage)
        };
        let packed = match self.tools() {
            Some(tools) => self.cache.get_or_make(Key::new(Kind::Module, (tools, &symbols)), make),
            None => make(),
        };
        Ok(unpack(&packed?))
    }

    /// Each member's own file lies so many folders below the library.
    pub(crate) fn link_together(&self, members: &[(&Member, usize)]) -> Result<Library, Error> {
        let runtime = self.runtime()?;
        let own: Vec<_> = members.iter().flat_map(|(member, _)| &member.objects).cloned().collect();
        let objects = [vec![runtime.object.clone()], self.common_paths(&own)?, own].concat();
        let hash = self.library_hash(&objects);
        // With a dot in its stem, no tool takes it for a module.
        let name = format!("{}{LIBRARY_INFIX}{hash}{}", members[0].0.package(), self.interpreter()?.suffix);
        let options = codegen::backend_options(&self.options, self.target);
        let link_all = || {
            let libraries = link::Libraries {
                own_name: Some(name.clone()),
                symbol_version: Some(format!("PYROLITH_{hash}")),
                ..codegen::libraries(&self.options)
            };
            let library = link::shared_library(&objects, &libraries, &options)?;
            let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
            std::fs::write(folder.path().join(&name), &library).context("cannot write a temporary file")?;
            let options = backends::Options { debug: false, ..options };
            let entry = |&(member, depth): &(&Member, usize)| {
                let module = forwarder(&member.name);
                let objects = backends::objects(backends::Backend::Cranelift, &module, &runtime.layout, &options)?;
                let libraries = link::Libraries {
                    folders: vec![folder.path().into()],
                    names: vec![format!(":{name}")],
                    run_path: Some(format!("$ORIGIN{}", "/..".repeat(depth))),
                    ..link::Libraries::default()
                };
                link::shared_library(&objects, &libraries, &options)
            };
            let forwarders = members.iter().map(entry).collect::<anyhow::Result<_>>()?;
            Ok(Library { name: name.clone(), bytes: library, forwarders })
        };
        link_all().map_err(usage)
    }
}

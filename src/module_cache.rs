//! Keeps what was made of a source under the hash of all that it was made from.
//!
//! Each search for another file is made again, and what it finds is hashed. So a file that appears in a place that was
//! searched in vain counts as a change. For headers, the C preprocessor does the search.

use std::{env, fs};

use crate::cache::{Key, Kind};
use crate::foreign::{self, Foreign};
use crate::modules::Unit;
use crate::pipeline::{Pipeline, guarded};
use crate::{Compiler, Error, Output, Report, cython, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Product {
    Library,
    /// The objects of a module that shares a library.
    Member,
    PortableC,
}

impl Compiler {
    /// An entry ends with whether the source had warnings, which `warn` then finds again.
    pub(crate) fn cached(
        &self,
        unit: &Unit,
        product: Product,
        warn: impl FnOnce() -> Result<Report, Error>,
        make: impl FnOnce() -> Result<Output<Vec<u8>>, Error>,
    ) -> Result<Output<Vec<u8>>, Error> {
        let Some(inputs) = self.inputs(unit, product) else { return make() };
        // Making the product writes these headers, so an entry serves only while they are as it left them.
        let key = || {
            let headers = [".h", "_api.h"].map(|ending| fs::read(foreign::header_path(unit, ending)).ok());
            Key::new(Kind::Module, (inputs, headers))
        };
        if let Some(mut value) = self.cache.get(key()) {
            let warnings = if value.pop() == Some(0) { Report::default() } else { warn()? };
            return Ok(Output { value, warnings });
        }
        let output = make()?;
        // A file may have been saved in the meantime.
        if self.inputs(unit, product) == Some(inputs) {
            self.cache.put(key(), &[&output.value[..], &[u8::from(!output.warnings.is_empty())]].concat());
        }
        Ok(output)
    }

    /// What every product depends on, or `None` if none is to be cached.
    pub(crate) fn tools(&self) -> Option<Key> {
        let compiler = files::identity(&env::current_exe().ok()?).filter(|_| self.options.cache_modules)?;
        Some(Key::new(Kind::Module, (compiler, self.interpreter().ok()?, self.c_compiler().ok()?, &self.options)))
    }

    /// `None` if the product is not to be cached. An error is left for the compilation to report.
    fn inputs(&self, unit: &Unit, product: Product) -> Option<Key> {
        // The linker finds libraries, which can change unseen.
        if product == Product::Library && !self.options.libraries.is_empty() {
            return None;
        }
        let tools = self.tools()?;
        let names = (&unit.name, &unit.file_name, self.options.debug_info.then_some(&unit.debug_path));
        let others = match cython::may_depend_on_files(unit, &self.options) {
            true => Some(guarded(&unit.path, || self.other_files(unit, product)).ok()??),
            false => None,
        };
        Some(Key::new(Kind::Module, (product, tools, names, &unit.bytes, &unit.profile, others)))
    }

    fn other_files(&self, unit: &Unit, product: Product) -> Result<Option<Key>, Error> {
        let source = &self.decode(unit)?;
        let Some(files) = &source.cython else { return Ok(Some(Key::new(Kind::Module, ()))) };
        let (version, options) = (self.interpreter()?.language(), &foreign::options_for(source, unit, &self.options)?);
        let pipeline = Pipeline { unit, source, version, patch: 0, options, levels: &[] };
        let foreign = Foreign::new(self, &pipeline)?;
        if product == Product::Library && foreign.links_other_files() {
            return Ok(None);
        }
        let program = pyrolith_frontend::cython::program(source, &pipeline.front_options());
        let c_texts = foreign.preprocessed(&program, product == Product::PortableC)?;
        Ok(Some(Key::new(Kind::Module, (source.all_text(), files.identity(), &files.constants, options, c_texts))))
    }
}

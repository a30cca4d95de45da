//! The declarations of a module as text, for `emit --format tree`.

use std::fmt;

use super::{Declarations, OWN_MODULE, Origin, Storage};
use crate::cython::types::Type;

/// A comment for each struct, class, function and static variable of the module's own.
impl fmt::Display for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let declaration = |ty: &Type, name: &str| ty.spell(name, &Type::base_name);
        for (id, it) in self.structs.iter().filter(|(_, it)| it.module == OWN_MODULE && it.is_complete) {
            let fields: Vec<_> = it.fields.iter().map(|field| declaration(&field.ty, &field.name)).collect();
            writeln!(f, "# {} {}: {}", if it.is_union { "union" } else { "struct" }, id.name, fields.join("; "))?;
        }
        for (id, it) in self.classes.iter().filter(|(_, it)| it.is_own()) {
            let fields: Vec<_> = it.attributes.iter().map(|it| declaration(&it.field.ty, &it.field.name)).collect();
            let base = it.base.map(|base| format!("({})", base.name)).unwrap_or_default();
            writeln!(f, "# class {}{base}: {}", id.name, fields.join("; "))?;
        }
        for (id, it) in self.functions.iter().filter(|(_, it)| matches!(it.origin, Origin::Own)) {
            let class = it.class.map(|class| format!("{}.", class.name)).unwrap_or_default();
            writeln!(
                f,
                "# function {}",
                declaration(&Type::Function(it.signature.clone()), &format!("{class}{}", id.name))
            )?;
        }
        for (id, it) in self.variables.iter().filter(|(_, it)| it.storage == Storage::Static) {
            writeln!(f, "# variable {}", declaration(&it.ty, &id.name))?;
        }
        Ok(())
    }
}

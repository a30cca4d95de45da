//! The module's own types, defined in C.

use indexmap::IndexSet;

use crate::CType;

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    begun: IndexSet<String>,
    /// What a pointer needs.
    names: String,
    /// Each after those that it holds.
    bodies: String,
}

impl Definitions {
    /// Tells whether this is the first time, and so the caller must define the type.
    pub fn begin(&mut self, name: &str) -> bool {
        self.begun.insert(name.into())
    }

    pub fn enumeration(&mut self, name: &str, members: impl IntoIterator<Item = (String, i64)>) {
        let members: String = members.into_iter().map(|(member, value)| format!("    {member} = {value},\n")).collect();
        self.names += &format!("typedef enum {name} {{\n{members}}} {name};\n");
    }

    /// `spelling` starts with `struct` or `union`.
    pub fn name_record(&mut self, spelling: &str, typedef: Option<&str>) {
        let line = typedef.map_or_else(|| format!("{spelling};\n"), |name| format!("typedef {spelling} {name};\n"));
        if self.begin(&line) {
            self.names += &line;
        }
    }

    /// Gives the same spelling for the same members.
    pub fn nameless_record(&mut self, members: &[(String, CType)]) -> String {
        let (index, is_new) = self.begun.insert_full(format!("{members:?}"));
        let spelling = format!("struct pyl_tuple{index}");
        if is_new {
            self.record(&spelling, members, false);
        }
        spelling
    }

    pub fn record(&mut self, spelling: &str, members: &[(String, CType)], is_packed: bool) {
        let members: String = members.iter().map(|(name, ty)| format!("    {};\n", ty.declare(name))).collect();
        let packing = if is_packed { " __attribute__((packed))" } else { "" };
        self.bodies += &format!("{spelling} {{\n{members}}}{packing};\n");
    }

    /// Any other definition.
    pub fn append(&mut self, text: &str) {
        self.bodies += text;
    }

    pub fn alias(&mut self, name: &str, ty: &CType) {
        if self.begin(name) {
            self.bodies += &format!("typedef {};\n", ty.declare(name));
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.names, self.bodies)
    }
}

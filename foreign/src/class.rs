//! A class of C++ that Cython source defines. Each of its methods calls a generated function, whose address the module
//! stores in the class's [`TABLE`] when it starts.
//!
//! The members and the virtual methods stand in the order that Cython gives them, so its modules can use the objects.

use crate::CType;

/// The static method that gives the table. Each instance of a template has its own.
pub const TABLE: &str = "pyl_methods";
/// The methods that the constructors and the destructor call.
pub const INITIALIZER: &str = "pyl_init";
pub const FINALIZER: &str = "pyl_dealloc";

/// The type of a member that is a Python object. It lies as a plain pointer does.
pub const OBJECT_MEMBER: &str = "pyl_object_member";

/// What the classes need. It stands alone, since a public class is in a header too.
pub const SUPPORT: &str = r#"#ifndef PYL_CLASS_SUPPORT
#define PYL_CLASS_SUPPORT
struct pyl_options;
struct pyl_object_member {
    PyObject *object = nullptr;
    pyl_object_member() { replace(Py_None); }
    pyl_object_member(const pyl_object_member &other) { replace(other.object); }
    pyl_object_member &operator=(const pyl_object_member &other) { return replace(other.object), *this; }
    ~pyl_object_member() { replace(nullptr); }
    operator PyObject *() const { return object; }
    void replace(PyObject *other) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_XINCREF(other);
        Py_XSETREF(object, other);
        PyGILState_Release(state);
    }
};
#endif
"#;

pub struct Method {
    pub name: String,
    pub result: CType,
    pub parameters: Vec<Parameter>,
    /// How many of the parameters have no default.
    pub required: usize,
    pub is_static: bool,
    pub is_const: bool,
    /// Its generated function is in this module.
    pub is_defined: bool,
}

pub struct Parameter {
    pub ty: CType,
    /// It travels by its address if it is optional.
    pub is_object: bool,
}

pub struct Class {
    /// Its own name, and how it is spelled outside.
    pub name: String,
    pub spelling: String,
    /// `template <class T> ` for it, and for the classes around it.
    pub template: String,
    pub outer_templates: String,
    pub bases: Vec<String>,
    /// The definitions of the types in it.
    pub nested: Vec<String>,
    pub members: Vec<(String, CType)>,
    /// In the order of the table.
    pub methods: Vec<Method>,
}

fn forwarded(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("static_cast<decltype(pyl_a{index}) &&>(pyl_a{index})")).collect()
}

impl Method {
    fn is_virtual(&self) -> bool {
        !self.is_static && self.name != INITIALIZER && self.name != FINALIZER
    }

    fn has_options(&self) -> bool {
        self.required < self.parameters.len()
    }

    fn declared(&self, count: usize) -> Vec<String> {
        self.parameters[..count].iter().enumerate().map(|(at, it)| it.ty.declare(&format!("pyl_a{at}"))).collect()
    }

    fn head(&self, parameters: &[String]) -> String {
        let qualifier = if self.is_const { " const" } else { "" };
        format!("{}({}){qualifier} -> {}", self.name, parameters.join(", "), self.result)
    }

    /// The head and the body of the function that calls the generated one, which is at `position` in the table.
    fn caller(&self, class: &Class, position: usize) -> (String, String) {
        let (mut declared, mut arguments) = (self.declared(self.required), forwarded(self.required));
        let mut types: Vec<CType> = self.parameters[..self.required].iter().map(|it| it.ty.clone()).collect();
        if self.has_options() {
            declared.push("pyl_options *pyl_given".into());
            arguments.push("pyl_given".into());
            types.push(CType::void().pointer());
        }
        if !self.is_static {
            arguments.insert(0, "this".into());
            types.insert(0, CType::named("const void").pointer());
        }
        let callee = CType::Function { result: self.result.clone().into(), parameters: types, is_variadic: false };
        let body = match self.is_defined {
            true => format!("return (({}){TABLE}()[{position}])({});", callee.pointer(), arguments.join(", ")),
            false => format!("Py_FatalError(\"a method of {} has no definition in this module\");", class.name),
        };
        (self.head(&declared), body)
    }

    /// The same for the overload that takes `count` arguments, and packs the optional ones.
    fn packer(&self, count: usize) -> (String, String) {
        let (mut members, mut values) = ("int count;".to_owned(), (count - self.required).to_string());
        for (at, Parameter { ty, is_object }) in self.parameters[..count].iter().enumerate().skip(self.required) {
            let held = if *is_object { CType::named("const void").pointer() } else { ty.clone() };
            members += &format!(" {};", held.declare(&format!("value{at}")));
            values += &if *is_object { format!(", __builtin_addressof(pyl_a{at})") } else { format!(", pyl_a{at}") };
        }
        let arguments = [forwarded(self.required), vec!["(pyl_options *)&pyl_given".into()]].concat().join(", ");
        let body = format!("struct {{ {members} }} pyl_given = {{{values}}}; return {}({arguments});", self.name);
        (self.head(&self.declared(count)), body)
    }
}

impl Class {
    /// For each function: the words before its declaration, whether it has a result, its head and its body.
    fn functions(&self) -> Vec<(&'static str, bool, String, String)> {
        let mut all = Vec::new();
        for (position, method) in self.methods.iter().enumerate() {
            let (storage, counts) =
                (if method.is_static { "static " } else { "" }, method.required..=method.parameters.len());
            let (head, body) = method.caller(self, position);
            all.push((if method.is_virtual() { "virtual " } else { storage }, true, head, body));
            for (head, body) in counts.clone().filter(|_| method.has_options()).map(|count| method.packer(count)) {
                all.push((storage, true, head, body));
            }
            for count in counts.filter(|_| method.name == INITIALIZER) {
                let head = format!("{}({})", self.name, method.declared(count).join(", "));
                all.push(("", false, head, format!("{INITIALIZER}({});", forwarded(count).join(", "))));
            }
        }
        let is_polymorphic = self.methods.iter().any(Method::is_virtual);
        let finalizes = self.methods.iter().any(|it| it.name == FINALIZER);
        if is_polymorphic || finalizes {
            let body = if finalizes { format!("{FINALIZER}();") } else { String::new() };
            all.push((if is_polymorphic { "virtual " } else { "" }, false, format!("~{}()", self.name), body));
        }
        all
    }

    pub fn forward_declaration(&self) -> String {
        format!("{}struct {}", self.template, self.name)
    }

    /// The definition of the class, which only declares its methods.
    pub fn definition(&self) -> String {
        let bases = if self.bases.is_empty() { String::new() } else { format!(" : {}", self.bases.join(", ")) };
        let mut text = format!("{}{bases} {{\n{}", self.forward_declaration(), self.nested.concat());
        text.extend(self.members.iter().map(|(name, ty)| format!("    {};\n", ty.declare(name))));
        if !self.methods.is_empty() {
            text += &format!(
                "    __attribute__((visibility(\"hidden\"))) static void **{TABLE}() {{ static void *all[{}]; return all; }}\n",
                self.methods.len()
            );
        }
        for (storage, has_result, head, _) in self.functions() {
            text += &format!("    inline {storage}{}{head};\n", if has_result { "auto " } else { "" });
        }
        text + "};\n"
    }

    /// These follow all the types, which a method may take by value.
    pub fn method_definitions(&self) -> String {
        let Self { outer_templates, template, spelling, .. } = self;
        let define = |(_, has_result, head, body)| {
            let result = if has_result { "auto " } else { "" };
            format!("{outer_templates}{template}inline {result}{spelling}::{head} {{ {body} }}\n")
        };
        self.functions().into_iter().map(define).collect()
    }
}

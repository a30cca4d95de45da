//! What a trace knows at one point: the values that it has worked out, and the effects that it has put off.

use std::rc::Rc;

use pyrolith_ir::{Block, CodeId, Op, Operand, PythonOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Int,
    Float,
}

/// One Python object, whether or not it exists yet. It indexes the tracer's forms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term(pub usize);

#[derive(Clone, PartialEq)]
pub enum Form {
    /// With no reference of the trace's own.
    Object(Operand),
    Int(Operand),
    Float(Operand),
    /// A float where the flag holds, and else the int that is exactly this.
    Real {
        value: Operand,
        is_float: Operand,
    },
    Truth(Operand),
    /// A tuple, list or dict that the operation would make of these items.
    Display(PythonOp, Rc<[Term]>),
    /// An instance of the type, which is taken for that class of the module. Its attributes are the path's fields.
    Instance {
        ty: Operand,
        class: usize,
    },
    /// A method of the object, which is looked up when it is called.
    Method(Term),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub instance: Term,
    pub name: Operand,
    pub value: Term,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// With the frame.
    Variable(Operand, Operand),
    Attribute(Operand, Operand),
    /// By an unboxed index.
    Element(Operand, Operand),
    Item(Operand, Operand),
    /// Of a list.
    End(Term),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Store {
    pub target: Target,
    pub value: Term,
}

/// Where the function that is being traced has its variables.
#[derive(Clone)]
pub enum Scope {
    /// In its frame: it is the host of a region.
    Host,
    /// In its frame, apart from those that a fast loop carries or has yet to store.
    Loop,
    /// In the trace alone. This is the function object.
    Callee(Operand),
    /// In the trace alone. It is a generator expression, whose globals and cells are in the host's frame.
    Fused { frame: Operand, cells: Rc<[Operand]> },
}

/// The values and variables of one function that is being traced.
#[derive(Clone)]
pub struct Activation {
    pub code: CodeId,
    pub scope: Scope,
    pub values: FxHashMap<Value, Term>,
    pub variables: Vec<Option<Term>>,
    /// What must be an int, as an index is.
    pub whole: Rc<FxHashSet<Operand>>,
}

impl Activation {
    pub fn of_host(code: CodeId, whole: Rc<FxHashSet<Operand>>) -> Self {
        Self { code, scope: Scope::Host, values: FxHashMap::default(), variables: Vec::new(), whole }
    }
}

/// One way through the traced code.
#[derive(Clone)]
pub struct Path {
    /// Where its next instruction goes.
    pub block: Block,
    pub activation: Activation,
    /// What has been looked up already. Nothing changes before the trace ends.
    pub known: FxHashMap<(Op, Vec<Operand>), Option<Operand>>,
    /// The instances that have yet to be made, and their attributes.
    pub instances: Vec<Term>,
    pub fields: Vec<Field>,
    /// Those of the functions that have no frame, in order.
    pub stores: Vec<Store>,
    /// The host's own, which comes last.
    pub last_store: Option<Store>,
    /// The operation that moves a fast loop past its item, and the loop's slot.
    pub step: Option<(PythonOp, Operand)>,
    /// Values from before the region that it consumes.
    pub spent: Vec<Operand>,
    /// The floats that stand for a box that exists, or for another term.
    pub copies: Vec<Term>,
}

impl Path {
    pub fn new(block: Block, activation: Activation) -> Self {
        let (known, instances, fields, stores, last_store, step, spent, copies) = Default::default();
        Self { block, activation, known, instances, fields, stores, last_store, step, spent, copies }
    }

    /// Whether a container may differ from what the trace would read in it.
    pub fn has_changed_items(&self) -> bool {
        self.stores.iter().any(|store| !matches!(store.target, Target::Attribute(..) | Target::Variable(..)))
    }

    pub fn has_appended(&self) -> bool {
        self.stores.iter().any(|store| matches!(store.target, Target::End(_)))
    }

    pub fn has_same_effects(&self, other: &Self) -> bool {
        (&self.instances, &self.fields, &self.stores) == (&other.instances, &other.fields, &other.stores)
    }

    pub fn fields_of(&self, instance: Term) -> impl Iterator<Item = Field> {
        self.fields.iter().copied().filter(move |field| field.instance == instance)
    }
}

//! The types of `cdef class`es, and their tables of methods.

use pyrolith_foreign::Size;
use pyrolith_frontend::cython::declare::Class;
use pyrolith_frontend::cython::declare::size_constant;
use pyrolith_frontend::cython::types::{ClassId, FunctionId, Type as CType};
use pyrolith_frontend::tree::{Constant, Expr};
use pyrolith_ir::{self as ir, Operand, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::functions::Definition;
use super::machine::{ZERO, sized};

/// At least the size of a `PylClass`. The runtime asserts it.
const RECORD_SIZE: u32 = 320;

/// The methods that get a slot of their own, in the order in which the runtime numbers them.
const SPECIAL_METHODS: [(&str, RuntimeFunction); 11] = [
    ("__bool__", RuntimeFunction::CSpecialBool),
    ("__call__", RuntimeFunction::CSpecialCall),
    ("__contains__", RuntimeFunction::CSpecialContains),
    ("__get__", RuntimeFunction::CSpecialGet),
    ("__getitem__", RuntimeFunction::CSpecialGetItem),
    ("__hash__", RuntimeFunction::CSpecialHash),
    ("__iter__", RuntimeFunction::CSpecialIter),
    ("__len__", RuntimeFunction::CSpecialLength),
    ("__next__", RuntimeFunction::CSpecialNext),
    ("__richcmp__", RuntimeFunction::CSpecialCompare),
    ("__setitem__", RuntimeFunction::CSpecialSetItem),
];

/// What `pyl_c_class_new` takes: the class, as plain data.
fn description(name: String, class: &Class, inherited_slots: usize) -> Constant {
    let has_python = |name: &str| class.binds(name) && class.hook(name).is_none();
    let options = &class.options;
    let bits = [
        class.is_final,
        options.has_no_gc,
        options.has_no_gc_clear,
        options.is_internal,
        has_python("__richcmp__"),
        has_python("__cinit__"),
        options.is_sequence,
        options.is_mapping,
        options.takes_index[0] == Some(true),
        options.takes_index[1..].contains(&Some(true)) && !options.takes_index[1..].contains(&Some(false)),
        options.has_version_tag,
        options.clears_to_null,
        options.has_cpp_members,
    ];
    let number = |number: Option<u32>| Constant::Int(number.map_or(-1, i64::from).into());
    let place = |offset: Option<Size>| offset.map_or(number(None), size_constant);
    let fields = class.attributes.iter().map(|it| &it.field);
    let special = |name: &str| place(fields.clone().find(|it| it.name == name).map(|it| it.offset));
    let is_slice = |ty: &CType| class.is_shared && ty.is_view();
    let objects = fields.clone().filter(|it| it.ty.is_object() && !is_slice(&it.ty) && it.name != "__weakref__");
    let slices = fields.clone().filter(|it| is_slice(&it.ty));
    let cannot_cycle = |ty: &CType| ty.is_python_string() || ty.is_any_of(&["int", "float", "bool"]);
    Constant::Tuple(vec![
        Constant::string(name.as_str().into()),
        number(Some((0..).zip(bits).map(|(bit, is_set)| u32::from(is_set) << bit).sum())),
        size_constant(class.size),
        place(class.table_offset),
        number(Some(class.slots.len() as u32)),
        special("__weakref__"),
        special("__dict__"),
        Constant::Bool(objects.clone().any(|it| !cannot_cycle(&it.ty))),
        Constant::Tuple(objects.map(|it| size_constant(it.offset)).collect()),
        number(Some(inherited_slots as u32)),
        number(Some(options.freelist)),
        Constant::Tuple(slices.map(|it| size_constant(it.offset)).collect()),
    ])
}

impl<'a> TypedBody<'_, '_, 'a> {
    /// The address of a class's `PylClass`.
    pub(super) fn class_record(&mut self, class: ClassId) -> Operand {
        self.unit.c.used_classes.insert(class);
        self.static_memory(format!("class{}", class.index()), RECORD_SIZE)
    }

    pub(super) fn class_table(&mut self, class: ClassId) -> Operand {
        let record = self.class_record(class);
        self.read_field(Type::Ptr, record, "PylClass.table")
    }

    /// The address of what lies `offset` bytes into the part of an instance that its class lays out.
    pub(super) fn within_instance(&mut self, mut instance: Operand, class: ClassId, offset: Size) -> Operand {
        let class = &self.declared.classes[class];
        if let Some(root) = class.root.filter(|_| class.foreign.is_none()) {
            let record = self.class_record(root);
            let start = self.read_field(Type::I64, record, "PylClass.size");
            instance = self.offset(instance, start);
        }
        self.offset(instance, sized(offset))
    }

    pub(super) fn virtual_address(&mut self, instance: Operand, method: FunctionId) -> Operand {
        let function = &self.declared.functions[method];
        let (class, slot) = function.class.zip(function.slot).expect("it is virtual");
        let place =
            self.within_instance(instance, class, self.declared.classes[class].table_offset.unwrap_or_default());
        let table = self.read(Type::Ptr, place, 0);
        self.read(Type::Ptr, table, 8 * slot)
    }

    /// A slot of the type, which gives the runtime's function the class before its own parameters.
    fn slot(&mut self, class: ClassId, function: RuntimeFunction) -> Operand {
        let ir::Signature { parameters, result } = function.into();
        let definition =
            Definition { parameters: parameters[1..].into(), result, is_nogil: true, ..Definition::default() };
        self.thunk(function.symbol(), definition, |this, mut passed| {
            passed.insert(0, this.class_record(class));
            this.raw_runtime(function, &passed)
        })
    }

    pub(super) fn make_class(&mut self, id: ClassId, methods: &'a [Expr]) {
        let class = &self.declared.classes[id];
        class.root.into_iter().chain(class.base).for_each(|ancestor| self.import_class(ancestor));
        let slots = [
            Some(RuntimeFunction::CClassAllocate),
            Some(RuntimeFunction::CClassDeallocate),
            Some(RuntimeFunction::CClassTraverse),
            Some(RuntimeFunction::CClassClear),
            class.hook("__getbuffer__").map(|_| RuntimeFunction::CClassGetBuffer),
            Some(RuntimeFunction::CClassCall),
        ];
        let mut functions: Vec<Operand> =
            slots.map(|slot| slot.map_or(ZERO, |function| self.slot(id, function))).into();
        let hooks = ["__getbuffer__", "__releasebuffer__", "__cinit__", "__dealloc__"].map(|name| class.hook(name));
        functions.extend(hooks.map(|hook| hook.map_or(ZERO, |hook| self.function_address(hook))));
        let array = self.room(8 * functions.len() as u32);
        (0..).zip(functions).for_each(|(position, function)| self.write(Type::Ptr, array, 8 * position, function));
        let inherited_slots = class.base.map_or(0, |base| self.declared.classes[base].slots.len());
        let description = description(format!("{}.{}", self.unit.module.name, id.name), class, inherited_slots);
        let [record, base, root] =
            [Some(id), class.base, class.root].map(|it| it.map_or(ZERO, |it| self.class_record(it)));
        let description = self.described(&description);
        self.runtime(RuntimeFunction::CClassNew, &[record, base, root, description, array]);
        for (number, (_, function)) in (0..).zip(SPECIAL_METHODS).filter(|(_, (name, _))| class.binds(name)) {
            let slot = self.slot(id, function);
            self.runtime(RuntimeFunction::CSpecialSlot, &[record, Operand::Int(number), slot]);
        }
        let declared = self.declared;
        let own = (0..).zip(&class.slots).filter(|(_, slot)| declared.functions[slot.1].class == Some(id));
        for ((position, _), method) in own.zip(methods) {
            let (address, table) = (self.operand(method), self.class_table(id));
            self.write(Type::Ptr, table, 8 * position, address);
        }
    }
}

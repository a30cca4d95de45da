//! Conversions between numbers, addresses and objects.

use pyrolith_frontend::cython::declare::symbolic_size;
use pyrolith_frontend::cython::typed::Conversion;
use pyrolith_frontend::cython::types::{Flavor, Kind, Number, Type as CType};
use pyrolith_frontend::tree::Constant;
use pyrolith_frontend::tree::Expr;
use pyrolith_ir::{Operand, PythonOp, Type};
use pyrolith_runtime_api::RuntimeFunction;

use super::TypedBody;
use super::machine::{in_memory, int, number_register, sized};

const NOT_REAL: &str = "Cannot convert 'complex' with non-zero imaginary component to 'double' (this most likely comes from \
                        the '**' operator; use 'cython.cpow(True)' to return 'nan' instead of a complex number).";

fn has_symbols(constant: &Constant) -> bool {
    if let Constant::Tuple(parts) = constant {
        parts.iter().any(has_symbols)
    } else {
        symbolic_size(constant).is_some()
    }
}

impl<'a> TypedBody<'_, '_, 'a> {
    pub(super) fn conversion(&mut self, conversion: &Conversion, value: &'a Expr, to: &CType) -> Operand {
        match conversion {
            Conversion::Number => self.converted_number(value, to),
            Conversion::Truth => {
                let truth = self.truth(value);
                self.resize(truth, Type::Bool, Type::I32, false)
            }
            Conversion::Assume => self.operand(value),
            Conversion::Real => {
                let address = self.operand(value);
                let [real, imaginary] = self.split(address, Number::of("double"));
                let is_complex = self.is_nonzero(Type::F64, imaginary);
                self.raise_if(is_complex, "TypeError", NOT_REAL);
                real
            }
            Conversion::ToObject => self.boxed(value),
            Conversion::FromObject => self.unboxed(value, to),
            Conversion::Required { class, message } if !to.is_object() => {
                let address = self.operand(value);
                let is_null = self.is_zero(Type::Ptr, address);
                self.raise_if(is_null, class, message);
                address
            }
            Conversion::Test { .. } | Conversion::Required { .. } => {
                let object = self.operand(value);
                let address = self.address_of(object);
                self.test_object(conversion, address, to);
                object
            }
            Conversion::ExactNumber { accepts_none, subject } => {
                let (address, class) = (self.borrow(value), self.type_address(to));
                let (is_exact, subject) = (self.has_type(address, class), self.bytes(subject.as_bytes()));
                self.fork(Type::Owned, is_exact, |this, is_exact| match is_exact {
                    true => this.retain(address),
                    false => {
                        this.runtime(RuntimeFunction::CExactNumber, &[address, class, int(*accepts_none), subject])
                    }
                })
            }
            Conversion::ObjectAddress => self.borrow(value),
            Conversion::ObjectAt => {
                let address = self.operand(value);
                self.retain(address)
            }
            &Conversion::ToSlice { leaves } => self.new_slice(value, leaves),
            Conversion::FromSlice => self.returned_view(value, super::slices::view_of(to)),
            &Conversion::Acquire { is_writable } => self.acquire(value, super::slices::view_of(to), is_writable),
        }
    }

    /// Raises unless the object at an address passes.
    pub(super) fn test_object(&mut self, conversion: &Conversion, address: Operand, ty: &CType) {
        match conversion {
            Conversion::Required { class, message } => {
                let is_none = self.is_none(address);
                self.raise_if(is_none, class, message);
            }
            &Conversion::Test { accepts_none, accepts_subclass, subject } => {
                let class = self.type_address(ty);
                let is_exact = self.has_type(address, class);
                let differs = self.not(is_exact);
                let differs = if accepts_none {
                    let is_none = self.is_none(address);
                    let is_some = self.not(is_none);
                    self.both(differs, is_some)
                } else {
                    differs
                };
                self.when(differs, |this| {
                    let subject = this.bytes(subject.as_bytes());
                    this.runtime(
                        RuntimeFunction::CExpectType,
                        &[address, class, int(!accepts_subclass), int(accepts_none), subject],
                    );
                });
            }
            _ => {}
        }
    }

    pub(super) fn converted_number(&mut self, value: &'a Expr, to: &CType) -> Operand {
        let operand = self.operand(value);
        self.cast(operand, value.ty(), to)
    }

    /// C's cast, between numbers of any kind and addresses.
    pub(super) fn cast(&mut self, value: Operand, from: &CType, to: &CType) -> Operand {
        let size = Number::of("size_t");
        match (from, to) {
            (&CType::Number(from), &CType::Number(to)) => self.cast_number(value, from, to),
            _ if from.is_same(to) && from.has_sizes_of(to) || from.is_address() && to.is_address() => value,
            (CType::Complex(_) | CType::Wide(_), CType::Number(number))
                if number.flavor == Flavor::Truth
                    && (number.is_c_bool() || from.numeric_part().is_some_and(Number::is_float)) =>
            {
                let truth = self.number_truth(value, from);
                self.resize(truth, Type::Bool, Type::I32, false)
            }
            _ if from.is_wide() || to.is_wide() => self.cast_wide(value, from, to),
            (CType::Complex(_), _) | (_, CType::Complex(_)) => self.cast_complex(value, from, to),
            (&CType::Number(from), _) => {
                let bits = self.cast_number(value, from, Number::of("long"));
                self.resize(bits, Type::I64, Type::Ptr, false)
            }
            _ => {
                let bits = self.resize(value, Type::Ptr, Type::I64, false);
                self.cast_number(bits, size, to.as_number().unwrap_or(size))
            }
        }
    }

    pub(super) fn cast_number(&mut self, value: Operand, from: Number, to: Number) -> Operand {
        let (source, target) = (number_register(from), number_register(to));
        match (from.kind, to.kind) {
            _ if to.is_c_bool() || to.flavor == Flavor::Truth && from.is_float() => {
                let truth = self.is_nonzero(source, value);
                self.resize(truth, Type::Bool, Type::I32, false)
            }
            (Kind::Float, Kind::Float) => self.resize(value, source, target, true),
            (Kind::Unsigned, Kind::Float) if from.size == 8 => {
                let function = if target == Type::F32 {
                    RuntimeFunction::CUnsignedToFloat
                } else {
                    RuntimeFunction::CUnsignedToDouble
                };
                let double = self.runtime(function, &[value]);
                self.resize(double, Type::F64, target, true)
            }
            (_, Kind::Float) => {
                let long = self.resize(value, source, Type::I64, from.is_signed());
                self.resize(long, Type::I64, target, true)
            }
            (Kind::Float, Kind::Unsigned) if to.size == 8 => {
                let double = self.resize(value, source, Type::F64, true);
                self.runtime(RuntimeFunction::CDoubleToUnsigned, &[double])
            }
            (Kind::Float, _) => {
                let long = self.resize(value, source, Type::I64, true);
                self.cast_number(long, Number::of("long"), to)
            }
            _ if let Some(bits) = value.as_int() => int(to.wrap(from.exact(bits) as i64)),
            _ if to.size >= 4 || from.is_like(to) => self.resize(value, source, target, from.is_signed()),
            _ => {
                let narrow = self.resize(value, source, in_memory(to), false);
                self.resize(narrow, in_memory(to), target, to.is_signed())
            }
        }
    }

    pub(super) fn description(&mut self, ty: &CType) -> Operand {
        self.described(&self.declared.description(ty))
    }

    /// The address of a description. One with symbolic numbers is made when it is first needed, and then kept.
    pub(super) fn described(&mut self, description: &Constant) -> Operand {
        if !has_symbols(description) {
            return self.constant_address(description);
        }
        let index = self.unit.c.descriptions.insert_full(format!("{description:?}")).0;
        let place = self.static_memory(format!("description{index}"), 8);
        let known = self.read(Type::Ptr, place, 0);
        let is_missing = self.is_zero(Type::Ptr, known);
        self.when(is_missing, |this| {
            let made = this.made(description);
            let address = this.value(PythonOp::Surrender, &[made]);
            this.write(Type::Ptr, place, 0, address);
        });
        self.read(Type::Ptr, place, 0)
    }

    fn made(&mut self, constant: &Constant) -> Operand {
        match (constant, symbolic_size(constant)) {
            (_, Some(size)) => self.value(PythonOp::BoxInt, &[sized(size)]),
            (Constant::Tuple(parts), _) if has_symbols(constant) => {
                let parts: Vec<Operand> = parts.iter().map(|part| self.made(part)).collect();
                self.value(PythonOp::MakeTuple, &parts)
            }
            _ => {
                let address = self.constant_address(constant);
                self.retain(address)
            }
        }
    }

    fn boxed(&mut self, value: &'a Expr) -> Operand {
        let ty = value.ty();
        if ty.is_truth() {
            let truth = self.truth(value);
            return self.value(PythonOp::FromBool, &[truth]);
        }
        let operand = self.operand(value);
        let described = |this: &mut Self| {
            let description = this.description(ty);
            this.runtime(RuntimeFunction::CValueToObject, &[description, operand])
        };
        match *ty {
            CType::View(_) => operand,
            CType::Number(number) if number.is_float() => {
                let double = self.cast_number(operand, number, Number::of("double"));
                self.value(PythonOp::BoxFloat, &[double])
            }
            CType::Number(number) => {
                let long = self.cast_number(operand, number, Number::of("long"));
                match number.flavor {
                    Flavor::Character => self.runtime(RuntimeFunction::CCharacterToObject, &[long]),
                    _ if number.is_unsigned() && number.size == 8 => {
                        self.runtime(RuntimeFunction::CUnsignedToObject, &[long])
                    }
                    _ => self.value(PythonOp::BoxInt, &[long]),
                }
            }
            CType::Complex(part) if part.is_soft() => {
                let [real, imaginary] = self.split(operand, part);
                let is_real = self.is_zero(Type::F64, imaginary);
                self.fork(Type::Owned, is_real, |this, is_real| {
                    if is_real { this.value(PythonOp::BoxFloat, &[real]) } else { described(this) }
                })
            }
            _ => described(self),
        }
    }

    fn unboxed(&mut self, object: &'a Expr, to: &CType) -> Operand {
        let object = self.lend(object);
        match *to {
            CType::Number(number) if number.is_float() => {
                let double = self.runtime(RuntimeFunction::CObjectToDouble, &[object]);
                self.cast_number(double, Number::of("double"), number)
            }
            CType::Number(number) => {
                let long = match number.flavor {
                    Flavor::Character => self.runtime(RuntimeFunction::CObjectToCharacter, &[object]),
                    _ if number.base == "Py_ssize_t" || number.base == "Py_hash_t" => {
                        self.runtime(RuntimeFunction::CObjectToIndex, &[object])
                    }
                    _ => {
                        let function = if number.is_signed() {
                            RuntimeFunction::CObjectToSigned
                        } else {
                            RuntimeFunction::CObjectToUnsigned
                        };
                        let name = self.bytes(number.name.as_bytes());
                        self.runtime(function, &[object, int(number.size), name])
                    }
                };
                self.cast_number(long, Number::of("long"), number)
            }
            CType::Pointer(_) => self.runtime(RuntimeFunction::CObjectToChars, &[object]),
            _ => {
                let (description, room) = (self.description(to), self.room_for(to));
                self.runtime(RuntimeFunction::CObjectToValue, &[description, object, room]);
                room
            }
        }
    }
}

//! Writes objects in the format of CPython's `marshal`, which is how a module's constants reach the runtime.

use num_bigint::{BigInt, Sign};
use pyrolith_ir::{Constant, ConstantId, Constants};
use rustc_hash::FxHashMap;

/// Marks an object that a later one may refer to by its number.
const SHARED: u8 = 0x80;
const DIGIT_BITS: usize = 15;

pub struct Marshal<'a> {
    pub bytes: Vec<u8>,
    constants: &'a Constants,
    written: FxHashMap<Constant, usize>,
}

impl<'a> Marshal<'a> {
    pub fn new(constants: &'a Constants) -> Self {
        Self { bytes: Vec::new(), constants, written: FxHashMap::default() }
    }

    fn header(&mut self, kind: u8, number: usize) {
        self.bytes.push(kind);
        self.bytes.extend((number as u32).to_le_bytes());
    }

    /// Starts a tuple, whose members are the next objects.
    pub fn tuple(&mut self, length: usize) {
        match u8::try_from(length) {
            Ok(short) => self.bytes.extend([b')', short]),
            Err(_) => self.header(b'(', length),
        }
    }

    pub fn tuple_of(&mut self, members: impl ExactSizeIterator<Item = ConstantId>) {
        self.tuple(members.len());
        members.for_each(|member| self.constant(member));
    }

    pub fn number(&mut self, number: u32) {
        self.header(b'i', number as usize);
    }

    pub fn text(&mut self, text: &str) {
        self.value(&Constant::Str(text.into()));
    }

    pub fn byte_string(&mut self, bytes: &[u8]) {
        self.header(b's', bytes.len());
        self.bytes.extend(bytes);
    }

    pub fn constant(&mut self, id: ConstantId) {
        self.value(&self.constants[id]);
    }

    /// Equal values become one object.
    pub fn value(&mut self, constant: &Constant) {
        match constant {
            Constant::None => return self.bytes.push(b'N'),
            Constant::Ellipsis => return self.bytes.push(b'.'),
            Constant::Bool(holds) => return self.bytes.push(if *holds { b'T' } else { b'F' }),
            // The reader of some versions gives an empty container no number.
            Constant::FrozenSet(members) if members.is_empty() => return self.header(b'>', 0),
            _ => {}
        }
        if let Some(&number) = self.written.get(constant) {
            return self.header(b'r', number);
        }
        self.written.insert(constant.clone(), self.written.len());
        let start = self.bytes.len();
        match constant {
            Constant::Int(number) => self.int(number),
            Constant::Float(bits) => self.floats(b'g', &[*bits]),
            Constant::Complex(real, imaginary) => self.floats(b'y', &[*real, *imaginary]),
            Constant::Str(text) => self.string(text),
            Constant::Bytes(bytes) => self.byte_string(bytes),
            Constant::Tuple(members) => self.tuple_of(members.iter().copied()),
            Constant::FrozenSet(members) => {
                self.header(b'>', members.len());
                members.iter().for_each(|&member| self.constant(member));
            }
            Constant::None | Constant::Ellipsis | Constant::Bool(_) => unreachable!("a singleton is written already"),
        }
        self.bytes[start] |= SHARED;
    }

    fn floats(&mut self, kind: u8, parts: &[u64]) {
        self.bytes.push(kind);
        self.bytes.extend(parts.iter().flat_map(|bits| bits.to_le_bytes()));
    }

    fn int(&mut self, number: &BigInt) {
        if let Ok(small) = i32::try_from(number) {
            return self.header(b'i', small as u32 as usize);
        }
        let bits = number.magnitude().to_radix_le(2);
        let count = bits.len().div_ceil(DIGIT_BITS);
        self.header(b'l', if number.sign() == Sign::Minus { count.wrapping_neg() } else { count });
        let digits =
            bits.chunks(DIGIT_BITS).map(|bits| bits.iter().rfold(0, |digit, &bit| digit << 1 | u16::from(bit)));
        self.bytes.extend(digits.flat_map(u16::to_le_bytes));
    }

    /// CPython's compiler interns the strings that look like names.
    fn string(&mut self, text: &[u8]) {
        let is_name = text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match u8::try_from(text.len()) {
            Ok(length) if text.is_ascii() => self.bytes.extend([if is_name { b'Z' } else { b'z' }, length]),
            _ => self.header(if is_name { b't' } else { b'u' }, text.len()),
        }
        self.bytes.extend(text);
    }
}

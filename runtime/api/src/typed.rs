//! The numbers by which typed nests and the runtime describe values to each other.

/// Declares an enum, and the text that declares the same constants in C.
macro_rules! shared {
    ($(#[$outer:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $symbol:literal,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            const IN_C: &str = concat!("enum { ", $($symbol, ", ",)* "};\n");
        }
    };
}

shared! {
    /// The exact type of a number: one of Python's, or one of NumPy's. The latter also say how an array stores its items.
    Scalar {
        /// What an operation gives that typed nests leave to the generic code.
        Unsupported "PYL_UNSUPPORTED",
        Bool "PYL_BOOL",
        Int "PYL_INT",
        Float "PYL_FLOAT",
        Complex "PYL_COMPLEX",
        Bool8 "PYL_BOOL8",
        Int8 "PYL_INT8",
        Uint8 "PYL_UINT8",
        Int16 "PYL_INT16",
        Uint16 "PYL_UINT16",
        Int32 "PYL_INT32",
        Uint32 "PYL_UINT32",
        Int64 "PYL_INT64",
        Uint64 "PYL_UINT64",
        Float32 "PYL_FLOAT32",
        Float64 "PYL_FLOAT64",
        Complex128 "PYL_COMPLEX128",
    }
}

shared! {
    /// How a number of any of several types lies in registers.
    Encoding {
        Signed "PYL_AS_SIGNED",
        Unsigned "PYL_AS_UNSIGNED",
        Single "PYL_AS_SINGLE",
        /// An integer is then at most 2**53 in size.
        Double "PYL_AS_DOUBLE",
        Complex "PYL_AS_COMPLEX",
    }
}

shared! {
    /// The first word of a record that a nest leaves behind. `typed/leaving.c` says what follows each.
    Record {
        End "PYL_RECORD_END",
        Variable "PYL_RECORD_VARIABLE",
        Loop "PYL_RECORD_LOOP",
        Slot "PYL_RECORD_SLOT",
        Result "PYL_RECORD_RESULT",
        Number "PYL_RECORD_NUMBER",
        Object "PYL_RECORD_OBJECT",
        Array "PYL_RECORD_ARRAY",
        Tuple "PYL_RECORD_TUPLE",
    }
}

shared! {
    /// The words that describe an array. Its lengths follow them, and then its strides.
    ArrayWord {
        /// The array itself, or the one that it is a view of.
        Owner "PYL_ARRAY_OWNER",
        IsView "PYL_ARRAY_IS_VIEW",
        IsWritable "PYL_ARRAY_IS_WRITABLE",
        Data "PYL_ARRAY_DATA",
        Storage "PYL_ARRAY_STORAGE",
        /// The type that its items are read as.
        Item "PYL_ARRAY_ITEM",
        Shape "PYL_ARRAY_SHAPE",
    }
}

shared! {
    /// The bits of what an array may or must be, by their places.
    ArrayRule {
        MayBeNumpy "PYL_MAY_BE_NUMPY",
        /// An `array.array`, a `bytes`, a `bytearray` or a `memoryview`.
        MayBeBuffer "PYL_MAY_BE_BUFFER",
        /// The items along its last axis lie side by side.
        MustBeDense "PYL_MUST_BE_DENSE",
        /// It then has no items, and their type is `Unsupported`.
        MayBeNone "PYL_MAY_BE_NONE",
    }
}

shared! {
    /// The bits of what a `for` wraps its sequences in, by their places.
    Wrapping {
        Enumerate "PYL_IN_ENUMERATE",
        Zip "PYL_IN_ZIP",
        /// The `zip` is strict.
        Strict "PYL_IN_STRICT",
    }
}

shared! {
    /// The functions of C's library that the `math` module calls.
    MathFunction {
        Sin "PYL_SIN",
        Cos "PYL_COS",
        Tan "PYL_TAN",
        Exp "PYL_EXP",
        Log "PYL_LOG",
        Log2 "PYL_LOG2",
        Log10 "PYL_LOG10",
        Log1p "PYL_LOG1P",
        Expm1 "PYL_EXPM1",
        Asin "PYL_ASIN",
        Acos "PYL_ACOS",
        Atan "PYL_ATAN",
        Sinh "PYL_SINH",
        Cosh "PYL_COSH",
        Tanh "PYL_TANH",
        Erf "PYL_ERF",
        Erfc "PYL_ERFC",
    }
}

shared! {
    /// Operations on two floats that take a call.
    FloatOperation {
        Power "PYL_POWER",
        FloorDivide "PYL_FLOOR_DIVIDE",
        Remainder "PYL_REMAINDER",
        Atan2 "PYL_ATAN2",
        Hypot "PYL_HYPOT",
    }
}

/// How many stores a statement can take back. Each takes three words, after one for their number.
pub const JOURNAL_ENTRIES: u32 = 512;

pub(crate) fn c_constants() -> String {
    let enums = [
        Scalar::IN_C,
        Encoding::IN_C,
        Record::IN_C,
        ArrayWord::IN_C,
        ArrayRule::IN_C,
        Wrapping::IN_C,
        MathFunction::IN_C,
        FloatOperation::IN_C,
    ];
    format!("{}enum {{ PYL_JOURNAL_ENTRIES = {JOURNAL_ENTRIES} }};\n", enums.concat())
}

//! The table of object-level operations: what each takes and gives, and what else it may do.

use pyrolith_runtime_api::RuntimeFunction;

use crate::Type;

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Object,
    Keeper,
    Loop,
}

/// How an operation uses an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A reference that the caller keeps alive.
    Borrow,
    /// A reference that the operation keeps alive itself, if it runs unknown code.
    Shield,
    /// An owned reference, which is given up even on failure.
    Steal,
    Frame,
    /// The frame, for the last time.
    EndFrame,
    Keeper,
    /// A keeper, for the last time.
    EndKeeper,
    /// A value or a literal of a machine type.
    Machine(Type),
    /// An integer literal, or a named constant.
    Literal,
    /// An integer literal that indexes the frame.
    Variable,
    /// A constant name, which gets a table of what each type does with it.
    Attribute,
    /// A constant name, which shares one cache with the rest of the module.
    Global,
    /// An empty slot, which is filled unless the operation fails.
    Fill(Holds),
    Read(Holds),
    Empty(Holds),
}

impl Role {
    pub fn consumes(self) -> bool {
        matches!(self, Self::Steal | Self::EndFrame | Self::EndKeeper)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// It has an error edge.
    pub fails: bool,
    /// That edge is for a guess that does not hold: nothing has changed, and no exception is in flight.
    pub misses: bool,
    /// When it succeeds, anything may have changed: variables, globals, classes, containers.
    pub runs_unknown_code: bool,
    /// The frame is left, and resumed later.
    pub suspends: bool,
}

const QUIET: Effects = Effects { fails: false, misses: false, runs_unknown_code: false, suspends: false };
const FAILS: Effects = Effects { fails: true, ..QUIET };
const MISSES: Effects = Effects { misses: true, ..FAILS };
const RUNS: Effects = Effects { runs_unknown_code: true, ..QUIET };
const ANY: Effects = Effects { fails: true, ..RUNS };
const SUSPENDS: Effects = Effects { suspends: true, ..ANY };

const BOOL: Role = Role::Machine(Type::Bool);
const INT: Role = Role::Machine(Type::I64);
const FLOAT: Role = Role::Machine(Type::F64);
const ADDRESS: Role = Role::Machine(Type::Ptr);
/// The address of a word that holds a reference.
const PLACE: Role = Role::Machine(Type::Ptr);

#[derive(Debug)]
pub struct OpInfo {
    pub roles: &'static [Role],
    /// The role of any number of further operands.
    pub more_roles: Option<Role>,
    pub results: &'static [Type],
    /// The type of any number of further results.
    pub more_results: Option<Type>,
    pub effects: Effects,
    /// What does it in full, behind any fast path.
    pub function: Option<RuntimeFunction>,
}

impl OpInfo {
    pub fn role(&self, index: usize) -> Option<Role> {
        self.roles.get(index).copied().or(self.more_roles)
    }

    pub fn result(&self, index: usize) -> Option<Type> {
        self.results.get(index).copied().or(self.more_results)
    }
}

macro_rules! python_ops {
    (@option) => { None };
    (@option $some:expr) => { Some($some) };
    ($(
        $(#[$doc:meta])*
        $variant:ident $text:literal ($($role:expr),* $(; $more_roles:expr)?)
            -> ($($result:ident),* $(; $more_results:ident)?) $effects:ident $(=> $function:ident)?;
    )*) => {
        crate::op::spelled! {
            /// One without a comment does what its function in the runtime does.
            PythonOp { $($(#[$doc])* $variant $text,)* }
        }

        impl PythonOp {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn info(self) -> &'static OpInfo {
                use Role::*;
                match self {$(
                    Self::$variant => &OpInfo {
                        roles: &[$($role),*],
                        more_roles: python_ops!(@option $($more_roles)?),
                        results: &[$(Type::$result),*],
                        more_results: python_ops!(@option $(Type::$more_results)?),
                        effects: $effects,
                        function: python_ops!(@option $(RuntimeFunction::$function)?),
                    },
                )*}
            }
        }
    };
}

// Allocating a collected object counts as running unknown code, since it can start a collection on Python 3.11.
python_ops! {
    Retain "retain" (Borrow) -> (Owned) QUIET => Retain;
    Release "release" (Steal) -> () RUNS => Release;
    /// `True` or `False`.
    FromBool "from_bool" (BOOL) -> (Owned) QUIET;
    /// Where an object lies. Nothing keeps it there but the reference that was passed.
    AddressOf "address_of" (Borrow) -> (Ptr) QUIET;
    /// A new reference to the object at an address.
    RetainAddress "retain_address" (ADDRESS) -> (Owned) QUIET;
    /// Takes over a reference that C code holds.
    Adopt "adopt" (ADDRESS) -> (Owned) QUIET;
    /// Hands a reference over to C code.
    Surrender "surrender" (Steal) -> (Ptr) QUIET;
    /// Fails, with the exception that C code has set, if the condition holds.
    FailIf "fail_if" (BOOL) -> () FAILS;
    CLocals "c_locals" (Frame) -> (Owned) ANY => CLocals;
    /// Follows a call of C code, which may have done anything.
    AfterCall "after_call" () -> () RUNS;
    /// Identity.
    Is "is" (Borrow, Borrow) -> (Bool) QUIET;

    /// The first operation of a body that is not resumable.
    FramePush "frame_push" () -> (Frame) ANY => FramePush;
    /// The first operation of a resumable body, whose frame the runtime links.
    FrameResume "frame_resume" () -> (Frame) QUIET;
    FramePop "frame_pop" (EndFrame) -> () RUNS => FramePop;
    /// Moves the frame to this instruction's position. Any other operation does so only if someone could look.
    FrameAt "frame_at" (Frame) -> () QUIET;
    /// Notes the frame's position beside a kept exception.
    FrameRemember "frame_remember" (Frame, Read(Holds::Keeper)) -> () QUIET;
    /// Moves the frame back to the position that was noted.
    FrameRewind "frame_rewind" (Frame, Read(Holds::Keeper)) -> () QUIET;
    Traceback "traceback" (Frame) -> () RUNS => Traceback;
    Poll "poll" () -> () ANY => Poll;
    Report "report" (Frame, Literal, Borrow) -> () ANY => Report;
    ReportException "report_exception" (Frame, Literal) -> () RUNS => ReportException;
    IsLineDue "is_line_due" (Frame, Literal, Literal) -> (Bool) QUIET => IsLineDue;
    FrameShow "frame_show" (Frame) -> () QUIET => FrameShow;
    FrameWithdraw "frame_withdraw" (Frame) -> () QUIET => FrameWithdraw;

    /// Fails if the variable is unbound.
    LocalCheck "local_check" (Frame, Variable) -> () FAILS;
    /// Reads a bound variable. The result may be `borrowed` instead.
    LocalGet "local_get" (Frame, Variable) -> (Owned) QUIET;
    /// The word in a variable, which may be unbound, to compare with an address.
    LocalAddress "local_address" (Frame, Variable) -> (Ptr) QUIET;
    /// Binds a variable, and releases what it held.
    LocalSet "local_set" (Frame, Variable, Steal) -> () RUNS;
    LocalDelete "local_delete" (Frame, Variable) -> () ANY => LocalDelete;
    LocalClear "local_clear" (Frame, Variable) -> () RUNS => LocalClear;
    LocalStash "local_stash" (Frame, Variable, Fill(Holds::Object)) -> () QUIET => LocalStash;
    LocalUnstash "local_unstash" (Frame, Variable, Empty(Holds::Object)) -> () RUNS => LocalUnstash;
    CellNew "cell_new" () -> (Owned) ANY => CellNew;
    /// Reads the cell in a variable, and fails if it is empty. The result may be `borrowed` instead.
    CellGet "cell_get" (Frame, Variable) -> (Owned) FAILS;
    /// Fills the cell in a variable, and releases what it held.
    CellSet "cell_set" (Frame, Variable, Steal) -> () RUNS;
    /// Empties the cell in a variable, which may be empty already.
    CellClear "cell_clear" (Frame, Variable) -> () RUNS;
    CellDelete "cell_delete" (Frame, Variable) -> () ANY => CellDelete;
    GlobalGet "global_get" (Frame, Global) -> (Owned) ANY => GlobalGet;
    GlobalSet "global_set" (Frame, Global, Steal) -> () ANY => GlobalSet;
    GlobalDelete "global_delete" (Frame, Global) -> () ANY => GlobalDelete;
    Namespace "namespace" (Frame) -> (Owned) FAILS => Namespace;
    NameGet "name_get" (Frame, Borrow, Borrow) -> (Owned) ANY => NameGet;
    NameOrCellGet "name_or_cell_get" (Frame, Borrow, Variable) -> (Owned) ANY => NameOrCellGet;
    NameSet "name_set" (Frame, Borrow, Borrow) -> () ANY => NameSet;
    NameDelete "name_delete" (Frame, Borrow) -> () ANY => NameDelete;
    SetUpAnnotations "set_up_annotations" (Frame) -> () ANY => SetUpAnnotations;
    IsDebug "is_debug" () -> (Bool) QUIET => IsDebug;
    KeepsDocstrings "keeps_docstrings" () -> (Bool) QUIET => KeepsDocstrings;

    /// Moves a reference into a slot.
    SlotPut "slot_put" (Fill(Holds::Object), Steal) -> () QUIET;
    /// A new reference to what a slot holds.
    SlotGet "slot_get" (Read(Holds::Object)) -> (Owned) QUIET;
    /// Moves a reference out of a slot.
    SlotTake "slot_take" (Empty(Holds::Object)) -> (Owned) QUIET;
    /// Moves a keeper into a slot.
    SlotPutKeeper "slot_put_keeper" (Fill(Holds::Keeper), EndKeeper) -> () QUIET;
    /// Moves a keeper out of a slot.
    SlotTakeKeeper "slot_take_keeper" (Empty(Holds::Keeper)) -> (Keeper) QUIET;
    /// Notes, beside a reference, which action is pending after a `finally`.
    SlotSetAction "slot_set_action" (Read(Holds::Object), Literal) -> () QUIET;
    /// The action that was noted.
    SlotAction "slot_action" (Read(Holds::Object)) -> (I32) QUIET;

    GetAttr "get_attr" (Shield, Attribute) -> (Owned) ANY => GetAttr;
    /// The same, for what is likely a member of a module or a class, and for a class's constant read from an instance.
    GetStatic "get_static" (Shield, Attribute) -> (Owned) ANY => GetAttr;
    GetConstant "get_constant" (Shield, Attribute) -> (Owned) ANY => GetAttr;
    SetAttr "set_attr" (Shield, Attribute, Steal) -> () ANY => SetAttr;
    DeleteAttr "delete_attr" (Shield, Borrow) -> () ANY => DeleteAttr;
    GetMethod "get_method" (Steal, Attribute) -> (Owned, Owned) ANY => GetMethod;
    GetStaticMethod "get_static_method" (Steal, Attribute) -> (Owned, Owned) ANY => GetMethod;
    GetSuperMethod "get_super_method" (Frame, Steal, Variable, Attribute) -> (Owned, Owned) ANY => GetSuperMethod;

    Call "call" (Steal; Steal) -> (Owned) ANY => Call;
    CallMethod "call_method" (Steal; Steal) -> (Owned) ANY => CallMethod;
    CallKeywords "call_keywords" (Steal, Borrow; Steal) -> (Owned) ANY => CallKeywords;
    CallMethodKeywords "call_method_keywords" (Steal, Borrow; Steal) -> (Owned) ANY => CallMethodKeywords;
    /// Calls the body of that number, which is the function's code, with an argument for each parameter.
    CallBody "call_body" (Literal, Steal; Steal) -> (Owned) ANY;
    CallUnpacked "call_unpacked" (Steal, Steal, Steal) -> (Owned) ANY => CallUnpacked;
    MergeKeywords "merge_keywords" (Borrow, Borrow, Borrow) -> () ANY => MergeKeywords;

    MakeFunction "make_function" (Frame, Literal, Steal, Steal, Steal, Steal) -> (Owned) ANY => MakeFunction;
    BuildClass "build_class" (Frame) -> (Owned) ANY => BuildClass;
    TypeVar "type_var" (Borrow) -> (Owned) ANY => TypeVar;
    TypeVarWithBound "type_var_with_bound" (Borrow, Borrow) -> (Owned) ANY => TypeVarWithBound;
    TypeVarWithConstraints "type_var_with_constraints" (Borrow, Borrow) -> (Owned) ANY => TypeVarWithConstraints;
    ParamSpec "param_spec" (Borrow) -> (Owned) ANY => ParamSpec;
    TypeVarTuple "type_var_tuple" (Borrow) -> (Owned) ANY => TypeVarTuple;
    SetTypeParamDefault "set_type_param_default" (Borrow, Borrow) -> (Owned) ANY => SetTypeParamDefault;
    SetFunctionTypeParams "set_function_type_params" (Borrow, Borrow) -> (Owned) ANY => SetFunctionTypeParams;
    SubscriptGeneric "subscript_generic" (Borrow) -> (Owned) ANY => SubscriptGeneric;
    TypeAlias "type_alias" (Borrow, Borrow, Borrow) -> (Owned) ANY => TypeAlias;

    Binary "binary" (Literal, Shield, Shield) -> (Owned) ANY => Binary;
    Negative "negative" (Shield) -> (Owned) ANY => Negative;
    Positive "positive" (Shield) -> (Owned) ANY => Positive;
    Invert "invert" (Shield) -> (Owned) ANY => Invert;
    Compare "compare" (Literal, Shield, Shield) -> (Owned) ANY => Compare;
    TestCompare "test_compare" (Literal, Shield, Shield) -> (Bool) ANY => TestCompare;
    Test "test" (Shield) -> (Bool) ANY => Test;
    Contains "contains" (Shield, Shield) -> (Bool) ANY => Contains;
    GetItem "get_item" (Shield, Shield) -> (Owned) ANY => GetItem;
    SetItem "set_item" (Shield, Shield, Steal) -> () ANY => SetItem;
    SetSlice "set_slice" (Borrow, Borrow, Borrow, Borrow, Steal) -> () ANY => SetSlice;
    DeleteItem "delete_item" (Shield, Shield) -> () ANY => DeleteItem;
    GetSlice "get_slice" (Shield, Shield, Shield, Shield) -> (Owned) ANY => GetSlice;

    MakeTuple "make_tuple" (; Steal) -> (Owned) ANY => MakeTuple;
    MakeList "make_list" (; Steal) -> (Owned) ANY => MakeList;
    MakeSet "make_set" (; Steal) -> (Owned) ANY => MakeSet;
    MakeFrozenSet "make_frozen_set" () -> (Owned) ANY => MakeFrozenSet;
    MakeDict "make_dict" (; Steal) -> (Owned) ANY => MakeDict;
    MakeData "make_data" (Borrow, Borrow) -> (Owned) ANY => MakeData;
    MakeSlice "make_slice" (Borrow, Borrow, Borrow) -> (Owned) ANY => MakeSlice;
    ListAppend "list_append" (Borrow, Steal) -> () FAILS => ListAppend;
    ListExtend "list_extend" (Borrow, Borrow) -> () ANY => ListExtend;
    ListToTuple "list_to_tuple" (Borrow) -> (Owned) ANY => ListToTuple;
    SetAdd "set_add" (Borrow, Steal) -> () ANY => SetAdd;
    SetUpdate "set_update" (Borrow, Borrow) -> () ANY => SetUpdate;
    DictAdd "dict_add" (Borrow, Steal, Steal) -> () ANY => DictAdd;
    DictUpdate "dict_update" (Borrow, Borrow) -> () ANY => DictUpdate;
    Convert "convert" (Borrow, Literal) -> (Owned) ANY => Convert;
    Format "format" (Borrow, Borrow) -> (Owned) ANY => Format;
    MakeInterpolation "make_interpolation" (Borrow, Borrow, Literal, Borrow) -> (Owned) ANY => MakeInterpolation;
    MakeTemplate "make_template" (Borrow, Borrow) -> (Owned) ANY => MakeTemplate;
    JoinStrings "join_strings" (; Steal) -> (Owned) ANY => JoinStrings;

    GetIter "get_iter" (Borrow) -> (Owned) ANY => GetIter;
    LoopStart "loop_start" (Fill(Holds::Loop), Steal) -> () ANY => LoopStart;
    LoopStartCall "loop_start_call" (Fill(Holds::Loop), Steal; Steal) -> () ANY => LoopStartCall;
    LoopStartIterator "loop_start_iterator" (Fill(Holds::Loop), Steal) -> () ANY => LoopStartIterator;
    LoopAdvance "loop_advance" (Read(Holds::Loop)) -> (Bool) ANY => LoopAdvance;
    /// Takes the value that `loop_advance` has just found.
    LoopItem "loop_item" (Read(Holds::Loop)) -> (Owned) QUIET;
    /// Releases what was iterated.
    LoopEnd "loop_end" (Empty(Holds::Loop)) -> () RUNS;
    Unpack "unpack" (Steal) -> (; Owned) ANY => Unpack;
    UnpackStarred "unpack_starred" (Steal, Literal) -> (; Owned) ANY => UnpackStarred;

    Raise "raise" (Steal) -> () RUNS => Raise;
    RaiseFrom "raise_from" (Steal, Steal) -> () RUNS => RaiseFrom;
    Reraise "reraise" (Frame) -> () RUNS => Reraise;
    AssertionError "assertion_error" () -> (Owned) QUIET => AssertionError;
    NotImplementedError "not_implemented_error" () -> (Owned) QUIET => NotImplementedError;
    ExceptionKeep "exception_keep" () -> (Keeper) RUNS => ExceptionKeep;
    ExceptionRestore "exception_restore" (EndKeeper) -> () QUIET => ExceptionRestore;
    ExceptionPublish "exception_publish" (Keeper) -> (Keeper) QUIET => ExceptionPublish;
    ExceptionReinstate "exception_reinstate" (EndKeeper) -> () RUNS => ExceptionReinstate;
    /// Lets go of a kept exception.
    ExceptionDrop "exception_drop" (EndKeeper) -> () RUNS;
    /// A new reference to a kept exception.
    ExceptionValue "exception_value" (Keeper) -> (Owned) QUIET;
    /// Keeps an exception object, so that it can be put in flight with no new context.
    ExceptionAdopt "exception_adopt" (Steal) -> (Keeper) QUIET;
    ExceptionMatches "exception_matches" (Keeper, Borrow) -> (Bool) ANY => ExceptionMatches;
    ExceptionSplit "exception_split" (Frame, Read(Holds::Object), Borrow) -> (Owned) ANY => ExceptionSplit;
    ExceptionRegroup "exception_regroup" (Borrow, Borrow) -> (Owned) ANY => ExceptionRegroup;
    WithEnter "with_enter" (Fill(Holds::Object), Steal, Literal) -> (Owned) ANY => WithEnter;
    WithExit "with_exit" (Steal, Borrow) -> (Owned) ANY => WithExit;

    /// Follows `frame_resume`, and fails if an exception was thrown in before the body started.
    Start "start" (Frame) -> () FAILS;
    /// Gives what is sent in, and fails with what is thrown in.
    Yield "yield" (Frame, Steal) -> (Owned) SUSPENDS;
    /// Runs an iterator to its end, as `yield from` and `await` do, and gives its result.
    Delegate "delegate" (Frame, Steal) -> (Owned) SUSPENDS => Delegate;
    GetYieldFromIter "get_yield_from_iter" (Frame, Steal) -> (Owned) ANY => GetYieldFromIter;
    GetAwaitable "get_awaitable" (Steal, Literal) -> (Owned) ANY => GetAwaitable;
    GetAsyncIter "get_async_iter" (Steal) -> (Owned) ANY => GetAsyncIter;
    GetAsyncNext "get_async_next" (Borrow) -> (Owned) ANY => GetAsyncNext;
    /// Clears the exception in flight if it is a `StopAsyncIteration`, and else fails with it.
    TakeAsyncStop "take_async_stop" () -> () ANY => TakeAsyncStop;

    ImportName "import_name" (Frame, Borrow, Borrow, Borrow) -> (Owned) ANY => ImportName;
    ImportLazily "import_lazily" (Frame, Borrow, Borrow, Borrow, Literal) -> (Owned) ANY => ImportLazily;
    ImportFrom "import_from" (Borrow, Borrow) -> (Owned) ANY => ImportFrom;
    ImportStar "import_star" (Frame, Borrow) -> () ANY => ImportStar;

    IsSequence "is_sequence" (Borrow) -> (Bool) QUIET => IsSequence;
    IsMapping "is_mapping" (Borrow) -> (Bool) QUIET => IsMapping;
    HasLength "has_length" (Borrow, Literal, Literal) -> (Bool) ANY => HasLength;
    GetFromEnd "get_from_end" (Borrow, Literal) -> (Owned) ANY => GetFromEnd;
    MatchKeys "match_keys" (Borrow, Borrow) -> (Owned) ANY => MatchKeys;
    MatchRest "match_rest" (Borrow, Borrow) -> (Owned) ANY => MatchRest;
    MatchClass "match_class" (Borrow, Borrow, Literal, Borrow) -> (Owned) ANY => MatchClass;

    /// `variable = left + right`, where `left` was read from that variable.
    AddToLocal "add_to_local" (Frame, Variable, Literal, Steal, Steal) -> () ANY => AddToLocal;

    Observe "observe" (Borrow, Borrow, Borrow) -> () QUIET => Observe;
    CountMiss "count_miss" (Borrow) -> () QUIET => CountMiss;

    /// Misses unless the condition holds.
    Guard "guard_that" (BOOL) -> () MISSES;
    /// Each `peek` gives what its plain operation would, and misses where that would fail or run unknown code.
    PeekLocal "peek_local" (Frame, Variable) -> (Borrowed) MISSES;
    PeekCell "peek_cell" (Frame, Variable) -> (Borrowed) MISSES;
    PeekGlobal "peek_global" (Frame, Global) -> (Borrowed) MISSES;
    PeekAttr "peek_attr" (Borrow, Attribute) -> (Borrowed) MISSES => PeekAttr;
    PeekStatic "peek_static" (Borrow, Attribute) -> (Borrowed) MISSES => PeekAttr;
    PeekConstant "peek_constant" (Borrow, Attribute) -> (Borrowed) MISSES => PeekAttr;
    PeekItem "peek_item" (Borrow, Borrow) -> (Borrowed) MISSES => PeekItem;
    PeekElement "peek_element" (Borrow, INT) -> (Borrowed) MISSES => PeekElement;
    PeekLength "peek_length" (Borrow) -> (I64) MISSES => PeekLength;
    PeekCharacterCode "peek_character_code" (Borrow) -> (I64) MISSES => PeekCharacterCode;
    PeekIsInstance "peek_is_instance" (Borrow, Borrow) -> (Bool) MISSES => PeekIsInstance;
    PeekType "peek_type" (Borrow) -> (Borrowed) QUIET;
    PeekSeenType "peek_seen_type" (Borrow) -> (Borrowed) QUIET => PeekSeenType;
    PeekTruth "peek_truth" (Borrow) -> (Bool) MISSES => PeekTruth;
    PeekCompare "peek_compare" (Literal, Borrow, Borrow) -> (Bool) MISSES => PeekCompare;
    PeekContains "peek_contains" (Borrow, Borrow) -> (Bool) MISSES => PeekContains;
    PeekAmong "peek_among" (Borrow, Literal; Borrow) -> (Bool) MISSES => PeekAmong;
    /// `dict.get`, with its default.
    PeekGet "peek_get" (Borrow, Borrow, Borrow) -> (Borrowed) MISSES => PeekGet;
    /// Misses unless it is an exact tuple or list of that length.
    GuardUnpacks "guard_unpacks" (Borrow, Literal) -> () MISSES;
    /// Each of these three finds the word that a store would replace, and misses where it would do more than that.
    AttrPlace "attr_place" (Borrow, Attribute) -> (Ptr) MISSES => AttrPlace;
    ItemPlace "item_place" (Borrow, Borrow) -> (Ptr) MISSES => ItemPlace;
    ElementPlace "element_place" (Borrow, INT) -> (Ptr) MISSES => ElementPlace;
    LastAttrPlace "last_attr_place" (Borrow, Attribute) -> (Ptr) MISSES => LastAttrPlace;
    /// Takes the next value of a loop, and misses at the end or if the loop is not over a range.
    RangeNext "range_next" (Read(Holds::Loop)) -> (I64) MISSES;
    /// Misses unless it is an exact int below 2**60 in size.
    UnboxInt "unbox_int" (Borrow) -> (I64) MISSES;
    UnboxFloat "unbox_float" (Borrow) -> (F64) MISSES;
    /// Also converts a small exact int.
    UnboxReal "unbox_real" (Borrow) -> (F64) MISSES;
    /// Whether it is an exact float.
    IsFloat "is_float" (Borrow) -> (Bool) QUIET;
    /// Makes a float that stands for an int, unless the flag holds, exactly that int. Misses if it may be rounded.
    SettleReal "settle_real" (FLOAT, BOOL) -> (F64) MISSES;
    /// C's `pow`, which misses where Python's would not give a finite float.
    PowerOfFloat "power_of_float" (FLOAT, FLOAT) -> (F64) MISSES => PowerOfFloat;
    /// The function of C's that the literal numbers, which misses where its result is not finite.
    MathFunction "math_function" (Literal, FLOAT) -> (F64) MISSES => MathFunction;
    BoxInt "box_int" (INT) -> (Owned) FAILS => BoxInt;
    BoxFloat "box_float" (FLOAT) -> (Owned) FAILS => BoxFloat;
    BoxReal "box_real" (FLOAT, BOOL) -> (Owned) FAILS;
    /// Each of these four stores a number, in the box that is there if nothing else holds that.
    LocalSetInt "local_set_int" (Frame, Variable, INT) -> () ANY;
    LocalSetFloat "local_set_float" (Frame, Variable, FLOAT) -> () ANY;
    AssignInt "assign_int" (PLACE, INT) -> () ANY;
    AssignFloat "assign_float" (PLACE, FLOAT) -> () ANY;
    /// Stores a reference, and releases the one that was there.
    Replace "replace" (PLACE, Steal) -> () RUNS;

    /// The next value of a loop over a range, or over a list or a tuple. Each misses at the end, or for another loop.
    PeekInRange "peek_in_range" (Read(Holds::Loop)) -> (I64) MISSES;
    PeekLoopItem "peek_loop_item" (Read(Holds::Loop)) -> (Borrowed) MISSES;
    SkipInRange "skip_in_range" (Read(Holds::Loop)) -> () QUIET;
    SkipItem "skip_item" (Read(Holds::Loop)) -> () QUIET;
    /// Counts an attempt at a fast loop, and misses if too many since the last reset have come to nothing.
    PeekTally "peek_tally" (Attribute) -> (Ptr) MISSES;
    ResetTally "reset_tally" (PLACE) -> () QUIET;
    /// Misses if a poll is due.
    GuardCalm "guard_calm" () -> () MISSES;
    /// Each stores a number in a variable that holds one of that kind, unless they are the same.
    LocalKeepInt "local_keep_int" (Frame, Variable, INT) -> () ANY;
    LocalKeepFloat "local_keep_float" (Frame, Variable, FLOAT) -> () ANY;
    /// The length of an exact list, tuple, str or range, and an item within that.
    PeekCount "peek_count" (Borrow) -> (I64) MISSES => PeekCount;
    PeekNth "peek_nth" (Borrow, INT) -> (Borrowed) MISSES => PeekNth;
    /// The start, or for 1 the step, of a range that has been counted.
    RangePart "range_part" (Borrow, Literal) -> (I64) QUIET => RangePart;
    /// What `sum` gives for a total and for what rounding has lost. Misses unless both are finite.
    FinishSum "finish_sum" (FLOAT, FLOAT) -> (F64) MISSES;

    /// What a typed nest is passed. It empties and fills slots in ways that only the two pseudo-operations show.
    ThreadAddress "thread_address" () -> (Ptr) QUIET;
    FrameAddress "frame_address" (Frame) -> (Ptr) QUIET;
    SlotAddress "slot_address" (Literal) -> (Ptr) QUIET;
    SlotLend "slot_lend" (Empty(Holds::Loop)) -> () QUIET;
    SlotReclaim "slot_reclaim" (Fill(Holds::Loop)) -> () QUIET;
    /// As `peek_global`, but it fills the cache if need be.
    FindGlobal "find_global" (Frame, Global) -> (Borrowed) MISSES => PeekGlobal;

    /// Before `frame_push`: the function that was called, and its bound arguments.
    Callee "callee" () -> (Borrowed) QUIET;
    Argument "argument" (Literal) -> (Borrowed) QUIET;
    /// Releases those, in place of pushing and popping a frame.
    EndCall "end_call" () -> () RUNS;
    /// The code of a Python function, and the code of one of the module's bodies.
    PeekCode "peek_code" (Borrow) -> (Ptr) MISSES;
    CodeAt "code_at" (Literal) -> (Ptr) QUIET;
    /// The cache of a function's globals, and a global through that.
    PeekGlobals "peek_globals" (Borrow) -> (Ptr) MISSES;
    PeekGlobalOf "peek_global_of" (Borrow, PLACE, Global) -> (Borrowed) MISSES;
    /// What is in a cell of a function's closure.
    PeekFree "peek_free" (Borrow, Literal) -> (Borrowed) MISSES;
    /// A function's default, counted from the last, which is 1.
    PeekDefault "peek_default" (Borrow, Literal) -> (Borrowed) MISSES;
    /// An unbound method of an object.
    PeekMethod "peek_method" (Borrow, Attribute) -> (Borrowed) MISSES => PeekMethod;
    /// What a type or its bases hold under a name, with no descriptor applied.
    PeekMember "peek_member" (Borrow, Attribute) -> (Borrowed) MISSES => PeekMember;
    GuardLacksMember "guard_lacks_member" (Borrow, Attribute) -> () MISSES => GuardLacksMember;
    /// The method that follows a class in a type's order of resolution.
    PeekSuper "peek_super" (Borrow, Borrow, Attribute) -> (Borrowed) MISSES => PeekSuper;
    /// The function in a property, class method or static method of exactly that type.
    PeekWrapped "peek_wrapped" (Borrow, Borrow) -> (Borrowed) MISSES;
    /// Where a new instance of a plain class keeps the attributes, whose names are separated by spaces.
    PeekShape "peek_shape" (Borrow, Attribute) -> (Ptr) MISSES => PeekShape;
    MakeInstance "make_instance" (Steal, PLACE; Steal) -> (Owned) ANY => MakeInstance;
    /// Misses unless an operator asks the first of two types before the second.
    GuardGoesFirst "guard_goes_first" (Borrow, Borrow) -> () MISSES => GuardGoesFirst;
    GuardImplemented "guard_implemented" (Borrow) -> () MISSES;
    /// Misses unless so many more calls stay within the recursion limit.
    GuardDepth "guard_depth" (Literal) -> () MISSES;
    /// Misses unless the C stack has room for a body.
    GuardStack "guard_stack" () -> () MISSES;
    /// Misses unless what `get_method` gave is a receiver, or for 0 stands for none.
    GuardReceiver "guard_receiver" (Borrow, Literal) -> () MISSES;
    /// The object to which a builtin's method is bound. Misses unless it is that method.
    PeekBound "peek_bound" (Borrow, Borrow) -> (Borrowed) MISSES;
    /// Misses if allocating so many objects could start a collection.
    GuardRoom "guard_room" (Literal) -> () MISSES => GuardRoom;
    /// Each misses if so many releases, of an object or of what is in a place, could reach a finalizer.
    GuardInert "guard_inert" (Borrow, Literal) -> () MISSES;
    GuardReplaceable "guard_replaceable" (PLACE, Literal) -> () MISSES;
    GuardRebindable "guard_rebindable" (Frame, Variable, Literal) -> () MISSES;
}

impl PythonOp {
    /// Whether the result may have the type `borrowed`.
    pub fn can_lend(self) -> bool {
        matches!(self, Self::LocalGet | Self::CellGet)
    }
}

#[cfg(test)]
mod tests {
    use pyrolith_runtime_api::{Effects, Kind};

    use super::*;

    #[test]
    fn an_operation_agrees_with_its_function() {
        // These three pass the function more than their operands, or read its result in a way of their own.
        let special = [PythonOp::FramePush, PythonOp::Delegate, PythonOp::TakeAsyncStop];
        for op in PythonOp::ALL.iter().filter(|op| !special.contains(op)) {
            let OpInfo { roles, more_roles, effects, function: Some(function), .. } = op.info() else { continue };
            let is_object = |kind: &Kind| matches!(kind, Kind::Borrow | Kind::Shield | Kind::Steal | Kind::Items);
            let taken: Vec<_> = function.prototype().parameters.iter().copied().filter(is_object).collect();
            let passed = roles.iter().filter_map(|role| match role {
                Role::Borrow | Role::Keeper => Some(Kind::Borrow),
                Role::Shield => Some(Kind::Shield),
                Role::Steal | Role::EndKeeper => Some(Kind::Steal),
                _ => None,
            });
            assert_eq!(taken, passed.chain(more_roles.map(|_| Kind::Items)).collect::<Vec<_>>(), "{op:?}");
            assert_eq!(function.has(Effects::FAILS), effects.fails && !effects.misses, "{op:?}");
            assert_eq!(function.has(Effects::MISSES), effects.misses, "{op:?}");
            assert_eq!(function.has(Effects::RUNS), effects.runs_unknown_code, "{op:?}");
        }
    }
}

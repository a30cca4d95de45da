//! Every function of the runtime that generated code calls. To add one, add its line here and its body in `runtime/c/`.
//!
//! Errors are those of the interpreter.

use crate::Effects;
use crate::Kind::{self, *};

const ADDRESS: Kind = Pointer("void *");
const ATTRIBUTE: Kind = Pointer("PylAttribute *");
const CLASS: Kind = Pointer("PylClass *");
const FRAME: Kind = Pointer("PylFrame *");
const GLOBAL: Kind = Pointer("PylGlobal *");
const MEMBER: Kind = Pointer("PylMember *");
const SLICE: Kind = Pointer("PylSlice *");
const MUTEX: Kind = Pointer("uint32_t *");
const OBJECTS: Kind = Pointer("PyObject **");
const SLOT: Kind = Pointer("PylSlot *");
const TEXT: Kind = Pointer("const char *");
const TYPE: Kind = Pointer("PyTypeObject *");
const WORDS: Kind = Pointer("PylWord *");

runtime_functions! {
    // Modules.

    /// `objects/modules.c` describes `inputs` and `data`.
    ModuleInit pyl_module_init(
        module: Module, name: TEXT, inputs: TEXT, data: TEXT, size: Size, constants: OBJECTS,
        bodies: Pointer("void *const *"), attributes: ATTRIBUTE, known: OBJECTS,
    ) -> Borrow, FAILS;

    // References and boxes.

    /// Frees an object whose count has reached zero.
    Dealloc pyl_dealloc(object: Pointer("PyObject *")) -> Void, RUNS | LOOKS_AT_LINE;
    /// Py_INCREF and Py_DECREF, for builds of CPython that count every reference.
    Retain pyl_retain(object: Borrow) -> Void, QUIET;
    Release pyl_release(object: Steal) -> Void, RUNS | LOOKS_AT_LINE;
    BoxInt pyl_box_int(value: I64) -> Owned, FAILS;
    BoxFloat pyl_box_float(value: Double) -> Owned, FAILS;

    // Frames.

    /// Counts the recursion, pushes and links a frame at position 0, makes its cells, copies the closure and polls. It
    /// steals as a PylBody does.
    FramePush pyl_frame_push(thread: Thread, function: Steal, arguments: OBJECTS) -> FRAME, FAILS | RUNS;
    FramePop pyl_frame_pop(thread: Thread, frame: FRAME) -> Void, RUNS | LOOKS;
    /// Adds the frame, at its position, to the traceback of the exception in flight.
    Traceback pyl_traceback(thread: Thread, frame: FRAME) -> Void, RUNS | LOOKS;
    /// Runs signal handlers and pending calls, collects garbage and hands over the GIL, as far as any of them is due.
    Poll pyl_poll(thread: Thread) -> Int, ANY;
    /// Tell tools of a PylEvent. If one raises while an exception is in flight, its own takes the place of that.
    Report pyl_report(thread: Thread, frame: FRAME, event: Int, value: Borrow) -> Int, ANY;
    ReportException pyl_report_exception(thread: Thread, frame: FRAME, event: Int) -> Void, RUNS | LOOKS;
    /// Whether a tool wants to hear of the line, which it does not if the frame is on it and `is_certain` is 0.
    IsLineDue pyl_is_line_due(thread: Thread, frame: FRAME, line: Int, is_certain: Int) -> Int, QUIET;
    /// Link and unlink the frame of a C function that reports to tools.
    FrameShow pyl_frame_show(thread: Thread, frame: FRAME) -> Void, QUIET;
    FrameWithdraw pyl_frame_withdraw(thread: Thread, frame: FRAME) -> Void, QUIET;

    // Variables. `variable` indexes the frame.

    /// Raises UnboundLocalError, or NameError for a free variable.
    RaiseUnbound pyl_raise_unbound(frame: FRAME, variable: Int) -> Void, RUNS | LOOKS;
    LocalDelete pyl_local_delete(frame: FRAME, variable: Int) -> Int, ANY;
    /// Unbinds a variable that may be unbound already.
    LocalClear pyl_local_clear(frame: FRAME, variable: Int) -> Void, RUNS | LOOKS;
    /// Moves the variable, bound or not, to the slot and leaves it unbound; and back, releasing what it holds by then.
    LocalStash pyl_local_stash(frame: FRAME, variable: Int, slot: SLOT) -> Void, QUIET;
    LocalUnstash pyl_local_unstash(frame: FRAME, variable: Int, slot: SLOT) -> Void, RUNS | LOOKS;
    CellNew pyl_cell_new() -> Owned, ANY;
    CellDelete pyl_cell_delete(frame: FRAME, variable: Int) -> Int, ANY;
    /// Never fails: where the dicts cannot be watched, it gives an array whose values stay NULL. The array lives as
    /// long as the frame's globals do.
    GlobalsBind pyl_globals_bind(module: Module, frame: FRAME) -> GLOBAL, QUIET;
    GlobalGet pyl_global_get(frame: FRAME, global: GLOBAL) -> Owned, ANY;
    GlobalSet pyl_global_set(frame: FRAME, global: GLOBAL, value: Steal) -> Int, ANY;
    GlobalDelete pyl_global_delete(frame: FRAME, global: GLOBAL) -> Int, ANY;
    /// The frame's `f_locals`.
    Namespace pyl_namespace(frame: FRAME) -> Owned, FAILS | LOOKS;
    /// Looks in `mapping` first: LOAD_NAME and LOAD_FROM_DICT_OR_GLOBALS, and LOAD_FROM_DICT_OR_DEREF.
    NameGet pyl_name_get(frame: FRAME, mapping: Borrow, name: Borrow) -> Owned, ANY;
    NameOrCellGet pyl_name_or_cell_get(frame: FRAME, mapping: Borrow, variable: Int) -> Owned, ANY;
    NameSet pyl_name_set(frame: FRAME, name: Borrow, value: Borrow) -> Int, ANY;
    NameDelete pyl_name_delete(frame: FRAME, name: Borrow) -> Int, ANY;
    SetUpAnnotations pyl_set_up_annotations(frame: FRAME) -> Int, ANY;
    /// False under `python -O`, and under `-OO`.
    IsDebug pyl_is_debug() -> Int, NOGIL;
    KeepsDocstrings pyl_keeps_docstrings() -> Int, QUIET;

    // Attributes. Each shields `object`.

    GetAttr pyl_get_attr(object: Shield, attribute: ATTRIBUTE) -> Owned, ANY;
    SetAttr pyl_set_attr(object: Shield, attribute: ATTRIBUTE, value: Steal) -> Int, ANY;
    DeleteAttr pyl_delete_attr(object: Shield, name: Borrow) -> Int, ANY;
    /// Steals `object`. Gives the callable, and in `results[0]` the receiver: `object`, or else `pyl_no_receiver`,
    /// which is an object like any other and is counted.
    GetMethod pyl_get_method(object: Steal, attribute: ATTRIBUTE, results: Results) -> Owned, ANY;
    /// The same for `callable().name`, where `callable` was found under the name `super`, in a function that has a
    /// first parameter and the free variable `__class__`, which is `class_variable`. Steals `callable`.
    GetSuperMethod pyl_get_super_method(
        thread: Thread, frame: FRAME, callable: Steal, class_variable: Int, attribute: ATTRIBUTE, results: Results,
    ) -> Owned, ANY;

    // Calls. Each steals `callable` and `items`, and may overwrite `items[-1]` and the items. In a method call the
    // first item is the receiver. `names` is the tuple of the keywords of the last items.

    Call pyl_call(thread: Thread, callable: Steal, items: Items, count: Count) -> Owned, ANY;
    CallMethod pyl_call_method(thread: Thread, callable: Steal, items: Items, count: Count) -> Owned, ANY;
    CallKeywords pyl_call_keywords(
        thread: Thread, callable: Steal, names: Borrow, items: Items, count: Count,
    ) -> Owned, ANY;
    CallMethodKeywords pyl_call_method_keywords(
        thread: Thread, callable: Steal, names: Borrow, items: Items, count: Count,
    ) -> Owned, ANY;
    /// `callable(*positional, **keywords)`, which steals all three. `positional` is any object; `keywords` a dict or
    /// None.
    CallUnpacked pyl_call_unpacked(thread: Thread, callable: Steal, positional: Steal, keywords: Steal) -> Owned, ANY;
    /// DICT_MERGE: adds `mapping` to the keywords of a call of `callable`.
    MergeKeywords pyl_merge_keywords(keywords: Borrow, mapping: Borrow, callable: Borrow) -> Int, ANY;

    // Functions and classes.

    /// Steals the last four, each None where there is none. `annotations` is a dict, or from 3.14 a function.
    MakeFunction pyl_make_function(
        module: Module, frame: FRAME, code: Int, defaults: Steal, keyword_defaults: Steal, annotations: Steal,
        closure: Steal,
    ) -> Owned, ANY;
    BuildClass pyl_build_class(frame: FRAME) -> Owned, ANY;
    /// The interpreter's intrinsics for type parameters.
    TypeVar pyl_type_var(name: Borrow) -> Owned, ANY;
    TypeVarWithBound pyl_type_var_with_bound(name: Borrow, evaluate: Borrow) -> Owned, ANY;
    TypeVarWithConstraints pyl_type_var_with_constraints(name: Borrow, evaluate: Borrow) -> Owned, ANY;
    ParamSpec pyl_param_spec(name: Borrow) -> Owned, ANY;
    TypeVarTuple pyl_type_var_tuple(name: Borrow) -> Owned, ANY;
    SetTypeParamDefault pyl_set_type_param_default(parameter: Borrow, evaluate: Borrow) -> Owned, ANY;
    SetFunctionTypeParams pyl_set_function_type_params(parameters: Borrow, function: Borrow) -> Owned, ANY;
    SubscriptGeneric pyl_subscript_generic(parameters: Borrow) -> Owned, ANY;
    TypeAlias pyl_type_alias(name: Borrow, parameters: Borrow, evaluate: Borrow) -> Owned, ANY;

    // Operators. Each shields its operands. `operation` is one of CPython's NB_ numbers, in-place ones included, and
    // `comparison` one of Py_LT to Py_GE.

    Binary pyl_binary(thread: Thread, operation: Int, left: Shield, right: Shield) -> Owned, ANY;
    /// `variable = left + right`, or `+=`, where `left` was read from that plain local. A str grows in place when it
    /// can. Steals both.
    AddToLocal pyl_add_to_local(
        thread: Thread, frame: FRAME, variable: Int, operation: Int, left: Steal, right: Steal,
    ) -> Int, ANY;
    Negative pyl_negative(operand: Shield) -> Owned, ANY;
    Positive pyl_positive(operand: Shield) -> Owned, ANY;
    Invert pyl_invert(operand: Shield) -> Owned, ANY;
    Compare pyl_compare(thread: Thread, comparison: Int, left: Shield, right: Shield) -> Owned, ANY;
    /// The truth of a comparison's result.
    TestCompare pyl_test_compare(comparison: Int, left: Shield, right: Shield) -> Int, ANY;
    TestEqual pyl_test_equal(left: Shield, right: Shield) -> Int, ANY;
    TestUnequal pyl_test_unequal(left: Shield, right: Shield) -> Int, ANY;
    Test pyl_test(operand: Shield) -> Int, ANY;
    Contains pyl_contains(item: Shield, container: Shield) -> Int, ANY;
    GetItem pyl_get_item(container: Shield, index: Shield) -> Owned, ANY;
    /// Steals `value`. `is_lent` says that the caller holds no reference to the container.
    SetItem pyl_set_item(container: Shield, index: Shield, value: Steal, is_lent: IsLent) -> Int, ANY;
    DeleteItem pyl_delete_item(container: Shield, index: Shield) -> Int, ANY;
    SetSlice pyl_set_slice(container: Borrow, lower: Borrow, upper: Borrow, step: Borrow, value: Steal) -> Int, ANY;
    GetSlice pyl_get_slice(container: Shield, lower: Shield, upper: Shield, step: Shield) -> Owned, ANY;

    // Guesses. None of these runs unknown code or sets an exception: it gives NULL or -1 where the plain operation
    // would do either, or more than look. What it gives is borrowed.

    PeekAttr pyl_peek_attr(object: Borrow, attribute: ATTRIBUTE) -> Borrow, MISSES;
    PeekItem pyl_peek_item(container: Borrow, key: Borrow) -> Borrow, MISSES;
    PeekElement pyl_peek_element(container: Borrow, index: I64) -> Borrow, MISSES;
    PeekLength pyl_peek_length(container: Borrow) -> Size, MISSES;
    PeekCharacterCode pyl_peek_character_code(string: Borrow) -> I64, MISSES;
    PeekIsInstance pyl_peek_is_instance(object: Borrow, classes: Borrow) -> Int, MISSES;
    /// What `type(object)` gives, which for a compiled generator is the interpreter's own type. It never misses.
    PeekSeenType pyl_peek_seen_type(object: Borrow) -> Borrow, QUIET;
    PeekTruth pyl_peek_truth(operand: Borrow) -> Int, MISSES;
    PeekCompare pyl_peek_compare(comparison: Int, left: Borrow, right: Borrow) -> Int, MISSES;
    PeekContains pyl_peek_contains(item: Borrow, container: Borrow) -> Int, MISSES;
    /// `item in {a, b}`, or `item in (a, b)`, with no container. It only borrows the items.
    PeekAmong pyl_peek_among(item: Borrow, is_set: Int, items: Items, count: Count) -> Int, MISSES;
    PeekGet pyl_peek_get(dict: Borrow, key: Borrow, fallback: Borrow) -> Borrow, MISSES;
    PeekMethod pyl_peek_method(object: Borrow, attribute: ATTRIBUTE) -> Borrow, MISSES;
    PeekMember pyl_peek_member(class: Borrow, attribute: ATTRIBUTE) -> Borrow, MISSES;
    PeekSuper pyl_peek_super(class: Borrow, start: Borrow, attribute: ATTRIBUTE) -> Borrow, MISSES;
    PeekShape pyl_peek_shape(class: Borrow, attribute: ATTRIBUTE) -> Int, MISSES;
    GuardLacksMember pyl_guard_lacks_member(class: Borrow, attribute: ATTRIBUTE) -> Int, MISSES;
    GuardGoesFirst pyl_guard_goes_first(left: Borrow, right: Borrow) -> Int, MISSES;
    GuardRoom pyl_guard_room(thread: Thread, objects: Int) -> Int, MISSES;
    /// The word that a store would replace, which is not NULL.
    AttrPlace pyl_attr_place(object: Borrow, attribute: ATTRIBUTE) -> OBJECTS, MISSES;
    /// The same, or an entry of the instance's dict, for a store that nothing in its trace follows.
    LastAttrPlace pyl_last_attr_place(object: Borrow, attribute: ATTRIBUTE) -> OBJECTS, MISSES;
    ItemPlace pyl_item_place(container: Borrow, key: Borrow) -> OBJECTS, MISSES;
    ElementPlace pyl_element_place(container: Borrow, index: I64) -> OBJECTS, MISSES;
    /// Of an exact int that has more than one digit; or 0 if it has more than two.
    WideValue pyl_wide_value(number: Borrow) -> I64, QUIET;
    /// Each gives a NaN where Python would not give a finite float. `function` is a MathFunction.
    PowerOfFloat pyl_power_of_float(base: Double, exponent: Double) -> Double, MISSES;
    MathFunction pyl_math_function(function: Int, operand: Double) -> Double, MISSES;

    // Typed nests. None of these runs unknown code. `types` has a bit for each Scalar that is allowed, and `number`
    // is three words: a Scalar, and one or two parts in an Encoding.

    PeekGlobal pyl_peek_global(frame: FRAME, global: GLOBAL) -> Borrow, MISSES;
    /// Misses if NumPy wants to hear of underflow, and else tells whether it ignores overflow. NumPy 1 promotes a Python
    /// number and a narrow type in another way, so with `mixes` no narrow type is admitted there until the next call.
    GuardNumpy pyl_guard_numpy(mixes: Int) -> Int, MISSES;
    /// These two miss unless it is NumPy's own ufunc of that name, or its type for that Scalar.
    GuardUfunc pyl_guard_ufunc(function: Borrow, name: Borrow) -> Int, MISSES;
    GuardScalarType pyl_guard_scalar_type(class: Borrow, scalar: Int) -> Int, MISSES;
    /// Gives the number of a ufunc's loop whose operands are all of that Scalar.
    FindUfuncLoop pyl_find_ufunc_loop(function: Borrow, scalar: Int, inputs: Int) -> I64, MISSES;
    /// Runs it on the first words, and leaves the result in the third.
    RunUfuncLoop pyl_run_ufunc_loop(function: Borrow, index: I64, size: I64, words: WORDS) -> Void, QUIET;
    /// Misses if NumPy would report an operation on floats of that size in bytes, which are given by their bits.
    GuardUnreported pyl_guard_unreported(size: Int, divides: Int, left: I64, right: I64, result: I64) -> Int, MISSES;
    ReadNumber pyl_read_number(object: Borrow, types: I64, encoding: Int, number: WORDS) -> Int, MISSES;
    /// `rules` has a bit for each ArrayRule.
    ReadArray pyl_read_array(object: Borrow, rank: Int, types: I64, rules: Int, array: WORDS) -> Int, MISSES;
    LoadInteger pyl_load_integer(address: ADDRESS, storage: I64) -> I64, QUIET;
    /// Of an exact list, tuple or str.
    SequenceLength pyl_sequence_length(sequence: Borrow) -> Size, MISSES;
    /// Misses for a number that a store could free or overwrite.
    GuardLasting pyl_guard_lasting(object: Borrow) -> Int, MISSES;
    /// Misses unless it is a number or None.
    GuardPlain pyl_guard_plain(object: Borrow) -> Int, MISSES;
    /// Misses if it could be noticed that these references, some of which are NULL, are given up late.
    GuardUnnoticed pyl_guard_unnoticed(objects: OBJECTS, count: Size) -> Int, MISSES;
    /// Gives a loop's position, count, start and step, and then its sequences. With none, it is over a range.
    ReadLoop pyl_read_loop(slot: SLOT, sequences: Int, wrappings: Int, state: WORDS) -> Int, MISSES;
    /// `operation` is a FloatOperation. It gives a NaN unless the operands and the result are finite.
    FloatOperation pyl_float_operation(operation: Int, is_single: Int, left: Double, right: Double) -> Double, MISSES;
    /// Misses if CPython or NumPy was built to round a product and a sum only once, as is usual on aarch64.
    GuardUnfused pyl_guard_unfused() -> Int, MISSES;
    /// Of an int that is not negative.
    PowerOfInt pyl_power_of_int(base: I64, exponent: I64) -> I64, MISSES;
    /// `(left * right + addend) % modulus`, of ints that are not negative.
    MultiplyModulo pyl_multiply_modulo(left: I64, right: I64, addend: I64, modulus: I64) -> I64, QUIET;
    /// Builds the object that a value's record describes.
    CallOnNumbers pyl_call_on_numbers(function: Borrow, types: I64, encoding: Int, words: WORDS) -> Int, MISSES;
    BuildValue pyl_build_value(record: WORDS) -> Owned, FAILS;
    /// Puts a number in place of another, or of None. With a journal that has room, it can be taken back.
    AssignNumber pyl_assign_number(place: OBJECTS, encoding: Int, number: WORDS, journal: WORDS) -> Int, FAILS;
    /// Each empties a journal.
    KeepJournal pyl_keep_journal(journal: WORDS) -> Void, QUIET;
    UndoJournal pyl_undo_journal(journal: WORDS) -> Void, QUIET;
    /// Brings a frame and its slots up to date.
    LeaveNest pyl_leave_nest(frame: FRAME, records: WORDS) -> Int, FAILS;

    // Displays. Each steals `items`, and the item, key and value that it adds.

    MakeTuple pyl_make_tuple(items: Items, count: Count) -> Owned, ANY;
    MakePair pyl_make_pair(first: Steal, second: Steal) -> Owned, ANY;
    MakeList pyl_make_list(items: Items, count: Count) -> Owned, ANY;
    MakeSet pyl_make_set(items: Items, count: Count) -> Owned, ANY;
    /// Also steals `type`. `shape` has passed pyl_peek_shape for it, and names the items.
    MakeInstance pyl_make_instance(class: Steal, shape: ATTRIBUTE, items: Items, count: Count) -> Owned, ANY;
    /// Keys and values alternate.
    MakeDict pyl_make_dict(items: Items, count: Count) -> Owned, ANY;
    /// A new copy of a display of constants. `shape` is a bytes of PylParts, and `constants` a tuple. It steals
    /// neither.
    MakeData pyl_make_data(shape: Borrow, constants: Borrow) -> Owned, ANY;
    /// An empty one, which pyl_set_add can fill while nothing else holds it.
    MakeFrozenSet pyl_make_frozen_set() -> Owned, ANY;
    MakeSlice pyl_make_slice(lower: Borrow, upper: Borrow, step: Borrow) -> Owned, ANY;
    ListAppend pyl_list_append(list: Borrow, item: Steal) -> Int, FAILS | LOOKS;
    ListExtend pyl_list_extend(list: Borrow, iterable: Borrow) -> Int, ANY;
    ListToTuple pyl_list_to_tuple(list: Borrow) -> Owned, ANY;
    SetAdd pyl_set_add(set: Borrow, item: Steal) -> Int, ANY;
    SetUpdate pyl_set_update(set: Borrow, iterable: Borrow) -> Int, ANY;
    DictAdd pyl_dict_add(dict: Borrow, key: Steal, value: Steal) -> Int, ANY;
    DictUpdate pyl_dict_update(dict: Borrow, mapping: Borrow) -> Int, ANY;
    /// `conversion` is 's', 'r' or 'a'.
    Convert pyl_convert(value: Borrow, conversion: Int) -> Owned, ANY;
    /// `specification` is None where there is none.
    Format pyl_format(value: Borrow, specification: Borrow) -> Owned, ANY;
    JoinStrings pyl_join_strings(items: Items, count: Count) -> Owned, ANY;
    /// From 3.14: a field of a t-string, whose `conversion` may be 0 and whose `specification` is a str; and the whole,
    /// from a tuple of strings and a tuple of fields that is shorter by one.
    MakeInterpolation pyl_make_interpolation(
        value: Borrow, text: Borrow, conversion: Int, specification: Borrow,
    ) -> Owned, ANY;
    MakeTemplate pyl_make_template(strings: Borrow, interpolations: Borrow) -> Owned, ANY;

    // Iteration.

    GetIter pyl_get_iter(iterable: Borrow) -> Owned, ANY;
    /// Steals `iterable`, and fills the slot unless it fails.
    LoopStart pyl_loop_start(slot: SLOT, iterable: Steal) -> Int, ANY;
    /// The same for `callable(*items)`, which makes no object when that is a range that fits. Steals as pyl_call does.
    LoopStartCall pyl_loop_start_call(
        thread: Thread, slot: SLOT, callable: Steal, items: Items, count: Count,
    ) -> Int, ANY;
    /// The same for what is an iterator already: its `__iter__` is not called.
    LoopStartIterator pyl_loop_start_iterator(slot: SLOT, iterator: Steal) -> Int, ANY;
    /// 1 with the next value in `slot->item`, or 0 at the end. The slot stays full, and generated code releases it.
    LoopAdvance pyl_loop_advance(thread: Thread, slot: SLOT) -> Int, ANY;
    /// For a fused generator expression. These miss with -1 or NULL, and set no exception. An item is lent.
    PeekCount pyl_peek_count(iterable: Borrow) -> Size, MISSES;
    PeekNth pyl_peek_nth(iterable: Borrow, index: I64) -> Borrow, MISSES;
    RangePart pyl_range_part(range: Borrow, is_step: Int) -> I64, QUIET;
    /// Releases a list or a tuple, whose items the caller has read and now has a reference to.
    TakeItems pyl_take_items(sequence: Steal) -> Void, RUNS | LOOKS_AT_LINE;
    /// Each steals `iterable` and fills `results`. In the second, `results[star]` is the list.
    Unpack pyl_unpack(iterable: Steal, results: Results, result_count: ResultCount) -> Int, ANY;
    UnpackStarred pyl_unpack_starred(
        iterable: Steal, star: Int, results: Results, result_count: ResultCount,
    ) -> Int, ANY;

    // Exceptions.

    /// The `raise` statement. Each steals its operands, and always leaves an exception in flight.
    Raise pyl_raise(thread: Thread, exception: Steal) -> Void, RUNS | LOOKS;
    RaiseFrom pyl_raise_from(thread: Thread, exception: Steal, cause: Steal) -> Void, RUNS | LOOKS;
    /// A bare `raise`. It adds the frame to the traceback only when there is nothing to raise again.
    Reraise pyl_reraise(thread: Thread, frame: FRAME) -> Void, RUNS | LOOKS;
    /// The builtin classes.
    AssertionError pyl_assertion_error() -> Owned, QUIET;
    NotImplementedError pyl_not_implemented_error() -> Owned, QUIET;
    /// Takes the exception in flight, normalised and holding its traceback. Never fails.
    ExceptionKeep pyl_exception_keep(thread: Thread) -> Owned, RUNS | LOOKS;
    /// Steals the exception and puts it in flight again, with no new context.
    ExceptionRestore pyl_exception_restore(thread: Thread, exception: Steal) -> Void, QUIET;
    /// Makes `exception` the one being handled, and gives the one that was, or None. Never fails.
    ExceptionPublish pyl_exception_publish(thread: Thread, exception: Borrow) -> Owned, QUIET;
    /// Steals what pyl_exception_publish gave, and makes it the one being handled again. One may be in flight.
    ExceptionReinstate pyl_exception_reinstate(thread: Thread, previous: Steal) -> Void, RUNS | LOOKS;
    ExceptionMatches pyl_exception_matches(exception: Borrow, classes: Borrow) -> Int, ANY;
    /// CHECK_EG_MATCH on `slot->object`, which is an exception or None. Gives the match or None. On a match it leaves
    /// the rest in the slot and makes the match the exception being handled.
    ExceptionSplit pyl_exception_split(thread: Thread, frame: FRAME, slot: SLOT, classes: Borrow) -> Owned, ANY;
    /// PREP_RERAISE_STAR: what a `try` with `except*` raises at its end, or None.
    ExceptionRegroup pyl_exception_regroup(original: Borrow, raised: Borrow) -> Owned, ANY;

    // `with`.

    /// Steals `manager`. Looks up both methods, calls the first and gives its result. The exit is left in the slot
    /// unless it fails.
    WithEnter pyl_with_enter(thread: Thread, slot: SLOT, manager: Steal, is_async: Int) -> Owned, ANY;
    /// Steals `exit` and calls it for `exception`, which is None on a normal exit.
    WithExit pyl_with_exit(thread: Thread, exit: Steal, exception: Borrow) -> Owned, ANY;

    // Generators and coroutines.

    /// The PylBody of every function whose own body is a PylResume.
    GeneratorNew pyl_generator_new(thread: Thread, function: Steal, arguments: OBJECTS) -> Owned, ANY;
    /// GET_YIELD_FROM_ITER, GET_AWAITABLE and GET_AITER, which steal their operand. `origin` is GET_AWAITABLE's
    /// argument.
    GetYieldFromIter pyl_get_yield_from_iter(frame: FRAME, iterable: Steal) -> Owned, ANY;
    GetAwaitable pyl_get_awaitable(awaitable: Steal, origin: Int) -> Owned, ANY;
    GetAsyncIter pyl_get_async_iter(iterable: Steal) -> Owned, ANY;
    /// GET_ANEXT.
    GetAsyncNext pyl_get_async_next(iterator: Borrow) -> Owned, ANY;
    /// Clears the exception in flight and gives 1 if it is a StopAsyncIteration, and else gives 0.
    TakeAsyncStop pyl_take_async_stop(thread: Thread) -> Int, RUNS | LOOKS;
    /// Steals `iterator` and sends it None. If it finishes, this gives its result. If it yields, this sets
    /// `state->delegate` and gives that value, which the body yields. The runtime then drives the delegate itself, and
    /// resumes the body only with its result or its exception.
    Delegate pyl_delegate(thread: Thread, state: Pointer("PylResumable *"), iterator: Steal) -> Owned, ANY;

    // Imports.

    ImportName pyl_import_name(
        thread: Thread, frame: FRAME, name: Borrow, from_list: Borrow, level: Borrow,
    ) -> Owned, ANY;
    /// The same where 3.15 may put the import off: after the keyword `lazy`, or else if the program's settings ask.
    ImportLazily pyl_import_lazily(
        thread: Thread, frame: FRAME, name: Borrow, from_list: Borrow, level: Borrow, has_keyword: Int,
    ) -> Owned, ANY;
    ImportFrom pyl_import_from(source: Borrow, name: Borrow) -> Owned, ANY;
    ImportStar pyl_import_star(frame: FRAME, source: Borrow) -> Int, ANY;

    // `match`. The ones that give a tuple give None when there is no match.

    IsSequence pyl_is_sequence(subject: Borrow) -> Int, QUIET;
    IsMapping pyl_is_mapping(subject: Borrow) -> Int, QUIET;
    /// Whether `len(subject)` is `length`, or with `or_more` at least that.
    HasLength pyl_has_length(subject: Borrow, length: Size, or_more: Int) -> Int, ANY;
    /// `subject[len(subject) - distance]`.
    GetFromEnd pyl_get_from_end(subject: Borrow, distance: Size) -> Owned, ANY;
    MatchKeys pyl_match_keys(subject: Borrow, keys: Borrow) -> Owned, ANY;
    /// A dict of the subject's items, less `keys`.
    MatchRest pyl_match_rest(subject: Borrow, keys: Borrow) -> Owned, ANY;
    MatchClass pyl_match_class(subject: Borrow, class: Borrow, positional: Int, names: Borrow) -> Owned, ANY;

    // Instrumented builds. Each key is a constant str.

    /// Appends the key, the value's type and a count to the file that `log` names, when that count is a power of ten.
    Observe pyl_observe(log: Borrow, key: Borrow, value: Borrow) -> Void, QUIET;
    /// The counts are printed when the process exits.
    CountMiss pyl_count_miss(key: Borrow) -> Void, QUIET;

    // Only code from Cython source calls the rest. `cython/types.h` says what a *description* is.

    // The module.

    /// Its C variables last for the process, so once its body has ended, a later import only gets a copy of
    /// the globals, which is what a result of 1 says.
    CModuleBegin pyl_c_module_begin(module: Module, encoding: TEXT) -> Int, ANY;
    CModuleEnd pyl_c_module_end(module: Module) -> Void, RUNS | LOOKS;
    CGlobals pyl_c_globals(module: Module) -> Owned, ANY;
    CImport pyl_c_import(module: Module, module_name: TEXT, name: TEXT) -> Owned, ANY;
    CImportAddress pyl_c_import_address(module: Module, module_name: TEXT, name: TEXT, signature: TEXT) -> ADDRESS, ANY;
    CExportAddress pyl_c_export_address(module: Module, name: TEXT, signature: TEXT, address: ADDRESS) -> Int, ANY;

    // The frames of functions, which lie on the C stack and are not linked.

    /// The memory for one that is linked after all, because the function reports to profilers.
    CFrameAllocate pyl_c_frame_allocate(words: Int) -> FRAME, NOGIL;
    CFrameFree pyl_c_frame_free(frame: FRAME) -> Void, NOGIL;
    /// `callee` is NULL for a C function.
    CFrameOpen pyl_c_frame_open(module: Module, code: Int, frame: FRAME, callee: Borrow) -> Void, NOGIL;
    CFrameEnclose pyl_c_frame_enclose(frame: FRAME) -> Void, RUNS | LOOKS | NOGIL;
    CFrameClose pyl_c_frame_close(frame: FRAME, has_gil: Int) -> Void, RUNS | LOOKS | NOGIL;
    CIsRaising pyl_c_is_raising() -> Int, NOGIL;
    CRaise pyl_c_raise(class: Borrow, message: TEXT) -> Void, RUNS | LOOKS | NOGIL;
    CRaiseIndex pyl_c_raise_index(axis: Int) -> Void, RUNS | LOOKS | NOGIL;
    /// Sets `pyl_cpu_level`.
    CChooseCpu pyl_c_choose_cpu() -> Int, ANY;
    CUnraisable pyl_c_unraisable(function_name: TEXT, shows_traceback: Int) -> Void, RUNS | LOOKS;
    /// Warns that C and Python would divide differently.
    CWarnOfDivision pyl_c_warn_of_division(file: TEXT, line: Int) -> Int, ANY | NOGIL;
    CGilTake pyl_c_gil_take() -> Int, NOGIL;
    CGilLeave pyl_c_gil_leave(state: Int) -> Void, QUIET;
    CGilSuspend pyl_c_gil_suspend() -> ADDRESS, QUIET;
    CGilResume pyl_c_gil_resume(state: ADDRESS) -> Void, NOGIL;

    CThread pyl_c_thread() -> Pointer("PyThreadState *"), QUIET;
    /// Takes the frame of the generator that has just been resumed out of sight.
    CFrameHide pyl_c_frame_hide(thread: Thread) -> Void, QUIET;
    /// A quicker `pyl_c_is_raising`, where the GIL is held.
    CHolderIsRaising pyl_c_holder_is_raising() -> Int, QUIET;
    CFrameTraceback pyl_c_frame_traceback(frame: FRAME) -> Void, RUNS | LOOKS;
    /// For a frame that has no header, and whose positions count from the address of the module.
    CTraceback pyl_c_traceback(module: Module, code: Int, position: Pointer("char *")) -> Void, RUNS | LOOKS;
    /// `pyl_reraise` and `pyl_raise_unbound`, for such a frame.
    CReraise pyl_c_reraise(module: Module, code: Int, position: Pointer("char *")) -> Void, RUNS | LOOKS;
    CRaiseUnbound pyl_c_raise_unbound(module: Module, code: Int, variable: Int) -> Void, RUNS | LOOKS;
    /// The variables that are bound and that the source has named.
    CLocals pyl_c_locals(frame: FRAME) -> Owned, ANY;
    /// An object with this many zeroed bytes, which start 32 bytes in.
    CStorage pyl_c_storage(size: Size) -> Owned, ANY;

    // Arithmetic and memory.

    CUnsignedToDouble pyl_c_unsigned_to_double(bits: I64) -> Double, NOGIL;
    CDoubleToUnsigned pyl_c_double_to_unsigned(value: Double) -> I64, NOGIL;
    CFloor pyl_c_floor(value: Double) -> Double, NOGIL;
    CRemainder pyl_c_remainder(left: Double, right: Double) -> Double, NOGIL;
    CModulo pyl_c_modulo(left: Double, right: Double) -> Double, NOGIL;
    CPower pyl_c_power(base: Double, exponent: Double) -> Double, NOGIL;
    /// These two round as for a `float`.
    CFloatPower pyl_c_float_power(base: Double, exponent: Double) -> Double, NOGIL;
    CUnsignedToFloat pyl_c_unsigned_to_float(bits: I64) -> Double, NOGIL;
    CIntegerPower pyl_c_integer_power(base: I64, exponent: I64, is_signed: Int) -> I64, NOGIL;
    CHypotenuse pyl_c_hypotenuse(real: Double, imaginary: Double) -> Double, NOGIL;
    CComplexQuotient pyl_c_complex_quotient(
        result: Pointer("double *"), a: Double, b: Double, c: Double, d: Double,
    ) -> Void, NOGIL;
    CComplexPower pyl_c_complex_power(
        result: Pointer("double *"), a: Double, b: Double, c: Double, d: Double,
    ) -> Void, NOGIL;
    CCopy pyl_c_copy(target: ADDRESS, source: Pointer("const void *"), size: Size) -> Void, NOGIL;
    CZero pyl_c_zero(target: ADDRESS, size: Size) -> Void, NOGIL;
    /// After it, whatever lies in memory is read again.
    CForgetMemory pyl_c_forget_memory() -> Void, NOGIL;
    /// Of a str, a dict, a set or `None`.
    CHasItems pyl_c_has_items(object: Borrow) -> Int, NOGIL;
    CStringLength pyl_c_string_length(string: TEXT, limit: Size) -> Size, NOGIL;

    /// Wide numbers, by address and with no need of the GIL. The kinds are 'g' and 'G' for `long double` and its
    /// complex form, and 'w' and 'W' for signed and unsigned integers of 128 bits. They convert to and from 'l', 'L',
    /// 'd' and 'D', which are the same of 64 bits.
    CWideConvert pyl_c_wide_convert(
        target: ADDRESS, to: Int, source: Pointer("const void *"), from: Int,
    ) -> Void, NOGIL;
    /// 1, 2, 4 or 8, for less, equal, greater or unordered.
    CWideCompare pyl_c_wide_compare(
        kind: Int, first: Pointer("const void *"), second: Pointer("const void *"),
    ) -> Int, NOGIL;
    /// The operation is one of `+-*%/&|^<>`, or 'f' for `//`, 'p' for `**`, 'a' for `abs` and 'j' for the conjugate.
    /// `flags` has 1 for `cdivision` and 2 for `overflowcheck`.
    CWideApply pyl_c_wide_apply(
        result: ADDRESS, kind: Int, operation: Int, first: Pointer("const void *"), second: Pointer("const void *"),
        flags: Int,
    ) -> Int, ANY | NOGIL;

    // Threads. A mutex is a word that starts as zero.

    CMutexAcquire pyl_c_mutex_acquire(mutex: MUTEX) -> Void, NOGIL;
    CMutexRelease pyl_c_mutex_release(mutex: MUTEX) -> Void, NOGIL;
    CMutexTry pyl_c_mutex_try(mutex: MUTEX) -> Int, NOGIL;
    CMutexIsHeld pyl_c_mutex_is_held(mutex: MUTEX) -> Int, NOGIL;
    /// A recursive one is two 64-bit words that start as zero. The last gives how often it is held now, or 0 if it
    /// fails.
    CRecursiveMutexAcquire pyl_c_recursive_mutex_acquire(mutex: ADDRESS) -> Void, NOGIL;
    CRecursiveMutexRelease pyl_c_recursive_mutex_release(mutex: ADDRESS) -> Void, NOGIL;
    CRecursiveMutexTry pyl_c_recursive_mutex_try(mutex: ADDRESS) -> Int, NOGIL;
    /// Calls `body(context, member)` on `size` threads, or for 0 on the default number. It gives the *outcome*: 0, 1
    /// after a `break`, 2 after a `return`, or -1 with one thread's exception.
    CTeamRun pyl_c_team_run(body: ADDRESS, context: ADDRESS, size: Int) -> Int, ANY | NOGIL;
    /// Puts the bounds of the thread's next iterations in the first two words, or gives 0. The third word starts as 0.
    /// The schedule is 's', 'd', 'g', or 'r' for the one that was set when the team started.
    CTeamShare pyl_c_team_share(
        member: MEMBER, share: Pointer("int64_t *"), iterations: I64, schedule: Int, chunk: I64,
    ) -> Int, NOGIL;
    /// Gives whether it raised the outcome.
    CTeamStop pyl_c_team_stop(member: MEMBER, outcome: Int) -> Int, NOGIL;
    CTeamIsStopped pyl_c_team_is_stopped(member: MEMBER) -> Int, NOGIL;
    /// Waits for the other threads, and gives the outcome so far, which is 3 for an exception.
    CTeamWait pyl_c_team_wait(member: MEMBER) -> Int, NOGIL;
    CTeamMemberNumber pyl_c_team_member_number() -> Int, NOGIL;
    CTeamSize pyl_c_team_size() -> Int, NOGIL;
    /// These mean what OpenMP's functions mean. Each thread has settings of its own.
    CTeamLevel pyl_c_team_level() -> Int, NOGIL;
    CTeamActiveLevel pyl_c_team_active_level() -> Int, NOGIL;
    CTeamMemberNumberAt pyl_c_team_member_number_at(level: Int) -> Int, NOGIL;
    CTeamSizeAt pyl_c_team_size_at(level: Int) -> Int, NOGIL;
    CTeamProcessors pyl_c_team_processors() -> Int, NOGIL;
    CTeamSizeLimit pyl_c_team_size_limit() -> Int, NOGIL;
    CTeamMostActiveLevels pyl_c_team_most_active_levels() -> Int, NOGIL;
    CTeamSetMostActiveLevels pyl_c_team_set_most_active_levels(levels: Int) -> Void, NOGIL;
    CTeamSchedule pyl_c_team_schedule(kind: Pointer("int *"), chunk: Pointer("int *")) -> Void, NOGIL;
    CTeamSetSchedule pyl_c_team_set_schedule(kind: Int, chunk: Int) -> Void, NOGIL;
    CTeamDefaultSize pyl_c_team_default_size() -> Int, NOGIL;
    CTeamSetDefaultSize pyl_c_team_set_default_size(size: Int) -> Void, NOGIL;

    // Conversions. `name` is that of the C type.

    CObjectToSigned pyl_c_object_to_signed(
        object: Borrow, size: Int, name: TEXT,
    ) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CObjectToUnsigned pyl_c_object_to_unsigned(
        object: Borrow, size: Int, name: TEXT,
    ) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CObjectToIndex pyl_c_object_to_index(object: Borrow) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CObjectToCharacter pyl_c_object_to_character(object: Borrow) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CObjectToDouble pyl_c_object_to_double(object: Borrow) -> Double, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CObjectToChars pyl_c_object_to_chars(object: Borrow) -> Pointer("char *"), ANY;
    CObjectToValue pyl_c_object_to_value(description: Borrow, object: Borrow, address: Pointer("char *")) -> Int, ANY;
    CUnsignedToObject pyl_c_unsigned_to_object(bits: I64) -> Owned, ANY;
    CCharacterToObject pyl_c_character_to_object(code: I64) -> Owned, ANY;
    CByteToObject pyl_c_byte_to_object(code: I64, size: Int) -> Owned, ANY;
    /// `kind` is 'b' for bytes, 'a' for a bytearray and 's' for a str.
    CCharsToObject pyl_c_chars_to_object(start: TEXT, length: Size, kind: Int) -> Owned, ANY;
    /// Bytes. A negative bound counts from the terminator, and so does the largest `stop`.
    CSliceToDecode pyl_c_slice_to_decode(string: TEXT, start: Size, stop: Size) -> Owned, ANY;
    CWideStringLength pyl_c_wide_string_length(string: Pointer("const wchar_t *")) -> Size, NOGIL;
    /// With the greatest `stop`, it ends at a zero.
    CWideStringToObject pyl_c_wide_string_to_object(
        string: Pointer("const wchar_t *"), start: Size, stop: Size,
    ) -> Owned, ANY;
    CValueToObject pyl_c_value_to_object(description: Borrow, address: TEXT) -> Owned, ANY;
    CArrayToList pyl_c_array_to_list(description: Borrow, address: TEXT) -> Owned, ANY;
    /// Every `step`th of the items that lie within `reach` items of `start`.
    CItemsToList pyl_c_items_to_list(description: Borrow, start: TEXT, reach: Size, step: Size) -> Owned, ANY;

    // Objects.

    CExpectType pyl_c_expect_type(
        object: Borrow, class: TYPE, is_exact: Int, accepts_none: Int, argument: TEXT,
    ) -> Int, ANY | NOGIL;
    CIsInstance pyl_c_is_instance(object: Borrow, class: TYPE) -> Int, NOGIL;
    /// The code at an index of a str, bytes or bytearray.
    CStringItem pyl_c_string_item(string: Borrow, index: Size) -> Int, ANY | NOGIL;
    CExactNumber pyl_c_exact_number(object: Borrow, class: TYPE, accepts_none: Int, argument: TEXT) -> Owned, ANY;
    CBytearraySet pyl_c_bytearray_set(bytes: Borrow, index: Size, code: Int) -> Int, ANY | NOGIL;
    /// `ord()`, which raises `ValueError` for a `str` of another length than 1.
    COrdinal pyl_c_ordinal(object: Borrow) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CLength pyl_c_length(object: Borrow) -> Size, ANY;
    CObjectOrNone pyl_c_object_or_none(object: Borrow) -> Owned, QUIET;
    /// Puts None where there is a null pointer.
    CFilledPlace pyl_c_filled_place(place: OBJECTS) -> OBJECTS, QUIET;
    CExceptionOfParts pyl_c_exception_of_parts(class: Borrow, value: Borrow, traceback: Borrow) -> Owned, ANY;
    /// Gives the class. With no name it gives None, and the members are the globals that it binds. `members` holds pairs.
    CEnumNew pyl_c_enum_new(
        module: Module, name: Borrow, module_name: Borrow, docstring: Borrow, members: Borrow, binds_globals: Int,
        is_scoped: Int,
    ) -> Owned, ANY;
    CEnumMember pyl_c_enum_member(class: Borrow, number: Borrow) -> Owned, ANY;
    /// For 'u', what turns a function into a builtin; for 'i', what lets its coroutines be iterated; for 's', what
    /// moves the signature at the start of its docstring to `__text_signature__`.
    CDecorator pyl_c_decorator(kind: Int) -> Owned, ANY;
    /// A method that calls `function` with its first two arguments swapped.
    CLackingDefaults pyl_c_lacking_defaults(function: Borrow, names: Borrow) -> Owned, ANY;
    CWithDefaults pyl_c_with_defaults(function: Borrow, defaults: Borrow) -> Owned, ANY;
    CSwapped pyl_c_swapped(function: Borrow) -> Owned, ANY;
    /// Each entry is (signature, function, matchers), with a matcher for each of the parameters in `choosers`.
    CFusedNew pyl_c_fused_new(entries: Borrow, choosers: Borrow) -> Owned, ANY;
    /// The same as a class method.
    CFusedForClass pyl_c_fused_for_class(fused: Borrow) -> Owned, ANY;
    /// Gives the function that stands for a C function its name and its docstring.
    CNameWrapper pyl_c_name_wrapper(function: Borrow, docstring: Borrow) -> Owned, ANY;
    /// A context manager whose `__enter__` only gives `entered`.
    CEnteredManager pyl_c_entered_manager(exit: Borrow, entered: Borrow) -> Owned, ANY;
    /// Each loop is (address of `int step(void **items)`, whether that runs without the GIL, descriptions of the inputs
    /// and the outputs).
    CUfuncNew pyl_c_ufunc_new(name: TEXT, docstring: Borrow, input_count: Int, loops: Borrow) -> Owned, ANY;

    // Builtins that Cython source calls with no lookup. An argument that was left out is NULL.

    CAbsolute pyl_c_absolute(number: Borrow) -> Owned, ANY;
    CCallable pyl_c_callable(object: Borrow) -> Int, QUIET;
    CGetAttr pyl_c_get_attr(object: Borrow, name: Borrow, fallback: Borrow) -> Owned, ANY;
    CHasAttr pyl_c_has_attr(object: Borrow, name: Borrow) -> Int, ANY;
    CHash pyl_c_hash(object: Borrow) -> I64, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    CInstanceOf pyl_c_instance_of(object: Borrow, classes: Borrow) -> Int, ANY;
    CNext pyl_c_next(iterator: Borrow, fallback: Borrow) -> Owned, ANY;
    CSetAttr pyl_c_set_attr(object: Borrow, name: Borrow, value: Borrow) -> Int, ANY;
    CTypeOf pyl_c_type_of(object: Borrow) -> Owned, QUIET;
    /// A call of `int`, `list`, `str` or `tuple`.
    CConvert pyl_c_convert(class: TYPE, object: Borrow) -> Owned, ANY;
    CFloatOf pyl_c_float_of(object: Borrow) -> Double, FAILS_WITH_MINUS_ONE | RUNS | LOOKS;
    /// `owner.__new__(class, *arguments)`.
    CNew pyl_c_new(owner: TYPE, class: Borrow, arguments: Borrow) -> Owned, ANY;

    // Methods and items. The receiver should have the builtin type, but may be None or anything else. As in Cython,
    // what a subclass overrides is passed over.

    CBytearrayAppend pyl_c_bytearray_append(bytes: Borrow, code: I64) -> Int, ANY;
    CDictContains pyl_c_dict_contains(key: Borrow, dict: Borrow) -> Int, ANY;
    CDictDelete pyl_c_dict_delete(dict: Borrow, key: Borrow) -> Int, ANY;
    CDictItem pyl_c_dict_item(dict: Borrow, key: Borrow) -> Owned, ANY;
    CDictStore pyl_c_dict_store(value: Borrow, dict: Borrow, key: Borrow) -> Int, ANY;
    CSetContains pyl_c_set_contains(item: Borrow, set: Borrow) -> Int, ANY;
    /// Of a dict or a set.
    CMemberCount pyl_c_member_count(container: Borrow) -> Size, ANY;
    CDictGet pyl_c_dict_get(dict: Borrow, key: Borrow, fallback: Borrow) -> Owned, ANY;
    CDictPop pyl_c_dict_pop(dict: Borrow, key: Borrow, fallback: Borrow) -> Owned, ANY;
    CDictSetDefault pyl_c_dict_set_default(dict: Borrow, key: Borrow, fallback: Borrow) -> Owned, ANY;
    CListAppend pyl_c_list_append(list: Borrow, item: Borrow) -> Int, ANY;
    CListPop pyl_c_list_pop(list: Borrow) -> Owned, ANY;
    CSetAdd pyl_c_set_add(set: Borrow, item: Borrow) -> Int, ANY;
    CSetDiscard pyl_c_set_discard(set: Borrow, item: Borrow) -> Int, ANY;
    /// `codec` is 'a' for ASCII, 'l' for Latin-1 or 'u' for UTF-8. `errors` may be NULL.
    CEncode pyl_c_encode(text: Borrow, codec: Int) -> Owned, ANY;
    CDecode pyl_c_decode(bytes: Borrow, codec: Int, errors: TEXT) -> Owned, ANY;
    /// The bounds are those of `pyl_c_slice_to_decode`.
    CDecodeChars pyl_c_decode_chars(string: TEXT, start: Size, stop: Size, codec: Int, errors: TEXT) -> Owned, ANY;
    /// `test` numbers `isalnum`, `isalpha`, `isdecimal`, `isdigit`, `islower`, `isnumeric`, `isprintable`, `isspace`,
    /// `istitle` and `isupper`.
    CCharacterIs pyl_c_character_is(code: I64, test: Int) -> Int, NOGIL;
    /// Unless it is declared to be a list or a tuple, the container may be any object, whose overrides then count.
    CGetElement pyl_c_get_element(container: Borrow, index: Size, is_declared: Int) -> Owned, ANY;
    CSetElement pyl_c_set_element(value: Borrow, container: Borrow, index: Size, is_declared: Int) -> Int, ANY;
    /// A loop over a mapping, for `part` 'd', or over its 'k'eys, 'v'alues or 'i'tems. The first gives what the second
    /// takes. That gives 0 at the end, or else lends a key or a value in `cursor[2]`, and an item's value in `cursor[3]`.
    CEntriesStart pyl_c_entries_start(mapping: Borrow, is_declared: Int, part: Int, cursor: ADDRESS) -> Owned, ANY;
    CEntriesNext pyl_c_entries_next(source: Borrow, part: Int, cursor: ADDRESS) -> Int, ANY;

    // Classes.

    /// `root` is the first ancestor that Cython did not lay out, or NULL. `description` is (name, options,
    /// size, offset of the table, its length, offset of the weak references, offset of the dict, whether instances can
    /// be in a cycle, offsets of the objects, length of the base's table, length of the freelist, offsets of the
    /// slices). `functions` holds the six slots below, and then `__getbuffer__`, `__releasebuffer__`, `__cinit__` and
    /// `__dealloc__`.
    CClassNew pyl_c_class_new(
        module: Module, record: CLASS, base: CLASS, root: CLASS, description: Borrow, functions: Pointer("void **"),
    ) -> Int, ANY;
    CClassAllocate pyl_c_class_allocate(record: CLASS, class: TYPE, arguments: Borrow, keywords: Borrow) -> Owned, ANY;
    CClassDeallocate pyl_c_class_deallocate(record: CLASS, instance: Borrow) -> Void, RUNS | LOOKS;
    CClassTraverse pyl_c_class_traverse(record: CLASS, instance: Borrow, visitor: ADDRESS, arg: ADDRESS) -> Int, QUIET;
    CClassClear pyl_c_class_clear(record: CLASS, instance: Borrow) -> Int, ANY;
    CClassGetBuffer pyl_c_class_get_buffer(
        record: CLASS, instance: Borrow, buffer: Pointer("Py_buffer *"), flags: Int,
    ) -> Int, ANY;
    CClassCall pyl_c_class_call(
        record: CLASS, class: TYPE, items: OBJECTS, flagged_count: Size, names: Borrow,
    ) -> Owned, ANY;
    /// Gives a special method, by its number in `cython/special_methods.c`, a slot that calls one of the functions below.
    CSpecialSlot pyl_c_special_slot(record: CLASS, method: Int, slot: ADDRESS) -> Int, ANY;
    CSpecialBool pyl_c_special_bool(record: CLASS, instance: Borrow) -> Int, ANY;
    CSpecialCall pyl_c_special_call(record: CLASS, instance: Borrow, arguments: Borrow, keywords: Borrow) -> Owned, ANY;
    CSpecialCompare pyl_c_special_compare(record: CLASS, instance: Borrow, other: Borrow, comparison: Int) -> Owned, ANY;
    CSpecialContains pyl_c_special_contains(record: CLASS, instance: Borrow, item: Borrow) -> Int, ANY;
    CSpecialGet pyl_c_special_get(record: CLASS, descriptor: Borrow, instance: Borrow, owner: Borrow) -> Owned, ANY;
    CSpecialGetItem pyl_c_special_get_item(record: CLASS, instance: Borrow, key: Borrow) -> Owned, ANY;
    CSpecialHash pyl_c_special_hash(record: CLASS, instance: Borrow) -> Size, ANY;
    CSpecialIter pyl_c_special_iter(record: CLASS, instance: Borrow) -> Owned, ANY;
    CSpecialLength pyl_c_special_length(record: CLASS, instance: Borrow) -> Size, ANY;
    CSpecialNext pyl_c_special_next(record: CLASS, instance: Borrow) -> Owned, ANY;
    CSpecialSetItem pyl_c_special_set_item(record: CLASS, instance: Borrow, key: Borrow, value: Borrow) -> Int, ANY;
    /// An instance of a class that has no base, whose `__cinit__` the caller is about to run.
    CClassInstance pyl_c_class_instance(record: CLASS) -> Owned, ANY;
    CClassExpose pyl_c_class_expose(record: CLASS, name: TEXT, get: ADDRESS, set: ADDRESS, docstring: TEXT) -> Int, ANY;
    /// `attributes` has (name, whether it is an object) for each value that `get(self)` gives in a tuple, and that
    /// `set(self, values)` takes in an array. With no functions pickling raises, and `attributes` is the message.
    CClassMembers pyl_c_class_members(record: CLASS, construct: ADDRESS, destroy: ADDRESS) -> Int, ANY;
    CClassPickle pyl_c_class_pickle(record: CLASS, attributes: Borrow, get: ADDRESS, set: ADDRESS) -> Int, ANY;
    /// What a `class` statement calls as its metaclass, to move its namespace into the type. `is_ordered` stands for
    /// `total_ordering`. An early one has only some methods, and the real statement follows.
    CClassFiller pyl_c_class_filler(record: CLASS, is_ordered: Int, is_early: Int) -> Owned, ANY;
    CClassImport pyl_c_class_import(
        module: Module, record: CLASS, module_name: TEXT, name: TEXT, size: Size, needs_table: Int,
    ) -> Int, ANY;
    /// A function of (class, fields, defaults by name, options), where each field is (name, type, is keyword-only). It
    /// gives `__dataclass_fields__`, `__dataclass_params__` and `__match_args__`.
    CDataclassDescriber pyl_c_dataclass_describer() -> Owned, ANY;
    /// Whether `self.name` is anything but the method that `type` has.
    CIsOverridden pyl_c_is_overridden(instance: Borrow, class: TYPE, name: Borrow) -> Int, ANY;

    // Memoryviews.

    /// `flags` has the order (1 for C, 2 for Fortran), 4 if it must be writable, and 8 to ignore the
    /// format. Its second byte has a bit for each axis that may be indirect, and its third for each that must.
    CViewFrom pyl_c_view_from(object: Borrow, description: Borrow, dimensions: Int, flags: Int) -> Owned, ANY;
    /// The object for a record, which lies in words: its data, its shape, its strides, the view that it is part of, and
    /// its suboffsets if it has them. The description may be NULL, and is needed only if that view is another module's.
    CViewKeep pyl_c_view_keep(
        record: Pointer("const void *"), dimensions: Int, has_suboffsets: Int, description: Borrow,
    ) -> Owned, ANY;
    /// What Cython's code can take for the owner of a slice, in place of this view or `None`. It lasts as long.
    CSliceOwner pyl_c_slice_owner(view: Borrow) -> ADDRESS, NOGIL;
    /// Puts a slice that borrows its owner in a place that holds its own.
    CSliceStore pyl_c_slice_store(place: SLICE, slice: SLICE) -> Void, RUNS | LOOKS | NOGIL;
    /// Fills a slice with what a function has returned, which it releases. That is NULL if the function has failed.
    CSliceOfResult pyl_c_slice_of_result(slice: SLICE, view: Borrow) -> Void, RUNS | LOOKS | NOGIL;
    /// The reverse.
    CViewOfResult pyl_c_view_of_result(slice: SLICE, dimensions: Int, description: Borrow) -> Owned, ANY;
    /// The view of a buffer variable, which each assignment turns to another object. If that fails, it keeps the old
    /// one.
    CViewOfNothing pyl_c_view_of_nothing(description: Borrow) -> Owned, ANY;
    CViewRetake pyl_c_view_retake(holder: Borrow, object: Borrow, dimensions: Int, flags: Int) -> Int, ANY;
    /// With the items that the object has. `request` is that of `PyObject_GetBuffer`.
    CViewOfAny pyl_c_view_of_any(object: Borrow, request: Int) -> Owned, ANY;
    CArrayOfMemory pyl_c_array_of_memory(
        address: Pointer("char *"), description: Borrow, shape: Borrow, is_fortran: Int,
    ) -> Owned, ANY;
    CArrayClass pyl_c_array_class() -> Owned, ANY;
}

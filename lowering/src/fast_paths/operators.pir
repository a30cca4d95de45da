; Operators on objects of which nothing is guessed. `%operation` and `%comparison` are CPython's numbers.

; Fails where the operation is another than +, - or *.
function @simple_int_operation(%operation: i32, %left: i64, %right: i64) -> i64 {
  switch %operation, add, fail, fail, fail, fail, multiply, fail, fail, fail, fail, subtract, fail
add:
  return (add.i64 %left, %right)
subtract:
  return (sub.i64 %left, %right)
multiply:
  return (mul.i64 %left, %right)
}

function @simple_float_operation(%operation: i32, %left: f64, %right: f64) -> f64 {
  switch %operation, add, fail, fail, fail, fail, multiply, fail, fail, fail, fail, subtract, fail
add:
  return (add.f64 %left, %right)
subtract:
  return (sub.f64 %left, %right)
multiply:
  return (mul.f64 %left, %right)
}

function @binary(%thread: ptr, %operation: i32, %left: ptr, %right: ptr, %releases: i32) -> ptr once {
  %plain = select.i32 (lt.i32 %operation, 13), %operation, (sub.i32 %operation, 13)
  switch %plain, simple, other, other, other, other, simple, other, other, other, other, simple, other
simple:
  guard (@has_type %left, @PyFloat_Type) else ints
  guard (@has_type %right, @PyFloat_Type) else other
  %left_real = load.f64[PyFloatObject.ob_fval] %left
  %real = @simple_float_operation %plain, %left_real, (load.f64[PyFloatObject.ob_fval] %right) else other
  guard (and.bool (ne.i32 (and.i32 %releases, 1), 0), (@is_unique %left)) else new_float
  store.f64[PyFloatObject.ob_fval] %left, %real
  @release_operands (and.i32 %releases, 2), %left, %right
  return %left
new_float:
  @release_operands %releases, %left, %right
  return (@box_float %real else fail)
ints:
  %left_whole = @unbox_compact %left else other
  %whole = @simple_int_operation %plain, %left_whole, (@unbox_compact %right else other) else other
  @release_operands %releases, %left, %right
  return (@box_int %whole else fail)
other:
  return (@finish_object (@pyl_binary %thread, %operation, %left, %right), %releases, %left, %right else fail)
}

function @compare_ints(%comparison: i32, %left: i64, %right: i64) -> bool {
  switch %comparison, less, less_or_equal, equal, not_equal, greater, greater_or_equal
less:
  return (lt.i64 %left, %right)
less_or_equal:
  return (le.i64 %left, %right)
equal:
  return (eq.i64 %left, %right)
not_equal:
  return (ne.i64 %left, %right)
greater:
  return (gt.i64 %left, %right)
greater_or_equal:
  return (ge.i64 %left, %right)
}

function @test_compare(%comparison: i32, %left: ptr, %right: ptr, %releases: i32) -> bool fast {
  switch %comparison, ordered, ordered, equal, unequal, ordered
equal:
  jump done((@pyl_test_equal %left, %right))
unequal:
  jump done((@pyl_test_unequal %left, %right))
ordered:
  jump done((@pyl_test_compare %comparison, %left, %right))
done(%status: i32):
  return (@finish_truth %status, %releases, %left, %right else fail)
}

function @release_permanent(%releases: i32, %operand: ptr) {
  static #PYL_SINCE_312, done, mortal
mortal:
  @release_operands %releases, %operand, 0
  jump done
done:
  return
}

function @test(%operand: ptr, %releases: i32) -> bool fast {
  guard (ne.ptr %operand, @_Py_TrueStruct) else true
  guard (ne.ptr %operand, @_Py_FalseStruct) else false
  guard (ne.ptr %operand, @_Py_NoneStruct) else false
  return (@finish_truth (@pyl_test %operand), %releases, %operand, 0 else fail)
true:
  @release_permanent %releases, %operand
  return 1
false:
  @release_permanent %releases, %operand
  return 0
}

function @contains(%item: ptr, %container: ptr, %releases: i32) -> bool fast {
  return (@finish_truth (@pyl_contains %item, %container), %releases, %item, %container else fail)
}

function @peek_truth(%operand: ptr) -> bool fast {
  guard (ne.ptr %operand, @_Py_TrueStruct) else true
  guard (ne.ptr %operand, @_Py_FalseStruct) else false
  return (ne.i32 (@pyl_peek_truth %operand else fail), 0)
true:
  return 1
false:
  return 0
}

function @peek_compare(%comparison: i32, %left: ptr, %right: ptr) -> bool fast {
  %left_whole = @unbox_compact %left else other
  return (@compare_ints %comparison, %left_whole, (@unbox_compact %right else other))
other:
  return (ne.i32 (@pyl_peek_compare %comparison, %left, %right else fail), 0)
}

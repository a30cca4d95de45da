; Ints and floats, in and out of their boxes. A *compact* int has at most one digit, of 30 bits.

function @is_compact(%number: ptr) -> bool {
  static #PYL_SINCE_312, tagged, sized
tagged:
  return (ult.i64 (load.i64[PyLongObject.long_value.lv_tag] %number), 16)
sized:
  return (ult.i64 (add.i64 (load.i64[PyVarObject.ob_size] %number), 1), 3)
}

function @compact_value(%number: ptr) -> i64 {
  %digit = zext.i32.i64 (load.i32[PyLongObject.PYL_INT_DIGITS] %number)
  static #PYL_SINCE_312, tagged, sized
tagged:
  return (mul.i64 (sub.i64 1, (and.i64 (load.i64[PyLongObject.long_value.lv_tag] %number), 3)), %digit)
sized:
  return (mul.i64 (load.i64[PyVarObject.ob_size] %number), %digit)
}

; Makes a box hold a positive compact int.
function @set_positive(%number: ptr, %value: i64) {
  store.i32[PyLongObject.PYL_INT_DIGITS] %number, (trunc.i64.i32 %value)
  static #PYL_SINCE_312, tagged, sized
tagged:
  store.i64[PyLongObject.long_value.lv_tag] %number, 8
  return
sized:
  store.i64[PyVarObject.ob_size] %number, 1
  return
}

; Whether it is positive, compact, and not one of the ints that the interpreter shares.
function @needs_compact_box(%value: i64) -> bool {
  return (ult.i64 (sub.i64 %value, #_PY_NSMALLPOSINTS), (sub.i64 1073741824, #_PY_NSMALLPOSINTS))
}

function @unbox_compact(%object: ptr) -> i64 {
  guard (@has_type %object, @PyLong_Type) else fail
  guard (@is_compact %object) else fail
  return (@compact_value %object)
}

function @unbox_int(%object: ptr) -> i64 {
  guard (@has_type %object, @PyLong_Type) else fail
  guard (@is_compact %object) else wide
  return (@compact_value %object)
wide cold:
  %value = @pyl_wide_value %object
  guard (ne.i64 %value, 0) else fail
  return %value
}

function @unbox_float(%object: ptr) -> f64 {
  guard (@has_type %object, @PyFloat_Type) else fail
  return (load.f64[PyFloatObject.ob_fval] %object)
}

function @is_float(%object: ptr) -> bool {
  return (@has_type %object, @PyFloat_Type)
}

function @unbox_real(%object: ptr) -> f64 {
  guard (@has_type %object, @PyFloat_Type) else whole
  return (load.f64[PyFloatObject.ob_fval] %object)
whole cold:
  return (itof.i64.f64 (@unbox_compact %object else fail))
}

; The result of +, - or *, worked out in floats. Unless `%is_float` it stands for an int, which must not be rounded and
; has no negative zero.
function @settle_real(%value: f64, %is_float: bool) -> f64 {
  guard %is_float else whole
  return %value
whole cold:
  guard (lt.f64 (abs.f64 %value), 9007199254740992.0) else fail
  return (add.f64 %value, 0.0)
}

function @guard_that(%holds: bool) {
  guard %holds else fail
  return
}

function @power_of_float(%base: f64, %exponent: f64) -> f64 {
  %power = @pyl_power_of_float %base, %exponent
  guard (eq.f64 %power, %power) else fail
  return %power
}

function @math_function(%function: i32, %operand: f64) -> f64 {
  %result = @pyl_math_function %function, %operand
  guard (eq.f64 %result, %result) else fail
  return %result
}

function @box_int(%value: i64) -> ptr fast {
  guard (ult.i64 (add.i64 %value, #_PY_NSMALLNEGINTS), (add.i64 #_PY_NSMALLNEGINTS, #_PY_NSMALLPOSINTS)) else other
  %shared = offset (load.ptr @pyl_zero), (mul.i64 %value, #PYL_INT_SIZE)
  @retain_permanent %shared
  return %shared
other:
  return (@pyl_box_int %value else fail)
}

function @box_float(%value: f64) -> ptr {
  return (@pyl_box_float %value else fail)
}

function @box_real(%value: f64, %is_float: bool) -> ptr {
  guard %is_float else whole
  return (@box_float %value else fail)
whole cold:
  return (@box_int (ftoi.f64.i64 %value) else fail)
}

; These two put a number in the box that `%old` is, if no one else holds that. They fail where they cannot.
function @refill_int(%old: ptr, %value: i64) {
  guard (@needs_compact_box %value) else fail
  guard (@has_type %old, @PyLong_Type) else fail
  guard (@is_unique %old) else fail
  @set_positive %old, %value
  return
}

function @refill_float(%old: ptr, %value: f64) {
  guard (@has_type %old, @PyFloat_Type) else fail
  guard (@is_unique %old) else fail
  store.f64[PyFloatObject.ob_fval] %old, %value
  return
}

function @replace_with_int(%place: ptr, %value: i64) once {
  @replace %place, (@box_int %value else fail)
  return
}

function @replace_with_float(%place: ptr, %value: f64) once {
  @replace %place, (@box_float %value else fail)
  return
}

function @assign_int(%place: ptr, %value: i64) fast {
  @refill_int (load.ptr %place), %value else boxed
  return
boxed:
  @replace_with_int %place, %value else fail
  return
}

function @assign_float(%place: ptr, %value: f64) {
  @refill_float (load.ptr %place), %value else boxed
  return
boxed:
  @replace_with_float %place, %value else fail
  return
}

function @local_set_new_int(%place: ptr, %value: i64) once {
  @local_set %place, (@box_int %value else fail)
  return
}

function @local_set_new_float(%place: ptr, %value: f64) once {
  @local_set %place, (@box_float %value else fail)
  return
}

function @local_set_int(%place: ptr, %value: i64) fast {
  guard (ult.i64 %value, #_PY_NSMALLPOSINTS) else large
  %shared = offset (load.ptr @pyl_zero), (mul.i64 %value, #PYL_INT_SIZE)
  @retain_permanent %shared
  @local_set %place, %shared
  return
large:
  %old = @read_variable %place
  guard (ne.ptr %old, 0) else boxed
  @refill_int %old, %value else boxed
  return
boxed:
  @local_set_new_int %place, %value else fail
  return
}

function @local_set_float(%place: ptr, %value: f64) {
  %old = @read_variable %place
  guard (ne.ptr %old, 0) else boxed
  @refill_float %old, %value else boxed
  return
boxed:
  @local_set_new_float %place, %value else fail
  return
}

; Attributes and methods, through the table of each name. `types.h` says what a row promises.

function @row_of(%type: ptr, %attribute: ptr) -> ptr {
  %version = load.i32[PyTypeObject.tp_version_tag] %type
  ; A name that has seen one type has its row at a known address. A shared copy could not predict this branch.
  guard (ne.i32 #IS_INLINE, 0) else indexed
  %first = field[PylAttribute.first] %attribute
  guard (eq.i32 %version, (load.i32[PylLookup.version] %first)) else indexed
  return %first
indexed:
  %index = zext.i32.i64 (and.i32 %version, (load.i32[PylAttribute.mask] %attribute))
  %row = offset (load.ptr[PylAttribute.rows] %attribute), (mul.i64 %index, #PYL_LOOKUP_SIZE)
  guard (eq.i32 %version, (load.i32[PylLookup.version] %row)) else fail
  return %row
}

function @check_guard(%object: ptr, %guard: i8) {
  guard (ne.i8 (load.i8 (offset (offset %object, (sext.i8.i64 %guard)), #PYL_GUARD_ORIGIN)), 0) else fail
  return
}

; Before 3.13: the array that an instance keeps its values in, unless it has moved them to a dict.
function @separate_values(%object: ptr) -> ptr {
  static #PYL_SINCE_312, tagged, apart
tagged:
  %word = load.i64 (offset %object, #PYL_MANAGED_DICT_OFFSET)
  guard (ne.i64 (and.i64 %word, 1), 0) else fail
  return (cast.i64.ptr (add.i64 %word, 1))
apart:
  %values = load.ptr (offset %object, (sub.i64 #PYL_MANAGED_DICT_OFFSET, 8))
  guard (ne.ptr %values, 0) else fail
  return %values
}

function @place_by(%object: ptr, %row: ptr) -> ptr {
  %guard = load.i8[PylLookup.guard] %row
  static #PYL_SINCE_313, inline, separate
inline:
  @check_guard %object, %guard else fail
  jump found(%object)
separate:
  guard (ne.i8 %guard, 0) else fail
  guard (ne.i8 (load.i8[PylLookup.read] %row), #PYL_ACCESS_SLOT) else found(%object)
  jump found((@separate_values %object else fail))
found(%words: ptr):
  return (offset %words, (shl.i64 (zext.i8.i64 (load.i8[PylLookup.offset] %row)), 3))
}

function @cached_value(%object: ptr, %attribute: ptr) -> ptr {
  %row = @row_of (load.ptr[PyObject.ob_type] %object), %attribute else fail
  %value = load.ptr (@place_by %object, %row else fail)
  guard (ne.ptr %value, 0) else fail
  return %value
}

; What the class has, if the guard shows that the instance has nothing by that name.
function @unshadowed(%object: ptr, %row: ptr, %guard: i8) -> ptr {
  %key_count = load.i8[PylLookup.key_count] %row
  static #PYL_SINCE_313, inline, separate
inline:
  @check_guard %object, %guard else fail
  jump counted
separate:
  guard (ne.i8 %guard, 0) else fail
  guard (ge.i8 %key_count, 0) else done
  %values = @separate_values %object else fail
  jump counted
counted:
  branch (eq.i8 %key_count, (load.i8 (load.ptr[PylLookup.shared_count] %row))), done, fail
done:
  return (load.ptr[PylLookup.found] %row)
}

function @cached_constant(%object: ptr, %attribute: ptr) -> ptr {
  %row = @row_of (load.ptr[PyObject.ob_type] %object), %attribute else fail
  return (@unshadowed %object, %row, (load.i8[PylLookup.constant_guard] %row) else fail)
}

function @cached_method(%object: ptr, %attribute: ptr) -> ptr {
  %row = @row_of (load.ptr[PyObject.ob_type] %object), %attribute else fail
  return (@unshadowed %object, %row, (load.i8[PylLookup.method_guard] %row) else fail)
}

; Only a slot may be empty, since an instance notes the order in which it gains its other attributes.
function @writable_place(%object: ptr, %attribute: ptr) -> ptr {
  %row = @row_of (load.ptr[PyObject.ob_type] %object), %attribute else fail
  %place = @place_by %object, %row else fail
  %access = load.i8[PylLookup.write] %row
  guard (ne.i8 %access, #PYL_ACCESS_SLOT) else done
  guard (eq.i8 %access, #PYL_ACCESS_INSTANCE) else fail
  guard (ne.ptr (load.ptr %place), 0) else fail
  static #PYL_SINCE_313, shareable, done
shareable:
  branch (eq.ptr (load.ptr (offset %object, #PYL_MANAGED_DICT_OFFSET)), 0), done, fail
done:
  return %place
}

function @peek_attr(%object: ptr, %attribute: ptr) -> ptr fast {
  return (@cached_value %object, %attribute else missed)
missed cold:
  return (@pyl_peek_attr %object, %attribute else fail)
}

function @peek_constant(%object: ptr, %attribute: ptr) -> ptr fast {
  return (@cached_constant %object, %attribute else missed)
missed cold:
  return (@pyl_peek_attr %object, %attribute else fail)
}

function @filled_place(%object: ptr, %attribute: ptr) -> ptr {
  %place = @writable_place %object, %attribute else fail
  guard (ne.ptr (load.ptr %place), 0) else fail
  return %place
}

function @attr_place(%object: ptr, %attribute: ptr) -> ptr fast {
  return (@filled_place %object, %attribute else missed)
missed cold:
  return (@pyl_attr_place %object, %attribute else fail)
}

function @last_attr_place(%object: ptr, %attribute: ptr) -> ptr fast {
  return (@filled_place %object, %attribute else missed)
missed cold:
  return (@pyl_last_attr_place %object, %attribute else fail)
}

function @get_attr_of_temporary(%object: ptr, %attribute: ptr) -> ptr once {
  return (@finish_object (@pyl_get_attr %object, %attribute), 1, %object, 0 else fail)
}

function @get_attr_missed(%object: ptr, %attribute: ptr, %releases: i32) -> ptr {
  guard (ne.i32 %releases, 0) else plain
  return (@get_attr_of_temporary %object, %attribute else fail)
plain:
  return (@pyl_get_attr %object, %attribute else fail)
}

function @get_attr(%object: ptr, %attribute: ptr, %releases: i32) -> ptr fast {
  %value = @cached_value %object, %attribute else missed
  @retain %value
  @release_operands %releases, %object, 0
  return %value
missed cold:
  return (@get_attr_missed %object, %attribute, %releases else fail)
}

function @get_constant(%object: ptr, %attribute: ptr, %releases: i32) -> ptr fast {
  %value = @cached_constant %object, %attribute else missed
  @retain %value
  @release_operands %releases, %object, 0
  return %value
missed cold:
  return (@get_attr_missed %object, %attribute, %releases else fail)
}

function @set_attr(%object: ptr, %attribute: ptr, %value: ptr, %releases: i32) fast {
  %place = @writable_place %object, %attribute else missed
  %old = load.ptr %place
  store.ptr %place, %value
  @release_unless_null %old
  @release_operands %releases, %object, 0
  return
missed cold:
  @finish_status (@pyl_set_attr %object, %attribute, %value), %releases, %object, 0 else fail
  return
}

function @get_method(%object: ptr, %attribute: ptr, %receiver: ptr) -> ptr fast {
  %method = @cached_method %object, %attribute else missed
  @retain %method
  store.ptr %receiver, %object
  return %method
missed cold:
  return (@pyl_get_method %object, %attribute, %receiver else fail)
}

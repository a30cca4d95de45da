; What fast loops and fused generator expressions ask.

function @peek_in_range(%slot: ptr) -> i64 {
  guard (ne.i64 (load.i64[PylSlot.remaining] %slot), 0) else fail
  return (load.i64[PylSlot.index] %slot)
}

function @skip_in_range(%slot: ptr) {
  store.i64[PylSlot.remaining] %slot, (sub.i64 (load.i64[PylSlot.remaining] %slot), 1)
  store.i64[PylSlot.index] %slot, (add.i64 (load.i64[PylSlot.index] %slot), (load.i64[PylSlot.step] %slot))
  return
}

function @peek_loop_item(%slot: ptr) -> ptr {
  %iterated = load.ptr[PylSlot.object] %slot
  guard (ne.ptr %iterated, 0) else fail
  %kind = load.i64[PylSlot.step] %slot
  guard (eq.i64 %kind, #PYL_LOOP_LIST) else tuple
  jump found((load.ptr[PyListObject.ob_item] %iterated))
tuple:
  guard (eq.i64 %kind, #PYL_LOOP_TUPLE) else fail
  jump found((field[PyTupleObject.ob_item] %iterated))
found(%items: ptr):
  %index = load.i64[PylSlot.index] %slot
  guard (lt.i64 %index, (load.i64[PyVarObject.ob_size] %iterated)) else fail
  return (load.ptr (offset %items, (shl.i64 %index, 3)))
}

function @skip_item(%slot: ptr) {
  store.i64[PylSlot.index] %slot, (add.i64 (load.i64[PylSlot.index] %slot), 1)
  return
}

; Of each 1,024 attempts since an iteration was last completed, the first 16 go ahead.
function @peek_tally(%site: ptr) -> ptr {
  %place = field[PylAttribute.attempts] %site
  %attempts = load.i32 %place
  store.i32 %place, (and.i32 (add.i32 %attempts, 1), 1023)
  guard (lt.i32 %attempts, 16) else fail
  return %place
}

function @reset_tally(%place: ptr) {
  store.i32 %place, 0
  return
}

function @guard_calm(%thread: ptr) {
  branch (@is_poll_due %thread), fail, done
done:
  return
}

function @local_keep_int(%place: ptr, %value: i64) once {
  branch (eq.i64 (@unbox_int (@read_variable %place) else changed), %value), done, changed
changed:
  @local_set_int %place, %value else fail
  jump done
done:
  return
}

function @local_keep_float(%place: ptr, %value: f64) once {
  %old = load.i64[PyFloatObject.ob_fval] (@read_variable %place)
  branch (eq.i64 %old, (cast.f64.i64 %value)), done, changed
changed:
  @local_set_float %place, %value else fail
  jump done
done:
  return
}

function @guard_rebindable(%place: ptr, %releases: i32) {
  %old = @read_variable %place
  guard (ne.ptr %old, 0) else done
  @guard_inert %old, %releases else fail
  jump done
done:
  return
}

function @peek_count(%iterable: ptr) -> i64 {
  guard (@has_type %iterable, @PyList_Type) else other
  return (load.i64[PyVarObject.ob_size] %iterable)
other:
  return (@pyl_peek_count %iterable else fail)
}

function @peek_nth(%iterable: ptr, %index: i64) -> ptr {
  guard (@has_type %iterable, @PyList_Type) else tuple
  return (load.ptr (offset (load.ptr[PyListObject.ob_item] %iterable), (shl.i64 %index, 3)))
tuple:
  guard (@has_type %iterable, @PyTuple_Type) else other
  return (load.ptr (offset (field[PyTupleObject.ob_item] %iterable), (shl.i64 %index, 3)))
other cold:
  return (@pyl_peek_nth %iterable, %index else fail)
}

function @finish_sum(%total: f64, %lost: f64) -> f64 {
  %sum = add.f64 %total, %lost
  guard (eq.f64 (sub.f64 %sum, %sum), 0.0) else fail
  static #PYL_SINCE_312, compensated, plain
compensated:
  return %sum
plain:
  return %total
}

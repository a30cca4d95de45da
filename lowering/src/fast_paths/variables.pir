; Variables, slots and the frame. From 3.14 the low bit of a variable says that it holds no count: it is unbound, or
; its object is immortal.

function @read_variable(%place: ptr) -> ptr {
  static #PYL_SINCE_314, tagged, plain
tagged:
  return (cast.i64.ptr (and.i64 (load.i64 %place), -2))
plain:
  return (load.ptr %place)
}

function @local_check(%frame: ptr, %variable: i32, %place: ptr) {
  guard (ne.ptr (@read_variable %place), 0) else unbound
  return
unbound cold:
  @pyl_raise_unbound %frame, %variable
  fail
}

function @release_variable(%old: ptr) {
  static #PYL_SINCE_314, tagged, plain
tagged:
  branch (eq.i64 (and.i64 (cast.ptr.i64 %old), 1), 0), counted, done
plain:
  branch (ne.ptr %old, 0), counted, done
counted:
  @release %old
  jump done
done:
  return
}

function @local_set(%place: ptr, %object: ptr) fast {
  %old = load.ptr %place
  store.ptr %place, %object
  @release_variable %old
  return
}

function @peek_local(%place: ptr) -> ptr {
  %object = @read_variable %place
  guard (ne.ptr %object, 0) else fail
  return %object
}

function @peek_cell(%place: ptr) -> ptr {
  %object = load.ptr[PyCellObject.ob_ref] (@read_variable %place)
  guard (ne.ptr %object, 0) else fail
  return %object
}

function @cell_get(%frame: ptr, %variable: i32, %place: ptr) -> ptr {
  %object = load.ptr[PyCellObject.ob_ref] (@read_variable %place)
  guard (ne.ptr %object, 0) else unbound
  return %object
unbound cold:
  @pyl_raise_unbound %frame, %variable
  fail
}

function @cell_set(%place: ptr, %object: ptr) fast {
  %cell = @read_variable %place
  %old = load.ptr[PyCellObject.ob_ref] %cell
  store.ptr[PyCellObject.ob_ref] %cell, %object
  @release_unless_null %old
  return
}

function @bind_globals(%module: ptr, %frame: ptr) -> ptr fast {
  guard (eq.ptr (load.ptr[PylFrame.f_globals] %frame), (load.ptr[PylModule.bound_globals] %module)) else other
  guard (eq.ptr (load.ptr[PylFrame.f_builtins] %frame), (load.ptr[PylModule.bound_builtins] %module)) else other
  return (load.ptr[PylModule.globals] %module)
other cold:
  return (@pyl_globals_bind %module, %frame)
}

function @current_global(%globals: ptr, %builtins: ptr, %global: ptr) -> ptr {
  %object = load.ptr[PylGlobal.value] %global
  guard (ne.ptr %object, 0) else fail
  static #PYL_SINCE_312, current, unwatched
unwatched:
  %globals_version = load.i64[PyDictObject.ma_version_tag] %globals
  guard (eq.i64 %globals_version, (load.i64[PylGlobal.globals_version] %global)) else fail
  %builtins_version = load.i64[PyDictObject.ma_version_tag] %builtins
  branch (eq.i64 %builtins_version, (load.i64[PylGlobal.builtins_version] %global)), current, fail
current:
  return %object
}

function @peek_global(%frame: ptr, %global: ptr) -> ptr {
  %globals = load.ptr[PylFrame.f_globals] %frame
  return (@current_global %globals, (load.ptr[PylFrame.f_builtins] %frame), %global else fail)
}

function @find_global(%frame: ptr, %global: ptr) -> ptr {
  return (@peek_global %frame, %global else stale)
stale cold:
  return (@pyl_peek_global %frame, %global else fail)
}

function @global_get(%frame: ptr, %global: ptr) -> ptr fast {
  %object = @peek_global %frame, %global else stale
  @retain %object
  return %object
stale cold:
  return (@pyl_global_get %frame, %global else fail)
}

function @slot_put(%slot: ptr, %object: ptr) {
  store.ptr[PylSlot.object] %slot, %object
  return
}

function @slot_set_action(%slot: ptr, %action: i32) {
  store.i32[PylSlot.index] %slot, %action
  return
}

function @slot_action(%slot: ptr) -> i32 {
  return (load.i32[PylSlot.index] %slot)
}

function @park_bool(%slot: ptr, %holds: bool) {
  store.i32[PylSlot.index] %slot, (zext.bool.i32 %holds)
  return
}

function @unpark_bool(%slot: ptr) -> bool {
  return (ne.i32 (load.i32[PylSlot.index] %slot), 0)
}

function @loop_item(%slot: ptr) -> ptr {
  return (load.ptr[PylSlot.item] %slot)
}

function @frame_remember(%frame: ptr, %slot: ptr) {
  store.ptr[PylSlot.index] %slot, (load.ptr[PylFrame.PYL_FRAME_POSITION] %frame)
  return
}

function @frame_rewind(%frame: ptr, %slot: ptr) {
  store.ptr[PylFrame.PYL_FRAME_POSITION] %frame, (load.ptr[PylSlot.index] %slot)
  return
}

; The address that stands for position 0.
function @first_position(%frame: ptr, %cell_count: i64) -> ptr {
  %units = add.i64 #PYL_FIRST_POSITION, (mul.i64 %cell_count, 2)
  %code = @read_variable (field[PylFrame.PYL_FRAME_CODE] %frame)
  return (offset (field[PyCodeObject.co_code_adaptive] %code), (mul.i64 %units, 2))
}

function @is_poll_due(%thread: ptr) -> bool {
  static #PYL_SINCE_313, own, shared
own:
  return (ne.i64 (and.i64 (load.i64.volatile[PyThreadState.eval_breaker] %thread), #_PY_EVAL_EVENTS_MASK), 0)
shared:
  %interpreter = load.ptr[PyThreadState.interp] %thread
  return (ne.i32 (load.i32.volatile[PyInterpreterState.ceval.eval_breaker] %interpreter), 0)
}

function @poll(%thread: ptr) {
  branch (@is_poll_due %thread), due, done
due cold:
  @pyl_poll %thread else fail
  jump done
done:
  return
}

function @take_async_stop(%thread: ptr) {
  guard (ne.i32 (@pyl_take_async_stop %thread), 0) else fail
  return
}

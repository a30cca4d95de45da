; The parts of pushing a frame that makes no cells, and of popping any. The variables are dealt with between them.

function @current_frame_place(%thread: ptr) -> ptr {
  static #PYL_SINCE_313, direct, indirect
direct:
  return (field[PyThreadState.current_frame] %thread)
indirect:
  return (field[_PyCFrame.current_frame] (load.ptr[PyThreadState.cframe] %thread))
}

; Takes the frame's room and fills all but its variables. Fails, with nothing changed, where the runtime must do it.
function @begin_push(%thread: ptr, %function: ptr, %variable_count: i64) -> ptr {
  %depth_left = load.i32[PyThreadState.PYL_THREAD_DEPTH_LEFT] %thread
  guard (gt.i32 %depth_left, 0) else fail
  %frame = load.ptr[PyThreadState.datastack_top] %thread
  %top = offset %frame, (add.i64 #PYL_BARE_FRAME_SIZE, (mul.i64 %variable_count, 8))
  guard (ult.ptr %top, (load.ptr[PyThreadState.datastack_limit] %thread)) else fail
  branch (@is_poll_due %thread), fail, ready
ready:
  store.i32[PyThreadState.PYL_THREAD_DEPTH_LEFT] %thread, (sub.i32 %depth_left, 1)
  store.ptr[PyThreadState.datastack_top] %thread, %top
  %code = load.ptr[PyFunctionObject.func_code] %function
  store.ptr[PylFrame.PYL_FRAME_CODE] %frame, %code
  store.ptr[PylFrame.PYL_FRAME_FUNCTION] %frame, %function
  store.ptr[PylFrame.f_globals] %frame, (load.ptr[PyFunctionObject.func_globals] %function)
  store.ptr[PylFrame.f_builtins] %frame, (load.ptr[PyFunctionObject.func_builtins] %function)
  store.ptr[PylFrame.f_locals] %frame, 0
  store.ptr[PylFrame.frame_obj] %frame, 0
  %first = offset (field[PyCodeObject.co_code_adaptive] %code), (mul.i64 #PYL_FIRST_POSITION, 2)
  store.ptr[PylFrame.PYL_FRAME_POSITION] %frame, %first
  %current = @current_frame_place %thread
  store.ptr[PylFrame.previous] %frame, (load.ptr %current)
  store.ptr %current, %frame
  ; The count shares a word with fields that all start as zero.
  static #PYL_SINCE_314, pointed, counted
pointed:
  store.ptr[PylFrame.stackpointer] %frame, (offset (field[PylFrame.localsplus] %frame), (mul.i64 %variable_count, 8))
  store.i64[PylFrame.return_offset] %frame, 0
  return %frame
counted:
  store.i64[PylFrame.stacktop] %frame, %variable_count
  return %frame
}

function @unbind(%place: ptr) {
  store.i64 %place, #PYL_SINCE_314
  return
}

; The variables are the parameters, then those that start unbound, and last the free ones.
function @fill_variable(%frame: ptr, %function: ptr, %arguments: ptr, %index: i64, %parameters: i64, %first_free: i64) {
  %place = offset (field[PylFrame.localsplus] %frame), (mul.i64 %index, 8)
  guard (lt.i64 %index, %first_free) else free
  guard (lt.i64 %index, %parameters) else unbound
  store.ptr %place, (load.ptr (offset %arguments, (mul.i64 %index, 8)))
  jump done
unbound:
  @unbind %place
  jump done
free:
  %cells = field[PyTupleObject.ob_item] (load.ptr[PyFunctionObject.func_closure] %function)
  %cell = load.ptr (offset %cells, (mul.i64 (sub.i64 %index, %first_free), 8))
  @retain %cell
  store.ptr %place, %cell
  jump done
done:
  return
}

; Unlinks the frame. Fails, with nothing changed, where the runtime must do it.
function @begin_pop(%thread: ptr, %frame: ptr) {
  static #PYL_SINCE_315, sampled, plain
sampled:
  branch (eq.ptr (load.ptr[PyThreadState.last_profiled_frame] %thread), %frame), fail, plain
plain:
  %extras = or.i64 (load.i64[PylFrame.frame_obj] %frame), (load.i64[PylFrame.f_locals] %frame)
  guard (eq.i64 %extras, 0) else fail
  guard (ne.ptr %frame, (field[_PyStackChunk.data] (load.ptr[PyThreadState.datastack_chunk] %thread))) else fail
  store.ptr (@current_frame_place %thread), (load.ptr[PylFrame.previous] %frame)
  %depth_left = load.i32[PyThreadState.PYL_THREAD_DEPTH_LEFT] %thread
  store.i32[PyThreadState.PYL_THREAD_DEPTH_LEFT] %thread, (add.i32 %depth_left, 1)
  return
}

; Releases the `%index`th of the variables, in the interpreter's order. The first `%bound` of them are never unbound.
function @clear_variable(%variables: ptr, %index: i64, %count: i64, %bound: i64) {
  static #PYL_SINCE_314, backwards, forwards
backwards:
  @release_variable (load.ptr (offset %variables, (mul.i64 (sub.i64 (sub.i64 %count, 1), %index), 8)))
  return
forwards:
  %object = load.ptr (offset %variables, (mul.i64 %index, 8))
  guard (lt.i64 %index, %bound) else unsure
  @release %object
  return
unsure:
  @release_variable %object
  return
}

function @end_pop(%thread: ptr, %frame: ptr) {
  @release (load.ptr[PylFrame.PYL_FRAME_FUNCTION] %frame)
  store.ptr[PyThreadState.datastack_top] %thread, %frame
  return
}

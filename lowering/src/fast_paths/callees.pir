; What a trace asks in order to follow a call with no frame.

function @peek_code(%function: ptr) -> ptr {
  guard (@has_type %function, @PyFunction_Type) else fail
  guard (eq.ptr (load.ptr[PyFunctionObject.vectorcall] %function), (load.ptr @pyl_compiled_vectorcall)) else fail
  return (load.ptr[PyFunctionObject.func_code] %function)
}

function @code_at(%module: ptr, %index: i64) -> ptr {
  return (load.ptr (offset (load.ptr[PylModule.codes] %module), (mul.i64 %index, 8)))
}

function @peek_globals(%module: ptr, %function: ptr) -> ptr {
  guard (eq.ptr (load.ptr[PyFunctionObject.func_globals] %function), (load.ptr[PylModule.bound_globals] %module)) else fail
  %builtins = load.ptr[PyFunctionObject.func_builtins] %function
  guard (eq.ptr %builtins, (load.ptr[PylModule.bound_builtins] %module)) else fail
  return (load.ptr[PylModule.globals] %module)
}

function @peek_global_of(%function: ptr, %table: ptr, %global: ptr) -> ptr {
  %globals = load.ptr[PyFunctionObject.func_globals] %function
  return (@current_global %globals, (load.ptr[PyFunctionObject.func_builtins] %function), %global else fail)
}

function @peek_free(%function: ptr, %index: i64) -> ptr {
  %cells = field[PyTupleObject.ob_item] (load.ptr[PyFunctionObject.func_closure] %function)
  %object = load.ptr[PyCellObject.ob_ref] (load.ptr (offset %cells, (mul.i64 %index, 8)))
  guard (ne.ptr %object, 0) else fail
  return %object
}

function @peek_default(%function: ptr, %from_end: i64) -> ptr {
  %defaults = load.ptr[PyFunctionObject.func_defaults] %function
  guard (ne.ptr %defaults, 0) else fail
  %index = sub.i64 (load.i64[PyVarObject.ob_size] %defaults), %from_end
  guard (ge.i64 %index, 0) else fail
  return (load.ptr (offset (field[PyTupleObject.ob_item] %defaults), (shl.i64 %index, 3)))
}

function @peek_method(%object: ptr, %site: ptr) -> ptr fast {
  return (@cached_method %object, %site else missed)
missed cold:
  return (@pyl_peek_method %object, %site else fail)
}

function @peek_member(%type: ptr, %site: ptr) -> ptr {
  %found = load.ptr[PylLookup.found] (@row_of %type, %site else missed)
  guard (ne.ptr %found, 0) else fail
  return %found
missed cold:
  return (@pyl_peek_member %type, %site else fail)
}

function @guard_lacks_member(%type: ptr, %site: ptr) {
  branch (ne.i8 (load.i8[PylLookup.guard] (@row_of %type, %site else missed)), 0), done, fail
missed cold:
  @pyl_guard_lacks_member %type, %site else fail
  jump done
done:
  return
}

function @peek_wrapped(%wrapper: ptr, %type: ptr) -> ptr {
  guard (@has_type %wrapper, %type) else fail
  %function = load.ptr[PylWrapper.function] %wrapper
  guard (ne.ptr %function, 0) else fail
  return %function
}

function @peek_shape(%type: ptr, %site: ptr) -> ptr {
  %known = load.i32[PylLookup.version] (load.ptr[PylAttribute.rows] %site)
  branch (eq.i32 (load.i32[PyTypeObject.tp_version_tag] %type), %known), done, missed
missed cold:
  @pyl_peek_shape %type, %site else fail
  jump done
done:
  return %site
}

function @guard_goes_first(%left: ptr, %right: ptr) {
  branch (eq.ptr %left, %right), done, other
other:
  @pyl_guard_goes_first %left, %right else fail
  jump done
done:
  return
}

function @guard_implemented(%result: ptr) {
  guard (ne.ptr %result, @_Py_NotImplementedStruct) else fail
  return
}

function @guard_depth(%thread: ptr, %calls: i32) {
  guard (ge.i32 (load.i32[PyThreadState.PYL_THREAD_DEPTH_LEFT] %thread), %calls) else fail
  return
}

function @guard_room(%thread: ptr, %objects: i32) {
  static #PYL_SINCE_312, done, eager
eager:
  @pyl_guard_room %thread, %objects else fail
  jump done
done:
  return
}

function @guard_inert(%object: ptr, %releases: i32) {
  guard (ule.i32 (load.i32[PyObject.ob_refcnt] %object), %releases) else done
  %type = load.ptr[PyObject.ob_type] %object
  guard (ne.ptr %type, @PyLong_Type) else done
  guard (ne.ptr %type, @PyFloat_Type) else done
  branch (eq.ptr %type, @PyUnicode_Type), done, fail
done:
  return
}

function @guard_replaceable(%place: ptr, %releases: i32) {
  @guard_inert (load.ptr %place), %releases else fail
  return
}

function @guard_stack(%here: ptr) {
  %stack = load.ptr @pyl_stack
  guard (ult.i64 (sub.i64 (cast.ptr.i64 %here), (load.i64[PylStack.low] %stack)), (load.i64[PylStack.span] %stack)) else fail
  return
}

function @guard_receiver(%receiver: ptr, %is_wanted: i32) {
  branch (ne.i32 %is_wanted, 0), wanted, unwanted
wanted:
  branch (ne.ptr %receiver, @pyl_no_receiver), done, fail
unwanted:
  branch (eq.ptr %receiver, @pyl_no_receiver), done, fail
done:
  return
}

function @peek_bound(%callable: ptr, %method: ptr) -> ptr {
  guard (@has_type %callable, @PyCFunction_Type) else fail
  guard (@has_type %method, @PyMethodDescr_Type) else fail
  guard (eq.ptr (load.ptr[PyCFunctionObject.m_ml] %callable), (load.ptr[PyMethodDescrObject.d_method] %method)) else fail
  return (load.ptr[PyCFunctionObject.m_self] %callable)
}

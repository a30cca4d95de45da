; Reference counts. From 3.12 an object whose count is negative in 32 bits is immortal.

; Up to 3.13 this stores the whole word, since CPython loads it whole and a narrower store would stall that.
function @set_count(%object: ptr, %count: i32) {
  static #PYL_SINCE_314, narrow, whole
narrow:
  store.i32[PyObject.ob_refcnt] %object, %count
  return
whole:
  store.i64[PyObject.ob_refcnt] %object, (zext.i32.i64 %count)
  return
}

function @retain(%object: ptr) {
  static #PYL_COUNTS_REFERENCES, counted, direct
counted:
  @pyl_retain %object
  return
direct:
  static #PYL_SINCE_312, may_be_immortal, mortal
may_be_immortal:
  %count = load.i32[PyObject.ob_refcnt] %object
  guard (ge.i32 %count, 0) else done
  @set_count %object, (add.i32 %count, 1)
  jump done
mortal:
  store.i64[PyObject.ob_refcnt] %object, (add.i64 (load.i64[PyObject.ob_refcnt] %object), 1)
  jump done
done:
  return
}

function @release(%object: ptr) fast {
  static #PYL_COUNTS_REFERENCES, counted, direct
counted:
  @pyl_release %object
  return
direct:
  static #PYL_SINCE_312, may_be_immortal, mortal
may_be_immortal:
  %count = load.i32[PyObject.ob_refcnt] %object
  guard (ge.i32 %count, 0) else done
  %left = sub.i32 %count, 1
  @set_count %object, %left
  branch (eq.i32 %left, 0), dead, done
mortal:
  %wide = sub.i64 (load.i64[PyObject.ob_refcnt] %object), 1
  store.i64[PyObject.ob_refcnt] %object, %wide
  branch (eq.i64 %wide, 0), dead, done
dead cold:
  @pyl_dealloc %object
  jump done
done:
  return
}

function @release_unless_null(%object: ptr) fast {
  guard (ne.ptr %object, 0) else done
  @release %object
  jump done
done:
  return
}

; Releases the operands whose bits are set.
function @release_operands(%releases: i32, %first: ptr, %second: ptr) {
  guard (ne.i32 (and.i32 %releases, 1), 0) else second
  @release %first
  jump second
second:
  guard (ne.i32 (and.i32 %releases, 2), 0) else done
  @release %second
  jump done
done:
  return
}

; Each of these three ends an operation that the runtime did, and that may have failed.
function @finish_object(%result: ptr, %releases: i32, %first: ptr, %second: ptr) -> ptr {
  @release_operands %releases, %first, %second
  guard (ne.ptr %result, 0) else fail
  return %result
}

function @finish_status(%status: i32, %releases: i32, %first: ptr, %second: ptr) {
  @release_operands %releases, %first, %second
  guard (ge.i32 %status, 0) else fail
  return
}

function @finish_truth(%status: i32, %releases: i32, %first: ptr, %second: ptr) -> bool {
  @finish_status %status, %releases, %first, %second else fail
  return (ne.i32 %status, 0)
}

function @has_type(%object: ptr, %type: ptr) -> bool {
  return (eq.ptr (load.ptr[PyObject.ob_type] %object), %type)
}

; Whether nothing but one place holds the object.
function @is_unique(%object: ptr) -> bool {
  static #PYL_SINCE_312, narrow, whole
narrow:
  return (eq.i32 (load.i32[PyObject.ob_refcnt] %object), 1)
whole:
  return (eq.i64 (load.i64[PyObject.ob_refcnt] %object), 1)
}

; A new reference to an object that is immortal from 3.12.
function @retain_permanent(%object: ptr) {
  static #PYL_SINCE_312, done, mortal
mortal:
  @retain %object
  jump done
done:
  return
}

; Stores a reference where there is one already.
function @replace(%place: ptr, %object: ptr) {
  %old = load.ptr %place
  store.ptr %place, %object
  @release %old
  return
}

function @from_bool(%holds: bool) -> ptr {
  %object = select.ptr %holds, @_Py_TrueStruct, @_Py_FalseStruct
  @retain_permanent %object
  return %object
}

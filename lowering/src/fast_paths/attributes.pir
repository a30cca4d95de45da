; Attributes and methods, through the cache at each site. `types.h` says when that may be used.

function @check_guard(%object: ptr, %site: ptr) {
  guard (ne.i8 (load.i8 (offset %object, (sext.i32.i64 (load.i32[PylAttribute.guard] %site)))), 0) else fail
  return
}

; Fails unless the site knows this object's type and layout.
function @cached_place(%object: ptr, %site: ptr) -> ptr {
  %version = load.i32[PyTypeObject.tp_version_tag] (load.ptr[PyObject.ob_type] %object)
  %way = and.i64 (zext.i32.i64 %version), (sub.i64 #PYL_SITE_WAYS, 1)
  guard (eq.i32 %version, (load.i32 (offset (field[PylAttribute.versions] %site), (shl.i64 %way, 2)))) else fail
  @check_guard %object, %site else fail
  return (offset %object, (sext.i32.i64 (load.i32[PylAttribute.offset] %site)))
}

function @cached_value(%object: ptr, %site: ptr) -> ptr {
  %value = load.ptr (@cached_place %object, %site else fail)
  guard (ne.ptr %value, 0) else fail
  return %value
}

function @writable_place(%object: ptr, %site: ptr) -> ptr {
  %place = @cached_place %object, %site else fail
  guard (ne.ptr (load.ptr %place), 0) else fail
  %dict = load.i64 (offset %object, (sext.i32.i64 (load.i32[PylAttribute.dict_offset] %site)))
  guard (eq.i64 (and.i64 %dict, (load.i64[PylAttribute.dict_mask] %site)), 0) else fail
  return %place
}

function @peek_attr(%object: ptr, %site: ptr) -> ptr {
  return (@cached_value %object, %site else missed)
missed cold:
  return (@pyl_peek_attr %object, %site else fail)
}

function @attr_place(%object: ptr, %site: ptr) -> ptr {
  return (@writable_place %object, %site else missed)
missed cold:
  return (@pyl_attr_place %object, %site else fail)
}

function @get_attr_missed(%thread: ptr, %object: ptr, %site: ptr, %releases: i32) -> ptr {
  guard (ne.i32 %releases, 0) else plain
  return (@finish_object (@pyl_get_attr %thread, %object, %site), %releases, %object, 0 else fail)
plain:
  return (@pyl_get_attr %thread, %object, %site else fail)
}

function @get_attr(%thread: ptr, %object: ptr, %site: ptr, %releases: i32) -> ptr fast {
  %value = @cached_value %object, %site else missed
  @retain %value
  @release_operands %releases, %object, 0
  return %value
missed cold:
  return (@get_attr_missed %thread, %object, %site, %releases else fail)
}

function @set_attr(%thread: ptr, %object: ptr, %site: ptr, %value: ptr, %releases: i32) fast {
  @replace (@writable_place %object, %site else missed), %value
  @release_operands %releases, %object, 0
  return
missed cold:
  @finish_status (@pyl_set_attr %thread, %object, %site, %value), %releases, %object, 0 else fail
  return
}

function @knows_type(%type: ptr, %site: ptr) -> bool {
  return (eq.i32 (load.i32[PyTypeObject.tp_version_tag] %type), (load.i32[PylAttribute.version] %site))
}

function @cached_method(%object: ptr, %site: ptr) -> ptr {
  guard (@knows_type (load.ptr[PyObject.ob_type] %object), %site) else fail
  @check_guard %object, %site else fail
  %key_count = load.i64 (load.ptr[PylAttribute.key_count] %site)
  guard (eq.i64 %key_count, (load.i64[PylAttribute.expected_keys] %site)) else fail
  return (load.ptr[PylAttribute.method] %site)
}

function @get_method(%thread: ptr, %object: ptr, %site: ptr, %receiver: ptr) -> ptr fast {
  %method = @cached_method %object, %site else missed
  @retain %method
  store.ptr %receiver, %object
  return %method
missed cold:
  return (@pyl_get_method %thread, %object, %site, %receiver else fail)
}

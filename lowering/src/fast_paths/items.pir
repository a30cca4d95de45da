; Subscripts, and the ways to fill and to go through containers.

; Fails unless it is an exact list and the index is within it, from the front.
function @list_place(%container: ptr, %index: i64) -> ptr {
  guard (@has_type %container, @PyList_Type) else fail
  guard (ult.i64 %index, (load.i64[PyVarObject.ob_size] %container)) else fail
  return (offset (load.ptr[PyListObject.ob_item] %container), (shl.i64 %index, 3))
}

function @tuple_place(%container: ptr, %index: i64) -> ptr {
  guard (@has_type %container, @PyTuple_Type) else fail
  guard (ult.i64 %index, (load.i64[PyVarObject.ob_size] %container)) else fail
  return (offset (field[PyTupleObject.ob_item] %container), (shl.i64 %index, 3))
}

; Lends a character of an exact str that is compact and ASCII. Fails for any other, as for an index that is not within it.
function @ascii_character(%text: ptr, %index: i64) -> ptr {
  guard (@has_type %text, @PyUnicode_Type) else fail
  %state = zext.i8.i32 (load.i8 (offset %text, #PYL_ASCII_STATE_AT))
  guard (eq.i32 (and.i32 %state, #PYL_COMPACT_ASCII), #PYL_COMPACT_ASCII) else fail
  guard (ult.i64 %index, (load.i64[PyASCIIObject.length] %text)) else fail
  %code = zext.i8.i64 (load.i8 (offset (offset %text, #PYL_ASCII_SIZE), %index))
  return (load.ptr (offset @pyl_characters, (shl.i64 %code, 3)))
}

function @peek_element(%container: ptr, %index: i64) -> ptr fast {
  guard (@has_type %container, @PyList_Type) else tuple
  return (load.ptr (@list_place %container, %index else other))
tuple:
  guard (@has_type %container, @PyTuple_Type) else text
  return (load.ptr (@tuple_place %container, %index else other))
text:
  return (@ascii_character %container, %index else other)
other cold:
  return (@pyl_peek_element %container, %index else fail)
}

function @peek_item(%container: ptr, %key: ptr) -> ptr fast {
  return (load.ptr (@list_place %container, (@unbox_compact %key else other) else other))
other cold:
  return (@pyl_peek_item %container, %key else fail)
}

function @element_place(%container: ptr, %index: i64) -> ptr {
  return (@list_place %container, %index else other)
other cold:
  return (@pyl_element_place %container, %index else fail)
}

function @item_place(%container: ptr, %key: ptr) -> ptr {
  return (@list_place %container, (@unbox_compact %key else other) else other)
other cold:
  return (@pyl_item_place %container, %key else fail)
}

function @peek_length(%container: ptr) -> i64 {
  guard (@has_type %container, @PyList_Type) else other
  return (load.i64[PyVarObject.ob_size] %container)
other cold:
  return (@pyl_peek_length %container else fail)
}

function @peek_character_code(%string: ptr) -> i64 {
  return (@pyl_peek_character_code %string else fail)
}

function @peek_is_instance(%object: ptr, %classes: ptr) -> bool {
  guard (@has_type %object, %classes) else other
  return 1
other:
  return (ne.i32 (@pyl_peek_is_instance %object, %classes else fail), 0)
}

function @peek_type(%object: ptr) -> ptr {
  return (load.ptr[PyObject.ob_type] %object)
}

; Few types have a finalizer, and those of generators do.
function @peek_seen_type(%object: ptr) -> ptr {
  %type = load.ptr[PyObject.ob_type] %object
  guard (eq.ptr (load.ptr[PyTypeObject.tp_finalize] %type), 0) else other
  return %type
other cold:
  return (@pyl_peek_seen_type %object)
}

function @get_item(%container: ptr, %key: ptr, %releases: i32) -> ptr fast {
  return (@finish_object (@pyl_get_item %container, %key), %releases, %container, %key else fail)
}

function @set_item(%container: ptr, %key: ptr, %value: ptr, %is_lent: i32, %releases: i32) fast {
  @finish_status (@pyl_set_item %container, %key, %value, %is_lent), %releases, %container, %key else fail
  return
}

function @list_append(%list: ptr, %item: ptr) fast {
  %length = load.i64[PyVarObject.ob_size] %list
  guard (lt.i64 %length, (load.i64[PyListObject.allocated] %list)) else full
  store.ptr (offset (load.ptr[PyListObject.ob_item] %list), (shl.i64 %length, 3)), %item
  store.i64[PyVarObject.ob_size] %list, (add.i64 %length, 1)
  return
full cold:
  @pyl_list_append %list, %item else fail
  return
}

function @loop_advance(%thread: ptr, %slot: ptr) -> bool fast {
  %iterated = load.ptr[PylSlot.object] %slot
  guard (ne.ptr %iterated, 0) else other
  %kind = load.i64[PylSlot.step] %slot
  guard (ule.i64 %kind, #PYL_LOOP_TUPLE) else other
  %index = load.i64[PylSlot.index] %slot
  guard (lt.i64 %index, (load.i64[PyVarObject.ob_size] %iterated)) else finished
  %apart = load.ptr[PyListObject.ob_item] %iterated
  %items = select.ptr (eq.i64 %kind, #PYL_LOOP_LIST), %apart, (field[PyTupleObject.ob_item] %iterated)
  %item = load.ptr (offset %items, (shl.i64 %index, 3))
  @retain %item
  store.i64[PylSlot.index] %slot, (add.i64 %index, 1)
  store.ptr[PylSlot.item] %slot, %item
  return 1
finished:
  return 0
other:
  return (ne.i32 (@pyl_loop_advance %thread, %slot else fail), 0)
}

function @range_next(%slot: ptr) -> i64 {
  %remaining = load.i64[PylSlot.remaining] %slot
  guard (ne.i64 %remaining, 0) else fail
  %value = load.i64[PylSlot.index] %slot
  store.i64[PylSlot.remaining] %slot, (sub.i64 %remaining, 1)
  store.i64[PylSlot.index] %slot, (add.i64 %value, (load.i64[PylSlot.step] %slot))
  return %value
}

; Gives the items of an exact tuple or list of that length, or else fails.
function @items_to_unpack(%iterable: ptr, %count: i64) -> ptr {
  guard (@has_type %iterable, @PyTuple_Type) else list
  jump found((field[PyTupleObject.ob_item] %iterable))
list:
  guard (@has_type %iterable, @PyList_Type) else fail
  jump found((load.ptr[PyListObject.ob_item] %iterable))
found(%items: ptr):
  guard (eq.i64 (load.i64[PyVarObject.ob_size] %iterable), %count) else fail
  return %items
}

function @guard_unpacks(%iterable: ptr, %count: i64) {
  %items = @items_to_unpack %iterable, %count else fail
  return
}

/* One spelling, in every version, for the members and the numbers that generated code names. */
#ifndef PYL_FIELDS_H
#define PYL_FIELDS_H

#if PYL_SINCE_313
#define PYL_FRAME_CODE f_executable
#define PYL_FRAME_POSITION instr_ptr
#else
#define PYL_FRAME_CODE f_code
#define PYL_FRAME_POSITION prev_instr
#endif
#if PYL_SINCE_312
#define PYL_FRAME_FUNCTION f_funcobj
#else
#define PYL_FRAME_FUNCTION f_func
#endif

#define PYL_SLOT_SIZE sizeof(PylSlot)
#define PYL_GLOBAL_SIZE sizeof(PylGlobal)

#endif

/* What only code from Cython source shares with the runtime.
 *
 * A *description* is a constant tuple (letter, size, name, parts...) that says how a C value lies in memory:
 *   i u f c ? w   a signed, unsigned, real or complex number, a `bint`, a character
 *   s O           a C string, an object
 *   a             an array; its parts are its item's description and its length
 *   S U t         a struct, a union, a ctuple; each part is (description, offset, name) */

#ifndef PYL_CYTHON_TYPES_H
#define PYL_CYTHON_TYPES_H

/* Where a str's characters and its bits of state lie, and the two of those that say that it is compact and ASCII. */
#define PYL_ASCII_SIZE sizeof(PyASCIIObject)
#define PYL_ASCII_STATE_AT offsetof(PyASCIIObject, state)
#define PYL_COMPACT_ASCII 0x60

typedef struct PylClass PylClass;
typedef struct PylMember PylMember;

#endif

# Every target has a `long` of 64 bits.
cdef extern from "<stdint.h>" nogil:
    ctypedef signed char int8_t
    ctypedef unsigned char uint8_t
    ctypedef signed char int_least8_t
    ctypedef unsigned char uint_least8_t
    ctypedef signed char int_fast8_t
    ctypedef unsigned char uint_fast8_t
    const int8_t INT8_MIN "-128"
    const int8_t INT8_MAX "127"
    const uint8_t UINT8_MAX "255"
    ctypedef short int16_t
    ctypedef unsigned short uint16_t
    ctypedef short int_least16_t
    ctypedef unsigned short uint_least16_t
    ctypedef long int_fast16_t
    ctypedef unsigned long uint_fast16_t
    const int16_t INT16_MIN "-32768"
    const int16_t INT16_MAX "32767"
    const uint16_t UINT16_MAX "65535"
    ctypedef int int32_t
    ctypedef unsigned int uint32_t
    ctypedef int int_least32_t
    ctypedef unsigned int uint_least32_t
    ctypedef long int_fast32_t
    ctypedef unsigned long uint_fast32_t
    const int32_t INT32_MIN "-2147483648"
    const int32_t INT32_MAX "2147483647"
    const uint32_t UINT32_MAX "4294967295"
    ctypedef long int64_t
    ctypedef unsigned long uint64_t
    ctypedef long int_least64_t
    ctypedef unsigned long uint_least64_t
    ctypedef long int_fast64_t
    ctypedef unsigned long uint_fast64_t
    const int64_t INT64_MIN "-9223372036854775808"
    const int64_t INT64_MAX "9223372036854775807"
    const uint64_t UINT64_MAX "18446744073709551615"
    ctypedef long intptr_t
    ctypedef unsigned long uintptr_t
    const intptr_t INTPTR_MIN "-9223372036854775808"
    const intptr_t INTPTR_MAX "9223372036854775807"
    const uintptr_t UINTPTR_MAX "18446744073709551615"
    ctypedef long intmax_t
    ctypedef unsigned long uintmax_t
    const intmax_t INTMAX_MIN "-9223372036854775808"
    const intmax_t INTMAX_MAX "9223372036854775807"
    const uintmax_t UINTMAX_MAX "18446744073709551615"
    const size_t SIZE_MAX "18446744073709551615"
    const ptrdiff_t PTRDIFF_MIN "-9223372036854775808"
    const ptrdiff_t PTRDIFF_MAX "9223372036854775807"

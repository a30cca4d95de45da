# Every target has a `long` of 64 bits. Of the C types of one width, each typedef has the one that it has in Cython,
# because that decides which pointers can be assigned to each other.
cdef extern from "<stdint.h>" nogil:
    ctypedef signed char int8_t
    ctypedef unsigned char uint8_t
    const int8_t INT8_MIN "-128"
    const int8_t INT8_MAX "127"
    const uint8_t UINT8_MAX "255"

    ctypedef short int16_t
    ctypedef unsigned short uint16_t
    const int16_t INT16_MIN "-32768"
    const int16_t INT16_MAX "32767"
    const uint16_t UINT16_MAX "65535"

    ctypedef signed int int32_t
    ctypedef unsigned int uint32_t
    const int32_t INT32_MIN "-2147483648"
    const int32_t INT32_MAX "2147483647"
    const uint32_t UINT32_MAX "4294967295"

    ctypedef signed long int64_t
    ctypedef unsigned long long uint64_t
    const int64_t INT64_MIN "-9223372036854775808"
    const int64_t INT64_MAX "9223372036854775807"
    const uint64_t UINT64_MAX "18446744073709551615"

    ctypedef signed char int_least8_t
    ctypedef unsigned char uint_least8_t
    const int_least8_t INT_LEAST8_MIN "-128"
    const int_least8_t INT_LEAST8_MAX "127"
    const uint_least8_t UINT_LEAST8_MAX "255"

    ctypedef short int_least16_t
    ctypedef unsigned short uint_least16_t
    const int_least16_t INT_LEAST16_MIN "-32768"
    const int_least16_t INT_LEAST16_MAX "32767"
    const uint_least16_t UINT_LEAST16_MAX "65535"

    ctypedef signed int int_least32_t
    ctypedef unsigned int uint_least32_t
    const int_least32_t INT_LEAST32_MIN "-2147483648"
    const int_least32_t INT_LEAST32_MAX "2147483647"
    const uint_least32_t UINT_LEAST32_MAX "4294967295"

    ctypedef signed long int_least64_t
    ctypedef unsigned long long uint_least64_t
    const int_least64_t INT_LEAST64_MIN "-9223372036854775808"
    const int_least64_t INT_LEAST64_MAX "9223372036854775807"
    const uint_least64_t UINT_LEAST64_MAX "18446744073709551615"

    ctypedef signed char int_fast8_t
    ctypedef unsigned char uint_fast8_t
    const int_fast8_t INT_FAST8_MIN "-128"
    const int_fast8_t INT_FAST8_MAX "127"
    const uint_fast8_t UINT_FAST8_MAX "255"

    ctypedef signed long int_fast16_t
    ctypedef unsigned long uint_fast16_t
    const int_fast16_t INT_FAST16_MIN "-9223372036854775808"
    const int_fast16_t INT_FAST16_MAX "9223372036854775807"
    const uint_fast16_t UINT_FAST16_MAX "18446744073709551615"

    ctypedef signed long int_fast32_t
    ctypedef unsigned long uint_fast32_t
    const int_fast32_t INT_FAST32_MIN "-9223372036854775808"
    const int_fast32_t INT_FAST32_MAX "9223372036854775807"
    const uint_fast32_t UINT_FAST32_MAX "18446744073709551615"

    ctypedef signed long int_fast64_t
    ctypedef unsigned long long uint_fast64_t
    const int_fast64_t INT_FAST64_MIN "-9223372036854775808"
    const int_fast64_t INT_FAST64_MAX "9223372036854775807"
    const uint_fast64_t UINT_FAST64_MAX "18446744073709551615"

    ctypedef ssize_t intptr_t
    ctypedef size_t uintptr_t
    const intptr_t INTPTR_MIN "-9223372036854775808"
    const intptr_t INTPTR_MAX "9223372036854775807"
    const uintptr_t UINTPTR_MAX "18446744073709551615"

    ctypedef signed long long intmax_t
    ctypedef unsigned long long uintmax_t
    const intmax_t INTMAX_MIN "-9223372036854775808"
    const intmax_t INTMAX_MAX "9223372036854775807"
    const uintmax_t UINTMAX_MAX "18446744073709551615"

    const size_t SIZE_MAX "18446744073709551615"
    const ptrdiff_t PTRDIFF_MIN "-9223372036854775808"
    const ptrdiff_t PTRDIFF_MAX "9223372036854775807"
    enum:
        SIG_ATOMIC_MIN, SIG_ATOMIC_MAX, WCHAR_MIN, WCHAR_MAX, WINT_MIN, WINT_MAX

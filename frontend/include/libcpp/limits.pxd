cdef extern from "<limits>" namespace "std" nogil:
    enum float_round_style:
        round_indeterminate = -1
        round_toward_zero = 0
        round_to_nearest = 1
        round_toward_infinity = 2
        round_toward_neg_infinity = 3

    enum float_denorm_style:
        denorm_indeterminate = -1
        denorm_absent = 0
        denorm_present = 1

    cppclass numeric_limits[T]:
        const bint is_specialized
        const bint is_signed
        const bint is_integer
        const bint is_exact
        const bint is_bounded
        const bint is_modulo
        const bint is_iec559
        const bint has_infinity
        const bint has_quiet_NaN
        const bint has_signaling_NaN
        const bint has_denorm_loss
        const bint tinyness_before
        const bint traps

        const int radix
        const int digits
        const int digits10
        const int min_exponent
        const int max_exponent
        const int min_exponent10
        const int max_exponent10

        const float_denorm_style has_denorm
        const float_round_style round_style

        @staticmethod
        T min()
        @staticmethod
        T max()
        @staticmethod
        T lowest()
        @staticmethod
        T denorm_min()
        @staticmethod
        T epsilon()
        @staticmethod
        T round_error()
        @staticmethod
        T infinity()
        @staticmethod
        T quiet_NaN()
        @staticmethod
        T signaling_NaN()

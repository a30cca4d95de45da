from libc.stddef cimport ptrdiff_t
from libcpp cimport bool
from libcpp.utility cimport pair

cdef extern from "<algorithm>" namespace "std" nogil:
    # Questions about a range
    bool all_of[Iter, Pred](Iter first, Iter last, Pred pred) except +
    bool all_of[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    bool any_of[Iter, Pred](Iter first, Iter last, Pred pred) except +
    bool any_of[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    bool none_of[Iter, Pred](Iter first, Iter last, Pred pred) except +
    bool none_of[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    void for_each[Iter, Function](Iter first, Iter last, Function f) except +
    void for_each[ExecutionPolicy, Iter, Function](ExecutionPolicy&& policy, Iter first, Iter last, Function f) except +
    ptrdiff_t count[Iter, T](Iter first, Iter last, const T& value) except +
    ptrdiff_t count[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    ptrdiff_t count_if[Iter, Pred](Iter first, Iter last, Pred pred) except +
    ptrdiff_t count_if[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    Iter min_element[Iter](Iter first, Iter last) except +
    Iter min_element[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter max_element[Iter](Iter first, Iter last) except +
    Iter max_element[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter min_element[Iter, Compare](Iter first, Iter last, Compare comp) except +
    Iter max_element[Iter, Compare](Iter first, Iter last, Compare comp) except +
    pair[Iter, Iter] minmax_element[Iter](Iter first, Iter last) except +
    pair[Iter, Iter] minmax_element[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    pair[Iter, Iter] minmax_element[Iter, Compare](Iter first, Iter last, Compare comp) except +

    # Searches
    Iter find[Iter, T](Iter first, Iter last, const T& value) except +
    Iter find[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    Iter find_if[Iter, Pred](Iter first, Iter last, Pred pred) except +
    Iter find_if[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    Iter find_if_not[Iter, Pred](Iter first, Iter last, Pred pred) except +
    Iter find_if_not[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    Iter adjacent_find[Iter](Iter first, Iter last) except +
    Iter adjacent_find[Iter, Pred](Iter first, Iter last, Pred pred) except +
    Iter adjacent_find[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter adjacent_find[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    Iter search[Iter, Iter2](Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter search[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter search[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter search[ExecutionPolicy, Iter, Iter2, Pred](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter find_end[Iter, Iter2](Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter find_end[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter find_end[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter find_end[ExecutionPolicy, Iter, Iter2, Pred](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter find_first_of[Iter, Iter2](Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter find_first_of[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter find_first_of[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    Iter find_first_of[ExecutionPolicy, Iter, Iter2, Pred](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    Iter search_n[Iter, Size, T](Iter first1, Iter last1, Size count, const T& value) except +
    Iter search_n[Iter, Size, T, Pred](Iter first1, Iter last1, Size count, const T& value, Pred pred) except +
    Iter search_n[ExecutionPolicy, Iter, Size, T](ExecutionPolicy&& policy, Iter first1, Iter last1, Size count, const T& value) except +
    Iter search_n[ExecutionPolicy, Iter, Size, T, Pred](ExecutionPolicy&& policy, Iter first1, Iter last1, Size count, const T& value, Pred pred) except +
    Iter lower_bound[Iter, T](Iter first, Iter last, const T& value) except +
    Iter lower_bound[Iter, T, Compare](Iter first, Iter last, const T& value, Compare comp) except +
    Iter lower_bound[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    Iter lower_bound[ExecutionPolicy, Iter, T, Compare](ExecutionPolicy&& policy, Iter first, Iter last, const T& value, Compare comp) except +
    Iter upper_bound[Iter, T](Iter first, Iter last, const T& value) except +
    Iter upper_bound[Iter, T, Compare](Iter first, Iter last, const T& value, Compare comp) except +
    Iter upper_bound[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    Iter upper_bound[ExecutionPolicy, Iter, T, Compare](ExecutionPolicy&& policy, Iter first, Iter last, const T& value, Compare comp) except +
    bool binary_search[Iter, T](Iter first, Iter last, const T& value) except +
    bool binary_search[Iter, T, Compare](Iter first, Iter last, const T& value, Compare comp) except +
    bool binary_search[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    bool binary_search[ExecutionPolicy, Iter, T, Compare](ExecutionPolicy&& policy, Iter first, Iter last, const T& value, Compare comp) except +

    # Comparisons of two ranges
    pair[Iter, Iter2] mismatch[Iter, Iter2](Iter first1, Iter last1, Iter2 first2) except +
    pair[Iter, Iter2] mismatch[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2) except +
    bool equal[Iter, Iter2](Iter first1, Iter last1, Iter2 first2) except +
    bool equal[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Pred pred) except +
    bool is_permutation[Iter, Iter2](Iter first1, Iter last1, Iter2 first2) except +
    bool is_permutation[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Pred pred) except +
    bool equal[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    bool is_permutation[Iter, Iter2, Pred](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Pred pred) except +
    bool lexicographical_compare[Iter, Iter2](Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    bool lexicographical_compare[Iter, Iter2, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Compare comp) except +
    bool includes[Iter, Iter2](Iter first1, Iter last1, Iter2 first2, Iter2 last2) except +
    bool includes[Iter, Iter2, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, Compare comp) except +

    # Copies
    OutputIt copy[Iter, OutputIt](Iter first, Iter last, OutputIt d_first) except +
    OutputIt copy[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first) except +
    OutputIt move[Iter, OutputIt](Iter first, Iter last, OutputIt d_first) except +
    OutputIt move[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first) except +
    OutputIt reverse_copy[Iter, OutputIt](Iter first, Iter last, OutputIt d_first) except +
    OutputIt reverse_copy[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first) except +
    Iter2 copy_backward[Iter, Iter2](Iter first, Iter last, Iter2 d_last) except +
    Iter2 copy_backward[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first, Iter last, Iter2 d_last) except +
    Iter2 move_backward[Iter, Iter2](Iter first, Iter last, Iter2 d_last) except +
    Iter2 move_backward[ExecutionPolicy, Iter, Iter2](ExecutionPolicy&& policy, Iter first, Iter last, Iter2 d_last) except +
    OutputIt copy_n[Iter, Size, OutputIt](Iter first, Size count, OutputIt result) except +
    OutputIt copy_n[ExecutionPolicy, Iter, Size, OutputIt](ExecutionPolicy&& policy, Iter first, Size count, OutputIt result) except +
    OutputIt copy_if[Iter, OutputIt, Pred](Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt copy_if[ExecutionPolicy, Iter, OutputIt, Pred](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt remove_copy_if[Iter, OutputIt, Pred](Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt remove_copy_if[ExecutionPolicy, Iter, OutputIt, Pred](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt remove_copy[Iter, OutputIt, T](Iter first, Iter last, OutputIt d_first, const T& value) except +
    OutputIt remove_copy[ExecutionPolicy, Iter, OutputIt, T](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, const T& value) except +
    OutputIt replace_copy[Iter, OutputIt, T](Iter first, Iter last, OutputIt d_first, const T& old_value, const T& new_value) except +
    OutputIt replace_copy[ExecutionPolicy, Iter, OutputIt, T](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, const T& old_value, const T& new_value) except +
    OutputIt replace_copy_if[Iter, OutputIt, Pred, T](Iter first, Iter last, OutputIt d_first, Pred pred, const T& new_value) except +
    OutputIt replace_copy_if[ExecutionPolicy, Iter, OutputIt, Pred, T](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, Pred pred, const T& new_value) except +
    OutputIt rotate_copy[Iter, OutputIt](Iter first, Iter n_first, Iter last, OutputIt d_first) except +
    OutputIt rotate_copy[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter n_first, Iter last, OutputIt d_first) except +
    OutputIt unique_copy[Iter, OutputIt](Iter first, Iter last, OutputIt d_first) except +
    OutputIt unique_copy[Iter, OutputIt, Pred](Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt unique_copy[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first) except +
    OutputIt unique_copy[ExecutionPolicy, Iter, OutputIt, Pred](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, Pred pred) except +
    OutputIt transform[Iter, OutputIt, Function](Iter first1, Iter last1, OutputIt d_first, Function unary_op) except +
    OutputIt transform[Iter, Iter2, OutputIt, Function](Iter first1, Iter last1, Iter2 first2, OutputIt d_first, Function binary_op) except +
    OutputIt transform[ExecutionPolicy, Iter, Iter2, OutputIt, Function](ExecutionPolicy&& policy, Iter first1, Iter last1, Iter2 first2, OutputIt d_first, Function binary_op) except +
    OutputIt sample[Iter, OutputIt, Size, URBG](Iter first, Iter last, OutputIt out, Size n, URBG&& g) except +

    # Changes in place
    void fill[Iter, T](Iter first, Iter last, const T& value) except +
    void fill[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    Iter fill_n[Iter, Size, T](Iter first, Size count, const T& value) except +
    Iter fill_n[ExecutionPolicy, Iter, Size, T](ExecutionPolicy&& policy, Iter first, Size count, const T& value) except +
    void generate[Iter, Function](Iter first, Iter last, Function g) except +
    void generate[ExecutionPolicy, Iter, Function](ExecutionPolicy&& policy, Iter first, Iter last, Function g) except +
    void generate_n[Iter, Size, Function](Iter first, Size count, Function g) except +
    void generate_n[ExecutionPolicy, Iter, Size, Function](ExecutionPolicy&& policy, Iter first, Size count, Function g) except +
    Iter remove[Iter, T](Iter first, Iter last, const T& value) except +
    Iter remove[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& value) except +
    Iter remove_if[Iter, Pred](Iter first, Iter last, Pred pred) except +
    Iter remove_if[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred) except +
    void replace[Iter, T](Iter first, Iter last, const T& old_value, const T& new_value) except +
    void replace[ExecutionPolicy, Iter, T](ExecutionPolicy&& policy, Iter first, Iter last, const T& old_value, const T& new_value) except +
    void replace_if[Iter, Pred, T](Iter first, Iter last, Pred pred, const T& new_value) except +
    void replace_if[ExecutionPolicy, Iter, Pred, T](ExecutionPolicy&& policy, Iter first, Iter last, Pred pred, const T& new_value) except +
    Iter unique[Iter](Iter first, Iter last) except +
    Iter unique[Iter, Pred](Iter first, Iter last, Pred p) except +
    Iter unique[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter unique[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred p) except +
    void reverse[Iter](Iter first, Iter last) except +
    void reverse[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter rotate[Iter](Iter first, Iter n_first, Iter last) except +
    Iter rotate[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter n_first, Iter last) except +
    Iter2 swap_ranges[Iter, Iter2](Iter first1, Iter last1, Iter2 first2) except +
    void iter_swap[Iter](Iter a, Iter b) except +
    bool next_permutation[Iter](Iter first, Iter last) except +
    bool next_permutation[Iter, Compare](Iter first, Iter last, Compare comp) except +
    bool prev_permutation[Iter](Iter first, Iter last) except +
    bool prev_permutation[Iter, Compare](Iter first, Iter last, Compare comp) except +

    # Partitions
    bool is_partitioned[Iter, Pred](Iter first, Iter last, Pred p) except +
    bool is_partitioned[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred p) except +
    Iter partition[Iter, Pred](Iter first, Iter last, Pred p) except +
    Iter partition[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred p) except +
    Iter stable_partition[Iter, Pred](Iter first, Iter last, Pred p) except +
    Iter stable_partition[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred p) except +
    Iter partition_point[Iter, Pred](Iter first, Iter last, Pred p) except +
    Iter partition_point[ExecutionPolicy, Iter, Pred](ExecutionPolicy&& policy, Iter first, Iter last, Pred p) except +
    pair[OutputIt, OutputIt2] partition_copy[Iter, OutputIt, OutputIt2, Pred](Iter first, Iter last, OutputIt d_first_true, OutputIt2 d_first_false, Pred p) except +
    pair[OutputIt, OutputIt2] partition_copy[ExecutionPolicy, Iter, OutputIt, OutputIt2, Pred](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first_true, OutputIt2 d_first_false, Pred p) except +

    # Order
    void sort[Iter](Iter first, Iter last) except +
    void sort[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void sort[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    void sort[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter last, Compare comp) except +
    void stable_sort[Iter](Iter first, Iter last) except +
    void stable_sort[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void stable_sort[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    void stable_sort[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter last, Compare comp) except +
    void partial_sort[Iter](Iter first, Iter middle, Iter last) except +
    void partial_sort[Iter, Compare](Iter first, Iter middle, Iter last, Compare comp) except +
    void partial_sort[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter middle, Iter last) except +
    void partial_sort[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter middle, Iter last, Compare comp) except +
    OutputIt partial_sort_copy[Iter, OutputIt](Iter first, Iter last, OutputIt d_first, OutputIt d_last) except +
    OutputIt partial_sort_copy[Iter, OutputIt, Compare](Iter first, Iter last, OutputIt d_first, OutputIt d_last, Compare comp) except +
    OutputIt partial_sort_copy[ExecutionPolicy, Iter, OutputIt](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, OutputIt d_last) except +
    OutputIt partial_sort_copy[ExecutionPolicy, Iter, OutputIt, Compare](ExecutionPolicy&& policy, Iter first, Iter last, OutputIt d_first, OutputIt d_last, Compare comp) except +
    void nth_element[Iter](Iter first, Iter nth, Iter last) except +
    void nth_element[Iter, Compare](Iter first, Iter nth, Iter last, Compare comp) except +
    void nth_element[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter nth, Iter last) except +
    void nth_element[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter nth, Iter last, Compare comp) except +
    bool is_sorted[Iter](Iter first, Iter last) except +
    bool is_sorted[Iter, Compare](Iter first, Iter last, Compare comp) except +
    bool is_sorted[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    bool is_sorted[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter last, Compare comp) except +
    Iter is_sorted_until[Iter](Iter first, Iter last) except +
    Iter is_sorted_until[Iter, Compare](Iter first, Iter last, Compare comp) except +
    Iter is_sorted_until[ExecutionPolicy, Iter](ExecutionPolicy&& policy, Iter first, Iter last) except +
    Iter is_sorted_until[ExecutionPolicy, Iter, Compare](ExecutionPolicy&& policy, Iter first, Iter last, Compare comp) except +
    void make_heap[Iter](Iter first, Iter last) except +
    void make_heap[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void push_heap[Iter](Iter first, Iter last) except +
    void push_heap[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void pop_heap[Iter](Iter first, Iter last) except +
    void pop_heap[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void sort_heap[Iter](Iter first, Iter last) except +
    void sort_heap[Iter, Compare](Iter first, Iter last, Compare comp) except +
    void inplace_merge[Iter](Iter first, Iter middle, Iter last) except +
    void inplace_merge[Iter, Compare](Iter first, Iter middle, Iter last, Compare comp) except +
    OutputIt merge[Iter, Iter2, OutputIt](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out) except +
    OutputIt merge[Iter, Iter2, OutputIt, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out, Compare comp) except +
    OutputIt set_union[Iter, Iter2, OutputIt](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out) except +
    OutputIt set_union[Iter, Iter2, OutputIt, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out, Compare comp) except +
    OutputIt set_intersection[Iter, Iter2, OutputIt](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out) except +
    OutputIt set_intersection[Iter, Iter2, OutputIt, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out, Compare comp) except +
    OutputIt set_difference[Iter, Iter2, OutputIt](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out) except +
    OutputIt set_difference[Iter, Iter2, OutputIt, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out, Compare comp) except +
    OutputIt set_symmetric_difference[Iter, Iter2, OutputIt](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out) except +
    OutputIt set_symmetric_difference[Iter, Iter2, OutputIt, Compare](Iter first1, Iter last1, Iter2 first2, Iter2 last2, OutputIt out, Compare comp) except +

    # Single values
    void swap[T](T& a, T& b) except +
    pair[T, T] minmax[T](const T& a, const T& b) except +
    pair[T, T] minmax[T, Compare](const T& a, const T& b, Compare comp) except +
    const T& clamp[T](const T& v, const T& lo, const T& hi) except +
    const T& clamp[T, Compare](const T& v, const T& lo, const T& hi, Compare comp) except +

/* The C stack. Compiled calls nest on it where interpreted ones do not, so a deep recursion moves to new segments.
 *
 * `pyl_stack` describes the safe part of whichever stack was used last. On another thread the test of it fails, and
 * that thread's own bounds replace it. */

#define PYL_SEGMENT_SIZE ((size_t)32 << 20)
#define PYL_SEGMENT_GUARD ((size_t)64 << 10)
/* C code that compiled code calls may recurse too, so up to half of each stack is left for it. */
#define PYL_STACK_RESERVE ((size_t)8 << 20)
#define PYL_STACK_MINIMUM ((size_t)96 << 10)

PYL_DEFINE PylStack *pyl_stack = NULL;

typedef struct {
    uintptr_t bottom;
    size_t size;
    void *spare_segment;
} PylThreadStack;

typedef void (*PylTask)(void *context);

PYL_INLINE int pyl_has_stack(void) {
    uintptr_t here;
#if defined(__x86_64__)
    __asm__("mov %%rsp, %0" : "=r"(here));
#elif defined(__aarch64__)
    __asm__("mov %0, sp" : "=r"(here));
#else
    here = (uintptr_t)__builtin_frame_address(0);
#endif
    return here - pyl_stack->low < pyl_stack->span;
}

/* Runs without the GIL as a thread ends, after which its stack's addresses may serve a smaller stack. */
PYL_COLD void pyl_thread_stack_free(void *pointer) {
    PylThreadStack *stack = pointer;
    __atomic_store_n(&pyl_stack->span, 0, __ATOMIC_SEQ_CST);
    if (stack->spare_segment)
        munmap(stack->spare_segment, PYL_SEGMENT_SIZE);
    free(stack);
}

PYL_COLD PylThreadStack *pyl_thread_stack(void) {
    PylThreadStack *stack = pthread_getspecific(pyl.shared->stack_key);
    if (stack || !(stack = calloc(1, sizeof *stack)))
        return stack;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *bottom;
        if (pthread_attr_getstack(&attributes, &bottom, &stack->size) == 0)
            stack->bottom = (uintptr_t)bottom;
        pthread_attr_destroy(&attributes);
    }
    pthread_setspecific(pyl.shared->stack_key, stack);
    return stack;
}

typedef struct {
    PylTask task;
    void *context;
} PylSegmentStart;

/* `makecontext` passes only ints. */
PYL_COLD void pyl_segment_main(unsigned high, unsigned low) {
    PylSegmentStart *start = (PylSegmentStart *)((uintptr_t)high << 32 | low);
    start->task(start->context);
}

PYL_COLD void pyl_switch_stack(void *segment, PylSegmentStart *start) {
    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack.ss_sp = segment;
    inner.uc_stack.ss_size = PYL_SEGMENT_SIZE;
    inner.uc_link = &outer;
    makecontext(&inner, (void (*)(void))pyl_segment_main, 2, (unsigned)((uintptr_t)start >> 32),
                (unsigned)(uintptr_t)start);
    swapcontext(&outer, &inner);
}

PYL_COLD int pyl_run_on_segment(PyThreadState *thread, PylThreadStack *stack, PylTask task, void *context) {
    void *segment = stack->spare_segment;
    stack->spare_segment = NULL;
    if (!segment) {
        segment = mmap(NULL, PYL_SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        if (segment == MAP_FAILED) {
            PyErr_NoMemory();
            return -1;
        }
        mprotect(segment, PYL_SEGMENT_GUARD, PROT_NONE);
    }
    PylThreadStack outer = *stack;
    stack->bottom = (uintptr_t)segment;
    stack->size = PYL_SEGMENT_SIZE;
#if PYL_SINCE_314
    _PyThreadStateImpl *limits = (_PyThreadStateImpl *)thread;
    uintptr_t top = limits->c_stack_top, soft = limits->c_stack_soft_limit, hard = limits->c_stack_hard_limit;
    limits->c_stack_top = stack->bottom + stack->size;
    limits->c_stack_hard_limit = stack->bottom + 2 * PYL_SEGMENT_GUARD;
    limits->c_stack_soft_limit = limits->c_stack_hard_limit + (soft - hard);
#else
    (void)thread;
#endif
    PylSegmentStart start = {task, context};
    pyl_switch_stack(segment, &start);
#if PYL_SINCE_314
    limits->c_stack_top = top;
    limits->c_stack_soft_limit = soft;
    limits->c_stack_hard_limit = hard;
#endif
    pyl_stack->span = 0;
    if (stack->spare_segment)
        munmap(stack->spare_segment, PYL_SEGMENT_SIZE);
    outer.spare_segment = segment;
    *stack = outer;
    return 0;
}

/* Runs `task` where there is room for it, or fails without running it. */
PYL_COLD int pyl_run_with_stack(PyThreadState *thread, PylTask task, void *context) {
    PylThreadStack *stack = pyl_thread_stack();
    if (!stack) {
        PyErr_NoMemory();
        return -1;
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - stack->bottom;
    size_t reserve = Py_MIN(stack->size / 2, PYL_STACK_RESERVE);
    if (left >= stack->size) {
        /* Another library has switched stacks, and the bounds of this one are unknown. */
    } else if (left > reserve) {
        pyl_stack->low = stack->bottom + reserve;
        pyl_stack->span = stack->size - reserve;
    } else if (!PyDict_GetItemString(PyImport_GetModuleDict(), "greenlet")) {
        return pyl_run_on_segment(thread, stack, task, context);
    } else if (left < PYL_STACK_MINIMUM) {
        /* Greenlets copy the stack between two addresses, which must lie in one segment. */
        PyErr_SetString(PyExc_RecursionError, "maximum recursion depth exceeded");
        return -1;
    }
    task(context);
    return 0;
}

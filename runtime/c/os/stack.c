/* The C stack. Compiled calls nest on it where interpreted ones do not, so a deep recursion moves to new segments.
 *
 * `pyl_stack` describes the safe part of whichever stack was used last. On another thread the test of it fails, and
 * that thread's own bounds replace it. */

/* Interpreted recursion leaves the whole of a thread's stack to C code. So compiled code takes only this part of it, */
#define PYL_OWN_SHARE 16
/* and each segment has this much for compiled code, or as much as the thread has, above a reserve of the thread's size.
 */
#define PYL_SEGMENT_ROOM ((size_t)24 << 20)
#define PYL_LARGEST_RESERVE ((size_t)1 << 30)
#define PYL_SEGMENT_GUARD ((size_t)64 << 10)
/* What is left to C code where there can be no new segment. */
#define PYL_STACK_MINIMUM ((size_t)96 << 10)

PYL_DEFINE PylStack *pyl_stack = NULL;

typedef struct {
    /* These three describe the stack or the segment in use. Compiled code keeps above the reserve. */
    uintptr_t bottom;
    size_t size;
    size_t reserve;
    size_t segment_size;
    size_t segment_reserve;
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
    PylThreadStack *stack = (PylThreadStack *)pointer;
    __atomic_store_n(&pyl_stack->span, 0, __ATOMIC_SEQ_CST);
    if (stack->spare_segment)
        munmap(stack->spare_segment, stack->segment_size);
    free(stack);
}

PYL_COLD PylThreadStack *pyl_thread_stack(void) {
    PylThreadStack *stack = (PylThreadStack *)pthread_getspecific(pyl.shared->stack_key);
    if (stack || !(stack = (PylThreadStack *)calloc(1, sizeof *stack)))
        return stack;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *bottom;
        if (pthread_attr_getstack(&attributes, &bottom, &stack->size) == 0)
            stack->bottom = (uintptr_t)bottom;
        pthread_attr_destroy(&attributes);
    }
    size_t size = Py_MIN(stack->size, PYL_LARGEST_RESERVE) / PYL_SEGMENT_GUARD * PYL_SEGMENT_GUARD;
    stack->reserve = stack->size - stack->size / PYL_OWN_SHARE;
    stack->segment_reserve = size + 4 * PYL_SEGMENT_GUARD;
    stack->segment_size = stack->segment_reserve + Py_MAX(size, PYL_SEGMENT_ROOM);
    pthread_setspecific(pyl.shared->stack_key, stack);
    return stack;
}

#if defined(__x86_64__) || defined(__aarch64__)
#define PYL_HAS_SEGMENTS 1
#else
#define PYL_HAS_SEGMENTS 0
#endif

/* Moves the stack pointer alone. `swapcontext` would also undo what the task does to the mask of signals and to the
 * rounding mode. Call it through a volatile pointer, so that the caller expects any scratch register to change. */
PYL_COLD void pyl_call_on_stack(void *context, PylTask task, uintptr_t top) {
    /* With this, unwinders find the caller from the frame pointer. */
    volatile size_t size = 16;
    void *room = __builtin_alloca(size);
    __asm__ volatile("" : : "r"(room) : "memory");
#if defined(__x86_64__)
    __asm__ volatile("mov %%rsp, %%rbx\n mov %%rdx, %%rsp\n call *%%rsi\n mov %%rbx, %%rsp"
                     : "+D"(context), "+S"(task), "+d"(top)
                     :
                     : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
#elif defined(__aarch64__)
    register void *first __asm__("x0") = context;
    register PylTask callee __asm__("x1") = task;
    register uintptr_t pointer __asm__("x2") = top;
    __asm__ volatile("mov x20, sp\n mov sp, x2\n blr x1\n mov sp, x20"
                     : "+r"(first), "+r"(callee), "+r"(pointer)
                     :
                     : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17",
                       "x20", "x30", "cc", "memory");
#else
    (void)top;
    task(context);
#endif
}

#if PYL_SINCE_314
typedef struct {
    uintptr_t top;
    uintptr_t soft;
    uintptr_t hard;
} PylStackLimits;

_Static_assert(offsetof(_PyThreadStateImpl, c_stack_hard_limit) - offsetof(_PyThreadStateImpl, c_stack_top) ==
                   offsetof(PylStackLimits, hard),
               "the limits of the C stack stand together");

/* They follow the public part of the thread's state, which patch releases have made longer. */
PYL_INLINE PylStackLimits *pyl_stack_limits(PyThreadState *thread) {
    size_t distance = offsetof(_PyThreadStateImpl, c_stack_top) - sizeof(PyThreadState);
    return (PylStackLimits *)((char *)thread + _PyRuntime.debug_offsets.thread_state.size + distance);
}
#endif

/* Tells whether there was memory for one. */
PYL_COLD int pyl_run_on_segment(PyThreadState *thread, PylThreadStack *stack, PylTask task, void *context) {
    void *segment = stack->spare_segment;
    stack->spare_segment = NULL;
    if (!segment) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE;
        if (!PYL_HAS_SEGMENTS ||
            (segment = mmap(NULL, stack->segment_size, PROT_READ | PROT_WRITE, flags, -1, 0)) == MAP_FAILED)
            return 0;
        mprotect(segment, PYL_SEGMENT_GUARD, PROT_NONE);
    }
    PylThreadStack outer = *stack;
    stack->bottom = (uintptr_t)segment;
    stack->size = stack->segment_size;
    stack->reserve = stack->segment_reserve;
    *pyl_stack = (PylStack){stack->bottom + stack->reserve, stack->size - stack->reserve};
#if PYL_SINCE_314
    PylStackLimits *limits = pyl_stack_limits(thread), outer_limits = *limits;
    uintptr_t hard = stack->bottom + 2 * PYL_SEGMENT_GUARD;
    *limits = (PylStackLimits){stack->bottom + stack->size, hard + (outer_limits.soft - outer_limits.hard), hard};
#else
    (void)thread;
#endif
    void (*volatile call)(void *, PylTask, uintptr_t) = pyl_call_on_stack;
    call(context, task, stack->bottom + stack->size);
#if PYL_SINCE_314
    *limits = outer_limits;
#endif
    pyl_stack->span = 0;
    if (stack->spare_segment)
        munmap(stack->spare_segment, stack->segment_size);
    outer.spare_segment = segment;
    *stack = outer;
    return 1;
}

/* They copy the stack between two addresses, which must lie in one segment. At exit there may be no modules any more.
 */
PYL_COLD int pyl_may_have_greenlets(void) {
    PyObject *modules = PySys_GetObject("modules");
    return modules && PyDict_GetItem(modules, PYL_NAME(greenlet));
}

/* Runs `task` where there is room for it. If there is none and it may fail, this does, without running it. */
PYL_COLD int pyl_run_with_stack(PyThreadState *thread, PylTask task, void *context, int may_fail) {
    PylThreadStack *stack = pyl_thread_stack();
    size_t left = stack ? (uintptr_t)__builtin_frame_address(0) - stack->bottom : 0;
    /* Otherwise another library has switched stacks, and the bounds of this one are unknown. */
    if (stack && left < stack->size) {
        size_t reserve = stack->reserve, minimum = Py_MIN(stack->size / 2, PYL_STACK_MINIMUM);
        if (left <= reserve) {
            int may_move = (!may_fail && left <= minimum) || !pyl_may_have_greenlets();
            if (may_move && pyl_run_on_segment(thread, stack, task, context))
                return 0;
            reserve = minimum;
        }
        if (left <= reserve && may_fail) {
            PyErr_SetString(PyExc_RecursionError, "maximum recursion depth exceeded");
            return -1;
        }
        *pyl_stack = (PylStack){stack->bottom + reserve, stack->size - reserve};
    }
    task(context);
    return 0;
}

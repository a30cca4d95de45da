/* Mutexes, and the teams of threads that run `prange` and `parallel`. Nothing here needs the GIL. */

#define PYL_MOST_THREADS 1024
/* About as long as it takes to sleep and be woken. */
#define PYL_SPINS 1000
/* The operations of `futex` within one process, whose header not every sysroot has. */
#define PYL_FUTEX_WAIT 128
#define PYL_FUTEX_WAKE 129

enum { PYL_TEAM_GOES_ON, PYL_TEAM_BREAKS, PYL_TEAM_RETURNS, PYL_TEAM_FAILS };

/* The kinds of schedule, by the numbers that OpenMP gives them. */
enum { PYL_SCHEDULE_STATIC = 1, PYL_SCHEDULE_DYNAMIC, PYL_SCHEDULE_GUIDED, PYL_SCHEDULE_AUTO };

/* How a thread starts teams. It fits the one word that a thread-specific key holds, and is zero until it is first read.
 */
typedef union {
    struct {
        uint16_t size;
        uint8_t schedule, most_active_levels;
        int32_t chunk;
    };
    void *word;
} PylTeamSettings;

/* What changes is reached by atomic operations, or under `mutex`. */
typedef struct {
    void (*body)(void *context, PylMember *member);
    void *context;
    PylMember *outer;         /* What the thread that started it is in the team around it, or NULL. */
    PylTeamSettings settings; /* Those of that thread, with which every member starts. */
    uint32_t size;
    uint32_t mutex;
    uint32_t present, arrived, round; /* Of the barrier. */
    uint32_t helpers;                 /* How many other threads still use the team. */
    int outcome, last_outcome;
    uint64_t next_iteration;
    PyObject *exception;
} PylTeam;

struct PylMember {
    PylTeam *team;
    uint32_t number;
    uint32_t calls;
    /* Twice the id of the process in which it has a thread, and 1 more while it is busy. So a fork forgets them all. */
    int64_t state;
    char rest_of_cache_line[40];
};

/* A module defines these if its own C asks OpenMP about its team. The first calls `member(team, number, size)` on each
 * thread. The second gives the default size, which it first sets unless `new_size` is 0. */
__attribute__((weak, visibility("hidden"))) void pyl_own_team_run(void (*member)(void *, int, int), void *team,
                                                                  int size);
__attribute__((weak, visibility("hidden"))) int pyl_own_team_default_size(int new_size);

#define PYL_LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define PYL_STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define PYL_SWAP_IF(place, expected, value)                                                                            \
    __atomic_compare_exchange_n(place, expected, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

static void pyl_c_await_change(uint32_t *word, uint32_t old) {
    for (int spins = 0; PYL_LOAD(word) == old; spins += spins < PYL_SPINS) {
        if (spins == PYL_SPINS)
            syscall(SYS_futex, word, PYL_FUTEX_WAIT, old, NULL, NULL, 0);
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
}

static void pyl_c_wake(uint32_t *word, int count) {
    syscall(SYS_futex, word, PYL_FUTEX_WAKE, count, NULL, NULL, 0);
}

/* The word is 0 while it is free, 1 while it is held, and 2 if a thread may be waiting too. */
PYL_API void pyl_c_mutex_acquire(uint32_t *mutex) {
    uint32_t expected = 0;
    if (PYL_SWAP_IF(mutex, &expected, 1))
        return;
    /* Its holder may need the GIL to go on. */
    void *state = pyl_c_gil_suspend();
    while (__atomic_exchange_n(mutex, 2, __ATOMIC_ACQ_REL))
        pyl_c_await_change(mutex, 2);
    pyl_c_gil_resume(state);
}

PYL_API void pyl_c_mutex_release(uint32_t *mutex) {
    if (__atomic_exchange_n(mutex, 0, __ATOMIC_ACQ_REL) == 2)
        pyl_c_wake(mutex, 1);
}

PYL_API int pyl_c_mutex_try(uint32_t *mutex) {
    uint32_t expected = 0;
    return PYL_SWAP_IF(mutex, &expected, 1);
}

PYL_API int pyl_c_mutex_is_held(uint32_t *mutex) {
    return PYL_LOAD(mutex) != 0;
}

typedef struct {
    uint32_t mutex, depth;
    pthread_t holder; /* Or 0. */
} PylRecursiveMutex;

static int pyl_c_recursive_mutex_enter(PylRecursiveMutex *lock, int waits) {
    if (PYL_LOAD(&lock->holder) != pthread_self()) {
        if (waits)
            pyl_c_mutex_acquire(&lock->mutex);
        else if (!pyl_c_mutex_try(&lock->mutex))
            return 0;
        PYL_STORE(&lock->holder, pthread_self());
    }
    return (int)++lock->depth;
}

PYL_API void pyl_c_recursive_mutex_acquire(void *mutex) {
    pyl_c_recursive_mutex_enter((PylRecursiveMutex *)mutex, 1);
}

PYL_API int pyl_c_recursive_mutex_try(void *mutex) {
    return pyl_c_recursive_mutex_enter((PylRecursiveMutex *)mutex, 0);
}

PYL_API void pyl_c_recursive_mutex_release(void *mutex) {
    PylRecursiveMutex *lock = (PylRecursiveMutex *)mutex;
    if (--lock->depth == 0) {
        PYL_STORE(&lock->holder, 0);
        pyl_c_mutex_release(&lock->mutex);
    }
}

static PylMember *pyl_c_own_member(void) {
    return (PylMember *)pthread_getspecific(pyl.shared->member_key);
}

PYL_API int pyl_c_team_member_number(void) {
    PylMember *member = pyl_c_own_member();
    return member ? (int)member->number : 0;
}

PYL_API int pyl_c_team_size(void) {
    PylMember *member = pyl_c_own_member();
    return member ? (int)member->team->size : 1;
}

PYL_API int pyl_c_team_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

PYL_API int pyl_c_team_level(void) {
    int level = 0;
    for (PylMember *member = pyl_c_own_member(); member; member = member->team->outer)
        level++;
    return level;
}

PYL_API int pyl_c_team_active_level(void) {
    int level = 0;
    for (PylMember *member = pyl_c_own_member(); member; member = member->team->outer)
        level += member->team->size > 1;
    return level;
}

/* This thread, or the one that it descends from, in the team at a level. NULL for a level that has no team. */
static PylMember *pyl_c_member_at(int level) {
    int own_level = pyl_c_team_level();
    PylMember *member = level > 0 && level <= own_level ? pyl_c_own_member() : NULL;
    for (; member && own_level > level; own_level--)
        member = member->team->outer;
    return member;
}

PYL_API int pyl_c_team_member_number_at(int level) {
    PylMember *member = pyl_c_member_at(level);
    return member ? (int)member->number : level == 0 ? 0 : -1;
}

PYL_API int pyl_c_team_size_at(int level) {
    PylMember *member = pyl_c_member_at(level);
    return member ? (int)member->team->size : level == 0 ? 1 : -1;
}

static void pyl_c_keep_team_settings(PylTeamSettings settings) {
    pthread_setspecific(pyl.shared->team_settings_key, settings.word);
}

static PylTeamSettings pyl_c_team_settings(void) {
    PylTeamSettings settings = {.word = pthread_getspecific(pyl.shared->team_settings_key)};
    if (settings.word)
        return settings;
    const char *size = getenv("OMP_NUM_THREADS"), *schedule = getenv("OMP_SCHEDULE");
    long asked = size ? strtol(size, NULL, 10) : 0;
    asked = asked > 0 ? asked : pyl_c_team_processors();
    settings.size = (uint16_t)Py_MIN(Py_MAX(asked, 1), PYL_MOST_THREADS);
    settings.most_active_levels = 1;
    settings.schedule = schedule && strcasestr(schedule, "dynamic")  ? PYL_SCHEDULE_DYNAMIC
                        : schedule && strcasestr(schedule, "guided") ? PYL_SCHEDULE_GUIDED
                                                                     : PYL_SCHEDULE_STATIC;
    const char *comma = schedule ? strchr(schedule, ',') : NULL;
    long chunk = comma ? strtol(comma + 1, NULL, 10) : 0;
    settings.chunk = (int32_t)Py_MIN(Py_MAX(chunk, 0), INT32_MAX);
    pyl_c_keep_team_settings(settings);
    return settings;
}

PYL_API int pyl_c_team_size_limit(void) {
    return PYL_MOST_THREADS;
}

PYL_API int pyl_c_team_default_size(void) {
    return pyl_own_team_default_size ? pyl_own_team_default_size(0) : pyl_c_team_settings().size;
}

PYL_API void pyl_c_team_set_default_size(int size) {
    PylTeamSettings settings = pyl_c_team_settings();
    settings.size = (uint16_t)Py_MIN(Py_MAX(size, 1), PYL_MOST_THREADS);
    pyl_c_keep_team_settings(settings);
    if (pyl_own_team_default_size)
        pyl_own_team_default_size(settings.size);
}

PYL_API int pyl_c_team_most_active_levels(void) {
    return pyl_c_team_settings().most_active_levels;
}

PYL_API void pyl_c_team_set_most_active_levels(int levels) {
    PylTeamSettings settings = pyl_c_team_settings();
    if (levels >= 0)
        settings.most_active_levels = levels > 0;
    pyl_c_keep_team_settings(settings);
}

PYL_API void pyl_c_team_schedule(int *kind, int *chunk) {
    PylTeamSettings settings = pyl_c_team_settings();
    *kind = settings.schedule;
    *chunk = Py_MAX(settings.chunk, settings.schedule != PYL_SCHEDULE_STATIC);
}

PYL_API void pyl_c_team_set_schedule(int kind, int chunk) {
    /* The highest bit asks for a monotonic schedule, which all of these are. */
    kind &= INT_MAX;
    if (kind < PYL_SCHEDULE_STATIC || kind > PYL_SCHEDULE_AUTO)
        return;
    PylTeamSettings settings = pyl_c_team_settings();
    settings.schedule = (uint8_t)kind;
    settings.chunk = kind == PYL_SCHEDULE_AUTO ? 0 : Py_MAX(chunk, 0);
    pyl_c_keep_team_settings(settings);
}

PYL_API int pyl_c_team_stop(PylMember *member, int outcome) {
    int old = PYL_LOAD(&member->team->outcome);
    while (old < outcome && !PYL_SWAP_IF(&member->team->outcome, &old, outcome)) {
    }
    return old < outcome;
}

PYL_API int pyl_c_team_is_stopped(PylMember *member) {
    return PYL_LOAD(&member->team->outcome);
}

/* Lets the threads at the barrier go, if no other is to come. A `break` ends only the loop before it. */
static void pyl_c_team_arrive(PylTeam *team, int leaves) {
    if (leaves)
        team->present--;
    else
        team->arrived++;
    if (!team->arrived || team->arrived < team->present)
        return;
    team->arrived = 0;
    team->next_iteration = 0;
    team->last_outcome = PYL_LOAD(&team->outcome);
    if (team->last_outcome == PYL_TEAM_BREAKS)
        PYL_STORE(&team->outcome, PYL_TEAM_GOES_ON);
    PYL_STORE(&team->round, team->round + 1);
    pyl_c_wake(&team->round, INT_MAX);
}

PYL_API int pyl_c_team_wait(PylMember *member) {
    PylTeam *team = member->team;
    pyl_c_mutex_acquire(&team->mutex);
    uint32_t round = team->round;
    pyl_c_team_arrive(team, 0);
    pyl_c_mutex_release(&team->mutex);
    void *state = pyl_c_gil_suspend();
    pyl_c_await_change(&team->round, round);
    pyl_c_gil_resume(state);
    return team->last_outcome;
}

PYL_API int pyl_c_team_share(PylMember *member, int64_t *share, int64_t iterations, int schedule, int64_t chunk) {
    PylTeam *team = member->team;
    if (schedule == 'r') {
        int kind = team->settings.schedule;
        schedule = kind == PYL_SCHEDULE_DYNAMIC ? 'd' : kind == PYL_SCHEDULE_GUIDED ? 'g' : 's';
        chunk = team->settings.chunk;
    }
    uint64_t count = (uint64_t)iterations, turn = (uint64_t)share[2]++, start, length = (uint64_t)Py_MAX(chunk, 1);
    if (pyl_c_team_is_stopped(member))
        return 0;
    if (schedule == 's' && chunk <= 0) {
        uint64_t spare = count % team->size;
        length = turn ? 0 : count / team->size + (member->number < spare);
        start = member->number * (count / team->size) + Py_MIN(member->number, spare);
    } else if (schedule == 's') {
        if (__builtin_mul_overflow(turn * team->size + member->number, length, &start))
            return 0;
    } else {
        uint64_t least = length;
        start = PYL_LOAD(&team->next_iteration);
        do
            length = Py_MIN(Py_MAX(least, schedule == 'g' ? (count - start) / team->size : 0), count - start);
        while (length && !PYL_SWAP_IF(&team->next_iteration, &start, start + length));
    }
    if (start >= count || !length)
        return 0;
    share[0] = (int64_t)start;
    share[1] = (int64_t)(start + Py_MIN(length, count - start));
    return 1;
}

/* The first exception is the one that is kept. */
static void pyl_c_team_take_part(PylMember *member) {
    PylTeam *team = member->team;
    PylMember *outer = pyl_c_own_member();
    pthread_setspecific(pyl.shared->member_key, member);
    pyl_c_keep_team_settings(team->settings);
    team->body(team->context, member);
    pyl_c_keep_team_settings(team->settings);
    pthread_setspecific(pyl.shared->member_key, outer);
    if (pyl_c_is_raising()) {
        PyGILState_STATE state = PyGILState_Ensure();
        PyObject *exception = pyl_take_exception(pyl_current_thread());
        if (pyl_c_team_stop(member, PYL_TEAM_FAILS))
            team->exception = exception;
        else
            Py_DECREF(exception);
        PyGILState_Release(state);
    }
    pyl_c_mutex_acquire(&team->mutex);
    pyl_c_team_arrive(team, 1);
    pyl_c_mutex_release(&team->mutex);
}

static void *pyl_c_helper_main(void *argument) {
    PylMember *member = (PylMember *)argument;
    /* An exception lives in the thread's state, which must therefore outlast each `with gil`. It is made without the
     * GIL, whose holder may be waiting for this team. */
    PyThreadState_New(PyInterpreterState_Main());
    for (uint32_t calls = 0;; calls++) {
        pyl_c_await_change(&member->calls, calls);
        PylTeam *team = member->team;
        pyl_c_team_take_part(member);
        __atomic_fetch_sub(&member->state, 1, __ATOMIC_ACQ_REL);
        if (__atomic_sub_fetch(&team->helpers, 1, __ATOMIC_ACQ_REL) == 0)
            pyl_c_wake(&team->helpers, 1);
    }
    return NULL;
}

/* It holds the state that was made for a thread of OpenMP's, which ends whenever that library likes. */
static pthread_key_t pyl_c_guest_key;
static int pyl_c_has_guest_key;

static void pyl_c_guest_leave(void *state) {
    if (!Py_IsInitialized())
        return;
    PyEval_RestoreThread((PyThreadState *)state);
    PyThreadState_Clear((PyThreadState *)state);
    PyThreadState_DeleteCurrent();
}

static void pyl_c_guest_key_new(void) {
    pyl_c_has_guest_key = !pthread_key_create(&pyl_c_guest_key, pyl_c_guest_leave);
}

PYL_COLD void pyl_c_guest_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, pyl_c_guest_key_new);
    PyThreadState *state = PyThreadState_New(PyInterpreterState_Main());
    if (pyl_c_has_guest_key)
        pthread_setspecific(pyl_c_guest_key, state);
}

/* On a thread of OpenMP's, which alone knows how many it has started. */
static void pyl_c_team_join(void *argument, int number, int size) {
    PylTeam *team = (PylTeam *)argument;
    if (!PyGILState_GetThisThreadState())
        pyl_c_guest_enter();
    pyl_c_mutex_acquire(&team->mutex);
    if (team->size != (uint32_t)size)
        team->size = team->present = (uint32_t)size;
    pyl_c_mutex_release(&team->mutex);
    PylMember member = {.team = team, .number = (uint32_t)number};
    pyl_c_team_take_part(&member);
}

/* Claims idle threads and starts new ones, and gives how many it got. */
static uint32_t pyl_c_team_recruit(PylMember **helpers, uint32_t wanted) {
    PylMember *pool = PYL_LOAD(&pyl.shared->pool),
              *made = pool ? NULL : (PylMember *)calloc(PYL_MOST_THREADS, sizeof *made);
    if (made && PYL_SWAP_IF(&pyl.shared->pool, &pool, made))
        pool = made;
    else
        free(made);
    int64_t idle = 2 * (int64_t)getpid();
    uint32_t count = 0;
    for (int i = 0; pool && i < PYL_MOST_THREADS && count < wanted; i++) {
        int64_t state = PYL_LOAD(&pool[i].state);
        if (state == idle + 1 || !PYL_SWAP_IF(&pool[i].state, &state, idle + 1))
            continue;
        if (state != idle) {
            pthread_t thread;
            pool[i].calls = 0;
            if (pthread_create(&thread, NULL, pyl_c_helper_main, &pool[i])) {
                PYL_STORE(&pool[i].state, 0);
                break;
            }
            pthread_detach(thread);
        }
        helpers[count++] = &pool[i];
    }
    return count;
}

PYL_API int pyl_c_team_run(void *body, void *context, int size) {
    PylMember *helpers[PYL_MOST_THREADS];
    PylTeamSettings settings = pyl_c_team_settings();
    size = size > 0 ? Py_MIN(size, PYL_MOST_THREADS) : pyl_c_team_default_size();
    /* A team within a team has one member. So has one that runs as Python ends, when no thread can start. */
    int is_alone = size == 1 || pyl_c_team_active_level() >= settings.most_active_levels || !Py_IsInitialized();
    uint32_t count = is_alone || pyl_own_team_run ? 0 : pyl_c_team_recruit(helpers, (uint32_t)size - 1);
    PylTeam team = {.body = (void (*)(void *, PylMember *))body,
                    .context = context,
                    .outer = pyl_c_own_member(),
                    .settings = settings,
                    .size = count + 1,
                    .present = count + 1,
                    .helpers = count};
    void *suspended = pyl_c_gil_suspend();
    for (uint32_t i = 0; i < count; i++) {
        helpers[i]->team = &team;
        helpers[i]->number = i + 1;
        __atomic_fetch_add(&helpers[i]->calls, 1, __ATOMIC_ACQ_REL);
        pyl_c_wake(&helpers[i]->calls, 1);
    }
    PylMember own = {.team = &team};
    if (pyl_own_team_run)
        pyl_own_team_run(pyl_c_team_join, &team, is_alone ? 1 : size);
    else
        pyl_c_team_take_part(&own);
    for (uint32_t left; (left = PYL_LOAD(&team.helpers));)
        pyl_c_await_change(&team.helpers, left);
    pyl_c_gil_resume(suspended);
    if (!team.exception)
        return team.outcome;
    PyGILState_STATE state = PyGILState_Ensure();
    pyl_put_exception(pyl_current_thread(), team.exception);
    PyGILState_Release(state);
    return -1;
}

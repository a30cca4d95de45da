/* The module's own C asks OpenMP about its team. So its teams are OpenMP's, or without that have one thread. */
#ifdef _OPENMP
#include <omp.h>
#endif

#if defined(__cplusplus) && defined(PYL_LINKED_RUNTIME)
extern "C" void pyl_own_team_run(void (*)(void *, int, int), void *, int) __attribute__((visibility("hidden")));
extern "C" int pyl_own_team_default_size(int) __attribute__((visibility("hidden")));
#endif

__attribute__((visibility("hidden"))) void pyl_own_team_run(void (*member)(void *, int, int), void *team, int size) {
#ifdef _OPENMP
#pragma omp parallel num_threads(size)
    member(team, omp_get_thread_num(), omp_get_num_threads());
#else
    (void)size;
    member(team, 0, 1);
#endif
}

__attribute__((visibility("hidden"))) int pyl_own_team_default_size(int new_size) {
#ifdef _OPENMP
    if (new_size)
        omp_set_num_threads(new_size);
    return omp_get_max_threads();
#else
    (void)new_size;
    return 1;
#endif
}

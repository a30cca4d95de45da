/* Loads the library that is named on the command line, and calls its entry point. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
    void *library = dlopen(arguments[count - 1], RTLD_NOW);
    void (*entry)(void) = library ? (void (*)(void))dlsym(library, "PyInit_program") : NULL;
    if (!entry) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    entry();
    return 0;
}

#include "library.h"

#include <dlfcn.h>
#include <string.h>

const char *library_bind(void *library, const LibraryFunction *functions, int count, void *table) {
    for (int i = 0; i < count; i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return functions[i].name;
        memcpy((char *)table + functions[i].offset, &function, sizeof function);
    }
    return NULL;
}

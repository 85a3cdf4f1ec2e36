#include "context.h"

#include "library.h"

#include <dlfcn.h>

/* Newer headers declare only its successors, which older drivers lack. */
typedef CUresult ContextCreator(CUcontext *context, unsigned flags, CUdevice device);

typedef struct {
    ContextCreator *cuCtxCreate_v2;
    DRIVER_POINTER(cuCtxDestroy_v2)
    DRIVER_POINTER(cuCtxSynchronize)
    DRIVER_POINTER(cuPointerGetAttribute)
} Contexts;

#define CONTEXT_ROW(name) \
    { #name, offsetof(Contexts, name) }

static Contexts contexts;

bool context_available(Error *error) {
    static const LibraryFunction functions[] = {
        CONTEXT_ROW(cuCtxCreate_v2), CONTEXT_ROW(cuCtxDestroy_v2), CONTEXT_ROW(cuCtxSynchronize),
        CONTEXT_ROW(cuPointerGetAttribute)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    const char *missing =
        library ? library_bind(library, functions, COUNT_OF(functions), &contexts) : "libcuda.so.1";
    return !missing ||
           error_work(error, "the NVIDIA driver lacks %s; install a newer one", missing);
}

bool context_create(CUcontext *context, CUdevice device, Error *error) {
    CUresult result = contexts.cuCtxCreate_v2(context, 0, device);
    if (result == CUDA_SUCCESS)
        return true;
    *context = NULL;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return error_work(error, "too little GPU memory is left for the context that reads them; "
                                 "start again with smaller buffers");
    return error_work(error,
                      "the GPU refused a second context to read them in (error %d); they need the "
                      "default compute mode",
                      (int)result);
}

void context_destroy(CUcontext context) {
    if (context)
        contexts.cuCtxDestroy_v2(context);
}

bool context_reaches(CUdeviceptr memory, Error *error) {
    CUdeviceptr seen = 0;
    CUresult result =
        contexts.cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, memory);
    return (result == CUDA_SUCCESS && seen == memory) ||
           error_work(error, "this driver does not share buffers with the context that reads them; "
                             "use 'coalex run --once' under ncu");
}

bool context_wait(Error *error) {
    return driver_succeeded(contexts.cuCtxSynchronize(), "counting", error);
}

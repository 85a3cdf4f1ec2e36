#include "device.h"

#include "coalex/base/parallel.h"
#include "coalex/base/system.h"
#include "coalex/compiler/nvrtc_library.h"
#include "gpu/lock/lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bounds_result.cuh"

/* NVRTC's first compilation is slow, so it runs while the driver starts. */
static void *warm_up_nvrtc(void *driver_version) {
    Error ignored;
    if (nvrtc_open(*(int *)driver_version, 0, &ignored))
        free(nvrtc_compile("__global__ void warm(int *a) { *a = 1; }", nvrtc_arch(0),
                           OUTPUT_LOADABLE, &ignored));
    return NULL;
}

static bool find_device(Device *device, int ordinal, Error *error) {
    CUresult result = driver.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE)
        return error_work(error, "no GPU: the NVIDIA driver sees none%s",
                          getenv("CUDA_VISIBLE_DEVICES")
                              ? " among those that CUDA_VISIBLE_DEVICES allows"
                              : ". Check that nvidia-smi lists one; a container needs --gpus");
    int count = 0;
    if (!driver_succeeded(result, "starting the driver (check that nvidia-smi works)", error) ||
        !driver_succeeded(driver.cuDeviceGetCount(&count), "counting GPUs", error))
        return false;
    device->visible_count = count;
    if (ordinal >= count)
        return error_input(error, "there is no GPU %d; valid values for --device are 0 to %d",
                           ordinal, count - 1);
    return driver_succeeded(driver.cuDeviceGet(&device->handle, ordinal), "finding the GPU", error);
}

static int attribute(const Device *device, CUdevice_attribute which) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device->handle);
    return value;
}

/* The driver's API tells its CUDA version but not its release. */
static void read_driver_release(Hardware *hardware) {
    FILE *in = fopen("/sys/module/nvidia/version", "re");
    if (!in)
        return;
    if (fscanf(in, "%23[0-9.]", hardware->driver_release) != 1)
        hardware->driver_release[0] = '\0';
    fclose(in);
}

/* Unlike the ordinal, it does not depend on CUDA_VISIBLE_DEVICES. */
static void read_uuid(Device *device) {
    CUuuid uuid = {0};
    driver.cuDeviceGetUuid_v2(&uuid, device->handle);
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        snprintf(device->uuid + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
}

/* An integrated GPU reports a clock and a bus that do not multiply to its peak, and a MIG instance
 * has only a part of the bus. */
static double known_peak_gbps(const Device *device) {
    if (attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED) || strstr(device->hardware.name, " MIG "))
        return 0;
    double kilohertz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    double bus_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8.0;
    return 2 * kilohertz * bus_bytes / 1e6;
}

static void *open_monitor(void *argument) {
    Device *device = argument;
    Word bus = {0};
    driver.cuDeviceGetPCIBusId(bus.text, (int)sizeof bus.text, device->handle);
    device->monitor = monitor_open(bus.text);
    return NULL;
}

/* Consumer cards boost past the clock that the driver states. */
static void take_up_monitor(Device *device) {
    device->rated =
        (Clocks){.sm_mhz = device->hardware.clock_mhz,
                 .memory_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000};
    device->highest = monitor_highest_clocks(device->monitor);
    device->hardware.clock_mhz = MAX(device->rated.sm_mhz, device->highest.sm_mhz);
    device->memory.integrated = attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    device->memory.shared_with_desktop =
        device->memory.integrated || attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) ||
        monitor_sees_display(device->monitor) || system_is_wsl();
}

static void describe(Device *device) {
    Hardware *hardware = &device->hardware;
    read_driver_release(hardware);
    read_uuid(device);
    driver.cuDeviceGetName(hardware->name, (int)sizeof hardware->name, device->handle);
    hardware->arch = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    hardware->multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    hardware->l2_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    hardware->peak_gbps = device->memory.peak_gbps = known_peak_gbps(device);
    hardware->clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
    hardware->sm_shared_bytes =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    hardware->block_shared_bytes =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    hardware->reserved_shared_bytes =
        attribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    hardware_complete(hardware);
}

/* The driver's own code for this is "unknown error" or "busy". */
static bool explain_compute_mode(int mode, Error *error) {
    return error_work(error, "%s; 'nvidia-smi --compute-mode=DEFAULT', as root, changes that",
                      mode == CU_COMPUTEMODE_PROHIBITED
                          ? "the GPU's compute mode lets no program use it"
                          : "the GPU is taken, and its compute mode allows one program at a time");
}

static bool create_context(Device *device, Error *error) {
    CUcontext context = NULL;
    CUresult result = driver.cuDevicePrimaryCtxRetain(&context, device->handle);
    int mode = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
    if (result != CUDA_SUCCESS && mode != CU_COMPUTEMODE_DEFAULT)
        return explain_compute_mode(mode, error);
    if (result == CUDA_SUCCESS)
        result = driver.cuCtxSetCurrent(context);
    unsigned waiting = parallel_cores() <= FEW_CORES ? CU_EVENT_BLOCKING_SYNC : CU_EVENT_DEFAULT;
    for (int i = 0; i < DEVICE_EVENTS && result == CUDA_SUCCESS; i++)
        result = driver.cuEventCreate(&device->events[i], waiting);
    if (result == CUDA_SUCCESS)
        result = driver.cuMemAlloc_v2(&device->scratch, sizeof(BoundsResult));
    return driver_succeeded(result, "opening the GPU", error);
}

static bool start_work(Device *device, Error *error) {
    pthread_t opening;
    bool opens = pthread_create(&opening, NULL, open_monitor, device) == 0;
    lock_take(NULL, NULL);
    bool created = create_context(device, error);
    if (opens)
        pthread_join(opening, NULL);
    take_up_monitor(device);
    device->memory.device = device->handle;
    created = created && device_count_memory(device, error);
    lock_give();
    return created;
}

bool device_count_memory(Device *device, Error *error) {
    bool counted = memory_count(&device->memory, error);
    device->hardware.free_bytes = device->memory.allowed_bytes;
    return counted;
}

void device_free_buffers(Device *device) {
    memory_free_all(&device->memory);
    modules_unload(&device->modules);
}

static void prepare_environment(void) {
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); /* one stream; each more slows the start */
    unsetenv("CUDA_LAUNCH_BLOCKING"); /* the host's pace would be timed, and no launch watched */
    unsetenv("CUDA_FORCE_PTX_JIT");   /* our images hold machine code only */
}

bool device_open(Device *device, int ordinal, Compiler *compiler, Error *error) {
    *device = (Device){.compiler = compiler};
    prepare_environment();
    int *version = &device->hardware.driver_version;
    if (!driver_open(error) ||
        !driver_succeeded(driver.cuDriverGetVersion(version), "asking for its version", error))
        return false;
    pthread_t warming;
    bool warms = pthread_create(&warming, NULL, warm_up_nvrtc, version) == 0;
    bool found = find_device(device, ordinal, error);
    if (warms)
        pthread_join(warming, NULL);
    if (!found)
        return false;
    describe(device);
    if (device->hardware.arch < OLDEST_MEASURED_ARCH)
        return error_work(error, "measuring needs compute capability %.1f, and this GPU has %.1f",
                          OLDEST_MEASURED_ARCH / 10.0, device->hardware.arch / 10.0);
    if (!nvrtc_open(*version, device->hardware.arch, error))
        return false;
    compiler_start(compiler, device->hardware.arch);
    lock_open(device->uuid);
    return start_work(device, error);
}

void device_close(Device *device) {
    driver.cuDevicePrimaryCtxRelease_v2(device->handle);
}

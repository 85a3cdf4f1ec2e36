/* Says what coalex has found, and for each thing missing what it costs and how to get it. */
#include "cli.h"

#include "coalex/base/library.h"
#include "coalex/base/system.h"
#include "coalex/compiler/nvrtc_library.h"

#include <stdlib.h>
#include <string.h>

static void write_found(const char *part, const char *what) {
    Phrase clean;
    text_clean_line(clean.text, sizeof clean.text, what);
    printf("%-10s %s\n", part, clean.text);
}

/* `why` and `cure` may be NULL. */
static void write_missing(const char *part, const char *why, const char *cost, const char *cure) {
    write_found(part, phrase_format("MISSING%s%s", why ? ": " : "", why ? why : "").text);
    write_found("", phrase_format("Cost: %s.", cost).text);
    if (cure)
        write_found("", phrase_format("To get it: %s", cure).text);
}

static const char *driver_cure(void) {
    static const char *const cures[][2] = {
        {"ubuntu", "sudo ubuntu-drivers install, then reboot"},
        {"debian", "add the non-free components, run sudo apt install nvidia-driver, then reboot"},
        {"fedora",
         "add RPM Fusion, run sudo dnf install akmod-nvidia xorg-x11-drv-nvidia-cuda, then reboot"},
        {"arch", "sudo pacman -S nvidia-open, then reboot"},
    };
    if (system_is_wsl())
        return "install NVIDIA's driver in Windows, and none inside WSL";
    if (system_is_container())
        return "start the container with --gpus all, on a host with the NVIDIA Container Toolkit";
    for (int i = 0; i < COUNT_OF(cures); i++)
        if (strcmp(system_distribution().text, cures[i][0]) == 0)
            return cures[i][1];
    return "install it from your distribution, or from nvidia.com/drivers";
}

/* The command that installs NVIDIA's wheels of these names where coalex looks for them. */
static Phrase wheel_cure(int major, const char *const *names) {
    bool is_newest = major >= NEWEST_CUDA / 1000;
    bool in_environment = getenv("VIRTUAL_ENV") || getenv("CONDA_PREFIX");
    Phrase cure = phrase_format("python3 -m pip install%s",
                                in_environment ? "" : " --upgrade --target ~/" WHEEL_FOLDER);
    for (; *names; names++) {
        /* Up to 12, the compiler's own headers come with nvcc. */
        const char *name = !is_newest && strcmp(*names, "cuda-crt") == 0 ? "cuda-nvcc" : *names;
        phrase_append(&cure, is_newest ? " 'nvidia-%s==13.0.*'" : " nvidia-%s-cu12", name);
    }
    return cure;
}

/* Returns whether a GPU is ready to measure. */
static bool check_gpu(Gpu *gpu, Hardware *hardware) {
    GpuEvent event = {0};
    while (!gpu_next_event(gpu, &event) || event.kind == GPU_RESTARTED)
        gpu_wait(gpu);
    *hardware = event.hardware;
    const char *cost = "nothing is measured; counts, predictions and recordings still work";
    if (hardware->driver_version == 0) {
        bool is_absent = event.error.lack == LACKS_DRIVER;
        write_missing("Driver", is_absent ? NULL : event.error.message, cost,
                      is_absent ? driver_cure() : NULL);
        return false;
    }
    write_found("Driver", hardware_driver(hardware).text);
    if (!*hardware->name) {
        write_missing("GPU", event.error.message, cost, NULL);
        return false;
    }
    write_found("GPU", phrase_format("%s, compute capability %.1f, %d SMs", hardware->name,
                                     hardware->arch / 10.0, hardware->multiprocessors)
                           .text);
    if (event.kind != GPU_READY && event.error.lack != LACKS_NVRTC)
        write_missing("Measuring", event.error.message, cost, NULL);
    return event.kind == GPU_READY;
}

static void write_missing_nvrtc(const Error *error, int driver_version, const char *wheels) {
    const char *chosen = getenv("COALEX_NVRTC"), *cure = wheels;
    if (error->lack == LACKS_CUDA_BUILD)
        cure = "./bootstrap, in coalex's source";
    else if (chosen && *chosen)
        cure = "unset COALEX_NVRTC";
    bool serves_other_gpus = nvrtc_open(driver_version, 0, &(Error){0});
    write_missing(
        "NVRTC", error->message,
        serves_other_gpus ? "nothing is measured" : "nothing is measured, and no .cu opens", cure);
}

static void check_compilers(const Hardware *gpu) {
    /* pip's --target replaces the whole folder, so each cure names every wheel. */
    static const char *const wheels[] = {"cuda-nvrtc", "cuda-runtime", "cuda-cccl",
                                         "cuda-crt",   "cuda-cupti",   NULL};
    int driver_version = gpu->driver_version ? gpu->driver_version : NEWEST_CUDA;
    int arch = gpu->arch >= OLDEST_MEASURED_ARCH ? gpu->arch : 0;
    Phrase cure = wheel_cure(nvrtc_newest_major(driver_version, arch), wheels);
    Error error;
    if (!nvrtc_open(driver_version, arch, &error)) {
        write_missing_nvrtc(&error, driver_version, cure.text);
        return;
    }
    write_found("NVRTC", library_loaded_path("libnvrtc.so").text);
    HeaderFolders headers = nvrtc_header_folders();
    if (headers.count > 0)
        write_found("Headers", headers.paths[0].text);
    else
        write_missing("Headers", NULL,
                      "kernels that use half types, cooperative groups or CUB do not open",
                      cure.text);
}

static bool check_counters(Options *options, Gpu *gpu, Error *error) {
    options->report.counters = true;
    Report *report = new_report(options, error);
    bool done = report && complete_report(report, gpu, error);
    const Measurement *measured = done ? &report->measurement : NULL;
    if (measured && measured->state != MEASURE_TIMED)
        write_missing("Measuring", measured->error.message, "nothing is measured", NULL);
    else if (measured && measured->counters_state == COUNTERS_READ)
        write_found("Counters", "readable");
    else if (measured)
        write_missing(
            "Counters", measured->no_counters.message,
            "the traffic to L2 and DRAM is predicted, not counted; times are still measured", NULL);
    report_free(report);
    return done;
}

bool command_doctor(Options *options, Error *error) {
    Gpu *gpu = gpu_start(options->gpu);
    if (!gpu)
        return error_no_memory(error);
    bool is_ready = check_gpu(gpu, &options->hardware);
    check_compilers(&options->hardware);
    if (!is_ready)
        write_found("Counters", "not tried, since nothing can be measured");
    bool done = !is_ready || check_counters(options, gpu, error);
    gpu_stop(gpu);
    return done;
}

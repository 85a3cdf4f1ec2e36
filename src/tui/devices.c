/* Moving to another of the machine's GPUs. */
#include "explorer.h"

static void forget_comparisons(Explorer *explorer) {
    fixes_close(explorer);
    explorer_drop_sweep(explorer);
    explorer_drop_pin(explorer);
}

void explorer_next_device(Explorer *explorer, int unused) {
    (void)unused;
    int count = gpu_device_count(explorer->gpu);
    if (count < 2 || explorer->options.report.recording) {
        explorer_notify(explorer, "No other GPU is visible.");
        return;
    }
    explorer_pause(explorer);
    forget_comparisons(explorer);
    Hardware old = explorer->hardware;
    explorer->hardware = explorer->options.hardware;
    if (!explorer_choose(explorer, &explorer->report->setting)) {
        explorer->hardware = old;
        return;
    }
    explorer->recent_count = 0;
    explorer->has_no_gpu = false;
    int device = explorer->options.device = (explorer->options.device + 1) % count;
    gpu_switch(explorer->gpu, device);
    explorer_notify(explorer, "Now on GPU %d (of 0 to %d). Earlier figures are cleared.", device,
                    count - 1);
}

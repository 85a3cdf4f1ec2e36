/* Canvases for documents. The caller frees each; without memory one has no cells. */
#pragma once

#include "parts.h"

typedef enum { SHEET_GRID, SHEET_SLIDE, SHEET_COUNTS, SHEET_WHOLE } SheetKind;

Canvas report_sheet(const Report *report, SheetKind kind);
Canvas sweep_sheet(const Sweep *sweep);

/* "3176 GB/s ±0.1% in 338 us, 94.7% of peak" */
Phrase measurement_sentence(const Report *report);
/* "NVIDIA H100, driver 580 (CUDA 13.0), peak 3352 GB/s" */
Phrase hardware_sentence(const Hardware *hardware);

bool markdown_report(FILE *out, const Report *report, const Report *pinned, const Sweep *sweep,
                     bool ascii, Error *error);
bool markdown_sweep(FILE *out, const Sweep *sweep, Error *error);

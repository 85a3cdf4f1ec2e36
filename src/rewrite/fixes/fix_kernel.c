/* The fixes that can be made safely in a user's own kernel. */
#include "fix.h"

#include "coalex/cuda/kernel_edits.h"

#include <inttypes.h>
#include <stdlib.h>

enum { USUAL_BLOCK = 256 };

static void read_shape(const Setting *setting, FixedChoice which, int64_t shape[3]) {
    shape_unpack(control_value(setting, KNOB_COUNT + (int)which), shape);
}

static void set_shape(Setting *setting, FixedChoice which, const int64_t shape[3]) {
    control_set(setting, KNOB_COUNT + (int)which, shape_pack(shape));
}

/* The launch is pinned, since a guessed one might come out otherwise for the new text. */
static void offer_edit(Proposer *proposer, FixKind kind, Word step, KernelEdit edit, int padding) {
    Setting setting = *proposer_setting(proposer);
    KernelFile *old = setting.kernel;
    char *text = proposer_wants(proposer, kind)
                     ? kernel_edited_text(old, &setting.choices, edit, padding)
                     : NULL;
    KernelFile *file =
        text ? kernel_file_new(text, kernel_file_path(old), kernel_file_flags(old), &(Error){0})
             : NULL;
    free(text);
    if (!file)
        return;
    kernel_file_mark_revised(file, step);
    int64_t block[3], grid[3];
    read_shape(&setting, CHOICE_BLOCK, block);
    read_shape(&setting, CHOICE_GRID, grid);
    set_shape(&setting, CHOICE_BLOCK, block);
    set_shape(&setting, CHOICE_GRID, grid);
    setting.choices = kernel_choices_carry(old, &setting.choices, file);
    setting.kernel = file;
    Fix *fix = proposer_add(proposer, kind, step, &setting, NULL);
    if (!fix) {
        kernel_file_free(file);
        return;
    }
    fix->kernel = file;
    kernel_file_compile(file, &setting.choices, proposer->hardware, &(CompileFailure){0});
}

static void offer_padding(Proposer *proposer, int padding) {
    offer_edit(proposer, FIX_BANKS, word_format("pad the shared rows by %d", padding),
               EDIT_PAD_TILES, padding);
}

static void offer_paddings(Proposer *proposer, int thread_rows) {
    int listed = proposer->fixes->count;
    offer_padding(proposer, 1);
    if (proposer->fixes->count == listed) /* no tile can be padded safely */
        return;
    int needed = needed_padding(proposer);
    if (needed > 1)
        offer_padding(proposer, needed);
    if (thread_rows > 1 && thread_rows != needed)
        offer_padding(proposer, thread_rows);
}

/* Only the outputs can tell whether a kernel computes the same under another launch. */
static void offer_launch(Proposer *proposer, FixKind kind, Word step, const int64_t block[3],
                         const int64_t grid[3]) {
    Setting setting = *proposer_setting(proposer);
    set_shape(&setting, CHOICE_BLOCK, block);
    set_shape(&setting, CHOICE_GRID, grid);
    Fix *fix = proposer_add(proposer, kind, step, &setting, NULL);
    if (fix)
        fix->needs_outputs = true;
}

static void offer_blocks(Proposer *proposer, const int64_t block[3], const int64_t grid[3]) {
    static const int64_t shapes[][3] = {
        {64, 1, 1}, {USUAL_BLOCK, 1, 1}, {128, 2, 1}, {32, 8, 1}, {8, 32, 1}};
    bool is_flat = block[1] * grid[1] == 1;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const int64_t *shape = shapes[i];
        int64_t blocks[3];
        bool divides = (shape[1] == 1) == is_flat && shape_pack(shape) != shape_pack(block);
        for (int axis = 0; axis < 3; axis++) {
            blocks[axis] = block[axis] * grid[axis] / shape[axis];
            divides &= blocks[axis] * shape[axis] == block[axis] * grid[axis] &&
                       blocks[axis] <= (axis == 0 ? INT32_MAX : UINT16_MAX);
        }
        Word text = kernel_control_text(proposer_setting(proposer)->kernel, CHOICE_BLOCK,
                                        shape_pack(shape));
        if (divides)
            offer_launch(proposer, FIX_BLOCK, word_format("block %.40s", text.text), shape, blocks);
    }
}

static void offer_more_blocks(Proposer *proposer, const int64_t block[3], const int64_t grid[3]) {
    double threads =
        (double)(block[0] * block[1] * block[2]) * (double)(grid[0] * grid[1] * grid[2]);
    int64_t factor = (int64_t)((double)proposer_resident_threads(proposer) / threads);
    int64_t more[3] = {grid[0] * factor, grid[1], grid[2]};
    if (factor > 1)
        offer_launch(proposer, FIX_GRID,
                     word_format("more blocks: %" PRId64, more[0] * more[1] * more[2]), block,
                     more);
}

static void offer_alignment(Proposer *proposer) {
    Setting setting = *proposer_setting(proposer);
    Controls controls = setting_controls(&setting);
    for (int i = 0; i < controls.count; i++) {
        int control = controls.ids[i];
        if (control >= KNOB_COUNT && control_value(&setting, control) != 0 &&
            kernel_control_is_offset(setting.kernel, &setting.choices, control - KNOB_COUNT))
            control_set(&setting, control, 0);
    }
    proposer_add(proposer, FIX_ALIGN, word_format("align the buffers"), &setting, NULL);
}

void propose_kernel_fixes(Proposer *proposer) {
    int64_t block[3], grid[3];
    read_shape(proposer_setting(proposer), CHOICE_BLOCK, block);
    read_shape(proposer_setting(proposer), CHOICE_GRID, grid);
    if (block[0] == 0)
        return;
    offer_paddings(proposer, rows_in_warp(block));
    const Setting *setting = proposer_setting(proposer);
    if (block[0] == block[1] && block[0] > 1 &&
        !kernel_has_oblong_launch(setting->kernel, &setting->choices))
        offer_edit(proposer, FIX_AXES, word_format("swap the square block's x and y"),
                   EDIT_SWAP_THREADS, 0);
    else if (block[0] > 1 && block[1] > 1)
        offer_edit(proposer, FIX_AXES, word_format("run warps along threadIdx.y"),
                   EDIT_RENUMBER_THREADS, 0);
    offer_edit(proposer, FIX_RESTRICT, word_format("add __restrict__, if no buffers overlap"),
               EDIT_RESTRICT, 0);
    offer_alignment(proposer);
    offer_blocks(proposer, block, grid);
    offer_more_blocks(proposer, block, grid);
}

#include "coalex/program/loan.h"
#include "positions.h"

#include <string.h>

void program_free(Program *program) {
    if (!program)
        return;
    program_recall(program);
    program->ops->free(program);
}

Word site_buffer_name(const Program *program, const Site *site) {
    Phrase names = {0};
    int count = 0;
    for (int i = 0; i < program->buffer_count; i++)
        if (site_reaches(site, i))
            phrase_append(&names, "%s%s", count++ > 0 ? " or " : "", program->buffers[i].name);
    if (strlen(names.text) >= sizeof(Word))
        return word_format("one of %d buffers", count);
    return word_format("%s", names.text);
}

bool program_quote(const Program *program, Error *error) {
    if (program->header)
        snprintf(error->header, sizeof error->header, "%s", program->header);
    return error_quote(error, program->source);
}

void program_block_index(const Program *program, int64_t block, int64_t index[3]) {
    index[0] = block % program->grid[0];
    index[1] = block / program->grid[0] % program->grid[1];
    index[2] = block / program->grid[0] / program->grid[1];
}

int64_t program_block_of_box(const Program *program, const BlockBox *box, int64_t block) {
    if (box_blocks(box) == program->blocks)
        return block;
    int64_t in_launch = 0, scale = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = box->end[axis] - box->first[axis];
        in_launch += scale * (box->first[axis] + block % extent);
        block /= extent;
        scale *= program->grid[axis];
    }
    return in_launch;
}

Cursor *cursor_new(const Program *program) {
    Cursor *cursor = program->ops->cursor_new(program);
    if (cursor)
        *cursor = (Cursor){.program = program};
    return cursor;
}

void cursor_free(Cursor *cursor) {
    if (!cursor)
        return;
    replay_free(cursor->replay);
    cursor->program->ops->cursor_free(cursor);
}

bool program_scatters(const Program *program) {
    for (int site = 0; site < program->site_count; site++)
        if (program->sites[site].scattered)
            return true;
    return false;
}

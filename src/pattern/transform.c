#include "transform.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    Printer printer;
    const Pattern *pattern;
    const Transform *transform;
    FILE *out;
    bool assumed[MAX_NODES]; /* the new text is right only while these keep their values */
} Writer;

bool access_is_live(const Launch *launch, int access) {
    return !ranges_rule_out(launch->pattern, launch->ranges, access);
}

bool loop_is_innermost(const Pattern *pattern, int loop) {
    for (int i = loop + 1; i < pattern->statements[loop].end; i++)
        if (pattern->statements[i].kind == STATEMENT_LOOP)
            return false;
    return true;
}

bool loop_strides_grid(const Launch *launch, int loop) {
    const int *bounds = launch->pattern->nodes[launch->pattern->statements[loop].node].operands;
    double slopes[MAX_NODES];
    launch_slopes(launch, NODE_BLOCK_IDX, 0, slopes);
    return launch_is_fixed(launch, bounds[2]) && slopes[bounds[0]] != 0 &&
           slopes[bounds[0]] * (double)launch->grid[0] == (double)launch->ranges[bounds[2]].least;
}

static void mark(bool *marks, int node) {
    if (node != NONE)
        marks[node] = true;
}

/* Spreads the marks to all that the marked nodes are made of, down to the params. */
static void mark_operands(const Pattern *pattern, bool *marks) {
    for (int i = pattern->node_count - 1; i >= 0; i--) {
        const Node *node = &pattern->nodes[i];
        for (int j = 0; marks[i] && node->kind != NODE_PARAM && j < node->operand_count; j++)
            marks[node->operands[j]] = true;
    }
}

/* Only swapping, unrolling and merging blocks hold whatever the addresses are. */
static bool assumes_addresses(const Pattern *pattern, const Transform *transform) {
    bool assumes = transform->lanes_merged || transform->turns_merged;
    for (const Relayout *move = transform->buffers;
         move < transform->buffers + pattern->buffer_count; move++)
        assumes |= move->shift || move->pitch || move->record;
    return assumes;
}

/* Sizes and unroll counts are written as numbers; idle accesses and steps of 1 are left out. */
static void assume_statements(const Launch *launch, bool *assumed) {
    const Pattern *pattern = launch->pattern;
    for (int i = 0; i < pattern->access_count; i++) {
        const Access *access = &pattern->accesses[i];
        bool idle = !access_is_live(launch, i);
        mark(assumed, access->size);
        mark(assumed, access->align);
        mark(assumed, idle ? access->predicate : NONE);
        for (int level = 0; level < access->depth; level++) {
            const Statement *loop = &pattern->statements[access->loops[level]];
            int step = pattern->nodes[loop->node].operands[2];
            mark(assumed, loop->unroll);
            mark(assumed, idle ? loop->node : NONE);
            if (launch_is_fixed(launch, step) && launch->ranges[step].least == 1)
                mark(assumed, step);
        }
    }
}

/* A grid that is divided must divide evenly, and an axis of 1 is left out. */
static void assume_shapes(const Launch *launch, const Transform *transform, bool *assumed) {
    const Pattern *pattern = launch->pattern;
    bool whole_grid = transform->keeps_block && launch->block[0] != launch->block[1];
    for (int i = 0; i < pattern->node_count; i++) {
        NodeKind kind = pattern->nodes[i].kind;
        whole_grid |= kind == NODE_GRID_DIM && transform->keeps_block;
        whole_grid |= assumed[i] && (kind == NODE_GRID_DIM || kind == NODE_BLOCK_IDX);
    }
    for (int axis = 0; axis < 3; axis++) {
        mark(assumed, pattern->block[axis]);
        if (whole_grid || (axis == 0 ? transform->blocks_merged > 0 : launch->grid[axis] == 1))
            mark(assumed, pattern->grid[axis]);
    }
}

static void find_assumed(const Launch *launch, const Transform *transform, bool *assumed) {
    const Pattern *pattern = launch->pattern;
    for (int i = 0; i < pattern->param_count; i++)
        assumed[pattern->params[i].node] = assumes_addresses(pattern, transform);
    assume_statements(launch, assumed);
    mark_operands(pattern, assumed);
    assume_shapes(launch, transform, assumed);
    mark_operands(pattern, assumed);
}

/* What the old kernel's coordinate is in the new one, or nothing if it stays. */
static Phrase swapped_coordinate(const Launch *launch, const Transform *transform, NodeKind kind,
                                 int axis) {
    const char *global = axis == 0 ? "gy" : "gx";
    if (!transform->keeps_block)
        return phrase_format("%s", coordinate_name(kind, 1 - axis));
    if (kind == NODE_GRID_DIM)
        return phrase_format("%" PRId64, launch->grid[axis]);
    if (kind == NODE_BLOCK_DIM)
        return (Phrase){0};
    return phrase_format("(%s%c%" PRId64 ")", global, kind == NODE_THREAD_IDX ? '%' : '/',
                         launch->block[axis]);
}

static Phrase new_coordinate(const Launch *launch, const Transform *transform, NodeKind kind,
                             int axis) {
    int merged = MAX(transform->blocks_merged, transform->lanes_merged);
    if (transform->swaps && axis < 2)
        return swapped_coordinate(launch, transform, kind, axis);
    if (merged == 0 || axis > 0 || kind == NODE_BLOCK_DIM)
        return (Phrase){0};
    if (kind == NODE_GRID_DIM)
        return transform->keeps_grid ? (Phrase){0} : phrase_format("(gridDim.x*%d)", merged);
    if (transform->lanes_merged)
        return phrase_format("(gx*%d%cblockDim.x)", merged, kind == NODE_THREAD_IDX ? '%' : '/');
    return kind == NODE_BLOCK_IDX ? phrase_format("(blockIdx.x*%d + part)", merged) : (Phrase){0};
}

/* gx and gy have shorter new forms than their definitions would give. */
static Phrase new_global(const Transform *transform, const char *name) {
    bool is_x = strcmp(name, "gx") == 0, is_y = strcmp(name, "gy") == 0;
    if (transform->swaps && (is_x || is_y))
        return phrase_format(is_x ? "gy" : "gx");
    if (is_x && transform->lanes_merged)
        return phrase_format("(gx*%d)", transform->lanes_merged);
    if (is_x && transform->blocks_merged)
        return phrase_format("part_gx");
    return (Phrase){0};
}

static void print_transformed(const Printer *printer, int index, int precedence) {
    const Transform *transform = printer->dialect;
    const Pattern *pattern = printer->launch->pattern;
    const Node *node = &pattern->nodes[index];
    bool predefined = node->kind == NODE_LET && pattern->statements[node->value].predefined;
    Phrase text = predefined ? new_global(transform, node_name(pattern, index)) : (Phrase){0};
    if (node->kind >= NODE_THREAD_IDX && node->kind <= NODE_GRID_DIM)
        text = new_coordinate(printer->launch, transform, node->kind, (int)node->value);
    bool moves = transform->swaps || transform->lanes_merged ||
                 (transform->blocks_merged && node->uses & USES_BLOCK);
    if (*text.text)
        fputs(text.text, printer->out);
    else if (predefined && moves && node->uses & USES_POSITION)
        print_transformed(printer, node->operands[0], precedence);
    else
        print_plain(printer, index, precedence);
}

static void write_node(const Writer *writer, const char *before, int node, int precedence) {
    fputs(before, writer->out);
    writer->printer.print(&writer->printer, node, precedence);
}

static void write_param(const Writer *writer, const Param *param) {
    const Launch *launch = writer->printer.launch;
    int64_t value = launch->ranges[param->node].least;
    if (writer->assumed[param->node]) {
        fprintf(writer->out, "let %s = %" PRId64 "   # the rewrite assumes this value\n",
                param->name, value);
        return;
    }
    fprintf(writer->out, "param %s = %" PRId64, param->name, value);
    for (int i = 0; i < param->choice_count; i++)
        if (launch->ranges[param->choices[i]].least != value)
            write_node(writer, ", ", param->choices[i], 0);
    fputc('\n', writer->out);
}

static void write_let(const Writer *writer, const Statement *let, int indent) {
    fprintf(writer->out, "%*slet %s", 2 * indent, "", let->name);
    write_node(writer, " = ", writer->pattern->nodes[let->node].operands[0], 0);
    fputc('\n', writer->out);
}

static bool is_constant_let(const Pattern *pattern, const Statement *statement) {
    return statement->kind == STATEMENT_LET &&
           !(pattern->nodes[statement->node].uses & USES_POSITION);
}

/* Params and the lets that they may build on, in their old order. */
static void write_constants(const Writer *writer) {
    const Pattern *pattern = writer->pattern;
    for (int i = 0; i < pattern->table_count; i++)
        fprintf(writer->out, "table %s = \"%.*s\"\n", pattern->tables[i].name,
                pattern->tables[i].file_length, pattern->text + pattern->tables[i].file_from);
    int param = 0;
    for (int i = 0; i <= pattern->statement_count;
         i = i < pattern->statement_count ? pattern->statements[i].end : i + 1) {
        const Statement *let = i < pattern->statement_count ? &pattern->statements[i] : NULL;
        if (let && (let->predefined || !is_constant_let(pattern, let)))
            continue;
        for (; param < pattern->param_count && (!let || pattern->params[param].node < let->node);
             param++)
            write_param(writer, &pattern->params[param]);
        if (let)
            write_let(writer, let, 0);
    }
}

/* The old launch's extent, in terms of the params where it has any. */
static void write_extent(const Writer *writer, const char *before, NodeKind kind, int axis,
                         int precedence) {
    const Launch *launch = writer->printer.launch;
    int node = (kind == NODE_BLOCK_DIM ? writer->pattern->block : writer->pattern->grid)[axis];
    if (node == NONE)
        fprintf(writer->out, "%s%" PRId64, before,
                (kind == NODE_BLOCK_DIM ? launch->block : launch->grid)[axis]);
    else
        write_node(writer, before, node, precedence);
}

static void write_shapes(const Writer *writer) {
    const Transform *transform = writer->transform;
    const Launch *launch = writer->printer.launch;
    int merged = transform->keeps_grid ? 0 : MAX(transform->blocks_merged, transform->lanes_merged);
    for (int axis = 0; axis < 3 && (axis == 0 || launch->block[1] * launch->block[2] > 1); axis++) {
        bool swaps = transform->swaps && !transform->keeps_block && axis < 2;
        if (axis < 2 || launch->block[2] > 1)
            write_extent(writer, axis ? ", " : "block ", NODE_BLOCK_DIM, swaps ? 1 - axis : axis,
                         0);
    }
    for (int axis = 0; axis < (launch->grid[2] > 1                       ? 3
                               : transform->swaps || launch->grid[1] > 1 ? 2
                                                                         : 1);
         axis++) {
        bool swaps = transform->swaps && axis < 2,
             recuts = swaps && transform->keeps_block && launch->block[0] != launch->block[1];
        write_extent(writer, axis ? ", " : "\ngrid ", NODE_GRID_DIM, swaps ? 1 - axis : axis,
                     recuts || (merged && axis == 0) ? PRECEDENCE_UNARY : 0);
        if (recuts)
            fprintf(writer->out, "*%" PRId64 "/%" PRId64, launch->block[1 - axis],
                    launch->block[axis]);
        if (merged && axis == 0)
            fprintf(writer->out, "/%d", merged);
    }
    if (writer->pattern->cycle != NONE)
        write_node(writer, "\ncycle ", writer->pattern->cycle, 0);
    fputc('\n', writer->out);
}

static void write_clauses(const Writer *writer, const Access *access) {
    if (access->predicate != NONE)
        write_node(writer, " if ", access->predicate, 0);
    if (access->cache != NONE)
        fprintf(writer->out, " cache %s", cache_modes[access->cache].name);
    if (access->prefetch != NONE)
        fprintf(writer->out, " prefetch %d", access->prefetch);
    fputc('\n', writer->out);
}

static void write_head(const Writer *writer, const Access *access, int size, int width,
                       bool by_byte, int indent) {
    bool keeps_type = *access->type && size == writer->printer.launch->ranges[access->size].least;
    fprintf(writer->out, "%*s%s %s %s%s", 2 * indent, "", memory_op_names[access->op],
            keeps_type ? access->type : word_format("bytes(%d, %d)", size, width).text,
            writer->pattern->buffers[access->buffer], by_byte ? "@[" : "[");
}

/* An access to a buffer whose rows or fields have moved. `at` is its old byte address. */
static void write_moved(const Writer *writer, int index, const Relayout *move, int indent) {
    const Access *access = &writer->pattern->accesses[index];
    const AccessForm *form = &writer->printer.launch->forms[index];
    int64_t unit = move->record ? form->width : form->scale;
    fprintf(writer->out, "%*slet at%d = ", 2 * indent, "", index);
    write_node(writer, "", access->index, form->scale != unit ? PRECEDENCE_UNARY : 0);
    if (form->scale != unit)
        fprintf(writer->out, form->scale > unit ? "*%" PRId64 : "/%" PRId64,
                MAX(form->scale / unit, unit / form->scale));
    fputc('\n', writer->out);
    for (int piece = 0; piece < (move->record ? form->pieces : 1); piece++) {
        Word at = piece ? word_format("(at%d + %d)", index, piece) : word_format("at%d", index);
        int64_t period = (move->record ? move->record : move->pitch) / unit;
        write_head(writer, access, move->record ? form->width : form->size, form->width,
                   !move->record && access->byte_address, indent);
        if (move->record)
            fprintf(writer->out, "%s%%%" PRId64 "*%" PRId64 " + %s/%" PRId64 "]", at.text, period,
                    move->records, at.text, period);
        else
            fprintf(writer->out, "%s + %s/%" PRId64 "*%" PRId64 "]", at.text, at.text, period,
                    (move->padded - move->pitch) / unit);
        write_clauses(writer, access);
    }
}

static void write_access(const Writer *writer, int index, int indent) {
    const Transform *transform = writer->transform;
    const Access *access = &writer->pattern->accesses[index];
    const AccessForm *form = &writer->printer.launch->forms[index];
    const Relayout *move = &transform->buffers[access->buffer];
    if (move->record || move->pitch) {
        write_moved(writer, index, move, indent);
        return;
    }
    bool in_innermost =
        access->depth > 0 && loop_is_innermost(writer->pattern, access_loop(access));
    int merged = MAX(MAX(transform->lanes_merged, in_innermost ? transform->turns_merged : 0), 1);
    write_head(writer, access, merged * form->size, merged * form->width,
               access->byte_address || merged > 1, indent);
    bool scales = merged > 1 && form->scale > 1;
    write_node(writer, scales ? word_format("%d*", form->scale).text : "", access->index,
               scales || move->shift ? PRECEDENCE_UNARY : 0);
    fprintf(writer->out, "%s]",
            move->shift
                ? word_format(" + %" PRId64, move->shift / (merged > 1 ? 1 : form->scale)).text
                : "");
    write_clauses(writer, access);
}

static void write_statements(const Writer *writer, int first, int end, int indent);

static void write_loop(const Writer *writer, int index, int indent) {
    const Launch *launch = writer->printer.launch;
    const Statement *loop = &writer->pattern->statements[index];
    const int *bounds = writer->pattern->nodes[loop->node].operands;
    bool innermost = loop_is_innermost(writer->pattern, index);
    int merged = innermost ? MAX(writer->transform->turns_merged, 1) : 1;
    if (writer->transform->keeps_grid && loop_strides_grid(launch, index))
        merged *= writer->transform->lanes_merged;
    int64_t unroll = (loop->unroll == NONE ? 1 : launch->ranges[loop->unroll].least) *
                     (innermost ? MAX(writer->transform->unroll, 1) : 1);
    fprintf(writer->out, "%*sfor %s in ", 2 * indent, "", loop->name);
    write_node(writer, "", bounds[0], 0);
    write_node(writer, "..", bounds[1], 0);
    if (merged > 1 || !launch_is_fixed(launch, bounds[2]) || launch->ranges[bounds[2]].least != 1)
        write_node(writer, merged > 1 ? word_format(" step %d*", merged).text : " step ", bounds[2],
                   merged > 1 ? PRECEDENCE_UNARY : 0);
    fprintf(writer->out, "%s {\n", unroll > 1 ? word_format(" unroll %" PRId64, unroll).text : "");
    write_statements(writer, index + 1, loop->end, indent + 1);
    fprintf(writer->out, "%*s}\n", 2 * indent, "");
}

static bool has_live_access(const Launch *launch, int statement) {
    for (int i = statement; i < launch->pattern->statements[statement].end; i++) {
        const Statement *inner = &launch->pattern->statements[i];
        if (inner->kind == STATEMENT_ACCESS && access_is_live(launch, inner->access))
            return true;
    }
    return false;
}

/* Accesses that the params switch off are left out. */
static void write_statements(const Writer *writer, int first, int end, int indent) {
    const Pattern *pattern = writer->pattern;
    for (int i = first; i < end; i = pattern->statements[i].end) {
        const Statement *statement = &pattern->statements[i];
        bool written = statement->predefined || (first == 0 && is_constant_let(pattern, statement));
        if (statement->kind == STATEMENT_LET && !written)
            write_let(writer, statement, indent);
        else if (statement->kind == STATEMENT_LOOP && has_live_access(writer->printer.launch, i))
            write_loop(writer, i, indent);
        else if (has_live_access(writer->printer.launch, i))
            write_access(writer, statement->access, indent);
    }
}

/* Opens the loop over the old blocks that a new one stands for, and names the old gx if needed. */
static void write_parts(const Writer *writer, int parts) {
    const Pattern *pattern = writer->pattern;
    bool used[MAX_NODES] = {0};
    int gx = NONE;
    for (const Statement *statement = pattern->statements;
         statement < pattern->statements + pattern->statement_count; statement++)
        if (!statement->predefined)
            mark(used, statement->node);
        else if (strcmp(statement->name, "gx") == 0)
            gx = statement->node;
    for (int i = 0; i < pattern->access_count; i++) {
        mark(used, pattern->accesses[i].index);
        mark(used, pattern->accesses[i].predicate);
    }
    mark_operands(pattern, used);
    fprintf(writer->out, "for part in 0..%d unroll %d {\n", parts, parts);
    if (gx != NONE && used[gx]) {
        write_node(writer, "  let part_gx = ", pattern->nodes[gx].operands[0], 0);
        fputc('\n', writer->out);
    }
}

char *transform_text(const Launch *launch, const Transform *transform, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    const Pattern *pattern = launch->pattern;
    Writer writer = {{launch, buffer.out, print_transformed, NULL, transform},
                     pattern,
                     transform,
                     buffer.out,
                     {0}};
    find_assumed(launch, transform, writer.assumed);
    char title[80];
    text_clean_line(title, sizeof title, pattern->title);
    fprintf(buffer.out, "title %s%s%s\n", title, *title ? ": " : "", transform->title.text);
    write_constants(&writer);
    write_shapes(&writer);
    int parts = transform->blocks_merged;
    if (parts)
        write_parts(&writer, parts);
    write_statements(&writer, 0, pattern->statement_count, parts > 0);
    fputs(parts ? "}\n" : "", buffer.out);
    return text_buffer_end(&buffer, error);
}

/* NVRTC takes no PTX, but it copies inline assembly into its own unread. So the module goes in as
 * inline assembly that closes one function and opens another. nvJitLink does take PTX, but as one
 * part of a program: it then merges fewer shared accesses and keeps more arrays in local memory
 * than the driver will. */
#include "cubin.h"

#include "coalex/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *wrapped(const char *ptx, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    fputs("extern \"C\" __global__ void coalex_before() { asm volatile(\"ret; }\\n", buffer.out);
    for (const unsigned char *at = (const unsigned char *)ptx; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            fprintf(buffer.out, "\\%03o", *at);
        else
            fputc(*at, buffer.out);
    }
    fputs("\\n.entry coalex_after() {\"); }", buffer.out);
    return text_buffer_end(&buffer, error);
}

/* "8 bytes stack frame, 4 bytes spill stores, ...\nptxas info : Used 22 registers" */
static void read_log(const char *log, MachineCode *code) {
    const char *entry = strstr(log, "Compiling entry function");
    const char *stores = entry ? strstr(entry, "stack frame, ") : NULL;
    const char *used = entry ? strstr(entry, "Used ") : NULL;
    code->spills = stores && stores[strlen("stack frame, ")] != '0';
    if (used)
        code->registers = (int)strtol(used + strlen("Used "), NULL, 10);
}

/* "Used 10 registers, used 1 barriers, 65536 bytes smem" */
static int64_t static_shared_bytes(const char *log) {
    const char *number = strstr(log, " bytes smem");
    while (number && number > log && isdigit((unsigned char)number[-1]))
        number--;
    return number ? strtoll(number, NULL, 10) : 0;
}

/* Its label is set apart, since a kernel's name may hold the word too. NULL if there is none. */
static const char *first_error(const char *log) {
    static const char *const labels[] = {"error   : ", "error: ", "fatal   : "};
    for (int i = 0; i < COUNT_OF(labels); i++) {
        const char *label = strstr(log, labels[i]);
        if (label)
            return label + strlen(labels[i]);
    }
    return NULL;
}

/* NVRTC's log may have no error for too much shared memory, but only its size. Targets such as
 * sm_90a allow more. */
static bool explain_refusal(const AssemblerInput *input, const char *log, Error *error) {
    int64_t shared = static_shared_bytes(log);
    if (shared > USUAL_SHARED_LIMIT && !input->arch_specific)
        return error_input(error,
                           "the kernel declares %.6g KiB of shared memory, and over %d KiB does "
                           "not compile; more must be dynamic (extern __shared__)",
                           (double)shared / 1024, USUAL_SHARED_LIMIT / 1024);
    const char *line = first_error(log);
    if (!line)
        return error_work(error, "the assembler refused the kernel");
    Phrase reason;
    text_clean_line(reason.text, sizeof reason.text,
                    phrase_format("%.*s", (int)strcspn(line, "\n"), line).text);
    return error_work(error, "the assembler refused the kernel: %.300s", reason.text);
}

bool assemble_entry(const AssemblerInput *input, MachineCode *code, Error *error) {
    *code = (MachineCode){0};
    NvrtcCubin cubin = {0};
    char *source = wrapped(input->ptx, error);
    bool assembled = source && nvrtc_assemble(source, input->entry, input->arch,
                                              input->arch_specific, &cubin, error);
    const char *log = cubin.log ? cubin.log : "";
    if (assembled && cubin.image) {
        read_log(log, code);
        assembled = cubin_read(cubin.image, cubin.size, input->arch, NULL, code, error);
    } else if (assembled) {
        assembled = explain_refusal(input, log, error);
    }
    free(source);
    free(cubin.image);
    free(cubin.log);
    if (!assembled)
        free(code->instructions);
    return assembled;
}

bool read_compiled_entry(const NvrtcCubin *cubin, int arch, const Marks *marks, MachineCode *code,
                         Error *error) {
    *code = (MachineCode){0};
    read_log(cubin->log ? cubin->log : "", code);
    if (cubin_read(cubin->image, cubin->size, arch, marks, code, error))
        return true;
    free(code->instructions);
    return false;
}

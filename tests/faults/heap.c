#include "heap.h"

#include "base/text.h"

#include <link.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name):
 * these are glibc's */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void __libc_free(void *block);

long allocations_to_failure;

static _Thread_local bool is_watching;
static struct { uintptr_t start, bytes; } code[16];
static void *live[1 << 14];
static size_t code_count, live_count;

static int note_code(struct dl_phdr_info *library, size_t size, void *unused) {
    const char *name = strrchr(library->dlpi_name, '/');
    (void)size;
    (void)unused;
    for (size_t i = 0;
         name && strstr(name, "anygpu") && i < library->dlpi_phnum && code_count < COUNT_OF(code);
         i++) {
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
            code[code_count].start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            code[code_count++].bytes = library->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

void heap_watch(void) {
    dl_iterate_phdr(note_code, NULL);
    is_watching = true;
}

size_t heap_live_blocks(void) {
    return live_count;
}

static bool is_ours(const void *caller) {
    for (size_t i = 0; is_watching && i < code_count; i++)
        if ((uintptr_t)caller - code[i].start < code[i].bytes)
            return true;
    return false;
}

static bool fails(const void *caller) {
    return is_ours(caller) && allocations_to_failure > 0 && !--allocations_to_failure;
}

static void *remember(const void *caller, void *block) {
    if (block && is_ours(caller) && live_count < COUNT_OF(live))
        live[live_count++] = block;
    return block;
}

static void forget(const void *block) {
    for (size_t i = is_watching ? live_count : 0; i--;)
        if (live[i] == block)
            live[i] = live[--live_count];
}

#define CALLER __builtin_return_address(0)

void *malloc(size_t bytes) {
    return fails(CALLER) ? NULL : remember(CALLER, __libc_malloc(bytes));
}

void *calloc(size_t count, size_t bytes) {
    return fails(CALLER) ? NULL : remember(CALLER, __libc_calloc(count, bytes));
}

void *realloc(void *block, size_t bytes) {
    if (fails(CALLER))
        return NULL;
    forget(block);
    return remember(CALLER, __libc_realloc(block, bytes));
}

void free(void *block) {
    forget(block);
    __libc_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
 */

/* What the larger examples share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <anygpu/anygpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(ag_status status) {
    if (status) {
        fprintf(stderr, "%s\n", ag_error_message());
        exit(1);
    }
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fprintf(stderr, "out of host memory\n");
        exit(1);
    }
    return memory;
}

/* A command-line number from 1 to `most`, or `otherwise` if there is none. */
static inline uint32_t number_argument(int argc, char **argv, int index, uint32_t otherwise,
                                       uint32_t most, const char *usage) {
    char *end = NULL;
    unsigned long value = index < argc ? strtoul(argv[index], &end, 10) : otherwise;
    if ((end && *end) || value < 1 || value > most) {
        fprintf(stderr, "'%s' is not a number from 1 to %u\nusage: %s %s\n", argv[index], most,
                argv[0], usage);
        exit(2);
    }
    return (uint32_t)value;
}

/* The file to write, which is the first argument. */
static inline const char *output_argument(int argc, char **argv, const char *otherwise,
                                          const char *usage) {
    if (argc > 1 && argv[1][0] == '-') {
        fprintf(stderr, "usage: %s %s\n", argv[0], usage);
        exit(2);
    }
    return argc > 1 ? argv[1] : otherwise;
}

/* Opens the device that the environment chooses, and says which it is. */
static inline ag_context open_device(void) {
    ag_context context;
    const ag_device_info *device;
    check(ag_context_create(NULL, &context));
    check(ag_context_device(context, &device));
    printf("Device: %s (%s)\n", device->name, device->backend);
    return context;
}

/* An event after the default queue's present work. */
static inline ag_event mark(ag_context context) {
    ag_queue queue;
    ag_event event;
    check(ag_context_queue(context, &queue));
    check(ag_event_record(queue, &event));
    return event;
}

#endif

/* An application that uses the test's backend through the bare driver. */
#ifndef TESTS_FOREIGN_H
#define TESTS_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool is_cuda(void);

/* Another context on the device of the test's. It is left not current. */
void *foreign_context(void);

void *foreign_queue(void *context, bool is_in_order);
void *foreign_memory(void *context, size_t bytes);

/* Memory that starts further on: a pointer, or a sub-buffer. */
void *foreign_part(void *memory, size_t offset, size_t bytes);

/* These block. */
void foreign_write(void *context, void *queue, void *memory, uint64_t offset, const void *data,
                   size_t bytes);
void foreign_read(void *context, void *queue, void *memory, uint64_t offset, void *data,
                  size_t bytes);

void foreign_await(void *context, void *queue, void *event);

/* Uses a kernel of two buffers. On CUDA it asks for an attribute. On OpenCL it
 * sets the last argument, their hidden offsets, to zeros. */
void foreign_tune(void *context, void *kernel);

/* Each fails the test if the object is gone already. */
void foreign_free(void *context, void *memory);
void foreign_end_queue(void *context, void *queue);

#endif

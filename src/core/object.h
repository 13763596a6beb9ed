/* Handles, and the lifetime of the objects behind them.
 *
 * A handle's own bits name its context's lock, so the lock can be taken before anything that
 * another thread might free is touched. With the lock held, a live handle's object stays alive.
 * A call that blocks takes a reference and lets go of the lock. */
#ifndef CORE_OBJECT_H
#define CORE_OBJECT_H

#include "core/error.h"

#include <stdatomic.h>

typedef enum Kind {
    KIND_CONTEXT = 1,
    KIND_QUEUE,
    KIND_EVENT,
    KIND_BUFFER,
    KIND_PINNED,
    KIND_PROGRAM,
    KIND_KERNEL,
    KIND_COUNT,
} Kind;

typedef struct Context Context;

/* The first member of everything that has a handle. */
typedef struct Object {
    uint64_t id;
    atomic_uint references; /* the handle counts as one */
    Context *context;       /* holds a reference, unless it is this object */
    void (*finalize)(struct Object *object);
    struct Object *next, **link; /* among the context's live objects of this kind */
} Object;

/* Starts an object with one reference. A null context makes the object a context itself. */
void object_init(Object *object, Context *context, void (*finalize)(Object *object));

/* Gives the object a handle, which takes over the first reference. On failure it is released. */
ag_status object_publish(Object *object, Kind kind, uint64_t *id);

/* Stores a new reference in the object pointer at `out`. Fails on a lost context. */
ag_status object_acquire(uint64_t id, Kind kind, void *out);

/* The same for a child of `context`, and a lost context is no failure. Null means any context. */
ag_status object_acquire_from(const Context *context, uint64_t id, Kind kind, void *out);

/* Acquires the context's object of a kind with the lowest id above `after`, or gives null. */
ag_status object_acquire_next(Context *context, Kind kind, uint64_t after, void *out);

void object_retain(void *object);

/* Null does nothing. Must not be called with a lock held. */
void object_release(void *object);

/* Ends a handle; a context's ends its children's too. Zero does nothing. */
ag_status object_destroy(uint64_t id, Kind kind);

/* Fails only in a forked child. */
ag_status handle_lock(uint64_t id);
void handle_unlock(uint64_t id);

/* object_acquire_from without the reference. The caller holds the lock of `context` or, if that is
 * null, of `id`. */
ag_status object_peek(const Context *context, uint64_t id, Kind kind, void *out);

/* Notes the library's first use, or fails in a child that was forked after it. */
ag_status process_check(void);

#endif

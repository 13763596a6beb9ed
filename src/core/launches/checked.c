#include "core/launches/checked.h"

#include "core/commands/command.h"
#include "core/handles/log.h"
#include "core/launches/subscripts.h"

#include <stdlib.h>

/* The bytes on one side of a reach: a guard zone, a slice's neighbours, or some of each. */
typedef struct Zone {
    const Reach *reach;
    int64_t start, end;
    unsigned char *before, *after; /* the launch */
} Zone;

typedef struct Check {
    Kernel *kernel;
    Queue *queue;
    const Reach *of_args;
    Reach *reaches;
    SubscriptRecord *records; /* null unless the kernel tests its subscripts */
    Zone *zones;              /* then the copies of their bytes */
    size_t count;
} Check;

static ag_status lay_out_zones(Check *check) {
    uint64_t bytes = 0;
    size_t count = 0;
    for (const Reach *reach = check->reaches; reach->root; reach++, count += 2)
        bytes += 4 * reach->root->guard_bytes;
    check->zones = malloc((count + 1) * sizeof(Zone) + bytes);
    if (!check->zones)
        return FAIL_MEMORY();
    unsigned char *room = (unsigned char *)(check->zones + count);
    Zone *next = check->zones;
    for (const Reach *reach = check->reaches; reach->root; reach++) {
        int64_t width = (int64_t)reach->root->guard_bytes;
        const int64_t starts[] = {reach->end, reach->start - width};
        for (size_t side = 0; side < 2; side++, room += 2 * width)
            *next++ = (Zone){reach, starts[side], starts[side] + width, room, room + width};
    }
    check->count = (size_t)(next - check->zones);
    return AG_OK;
}

static ag_plugin_side in_root(const Zone *zone, int64_t position) {
    return (ag_plugin_side){place_after(zone->reach->root->place, (uint64_t)position)};
}

/* ---- Before the launch ---------------------------------------------------------------------- */

/* A stray write shows only if it changes a byte. So each word, as a float of any width, is an
 * ordinary negative number: NaN would survive `+=`, and a positive one `fabs`. And the words differ
 * from their neighbours and from another argument's, which a kernel may be copying. */
static unsigned char pattern_at(int64_t position, size_t number) {
    uint32_t varied = (((uint32_t)position * 2654435761U >> 26) + 7 * (uint32_t)number) % 64;
    uint32_t place = (uint32_t)position % 4;
    return (unsigned char)(place == 3 ? 0xbf : (place == 2 ? 0xb0 : 0x90) + varied);
}

/* Fills the part of the zone that holds no data. Beside a pointer to const that is with poison,
 * so that a stray read shows in the results. */
static ag_status paint(const Check *check, const Zone *zone) {
    const Reach *reach = zone->reach;
    int64_t used = (int64_t)buffer_used_bytes(reach->root);
    bool is_in_front = zone->start < reach->start;
    int64_t start = is_in_front || zone->start > used ? zone->start : used;
    int64_t end = is_in_front ? 0 : zone->end;
    if (start >= end)
        return AG_OK;
    for (int64_t at = start; at < end; at++)
        zone->after[at - start] =
            reach->is_const ? POISON_BYTE : pattern_at(at, (size_t)(reach - check->reaches));
    ag_plugin_command write = copy_command(
        in_root(zone, start), (ag_plugin_side){.host = zone->after}, (uint64_t)(end - start));
    return command_run(check->queue, &write, false);
}

/* Pointers to const come first, so that the pattern wins where a root is also written. */
static ag_status paint_zones(const Check *check) {
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < check->count; i++)
            if (check->zones[i].reach->is_const == (pass == 0))
                TRY(paint(check, &check->zones[i]));
    return AG_OK;
}

static ag_status read_zones(const Check *check, bool is_after) {
    for (const Zone *zone = check->zones; zone < check->zones + check->count; zone++) {
        ag_plugin_command read =
            copy_command((ag_plugin_side){.host = is_after ? zone->after : zone->before},
                         in_root(zone, zone->start), (uint64_t)(zone->end - zone->start));
        TRY(command_run(check->queue, &read, false));
    }
    return AG_OK;
}

static ag_status copy_records(const Check *check, bool is_after) {
    const Buffer *buffer = check->kernel->program->records;
    if (!check->records)
        return AG_OK;
    const ag_plugin_side ends[] = {{buffer->place}, {.host = check->records}};
    ag_plugin_command copy = copy_command(ends[is_after], ends[!is_after], buffer_bytes(buffer));
    return command_run(check->queue, &copy, false);
}

/* Another queue's copies may be writing beside a slice. */
static ag_status wait_for_queues(Context *context) {
    for (const Object *queue = context->owner.live[KIND_QUEUE]; queue; queue = queue->next)
        TRY(context->plugin->queue_wait(queue_native((Queue *)queue)));
    context->waits++;
    return AG_OK;
}

/* ---- After it ------------------------------------------------------------------------------- */

typedef struct Damage {
    const Reach *reach; /* null if there is none */
    int64_t first, last;
} Damage;

static Damage damage_in(const Check *check, const Zone *zone) {
    Damage damage = {0};
    if (memcmp(zone->before, zone->after, (size_t)(zone->end - zone->start)) == 0)
        return damage;
    for (int64_t at = zone->start; at < zone->end; at++)
        if (zone->before[at - zone->start] != zone->after[at - zone->start] &&
            !reaches_cover(check->reaches, zone->reach->root, at))
            damage = (Damage){zone->reach, damage.reach ? damage.first : at, at};
    return damage;
}

static int64_t distance_of(Damage damage) {
    return damage.first < damage.reach->start ? damage.reach->start - 1 - damage.last
                                              : damage.first - damage.reach->end;
}

/* Several pointers into one root may see the same damage. The likelier cause can write, is nearer
 * to it, and leads nearer to it. */
static bool is_likelier(Damage a, Damage b) {
    if (a.reach->is_const != b.reach->is_const)
        return b.reach->is_const;
    if (a.reach->root != b.reach->root || a.reach->is_followed)
        return false;
    return distance_of(a) != distance_of(b)
               ? distance_of(a) < distance_of(b)
               : llabs(a.first - a.reach->origin) < llabs(b.first - b.reach->origin);
}

static ag_status examine_zones(const Check *check) {
    Damage blamed = {0};
    for (size_t i = 0; i < check->count; i++) {
        Damage damage = damage_in(check, &check->zones[i]);
        if (damage.reach && (!blamed.reach || is_likelier(damage, blamed)))
            blamed = damage;
    }
    if (!blamed.reach)
        return AG_OK;
    int64_t first = reach_element(blamed.reach, blamed.first);
    int64_t last = reach_element(blamed.reach, blamed.last);
    return reach_refuse(check->kernel, blamed.reach,
                        blamed.first < blamed.reach->start ? (Stray){last, first}
                                                           : (Stray){first, last});
}

/* Writes come before reads. A subscript knows more than a zone, which shows its stand-in too. */
static ag_status examine(const Check *check) {
    if (!check->records)
        return examine_zones(check);
    TRY(subscripts_examine(check->kernel, check->of_args, check->records, ACCESS_WRITTEN));
    TRY(subscripts_examine(check->kernel, check->of_args, check->records, ACCESS_USED));
    TRY(examine_zones(check));
    return subscripts_examine(check->kernel, check->of_args, check->records, ACCESS_READ);
}

/* ---- The launch ----------------------------------------------------------------------------- */

static ag_status prepare(Check *check) {
    const Kernel *kernel = check->kernel;
    TRY(reaches_of_run(kernel, check->of_args, &check->reaches));
    TRY(lay_out_zones(check));
    if (!kernel->traits.tests_subscripts)
        return AG_OK;
    check->records = malloc(buffer_bytes(kernel->program->records));
    if (!check->records)
        return FAIL_MEMORY();
    subscripts_bound(kernel, check->of_args, check->records);
    return AG_OK;
}

static ag_status queue_all(const Check *check, Submitter submit, const void *launch) {
    Kernel *kernel = check->kernel;
    Context *context = kernel->object.context;
    TRY(wait_for_queues(context));
    TRY(paint_zones(check));
    TRY(read_zones(check, false));
    TRY(copy_records(check, false));
    /* Where a fault ends the process, this line is the last. */
    log_line(LOG_INFO, "launching %s", kernel->info.name);
    kernel->launched_after = context->waits + 1;
    TRY(submit(check->queue, launch));
    TRY(copy_records(check, true));
    return read_zones(check, true);
}

ag_status checked_run(Kernel *kernel, const Reach *of_args, Queue *queue, Submitter submit,
                      const void *launch) {
    Context *context = kernel->object.context;
    Check check = {kernel, queue, of_args};
    ag_status status = prepare(&check);
    if (!status) {
        status = queue_all(&check, submit, launch);
        /* Even after a failure, since queued copies borrow the check's memory. */
        ag_status waited = context->plugin->queue_wait(queue_native(queue));
        status = waited ? waited : status;
    }
    if (!status) {
        context->waits++;
        status = examine(&check);
    }
    free(check.records);
    free(check.zones);
    free(check.reaches);
    return status;
}

/* Creates and destroys contexts. That touches every other part of the core, so it is at the top. */
#include "core/lifecycle/context.h"

#include "core/bundles/cargo.h"
#include "core/commands/staging.h"
#include "core/devices/backend.h"
#include "core/handles/log.h"
#include "core/memory/slab.h"
#include "core/memory/stock.h"
#include "core/programs/kernel.h"
#include "core/queues/trace.h"

#include <stdlib.h>

static void finalize_context(Object *object) {
    Context *context = (Context *)object;
    for (Range *built; (built = context->algorithms); free(built))
        ranges_remove(&context->algorithms, built);
    free(context->boards);
    gathering_free_refusal(&context->gathering);
    staging_destroy(context);
    stock_destroy(context);
    pool_destroy(context);
    slabs_destroy(context);
    context->plugin->context_destroy(context->native);
    context_free_fault(context);
    cargo_free(context->cargo);
    free(context);
}

/* An unset variable leaves `is_on` as it is. */
static ag_status read_switch(const char *name, bool *is_on) {
    const char *text = os_env(name);
    *is_on = text ? equal(text, "1") : *is_on;
    return !text || *is_on || equal(text, "0")
               ? AG_OK
               : FAIL(AG_ERROR_INVALID, "%s is '%s', which is neither 0 nor 1", name, text);
}

static ag_status configure(const ag_context_desc *desc, Context *context, bool is_adopted) {
    log_line(LOG_INFO, "opening %s:%u, %s", context->device->backend, context->device->index,
             context->device->name);
    TRY(pool_configure(context));
    TRY(staging_configure(context, desc->copy_threads));
    bool may_gather = true;
    TRY(read_switch("ANYGPU_BATCH", &may_gather));
    TRY(gathering_configure(&context->gathering, context->plugin, desc->batch));
    TRY(trace_open_context(context));
    if (is_adopted)
        gathering_expose(&context->gathering);
    /* A trace and the checked mode each go to the driver at every command. */
    if (!may_gather || context->trace_number || context->is_checked)
        gathering_stop(&context->gathering);
    return AG_OK;
}

static ag_status create_native(Context *context) {
    const ag_plugin *plugin = context->plugin;
    os_signals_guard();
    return plugin_reclaim_signals(plugin,
                                  plugin->context_create(context->device->index, &context->native));
}

/* If the bundle is why a card that lacks a compiler was passed over, the message says so too. */
static ag_status fail_without_device(ag_status status, const Context *context) {
    const Backend *backend;
    for (size_t i = 0; status == AG_ERROR_NO_DEVICE && context->cargo && (backend = backend_at(i));
         i++) {
        backend = backend_started(backend->plugin->name);
        const Backend *twin = backend ? backend->without_compiler : NULL;
        if (!twin || cargo_covers(context->cargo, twin->plugin, twin->devices[0]))
            continue;
        Text why = {0};
        text_printf(&why, "%s\n  ", ag_error_message());
        explain_cover(&context->cargo->bundle, twin->plugin, twin->devices[0], &why);
        error_take(status, &why);
    }
    return status;
}

static ag_status open_device(const ag_context_desc *desc, Context *context) {
    Backend *backend = NULL;
    Cover cover = {cargo_covers, context->cargo};
    TRY(fail_without_device(device_select(desc, cover, &backend, &context->device), context));
    context->plugin = backend->plugin;
    TRY(configure(desc, context, false));
    ag_status status = create_native(context);
    return pool_relieves(context, status) ? create_native(context) : status;
}

static ag_status open_native(const ag_context_desc *desc, void *native, void *native_queue,
                             Context *context) {
    if (!desc->backend || desc->device || desc->target)
        return FAIL(
            AG_ERROR_INVALID,
            "to adopt a context, the descriptor must name its backend, and no device or target");
    Backend *backend = NULL;
    TRY(backend_find(desc->backend, NULL, &backend));
    TRY(plugin_check_shares(backend->plugin));
    backend = backend_under(backend, (Cover){cargo_covers, context->cargo});
    TRY(fail_without_device(backend_require_devices(backend), context));
    uint32_t index = 0;
    context->plugin = backend->plugin;
    TRY(context->plugin->context_adopt(native, native_queue, &index, &context->native));
    context->device = backend->devices[index];
    ag_status status = configure(desc, context, true);
    if (status)
        context->plugin->context_destroy(context->native);
    return status;
}

static ag_status open_target(const char *target, Context *context) {
    TRY(backends_require());
    Text why = {0};
    text_printf(&why, "no backend builds for the target '%s'", target);
    const Backend *backend;
    ag_status status = AG_ERROR_NO_DEVICE;
    for (size_t i = 0; status == AG_ERROR_NO_DEVICE && (backend = backend_at(i)); i++) {
        context->plugin = backend->plugin;
        if (!context->plugin->target_create)
            continue;
        status = context->plugin->target_create(target, &context->device, &context->native);
        if (status)
            text_printf(&why, "\n  %s: %s", context->plugin->name, ag_error_message());
    }
    error_take(status, &why);
    return status;
}

static ag_status open_any(const ag_context_desc *desc, void *native, void *native_queue,
                          Context *context) {
    TRY(read_switch("ANYGPU_CHECK", &context->is_checked));
    TRY(read_switch("ANYGPU_LINE_INFO", &context->keeps_lines));
    if (desc->bundle)
        TRY(cargo_open(desc->bundle, &context->cargo));
    return native         ? open_native(desc, native, native_queue, context)
           : desc->target ? open_target(desc->target, context)
                          : open_device(desc, context);
}

/* Gives an opened context its handle and, if it runs kernels, its default queue. */
static ag_status publish(Context *fresh, bool runs, void *native_queue, ag_context *context) {
    ag_context handle;
    fresh->target = target_of(fresh->plugin, fresh->device);
    fresh->gathering.context = fresh->native;
    fresh->add_suspects = add_recent_kernels;
    object_init(&fresh->owner.object, NULL, finalize_context);
    TRY(object_publish(&fresh->owner.object, KIND_CONTEXT, &handle.id));
    ag_status status =
        runs ? queue_create(fresh, native_queue ? &native_queue : NULL, &fresh->default_queue)
             : AG_OK;
    process_watch_exit();
    fresh->default_object = (Queue *)fresh->owner.live[KIND_QUEUE];
    if (status)
        object_destroy(handle.id, KIND_CONTEXT);
    else
        *context = handle;
    return status;
}

/* `native` is null unless the context is adopted. */
static ag_status create(const ag_context_desc *desc, void *native, void *native_queue,
                        ag_context *context) {
    ag_context_desc wanted;
    TRY(process_check());
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_context_desc));
    Context *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY();
    ag_status status = open_any(&wanted, native, native_queue, fresh);
    if (status) {
        cargo_free(fresh->cargo);
        free(fresh);
        return status;
    }
    if (fresh->cargo)
        cargo_settle(fresh);
    return publish(fresh, !wanted.target, native_queue, context);
}

ag_status context_create_plain(const ag_plugin *plugin, ag_plugin_context *native,
                               const ag_device_info *device, Cargo *cargo, ag_context *context) {
    Context *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        cargo_free(cargo);
        return FAIL_MEMORY();
    }
    *fresh = (Context){.plugin = plugin, native, device, .copy_threads = 1, .cargo = cargo};
    return publish(fresh, true, NULL, context);
}

ag_status ag_context_create(const ag_context_desc *desc, ag_context *context) {
    REQUIRE(context);
    *context = (ag_context){0};
    return create(desc, NULL, NULL, context);
}

ag_status ag_context_adopt(const ag_context_desc *desc, void *native, void *native_queue,
                           ag_context *context) {
    REQUIRE(context);
    *context = (ag_context){0};
    REQUIRE(native);
    return create(desc, native, native_queue, context);
}

ag_status ag_context_destroy(ag_context context) {
    if (context.id && !process_is_exiting())
        ag_context_wait(context); /* A fault doesn't keep a context from being destroyed. */
    return object_destroy(context.id, KIND_CONTEXT);
}

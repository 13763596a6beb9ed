#include "core/memory/stock.h"

#include "core/memory/image_desc.h"
#include "lang/images.h"

#include <stdlib.h>

typedef struct Blank {
    ag_image_info info;
    ag_plugin_image *native;
    uint64_t handle;
} Blank;

typedef struct Stock {
    uint64_t samplers[SAMPLER_COUNT];
    Blank blanks[AG_IMAGE_1D_BUFFER + 1];
    ag_plugin_memory *memory; /* under the blank that needs a buffer */
} Stock;

static ag_status open_stock(Context *context) {
    if (!context->default_queue.id)
        return fail_no_device(context);
    if (!context->stock)
        TRY(context_check_has_images(context));
    context->stock = context->stock ? context->stock : calloc(1, sizeof(Stock));
    return context->stock ? AG_OK : FAIL_MEMORY();
}

ag_status stock_sampler(Context *context, ag_sampler sampler, uint64_t *handle) {
    TRY(open_stock(context));
    uint64_t *kept = &context->stock->samplers[sampler_index(sampler)];
    if (!*kept)
        TRY(context->plugin->sampler_create(context->native, NULL, sampler, kept));
    *handle = *kept;
    return AG_OK;
}

static ag_status make_blank(Context *context, ag_image_shape shape, Blank *blank) {
    enum { BUFFER_BYTES = 16 };
    Stock *stock = context->stock;
    /* OpenCL 1.2 wants a depth of 2 or more. */
    blank->info = (ag_image_info){sizeof blank->info,
                                  shape,
                                  AG_VECTOR(AG_U8, 4),
                                  {3, {1, 1, shape == AG_IMAGE_3D ? 2 : 1}},
                                  true};
    ag_plugin_image_desc desc = image_plugin_desc(&blank->info);
    if (shape == AG_IMAGE_1D_BUFFER) {
        if (!stock->memory)
            TRY(context->plugin->memory_create(context->native, BUFFER_BYTES, false, &stock->memory,
                                               &(uint64_t){0}));
        desc.place.memory = stock->memory;
    }
    return context->plugin->image_create(context->native, &desc, &blank->native, &blank->handle);
}

ag_status stock_blank(Context *context, ag_image_shape shape, uint64_t *handle) {
    TRY(open_stock(context));
    Blank *blank = &context->stock->blanks[shape];
    if (!blank->native)
        TRY(make_blank(context, shape, blank));
    *handle = blank->handle;
    return AG_OK;
}

void stock_destroy(Context *context) {
    Stock *stock = context->stock;
    if (!stock)
        return;
    for (size_t i = 0; i < COUNT_OF(stock->blanks); i++)
        if (stock->blanks[i].native)
            context->plugin->image_destroy(stock->blanks[i].native);
    if (stock->memory)
        context->plugin->memory_destroy(stock->memory);
    free(stock);
}

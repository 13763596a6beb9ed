/* anygpu devices, and the lists of them that other commands go through. */
#include "base/os.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

const char *device_type_name(const ag_device_info *device) {
    return device->type == AG_DEVICE_GPU ? "gpu" : "cpu";
}

static void add_hardware_json(const ag_device_info *d, Text *out) {
    text_add(out, ", \"architecture\": ");
    text_add_json(out, d->architecture ? d->architecture : "");
    text_printf(out,
                ", \"clock_hertz\": %" PRIu64 ", \"cache_bytes\": %" PRIu64
                ", \"max_constant_bytes\": %" PRIu64,
                d->clock_hertz, d->cache_bytes, d->max_constant_bytes);
}

static void add_json(const ag_device_info *d, Text *out) {
    const char *const strings[][2] = {{"name", d->name},
                                      {"vendor", d->vendor},
                                      {"type", device_type_name(d)},
                                      {"driver", d->driver},
                                      {"pci_address", d->pci_address}};
    text_add(out, out->length ? ",\n  {\"backend\": " : "\n  {\"backend\": ");
    text_add_json(out, d->backend);
    text_printf(out, ", \"index\": %" PRIu32, d->index);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        text_printf(out, ", \"%s\": ", strings[i][0]);
        text_add_json(out, strings[i][1]);
    }
    text_printf(out,
                ", \"memory_bytes\": %" PRIu64 ", \"compute_units\": %" PRIu32
                ", \"sub_group_width\": %" PRIu32 ", \"max_group_items\": %" PRIu64
                ", \"max_local_bytes\": %" PRIu64 ", \"fp64\": %s, \"images\": %s",
                d->memory_bytes, d->compute_units, d->sub_group_width, d->max_group_items,
                d->max_local_bytes, d->has_fp64 ? "true" : "false",
                d->struct_size > offsetof(ag_device_info, max_image_2d) && d->max_image_2d[0]
                    ? "true"
                    : "false");
    if (d->struct_size > offsetof(ag_device_info, max_constant_bytes))
        add_hardware_json(d, out);
    text_add(out, "}");
}

static void add_row(const ag_device_info *d, Text *out) {
    int padding = 8 - (int)strlen(d->backend);
    text_printf(out, "%s:%-*" PRIu32 " %s  %s (%s), %.1f GiB, %" PRIu32 " compute units\n",
                d->backend, padding > 0 ? padding : 0, d->index, device_type_name(d), d->name,
                d->vendor, (double)d->memory_bytes / (1 << 30), d->compute_units);
}

static void list_backend(const char *backend, Devices *all, Text *reasons) {
    const ag_device_info *const *devices;
    size_t count;
    ag_status status = ag_backend_devices(backend, &devices, &count);
    if (status == AG_ERROR_NO_DEVICE)
        text_printf(reasons, "\n  %s", ag_error_message());
    else
        check(status);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&memory, *all, devices[i]);
}

static Devices list_backends(Text *reasons) {
    Devices all = {0};
    const char *forced = os_env("ANYGPU_BACKEND");
    if (forced || !ag_backend_name(0))
        list_backend(forced ? forced : "", &all, reasons);
    for (size_t i = 0; !forced && ag_backend_name(i); i++)
        list_backend(ag_backend_name(i), &all, reasons);
    return all;
}

static void give_reasons(Devices devices, const Text *reasons) {
    if (!devices.count)
        fail("no usable device%s", text_string(reasons));
    fflush(stdout);
    if (reasons->length)
        fprintf(stderr, "Backends with no device:%s\n", reasons->data);
}

Devices all_devices(void) {
    Text reasons = {.arena = &memory};
    Devices devices = list_backends(&reasons);
    give_reasons(devices, &reasons);
    return devices;
}

Devices chosen_device(void) {
    ag_context context;
    const ag_device_info *chosen;
    const ag_device_info *const *listed;
    Devices devices = {0};
    check(ag_context_create(NULL, &context));
    check(ag_context_device(context, &chosen));
    check(ag_backend_devices(chosen->backend, &listed, &(size_t){0}));
    LIST_PUSH(&memory, devices, listed[chosen->index]);
    check(ag_context_destroy(context));
    return devices;
}

ag_status open_listed_device(const ag_device_info *device, ag_context *context) {
    return ag_context_create(AG_CONTEXT(.backend = device->backend,
                                        .device = arena_printf(&memory, "%" PRIu32, device->index)),
                             context);
}

void command_devices(const Options *options) {
    Text out = {.arena = &memory};
    Text reasons = {.arena = &memory};
    Devices devices = list_backends(&reasons);
    for (size_t i = 0; i < devices.count; i++)
        (options->json ? add_json : add_row)(devices.items[i], &out);
    printf(!options->json ? "%s" : out.length ? "[%s\n]\n" : "[%s]\n", text_string(&out));
    give_reasons(devices, &reasons);
}

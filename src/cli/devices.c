/* anygpu devices */
#include "base/os.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

static const char *type_name(const ag_device_info *device) {
    return device->type == AG_DEVICE_GPU ? "gpu" : "cpu";
}

static void add_json(const ag_device_info *d, Text *out) {
    const char *const strings[][2] = {{"name", d->name},
                                      {"vendor", d->vendor},
                                      {"type", type_name(d)},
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
                ", \"max_local_bytes\": %" PRIu64 ", \"fp64\": %s}",
                d->memory_bytes, d->compute_units, d->sub_group_width, d->max_group_items,
                d->max_local_bytes, d->has_fp64 ? "true" : "false");
}

static void add_row(const ag_device_info *d, Text *out) {
    int padding = 8 - (int)strlen(d->backend);
    text_printf(out, "%s:%-*" PRIu32 " %s  %s (%s), %.1f GiB, %" PRIu32 " compute units\n",
                d->backend, padding > 0 ? padding : 0, d->index, type_name(d), d->name, d->vendor,
                (double)d->memory_bytes / (1 << 30), d->compute_units);
}

static void list_backend(const char *backend, bool json, Text *out, Text *reasons) {
    const ag_device_info *const *devices;
    size_t count;
    ag_status status = ag_backend_devices(backend, &devices, &count);
    if (status == AG_ERROR_NO_DEVICE)
        text_printf(reasons, "\n  %s", ag_error_message());
    else
        check(status);
    for (size_t i = 0; i < count; i++)
        (json ? add_json : add_row)(devices[i], out);
}

void command_devices(const Options *options) {
    Text out = {.arena = &memory};
    Text reasons = {.arena = &memory};
    const char *forced = os_env("ANYGPU_BACKEND");
    if (forced || !ag_backend_name(0))
        list_backend(forced ? forced : "", options->json, &out, &reasons);
    for (size_t i = 0; !forced && ag_backend_name(i); i++)
        list_backend(ag_backend_name(i), options->json, &out, &reasons);
    printf(!options->json ? "%s" : out.length ? "[%s\n]\n" : "[%s]\n", text_string(&out));
    if (!out.length)
        fail("no usable device%s", text_string(&reasons));
    fflush(stdout);
    if (reasons.length)
        fprintf(stderr, "Backends with no device:%s\n", reasons.data);
}

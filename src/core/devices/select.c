/* Chooses a device. Backends start best first, and only as far as the choice needs. */
#include "base/machine.h"
#include "core/devices/backend.h"
#include "core/handles/error.h"
#include "core/handles/log.h"

#include <stdlib.h>

typedef struct Choice {
    Backend *forced;    /* or null */
    const char *device; /* without a backend's prefix; or null */
    const char *origin; /* of `device`, for messages */
    Cover cover;
} Choice;

static Backend *candidate(const Choice *choice, size_t index) {
    Backend *backend = !choice->forced ? backend_at(index) : index ? NULL : choice->forced;
    return backend ? backend_under(backend, choice->cover) : NULL;
}

static const char *type_name(const ag_device_info *device) {
    return device->type == AG_DEVICE_GPU ? "gpu" : "cpu";
}

/* A simulator stands for a device of either type. */
static bool matches(const Backend *backend, const ag_device_info *device, const char *wanted) {
    if (equal_ignoring_case(wanted, "gpu") || equal_ignoring_case(wanted, "cpu"))
        return equal_ignoring_case(wanted, type_name(device)) || plugin_is_imposed(backend->plugin);
    return contains_ignoring_case(device->name, wanted) ||
           contains_ignoring_case(device->vendor, wanted);
}

static const ag_device_info *first_match(const Choice *choice, const char *wanted,
                                         Backend **owner) {
    for (size_t i = 0; (*owner = candidate(choice, i)); i++)
        for (size_t d = 0; d < (*owner)->device_count; d++)
            if (matches(*owner, (*owner)->devices[d], wanted))
                return (*owner)->devices[d];
    return NULL;
}

static void add_fault(void *why, const ag_finding *finding) {
    if (finding->fix && why)
        text_printf(why, "\n  %s %s; %s", finding->subject, finding->detail, finding->fix);
}

/* Ends `why` with what each backend has, or its reason for having nothing, and with the faults that
 * show without a child process. */
static ag_status fail_listing_devices(const Choice *choice, Text *why) {
    const Backend *backend;
    for (size_t i = 0; (backend = candidate(choice, i)); i++) {
        if (!backend->device_count)
            text_printf(why, "\n  %s: %s", backend->plugin->name, text_string(&backend->reason));
        if (backend->without_compiler && !choice->cover.bundle)
            text_add(why, "\n  A context that is given a bundle needs no compiler.");
        for (size_t d = 0; d < backend->device_count; d++)
            text_printf(why, "\n  %s:%zu is %s (%s)", backend->plugin->name, d,
                        backend->devices[d]->name, type_name(backend->devices[d]));
        if (backend->device_count && backend->plugin->survey)
            backend->plugin->survey(add_fault, why);
    }
    machine_survey("", add_fault, why);
    text_add(why, "\n  'anygpu doctor' tells more.");
    error_take(AG_ERROR_NO_DEVICE, why);
    return AG_ERROR_NO_DEVICE;
}

static ag_status select_default(const Choice *choice, Backend **backend,
                                const ag_device_info **device) {
    *device = first_match(choice, "gpu", backend);
    if (*device)
        return AG_OK;
    *device = first_match(choice, "cpu", backend);
    const char *vendor = *device ? machine_survey("", add_fault, NULL) : NULL;
    if (*device && !vendor)
        return AG_OK;
    Text why = {0};
    if (vendor)
        text_printf(
            &why,
            "this machine has an %s GPU, but it can't be used; set ANYGPU_DEVICE=cpu to run on the CPU instead",
            vendor);
    else
        text_add(&why, "no usable device");
    return fail_listing_devices(choice, &why);
}

static bool parse_index(const char *text, unsigned long *index) {
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    *index = strtoul(text, NULL, 10);
    return true;
}

/* Whether an earlier device is the same card, as under a second driver. */
static bool is_repeated(const Backend *backend, size_t index) {
    const char *address = backend->devices[index]->pci_address;
    for (size_t i = 0; i < index && *address; i++)
        if (equal(backend->devices[i]->pci_address, address))
            return true;
    return false;
}

static ag_status select_by_rank(const Choice *choice, Backend **backend,
                                const ag_device_info **device) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
    unsigned long rank = 0;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = os_env(variables[i]);
        if (value && !parse_index(value, &rank))
            return FAIL(AG_ERROR_INVALID, "%s is '%s', which is no rank", variables[i], value);
        if (value)
            break;
    }
    TRY(select_default(choice, backend, device));
    size_t alike = 1;
    while (alike < (*backend)->device_count &&
           (*backend)->devices[alike]->type == (*device)->type && !is_repeated(*backend, alike))
        alike++;
    *device = (*backend)->devices[rank % alike];
    return AG_OK;
}

static ag_status select_named(const Choice *choice, Backend **backend,
                              const ag_device_info **device) {
    unsigned long index;
    if (!parse_index(choice->device, &index))
        *device = first_match(choice, choice->device, backend);
    else if (first_match(choice, "gpu", backend) || first_match(choice, "cpu", backend))
        *device = index < (*backend)->device_count ? (*backend)->devices[index] : NULL;
    if (*device)
        return AG_OK;
    Text why = {0};
    text_printf(&why, "no device matches '%s', which %s asks for", choice->device, choice->origin);
    return fail_listing_devices(choice, &why);
}

/* Splits "opencl:1". A colon may also be part of a name, as in "gfx906:xnack-". */
static ag_status split_prefix(Choice *choice, Backend **prefix) {
    const char *colon = choice->device ? strchr(choice->device, ':') : NULL;
    if (!colon)
        return AG_OK;
    Text name = {0};
    text_append(&name, choice->device, (size_t)(colon - choice->device));
    ag_status status = backend_find(text_string(&name), choice->origin, prefix);
    text_free(&name);
    unsigned long index;
    if (!status)
        choice->device = colon[1] ? colon + 1 : NULL;
    return parse_index(colon + 1, &index) ? status : AG_OK;
}

static ag_status read_choice(const ag_context_desc *desc, Choice *choice) {
    bool backend_in_code = desc->backend && *desc->backend;
    bool device_in_code = desc->device && *desc->device;
    choice->device = device_in_code ? desc->device : os_env("ANYGPU_DEVICE");
    choice->origin = device_in_code ? "the context's descriptor" : "ANYGPU_DEVICE";
    Backend *prefix = NULL;
    TRY(split_prefix(choice, &prefix));

    const char *name = backend_in_code ? desc->backend : os_env("ANYGPU_BACKEND");
    if (!name || (prefix && device_in_code && !backend_in_code)) {
        choice->forced = prefix;
        return AG_OK;
    }
    const char *origin = backend_in_code ? "the context's descriptor" : "ANYGPU_BACKEND";
    TRY(backend_find(name, origin, &choice->forced));
    if (!prefix || prefix == choice->forced)
        return AG_OK;
    if (backend_in_code == device_in_code)
        return FAIL(AG_ERROR_INVALID, "%s asks for %s, but %s names a device of %s", origin, name,
                    choice->origin, prefix->plugin->name);
    choice->device = NULL; /* The code's backend wins over the environment's device. */
    return AG_OK;
}

static void follow_imposed_driver(Choice *choice) {
    Backend *backend;
    for (size_t i = 0; (backend = backend_at(i)); i++) {
        if (!plugin_is_imposed(backend->plugin))
            continue;
        if (!choice->forced)
            choice->forced = backend;
        else if (choice->forced != backend)
            log_line(LOG_WARNING, "%s is preloaded, but goes unused: the backend %s was asked for",
                     backend->plugin->imposed_driver(), choice->forced->plugin->name);
    }
}

ag_status device_select(const ag_context_desc *desc, Cover cover, Backend **backend,
                        const ag_device_info **device) {
    Choice choice = {.cover = cover};
    *device = NULL;
    TRY(backends_require());
    TRY(read_choice(desc, &choice));
    follow_imposed_driver(&choice);
    if (!choice.device)
        return select_default(&choice, backend, device);
    if (equal_ignoring_case(choice.device, "local-rank"))
        return select_by_rank(&choice, backend, device);
    return select_named(&choice, backend, device);
}

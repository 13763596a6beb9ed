/* Reads and writes a bundle's file, down to its sections. */
#include "core/bundles/bundle.h"

#include "base/crc32.h"

#include <errno.h>
#include <inttypes.h>

/* A binary counts on how launches pass its hidden arguments: see slots.h, images.h and the
 * ungrouped variant. So a change to those needs a new format, as a change to the records does. */
enum { FORMAT = 1 };

#define MAGIC "\211AGB\r\n\032\n"

typedef struct Head {
    char magic[8];
    uint32_t format;
    uint32_t checksum; /* of all that follows the head */
    uint64_t bytes;    /* of the whole file */
} Head;

static const size_t largest_bundle = (size_t)1 << 32;

/* ---- Records -------------------------------------------------------------------------------- */

static void wire_program(Wire *wire, StoredProgram *program) {
    wire_bytes(wire, &program->interface);
    WIRE_LIST(wire, program->binaries);
    for (StoredBinary *b = program->binaries.items; b < LIST_END(program->binaries); b++) {
        Bytes code = {b->binary.code, b->binary.code_bytes};
        wire_string(wire, &b->variant);
        wire_string(wire, &b->binary.target);
        wire_string(wire, &b->binary.notes);
        wire_bytes(wire, &code);
        b->binary = (ag_plugin_binary){sizeof b->binary, b->binary.target, b->binary.notes,
                                       code.data, code.length};
    }
}

static void wire_edition(Wire *wire, Edition *edition) {
    wire_string(wire, &edition->backend);
    wire_program(wire, &edition->program);
    wire_string(wire, &edition->architecture);
    WIRE_NUMBER(wire, edition->max_local_bytes, UINT64_MAX);
    WIRE_LIST(wire, edition->algorithms);
    for (StoredAlgorithm *a = edition->algorithms.items; a < LIST_END(edition->algorithms); a++) {
        wire_string(wire, &a->key);
        wire_optional(wire, &a->failure);
        wire_program(wire, &a->program);
    }
}

static void bundle_layout(Wire *wire, void *record) {
    Bundle *bundle = record;
    wire_string(wire, &bundle->version);
    wire_optional(wire, &bundle->program_name);
    wire_bytes(wire, &bundle->source);
    WIRE_LIST(wire, bundle->calls);
    for (StoredCall *call = bundle->calls.items; call < LIST_END(bundle->calls); call++) {
        wire_bytes(wire, &call->pattern);
        wire_bytes(wire, &call->sample);
    }
    WIRE_LIST(wire, bundle->editions);
    for (size_t i = 0; i < bundle->editions.count; i++)
        wire_edition(wire, &bundle->editions.items[i]);
}

static void wire_headers_and_options(Wire *wire, ag_program_desc *desc) {
    size_t count;
    ag_header *headers = wire_ended_list(wire, desc->headers, &count, sizeof *headers);
    for (size_t i = 0; i < count; i++) {
        wire_string(wire, &headers[i].name);
        wire_optional(wire, &headers[i].text);
    }
    ag_option *options = wire_ended_list(wire, desc->options, &count, sizeof *options);
    for (size_t i = 0; i < count; i++) {
        wire_string(wire, &options[i].backend);
        wire_string(wire, &options[i].text);
    }
    desc->headers = headers;
    desc->options = options;
}

/* What tells files apart is stored as the index of the first path to each. */
static void wire_files(Wire *wire, SourceFiles *files) {
    WIRE_LIST(wire, files->list);
    for (size_t i = 0; i < files->list.count; i++) {
        SourceFile *file = &files->list.items[i];
        Bytes text = {file->text, file->length};
        size_t first = 0;
        while (!wire->is_reading && memcmp(files->list.items[first].identity, file->identity,
                                           sizeof file->identity) != 0)
            first++;
        wire_string(wire, &file->path);
        WIRE_NUMBER(wire, first, i);
        wire_bytes(wire, &text);
        if (wire->is_reading)
            *file = (SourceFile){file->path, text.data, text.length, {1, first}};
    }
    files->is_complete |= wire->is_reading;
}

void source_layout(Wire *wire, void *source) {
    ag_program_desc *desc = &((Source *)source)->desc;
    desc->struct_size = sizeof *desc;
    wire_optional(wire, &desc->path);
    wire_optional(wire, &desc->source);
    WIRE_NUMBER(wire, desc->language, AG_LANGUAGE_CUDA_C);
    WIRE_NUMBER(wire, desc->math, AG_MATH_FAST);
    wire_ended_types(wire, &desc->types);
    wire_ended_strings(wire, &desc->defines);
    wire_ended_strings(wire, &desc->includes);
    wire_ended_strings(wire, &desc->instances);
    wire_headers_and_options(wire, desc);
    wire_files(wire, &((Source *)source)->files);
}

/* ---- The file ------------------------------------------------------------------------------- */

static ag_status fail_on_file(const char *verb, const char *path, int error) {
    char reason[128];
    if (error == ENOMEM)
        return FAIL_MEMORY();
    return FAIL(AG_ERROR_FILE, "can't %s %s: %s", verb, path,
                strerror_r(error, reason, sizeof reason));
}

ag_status bundle_blame(const Bundle *bundle, ag_status status) {
    return status == AG_ERROR_FILE
               ? FAIL(status, "can't load %s: %s", bundle->name, ag_error_message())
               : status;
}

static ag_status check_and_read(Bundle *bundle) {
    Bytes whole = bundle->whole;
    Head head = {0};
    memcpy(&head, whole.data, whole.length < sizeof head ? whole.length : sizeof head);
    if (memcmp(head.magic, MAGIC, sizeof head.magic) != 0)
        return FAIL(AG_ERROR_FILE, "it is %s; 'anygpu build FILE --out FILE.agb' writes a bundle",
                    whole.length ? "no bundle, or its start is damaged" : "empty");
    if (whole.length < sizeof head)
        return FAIL(AG_ERROR_FILE, "it is truncated: it has only %zu bytes", whole.length);
    if (head.format != FORMAT)
        return FAIL(AG_ERROR_FILE,
                    "it has format version %" PRIu32 ", and anygpu " AG_VERSION
                    " reads version %d; build it again, or use the library that wrote it",
                    head.format, FORMAT);
    if (whole.length != head.bytes)
        return FAIL(AG_ERROR_FILE, "it is %s: it has %zu bytes, and was written with %" PRIu64,
                    whole.length < head.bytes ? "truncated" : "damaged", whole.length, head.bytes);
    Bytes body = {whole.data + sizeof head, whole.length - sizeof head};
    if (crc32_of(body.data, body.length) != head.checksum)
        return FAIL(AG_ERROR_FILE, "it is damaged: its checksum is wrong");
    return section_read(&bundle->arena, bundle_layout, body, bundle);
}

ag_status bundle_open(const ag_bundle_desc *desc, bool borrows, Bundle *bundle) {
    ag_bundle_desc place;
    TRY(DESCRIPTOR_READ(desc, &place, ag_bundle_desc));
    if (!place.path && !place.data)
        return FAIL(AG_ERROR_INVALID, "a bundle needs a path or its data");
    bundle->name = arena_printf(&bundle->arena, "%s", place.path ? place.path : "the bundle");
    int error = place.data ? 0 : os_read_file(place.path, largest_bundle, &bundle->file);
    if (error)
        return fail_on_file("read", place.path, error);
    if (place.data && !borrows)
        text_append(&bundle->file, place.data, place.bytes);
    if (bundle->file.failed || !*bundle->name)
        return FAIL_MEMORY();
    bundle->whole = place.data && borrows
                        ? (Bytes){place.data, place.bytes}
                        : (Bytes){text_string(&bundle->file), bundle->file.length};
    TRY(bundle_blame(bundle, check_and_read(bundle)));
    bundle->calls.capacity = bundle->calls.count;
    return AG_OK;
}

void bundle_free(Bundle *bundle) {
    arena_free(&bundle->arena);
    text_free(&bundle->file);
    *bundle = (Bundle){0};
}

ag_status bundle_write(Bundle *bundle) {
    Bytes body;
    bundle->version = AG_VERSION;
    TRY(section_write(&bundle->arena, bundle_layout, bundle, &body));
    Head head = {.format = FORMAT, crc32_of(body.data, body.length), sizeof head + body.length};
    Text whole = {.arena = &bundle->arena};
    memcpy(head.magic, MAGIC, sizeof head.magic);
    text_append(&whole, (const char *)&head, sizeof head);
    text_append(&whole, body.data, body.length);
    if (whole.failed)
        return FAIL_MEMORY();
    bundle->whole = (Bytes){whole.data, whole.length};
    return AG_OK;
}

ag_status bundle_save(const Bundle *bundle, const char *path) {
    int error = os_write_file(path, &(Text){0}, bundle->whole.data, bundle->whole.length);
    return error ? fail_on_file("write", path, error) : AG_OK;
}

/* ---- Its contents --------------------------------------------------------------------------- */

static ag_status add_targets(Arena *arena, const StoredProgram *program, Names *targets) {
    for (size_t i = 0; i < program->binaries.count; i++)
        TRY(names_add(arena, targets, program->binaries.items[i].binary.target));
    return AG_OK;
}

ag_status bundle_targets(Bundle *bundle, Names *targets) {
    for (const Edition *e = bundle->editions.items; e < LIST_END(bundle->editions); e++) {
        TRY(add_targets(&bundle->arena, &e->program, targets));
        for (size_t i = 0; i < e->algorithms.count; i++)
            TRY(add_targets(&bundle->arena, &e->algorithms.items[i].program, targets));
    }
    return AG_OK;
}

bool bundle_has_call(const Bundle *bundle, StoredCall call) {
    for (const StoredCall *old = bundle->calls.items; old < LIST_END(bundle->calls); old++)
        if (old->pattern.length == call.pattern.length &&
            memcmp(old->pattern.data, call.pattern.data, call.pattern.length) == 0)
            return true;
    return false;
}

ag_status bundle_add_call(Bundle *bundle, StoredCall call) {
    if (bundle_has_call(bundle, call))
        return AG_OK;
    call.pattern.data = arena_string(&bundle->arena, call.pattern.data, call.pattern.length);
    call.sample.data = arena_string(&bundle->arena, call.sample.data, call.sample.length);
    return call.pattern.data && call.sample.data && LIST_ADD(&bundle->arena, bundle->calls, call)
               ? AG_OK
               : FAIL_MEMORY();
}

/* Checks and launches gathers and scatters. */
#include "algorithms/source.h"

#include <inttypes.h>

typedef struct Move {
    Call call;
    bool scatters;
    Operand input, indices, output, skipped;
} Move;

static ag_status take_operands(Move *m, const ag_move_desc *desc) {
    TRY(call_take(&m->call, "input", desc->input, &m->input));
    TRY(call_take(&m->call, "indices", desc->indices, &m->indices));
    TRY(call_take(&m->call, "output", desc->output, &m->output));
    if (m->input.type != m->output.type)
        return FAIL(AG_ERROR_INVALID, "'input' has %s, and 'output' has %s",
                    ag_type_name(m->input.type), ag_type_name(m->output.type));
    TRY(check_integers(&m->indices, 0));
    if (m->scatters && m->input.count != m->indices.count)
        return FAIL(AG_ERROR_RANGE, "there are %" PRIu64 " elements and %" PRIu64 " indices",
                    m->input.count, m->indices.count);
    TRY(check_room(&m->output, m->scatters ? 0 : m->indices.count));
    TRY(check_apart(&m->input, &m->output, false));
    TRY(check_apart(&m->indices, &m->output, false));
    return desc->skipped.id
               ? call_take_count(&m->call, "skipped", desc->skipped, &m->skipped,
                                 (const Operand *[]){&m->input, &m->indices, &m->output, NULL})
               : AG_OK;
}

static ag_status move(Move *m, const ag_move_desc *desc) {
    Call *call = &m->call;
    TRY(take_operands(m, desc));
    add_words(call, &m->input, &m->output, "AgElement");
    add_typedef(call, m->indices.type, "AgIndex");
    define(call, "AG_SCATTERS", m->scatters);
    define(call, "AG_COUNTS_SKIPPED", desc->skipped.id != 0);
    TRY(call_build_each(call, (const char *[]){"common.cl", "move.cl", NULL}, "ag_move"));
    if (desc->skipped.id)
        TRY(ag_queue_fill(call->queue, desc->skipped, 0, 1, &(uint64_t){0}));
    return CALL_LAUNCH(call, 0, ag_groups_for(m->indices.count, call->tile), desc->input,
                       desc->indices, desc->output, m->indices.count,
                       m->scatters ? m->output.count : m->input.count,
                       desc->skipped.id ? ag_arg_buffer(desc->skipped) : ag_arg_null());
}

static ag_status run(const char *name, bool scatters, const ag_move_desc *desc) {
    ag_move_desc wanted;
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_move_desc));
    Move m = {{name, wanted.queue}, scatters};
    return call_finish(&m.call, move(&m, &wanted));
}

ag_status ag_gather(const ag_move_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    return run(__func__, false, desc);
}

ag_status ag_scatter(const ag_move_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    return run(__func__, true, desc);
}

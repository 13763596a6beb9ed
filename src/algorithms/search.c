/* Checks and launches searches in a sorted array. */
#include "algorithms/key.h"
#include "algorithms/source.h"

static ag_status search(Call *call, const ag_search_desc *desc) {
    Operand sorted;
    Operand wanted;
    Operand output;
    Key key;
    TRY(call_take(call, "sorted", desc->sorted, &sorted));
    TRY(call_take(call, "wanted", desc->wanted, &wanted));
    TRY(call_take(call, "output", desc->output, &output));
    TRY(find_key(sorted.type, desc->field, &key));
    if (wanted.type != key.type && wanted.type != sorted.type)
        return FAIL(AG_ERROR_INVALID, "'wanted' has %s, and the keys are %s",
                    ag_type_name(wanted.type), ag_type_name(key.type));
    TRY(check_integers(&output, sorted.count));
    TRY(check_room(&output, wanted.count));
    TRY(check_apart(&output, &sorted, false));
    TRY(check_apart(&output, &wanted, false));

    bool wants_elements = wanted.type == sorted.type;
    add_typedef(call, output.type, "AgIndex");
    add_key(call, &key, desc->descending, &sorted, wants_elements ? &wanted : &sorted);
    define(call, "AG_WANTS_ELEMENTS", wants_elements);
    define(call, "AG_AFTER_EQUALS", desc->after_equals);
    TRY(call_build_each(call, (const char *[]){"common.cl", "key.cl", "search.cl", NULL},
                        "ag_search"));
    return CALL_LAUNCH(call, 0, ag_groups_for(wanted.count, call->tile), sorted.buffer,
                       sorted.count, wanted.buffer, wanted.count, output.buffer);
}

ag_status ag_search(const ag_search_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    ag_search_desc wanted;
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_search_desc));
    Call call = {"ag_search", wanted.queue};
    return call_finish(&call, search(&call, &wanted));
}

/* OpenCL's printf on CUDA's, which knows neither vectors nor the hh and hl lengths. */
#include "lang/emit/cuda.h"

#include <stdlib.h>

enum { MAX_VALUES = 32 }; /* CUDA prints no more */

typedef struct Printer {
    Emitter *e;
    const Expr *call;
    size_t next_argument;
    size_t value_count;
    Text format;
    Text values;
} Printer;

static const char *cast_for(char conversion, const char *length) {
    bool is_signed = conversion == 'd' || conversion == 'i';
    if (strchr("fFeEgGaA", conversion))
        return "double";
    if (conversion == 's' || conversion == 'p')
        return "const void *";
    uint64_t bytes = starts_with(length, "hh")          ? 1
                     : starts_with(length, "hl")        ? 4
                     : *length == 'h'                   ? 2
                     : *length == 'l' || *length == 'z' ? 8
                                                        : 4;
    return scalar_spelling(integer_of_size(bytes, is_signed), AG_LANGUAGE_CUDA_C);
}

/* Reads one conversion from its '%', and returns what follows it. */
static const char *add_conversion(Printer *p, const char *start) {
    Unit *unit = p->e->unit;
    size_t flags = 1 + strspn(start + 1, "-+ #0123456789.");
    char *length = (char *)start + flags;
    unsigned long lanes = *length == 'v' ? strtoul(length + 1, &length, 10) : 1;
    const char *conversion = length + strspn(length, "hlz");
    const Expr *value =
        p->next_argument < p->call->parts.count ? p->call->parts.items[p->next_argument] : NULL;
    if (!*conversion || !strchr("diouxXfFeEgGaAcsp", *conversion) || !value ||
        lanes != lanes_of(value->type))
        fail_at(unit, p->call->token, "printf's '%.*s' is malformed, or has no argument that fits",
                (int)(conversion + 1 - start), start);
    const char *cast = cast_for(*conversion, length);
    for (unsigned long lane = 0; lane < lanes; lane++) {
        text_printf(&p->format, "%s%.*s%s%c", lane ? "," : "", (int)flags, start,
                    strstr(cast, "long") ? "ll" : "", *conversion);
        text_printf(&p->values, ", (%s)a%zu", cast, p->next_argument - 1);
        if (lanes > 1)
            text_printf(&p->values, ".s[%lu]", lane);
    }
    p->next_argument++;
    p->value_count += lanes;
    if (p->value_count > MAX_VALUES)
        fail_at(unit, p->call->token, "CUDA's printf takes at most %d numbers; split the call",
                MAX_VALUES);
    return conversion + 1;
}

const char *printf_helper(Emitter *e, const Expr *call) {
    Printer printer = {e, call, 1, 0, NEW_TEXT(e->unit), NEW_TEXT(e->unit)};
    for (const char *at = call->parts.items[0]->bytes; *at;) {
        size_t plain = starts_with(at, "%%") ? 2 : strcspn(at, "%");
        text_append(&printer.format, at, plain);
        at = plain ? at + plain : add_conversion(&printer, at);
    }
    Text body = NEW_TEXT(e->unit);
    text_add(&body, "return ::printf(");
    add_quoted(&body, text_string(&printer.format), printer.format.length);
    text_printf(&body, "%s) < 0 ? -1 : 0;", text_string(&printer.values));
    return helper(e, "printf", call->type,
                  helper_parameters(e, call->parts.items + 1, call->parts.count - 1), body.data);
}

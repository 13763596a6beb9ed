/* Functions, each after those that it calls. */
#include "lang/cpp/opencl/emitter.h"

const char *const hidden_names[HIDDEN_COUNT] = {
    [HIDDEN_CONSTANTS] = "constants",
    [HIDDEN_GLOBALS] = "globals",
    [HIDDEN_DYNAMIC_SHARED] = "dynamic_shared",
    [HIDDEN_SCRATCH] = "__cl_scratch",
};

const char *shared_pointer(Output *output, Variable *variable) {
    return FORMAT(output, "__local %s *%s", object_type(output, variable->type),
                  variable->storing->name);
}

static bool runs_in_lockstep(const Version *version, bool is_called_in_lockstep) {
    return version->meets && (is_called_in_lockstep || version->diverges);
}

Emitter write_body(Output *output, const Version *version, bool is_called_in_lockstep) {
    Unit *unit = output->r.unit;
    const Function *function = version->function;
    const Summary *summary = function->summary;
    Emitter e = {output,
                 version,
                 NEW(unit, Printing),
                 ++output->names,
                 function->at,
                 .body.text = NEW_TEXT(unit),
                 .locals = NEW_TEXT(unit),
                 .own = NEW_TEXT(unit)};
    e.printing->in_lockstep = runs_in_lockstep(version, is_called_in_lockstep);
    e.printing->name =
        unique_name(output, function->marks & MARK_KERNEL ? 'k' : 'f',
                    function->role == ROLE_PLAIN || !function->owner ? function->symbol->text
                                                                     : function->owner->name);
    e.returning = new_label(&e, e.printing->in_lockstep);
    for (size_t i = 0; i < summary->calls.count; i++)
        callee_printing(&e, summary->calls.items[i]);
    for (size_t i = 0; i < function->inputs.count && !(function->marks & MARK_KERNEL); i++) {
        Variable *input = function->inputs.items[i];
        input->storing->declared_in = e.number;
        if (!input->is_indirect)
            note_own(&e, input->storing->name, input->type);
    }
    if (function->destination)
        function->destination->storing->declared_in = e.number;
    write_statements(&e, function->body);
    place_label(&e, function->at, &e.returning);
    if (version->meets && e.own.length)
        say_together(&e, function->at, "%s", e.own.data);
    say_together(&e, function->at,
                 function->result->kind == TYPE_VOID || function->destination ? "}"
                                                                              : "return result; }");
    return e;
}

void finish_function(Emitter *e, const char *head, const char *prologue) {
    Writer *out = &e->output->text;
    const Token *at = e->version->function->at;
    if (is_built_in(at))
        writer_section(out, BUILT_IN_FILE);
    else
        writer_move(out, at);
    text_printf(&out->text, "%s {%s%s%s", head, text_string(&e->locals), prologue,
                e->version->meets ? text_string(&e->own) : "");
    writer_directive(out, text_string(&e->body.text));
}

bool keeps_restrict(const Emitter *e, const Variable *parameter, Space space) {
    if (!parameter->is_restrict || parameter->type->kind != TYPE_POINTER || !space)
        return false;
    return !e->printing->has_company ||
           (space == SPACE_GLOBAL && parameter->type->base->cv & CV_CONST);
}

static void add_parameter(Emitter *e, Variable *variable, Text *list) {
    Output *output = e->output;
    const Type *type = variable_place(e, variable).type;
    Space space = is_data_pointer(type) ? space_in(output, e->version, variable->storing->node) : 0;
    text_join(list, ", ",
              FORMAT(output, "%s%s %s", value_type_name(output, type, space),
                     keeps_restrict(e, variable, space) ? "restrict" : "",
                     variable->storing->name));
}

static void add_hidden(const Emitter *e, Text *list) {
    static const char *const types[HIDDEN_COUNT] = {"__constant char *", "__global char *",
                                                    "__local ulong2 *", "__local ulong *"};
    const Printing *printing = e->printing;
    for (size_t i = 0; i < printing->shared.count; i++)
        text_join(list, ", ", shared_pointer(e->output, printing->shared.items[i]));
    for (Hidden hidden = 0; hidden < HIDDEN_COUNT; hidden++) {
        if (printing->uses[hidden]) {
            text_join(list, ", ",
                      types[hidden == HIDDEN_CONSTANTS && e->version->constants_are_global
                                ? HIDDEN_GLOBALS
                                : hidden]);
            text_add(list, hidden_names[hidden]);
        }
    }
    for (const Handed *handed = printing->handed.items; handed < LIST_END(printing->handed);
         handed++)
        text_join(list, ", ", TEXT(e, "%s %s", handed->type, handed->name));
    if (printing->in_lockstep)
        text_join(list, ", ", "int skip");
}

static Printing *write_function(Output *output, const Version *version,
                                bool is_called_in_lockstep) {
    const Function *function = version->function;
    Emitter e = write_body(output, version, is_called_in_lockstep);
    Text list = NEW_TEXT(output->r.unit);
    if (function->destination)
        add_parameter(&e, function->destination, &list);
    for (size_t i = 0; i < function->inputs.count; i++)
        add_parameter(&e, function->inputs.items[i], &list);
    add_hidden(&e, &list);
    const Type *result = function->destination ? output->r.world->void_type
                                               : stored_type(&output->r, function->result);
    const char *type = value_type_name(
        output, result,
        is_data_pointer(result) ? space_in(output, version, function->summary->result) : 0);
    /* Some compilers must see each image go straight from the kernel's parameter to its use. */
    bool is_inlined = function->marks & MARK_FORCE_INLINE || is_built_in(function->at) ||
                      e.printing->handed.count;
    finish_function(&e,
                    FORMAT(output, "static inline %s%s %s(%s)",
                           is_inlined ? "__attribute__((always_inline)) " : "", type,
                           e.printing->name, list.length ? list.data : "void"),
                    result->kind == TYPE_VOID
                        ? ""
                        : FORMAT(output, " %s result%s;", type, first_value(output, result)));
    return e.printing;
}

const Printing *callee_printing(Emitter *e, const Expr *call) {
    Version *version = callee_version(e->output, e->version, call);
    Printing **printing = &version->printings[runs_in_lockstep(version, e->printing->in_lockstep)];
    if (!*printing) {
        Reader *r = &e->output->r;
        const Token *blame = r->next;
        r->next = is_built_in(call->at) ? blame : call->at;
        *printing = write_function(e->output, version, e->printing->in_lockstep);
        r->next = blame;
    }
    return *printing;
}

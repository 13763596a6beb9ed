/* Finds out which described structs the source declares itself, and declares the others. */
#include "lang/interface.h"

#include "lang/pp/preprocessor.h"
#include "types/type.h"

typedef struct Search {
    bool has_typedef;
    bool has_tag;
    size_t end; /* of the last declaration that has either */
} Search;

/* Looks at file scope for "struct Name {", "typedef ... Name;" and "using Name =". */
static Search find_declaration(const Tokens *tokens, const char *name) {
    Search search = {0};
    bool in_typedef = false;
    bool in_struct = false;
    bool found = false;
    for (const Token *token = tokens->items; token->kind != TOKEN_END;) {
        if (is(token, ";")) {
            search.end = found ? (size_t)(token + 1 - tokens->items) : search.end;
            in_typedef = in_struct = found = false;
        } else if (is(token, name)) {
            const char *next = spelling(token + 1);
            bool is_tag = in_struct && is_one_of(next, "{ : final");
            bool is_typedef = in_typedef && is_one_of(next, "; , = __attribute__");
            search.has_tag |= is_tag;
            search.has_typedef |= is_typedef;
            found |= is_tag || is_typedef;
        }
        in_typedef |= is(token, "typedef") || is(token, "using");
        in_struct = (in_struct && !is(token, "{")) || is(token, "struct") || is(token, "class");
        token = opens_linkage_block(token) ? token + 3
                : opens_group(token)       ? skip_group(token)
                                           : token + 1;
    }
    return search;
}

typedef struct Collector {
    Unit *unit;
    const Tokens *tokens;
    DescribedTypes all;
    Text untagged;
    size_t start;                 /* of the source itself */
    const Directive *half_header; /* the inclusion that gives NVRTC its __half, or null */
    bool has_half;                /* by that, or by the built-in header */
    size_t half_position;
    bool has_half_bits;
} Collector;

static size_t later(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t collect(Collector *c, const ag_struct *type);

/* The first position at which the source has declared all that the field needs. */
static size_t position_for(Collector *c, const ag_field *field) {
    const ag_struct *inner = ag_type_struct(type_base(field->type));
    if (!inner)
        return type_scalar(type_base(field->type)) == SCALAR_F16 ? c->half_position : 0;
    if (!type_depth(field->type))
        return collect(c, inner);
    Search search = find_declaration(c->tokens, inner->name);
    if (search.has_tag || !search.has_typedef)
        return 0;
    text_join(&c->untagged, " ", inner->name);
    return search.end;
}

/* Inner structs come first. Returns the struct's position. */
static size_t collect(Collector *c, const ag_struct *type) {
    Unit *unit = c->unit;
    for (size_t i = 0; i < c->all.count; i++) {
        if (c->all.items[i].type == type)
            return c->all.items[i].position;
        if (equal(c->all.items[i].type->name, type->name))
            fail_as(unit, AG_ERROR_INVALID, NULL,
                    unit_format(unit, "the program's types have two different structs named %s",
                                type->name));
    }
    Search search = find_declaration(c->tokens, type->name);
    Described described = {type, type->name, later(search.end, c->start),
                           !search.has_tag && !search.has_typedef};
    if (search.has_tag && !search.has_typedef)
        described.spelling = unit_format(unit, "struct %s", type->name);
    for (size_t i = 0; i < type->field_count; i++) {
        size_t position = position_for(c, &type->fields[i]);
        described.position = later(described.position, described.is_generated ? position : 0);
    }
    PUSH(unit, c->all, described);
    return described.position;
}

/* The "{" of an initialiser, if the type's name starts a variable or a literal that has one. */
static const Token *braces_after(const Token *type, bool is_cpp) {
    if (is(type + 1, ")"))
        return is(type + 2, "{") ? type + 2 : NULL;
    const Token *token = type + 1 + (type[1].kind == TOKEN_WORD);
    while (is(token, "["))
        token = skip_group(token);
    if (!is(token, "=") && !is_cpp)
        return NULL;
    token += is(token, "=");
    return is(token, "{") ? token : NULL;
}

/* Padding is a member of the declaration, so it would take the values meant for later fields. */
static void warn_of_values_in_padding(const Collector *c, const char *name, const char *source) {
    const char *padding = strstr(source, PADDING_PREFIX);
    if (!padding || strchr(padding, '\n')[1] == '}')
        return;
    const Token *checked = c->tokens->items;
    for (const Token *token = checked; token->kind != TOKEN_END; token++) {
        const Token *open = token >= checked && is(token, name)
                                ? braces_after(token, c->unit->language == AG_LANGUAGE_CUDA_C)
                                : NULL;
        if (!open)
            continue;
        checked = skip_group(open);
        while (is(open, "{"))
            open++;
        bool has_several = false;
        for (const Token *inner = open; inner < checked; inner++)
            has_several |= is(inner, ",");
        if (has_several && !is(open, "."))
            warn_at(c->unit, token,
                    "the generated %s has padding between its fields, which takes values that are "
                    "listed by position; assign its fields by name",
                    name);
    }
}

static void add_declaration(Collector *c, const Described *described, Tokens *out) {
    Unit *unit = c->unit;
    const char *name = described->type->name;
    Style style = {unit->language, text_string(&c->untagged),
                   unit->language == AG_LANGUAGE_CUDA_C && !c->has_half};
    Text text = NEW_TEXT(unit);
    if (described->is_generated && !declare_struct(described->type, &style, &text))
        fail_as(unit, AG_ERROR_LAYOUT, NULL, text.data);
    /* A generated struct names the ones inside it without "struct". */
    if (!equal(described->spelling, name))
        text_printf(&text, "typedef %s %s;", described->spelling, name);
    const char *source = text_string(&text);
    if (described->is_generated)
        warn_of_values_in_padding(c, name, source);
    if (strstr(source, " " HALF_BITS " ") && !c->has_half_bits) {
        source = unit_format(unit, "struct " HALF_BITS " { unsigned short bits; }; %s", source);
        c->has_half_bits = true;
    }
    Tokens generated =
        lex(unit, unit_format(unit, GENERATED_FILE "%s>", name), source, strlen(source));
    if (c->half_header && described->is_generated && described->position == c->half_position) {
        Directive *again = NEW(unit, Directive);
        again->text = c->half_header->text;
        generated.items->directives = again;
    }
    for (size_t i = 0; i + 1 < generated.count; i++)
        PUSH(unit, *out, generated.items[i]);
}

/* Whether the source names a half that it has through a host's header, such as cuBLAS's. */
static bool borrows_half(const Collector *c) {
    bool is_offered = left_out_header_has_halves(c->unit);
    for (size_t i = c->start; is_offered && i < c->tokens->count; i++)
        if (is_one_of(spelling(&c->tokens->items[i]), "half __half"))
            return true;
    return false;
}

static void find_half_header(Collector *c) {
    c->has_half = borrows_half(c);
    for (size_t i = 0; i < c->tokens->count && !c->half_header; i++) {
        c->has_half |= i < c->start && is(&c->tokens->items[i], "__half2");
        for (const Directive *d = c->tokens->items[i].directives; d; d = d->next) {
            if (d->epoch && strstr(d->text, "cuda_fp16.h")) {
                c->has_half = true;
                c->half_header = d;
                c->half_position = i;
            }
        }
    }
}

DescribedTypes declare_described(Unit *unit, Tokens *tokens) {
    const ag_type *types = unit->request->desc->types;
    Collector c = {unit, tokens, .untagged = NEW_TEXT(unit)};
    if (!types || !*types)
        return c.all;
    while (is_built_in(&tokens->items[c.start]))
        c.start++;
    find_half_header(&c);
    for (; *types; types++)
        collect(&c, ag_type_struct(*types));
    for (size_t done = 0; done < c.all.count; done++) {
        const ag_struct *type = c.all.items[done].type;
        for (size_t i = 0; i < type->field_count; i++)
            if (ag_type_struct(type_base(type->fields[i].type)))
                collect(&c, ag_type_struct(type_base(type->fields[i].type)));
    }
    Tokens merged = {0};
    for (size_t position = 0; position < tokens->count; position++) {
        for (size_t i = 0; i < c.all.count; i++)
            if (c.all.items[i].position == position)
                add_declaration(&c, &c.all.items[i], &merged);
        PUSH(unit, merged, tokens->items[position]);
    }
    *tokens = merged;
    return c.all;
}

ag_type define_type(Unit *unit, ag_type draft) {
    ag_type type = NULL;
    Text why = NEW_TEXT(unit);
    ag_status status = type_canonical(draft, &type, &why);
    if (status)
        fail_as(unit, status == AG_ERROR_MEMORY ? status : AG_ERROR_BUILD, NULL, text_string(&why));
    return type;
}

/* Fails if the host's description has raw bytes for a pitched pointer. */
static ag_status require_pitched_pointer(void *host, const PointerSite *site) {
    ag_type type = host;
    uint64_t offset = site->offset;
    for (const ag_field *field; (field = field_at(type, offset)); type = field->type)
        offset = (offset - field->offset) % ag_type_size(field->type);
    return site_is_pitched(site) && type == AG_BYTES ? AG_ERROR_LAYOUT : AG_OK;
}

void require_agreement(Unit *unit, const ag_struct *host, ag_type kernel, const Token *at) {
    Text why = NEW_TEXT(unit);
    if (!layouts_agree(host, ag_type_struct(kernel), &why))
        fail_as(unit, AG_ERROR_LAYOUT, at, why.data);
    if (!unit->request->target->has_real_addresses &&
        type_each_pointer(kernel, require_pitched_pointer, (void *)host))
        fail_as(unit, AG_ERROR_LAYOUT, at,
                unit_format(unit,
                            "the host's %s has a " PITCHED_POINTER
                            " as raw bytes, which hides its pointer; describe that struct too",
                            host->name));
}

noreturn void refuse_description(Unit *unit, const ag_struct *host) {
    fail_as(
        unit, AG_ERROR_LAYOUT, NULL,
        unit_format(
            unit,
            "the kernel's source declares %s, but not as a struct that can be compared with the host's",
            host->name));
}

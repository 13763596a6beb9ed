#include "cli/picture.h"

#include <inttypes.h>

static const char *const filters[] = {"nearest", "linear"};
static const char *const edges[] = {"clamp", "border", "repeat", "mirror"};
static const char *const shapes[] = {"", "1d", "2d", "3d", "1d-array", "2d-array", "1d-buffer"};
static const size_t axes_of[] = {0, 1, 2, 3, 2, 3, 1};

enum {
    AS_INTEGERS = AG_IMAGE_AS_SIGNED | AG_IMAGE_AS_UNSIGNED,
    IS_OBJECT = AG_IMAGE_IS_TEXTURE | AG_IMAGE_IS_SURFACE
};

/* A value is a file or a size, and then words with commas before them. */
typedef struct Words {
    const char *source;
    ag_sampler sampler;
    bool has_sampler;
    ag_image_shape shape; /* or 0 */
    unsigned uses;        /* the parameter's, or what the words say instead */
    NpyType channel;      /* of zeros */
    size_t channels;
} Words;

/* ---- Words ---------------------------------------------------------------------------------- */

/* Past the last if it is none of them. */
static unsigned index_among(const char *word, const char *const *names, size_t count) {
    unsigned index = 0;
    while (index < count && !equal_ignoring_case(word, names[index]))
        index++;
    return index;
}

static bool take_sampler_word(const char *word, ag_sampler *sampler) {
    unsigned filter = index_among(word, filters, COUNT_OF(filters));
    unsigned edge = index_among(word, edges, COUNT_OF(edges));
    if (filter < COUNT_OF(filters))
        sampler->filter = filter;
    else if (edge < COUNT_OF(edges))
        sampler->edge = edge;
    else if (equal_ignoring_case(word, "normalized") || equal_ignoring_case(word, "normalised"))
        sampler->is_normalized = true;
    else
        return false;
    return true;
}

static bool take_pixel_word(const char *word, Words *words) {
    const ag_type channels[] = {AG_U8, AG_I8, AG_U16, AG_I16, AG_U32, AG_I32, AG_F16, AG_F32};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        for (size_t lanes = 1; lanes <= 4; lanes++)
            if (equal(word,
                      ag_type_name(lanes > 1 ? AG_VECTOR(channels[i], lanes) : channels[i]))) {
                words->channel = (NpyType){word[0], .size = ag_type_size(channels[i])};
                words->channels = lanes;
                return true;
            }
    return false;
}

static bool take_word(const char *word, Words *words) {
    unsigned shape = index_among(word, shapes, COUNT_OF(shapes));
    if (take_sampler_word(word, &words->sampler))
        words->has_sampler = true;
    else if (shape && shape < COUNT_OF(shapes))
        words->shape = shape;
    else if (equal(word, "floats") || equal(word, "integers"))
        words->uses = (words->uses & ~(AG_IMAGE_AS_FLOAT | AS_INTEGERS)) |
                      (*word == 'f' ? AG_IMAGE_AS_FLOAT : AS_INTEGERS);
    else if (equal(word, "texture") || equal(word, "surface"))
        words->uses |= *word == 't' ? AG_IMAGE_IS_TEXTURE : AG_IMAGE_IS_SURFACE;
    else
        return take_pixel_word(word, words);
    return true;
}

/* A file's name may have commas too, so words are taken from the end. */
static Words read_words(const Binding *binding) {
    char *text = arena_string(&memory, binding->text, strlen(binding->text));
    Words words = {text, .uses = binding->param->image_uses};
    for (char *comma; (comma = strrchr(text, ',')) && take_word(comma + 1, &words);)
        *comma = '\0';
    return words;
}

ag_arg sampler_argument(const Binding *binding) {
    ag_sampler sampler = {0};
    for (const char *at = binding->text, *end;; at = end + 1) {
        end = at + strcspn(at, ",");
        if (!take_sampler_word(arena_string(&memory, at, (size_t)(end - at)), &sampler))
            fail(
                "%s expects a sampler, as a comma list of nearest or linear; clamp, border, repeat or mirror; and normalized; got '%s'",
                binding->subject, binding->text);
        if (!*end)
            return ag_arg_sampler(sampler);
    }
}

/* A value that can't be one u64: it has a picture's words or size, or is a file of many numbers. */
static bool looks_like_picture(const Binding *binding, const Words *words) {
    if (!equal(words->source, binding->text) || starts_with(binding->text, "zeros:"))
        return true;
    if (!strstr(binding->text, ".npy"))
        return false;
    NpyArray array;
    read_npy(binding->subject, binding->text, &array);
    return array.shape.count > 1;
}

bool is_picture(const Binding *binding) {
    const ag_param_info *param = binding->param;
    if (!binding->text || param->kind != AG_PARAM_VALUE || param->type != AG_U64)
        return binding->text && param->kind == AG_PARAM_IMAGE;
    Words words = read_words(binding);
    if (binding->place && !(words.uses & IS_OBJECT) && binding->count == 1 &&
        looks_like_picture(binding, &words))
        fail("%s is a u64; if it stands for an image, add ',texture' or ',surface' to '%s'",
             binding->subject, binding->text);
    return words.uses & IS_OBJECT && !parse_count(binding->text, &(uint64_t){0});
}

/* ---- Arrays --------------------------------------------------------------------------------- */

/* The words' shape, or the one that the kernel allows and the array suggests. */
static ag_image_shape choose_shape(const Binding *binding, const Words *words, size_t axes) {
    static const ag_image_shape order[] = {AG_IMAGE_2D,       AG_IMAGE_3D, AG_IMAGE_1D_BUFFER,
                                           AG_IMAGE_2D_ARRAY, AG_IMAGE_1D, AG_IMAGE_1D_ARRAY};
    unsigned allowed = binding->param->image_shapes ? binding->param->image_shapes : ~0U;
    ag_image_shape found = words->shape;
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < COUNT_OF(order) && !found; i++)
            if (allowed & 1U << order[i] && (pass || axes_of[order[i]] == axes))
                found = order[i];
    return found;
}

/* Its lengths stand width first, with an x between. */
static void make_zeros(Binding *binding, Words *words) {
    NpyArray *array = &binding->array;
    uint64_t lengths[3];
    size_t axes = 0;
    for (const char *at = words->source + strlen("zeros:") - 1; *at; at += strcspn(at, "x")) {
        at++;
        if (axes == COUNT_OF(lengths) ||
            !parse_count(arena_string(&memory, at, strcspn(at, "x")), &lengths[axes]) ||
            lengths[axes++] > 1 << 30)
            fail("%s expects a size such as zeros:640x480 or zeros:640x480,u8x4, got '%s'",
                 binding->subject, binding->text);
    }
    words->shape = choose_shape(binding, words, axes);
    if (axes != axes_of[words->shape])
        fail("%s is a %s image, so its size is %.*s, and not '%s'", binding->subject,
             shapes[words->shape], (int)(2 * axes_of[words->shape] - 1), "WxHxD",
             words->source + strlen("zeros:"));
    if (!words->channels)
        take_pixel_word(words->uses & AG_IMAGE_AS_FLOAT || !(words->uses & AS_INTEGERS) ? "f32x4"
                        : words->uses & AG_IMAGE_AS_SIGNED                              ? "i32x4"
                                                                                        : "u32x4",
                        words);
    *array = (NpyArray){words->channel, {.count = words->channels}};
    for (; axes; axes--)
        array->shape.count *= array->shape.lengths[array->shape.rank++] = lengths[axes - 1];
    if (words->channels > 1)
        array->shape.lengths[array->shape.rank++] = words->channels;
}

static const char *lengths_of(const NpyShape *shape) {
    const char *text = "";
    for (size_t axis = 0; axis < shape->rank; axis++)
        text = arena_printf(&memory, "%s%s%" PRIu64, text, axis ? ", " : "", shape->lengths[axis]);
    return text;
}

static void load_picture(Binding *binding, Words *words) {
    const char *suffix = strstr(words->source, ".npy,");
    if (suffix && !strstr(suffix + 1, ".npy"))
        fail("%s has the unknown word '%s' after its file", binding->subject,
             strrchr(words->source, ',') + 1);
    if (words->channels)
        fail("%s takes its format from the file's dtype; a type is for zeros:", binding->subject);
    read_npy(binding->subject, words->source, &binding->array);
    const NpyShape *shape = &binding->array.shape;
    bool has_channels = shape->rank > 2 && shape->lengths[shape->rank - 1] <= 4;
    words->shape = choose_shape(binding, words, shape->rank - has_channels);
    size_t axes = axes_of[words->shape];
    words->channels = shape->rank == axes + 1 ? shape->lengths[axes] : shape->rank == axes;
    if (!words->channels || words->channels > 4)
        fail(
            "%s is a %s image, so its array has %zu axes, or a last one more with up to 4 channels; %s has the shape (%s)",
            binding->subject, shapes[words->shape], axes, words->source, lengths_of(shape));
}

/* No device has pixels of three channels, so those get a fourth that is opaque. */
static char *with_alpha(const NpyArray *array, bool is_normalized) {
    size_t size = array->type.size;
    uint32_t one = array->type.kind == 'f' ? (size == 2 ? 0x3c00 : 0x3f800000)
                   : is_normalized         ? (1U << (8 * size - (array->type.kind == 'i'))) - 1
                                           : 1;
    char *pixels = arena_alloc(&memory, array->shape.count / 3 * 4 * size);
    for (uint64_t i = 0; i < array->shape.count / 3; i++) {
        memcpy(pixels + 4 * i * size, array->data + 3 * i * size, 3 * size);
        memcpy(pixels + (4 * i + 3) * size, &one, size);
    }
    return pixels;
}

void picture_read(Binding *binding) {
    const NpyArray *array = &binding->array;
    size_t size = array->type.size;
    check(ag_image_read(binding->image, binding->packed));
    for (uint64_t i = 0; binding->packed != array->data && i < array->shape.count / 3; i++)
        memcpy(array->data + 3 * i * size, binding->packed + 4 * i * size, 3 * size);
}

/* ---- Images --------------------------------------------------------------------------------- */

static ag_image_desc describe(const Binding *binding, const Words *words) {
    const NpyArray *array = &binding->array;
    ag_type channel = npy_scalar(&array->type);
    if (!strchr("iuf", array->type.kind) || !channel || array->type.size > 4)
        fail("%s expects pixels of float32, float16, or integers of up to 32 bits; convert %s",
             binding->subject, words->source);
    size_t axes = axes_of[words->shape];
    ag_image_desc desc = {
        sizeof desc,
        words->channels > 1 ? AG_VECTOR(channel, words->channels == 2 ? 2 : 4) : channel,
        {axes},
        words->shape == AG_IMAGE_1D_ARRAY || words->shape == AG_IMAGE_2D_ARRAY,
        array->type.kind != 'f' && array->type.size < 4 && words->uses & AG_IMAGE_AS_FLOAT};
    for (size_t axis = 0; axis < axes; axis++)
        desc.size.length[axis] = array->shape.lengths[axes - 1 - axis];
    return desc;
}

static ag_status make_image(ag_context context, Binding *binding, const Words *words) {
    NpyArray *array = &binding->array;
    ag_image_desc desc = describe(binding, words);
    ag_status status =
        words->shape == AG_IMAGE_1D_BUFFER
            ? ag_buffer_create(context, desc.pixel, desc.size.length[0], NULL, &desc.buffer)
            : AG_OK;
    if (status || (status = ag_image_create(context, &desc, NULL, &binding->image)))
        return status;
    array->data =
        array->data ? array->data : arena_alloc(&memory, array->shape.count * array->type.size);
    binding->packed = words->channels == 3 ? with_alpha(array, desc.is_normalized) : array->data;
    return ag_image_write(binding->image, binding->packed);
}

/* A file's shape is only a guess at its pixels, as with floats that are meant as float4s. */
static void check_channels(const Binding *binding, const Words *words) {
    unsigned read = words->uses / AG_IMAGE_AS_1_CHANNEL % 8;
    unsigned given = words->channels > 2 ? 4 : words->channels == 2 ? 2 : 1;
    if (read && !(read & given))
        warn("%s has pixels of %u channel(s), and the kernel reads another number of them",
             binding->subject, given);
}

ag_status picture_argument(ag_context context, Binding *binding, ag_arg *arg) {
    Words words = read_words(binding);
    if (words.has_sampler && !(words.uses & AG_IMAGE_IS_TEXTURE))
        fail("%s is no texture, so it takes no sampler's words", binding->subject);
    if (starts_with(words.source, "zeros:"))
        make_zeros(binding, &words);
    else
        load_picture(binding, &words);
    check_channels(binding, &words);
    binding->is_image_written =
        words.uses & AG_IMAGE_IS_WRITTEN ||
        (words.uses & AG_IMAGE_IS_SURFACE && !(words.uses & AG_IMAGE_IS_READ));
    uint64_t *object = ARENA_NEW(&memory, uint64_t);
    ag_status status = make_image(context, binding, &words);
    if (!status && words.uses & IS_OBJECT)
        status = words.uses & AG_IMAGE_IS_SURFACE
                     ? ag_image_surface(binding->image, object)
                     : ag_image_texture(binding->image, words.sampler, object);
    if (status == AG_ERROR_INVALID)
        fail("%s: %s", binding->subject, ag_error_message());
    *arg = words.uses & IS_OBJECT ? ag_arg_value(AG_U64, object) : ag_arg_image(binding->image);
    return status;
}

const char *picture_type_name(const ag_param_info *param) {
    static const char *const access[] = {"", "read_only ", "write_only ", "read_write "};
    if (param->image_uses & IS_OBJECT)
        return param->image_uses & AG_IMAGE_IS_TEXTURE ? "texture" : "surface";
    if (param->kind != AG_PARAM_IMAGE)
        return param->kind == AG_PARAM_SAMPLER ? "sampler" : NULL;
    return arena_printf(&memory, "%s%s image",
                        access[param->image_uses & (AG_IMAGE_IS_READ | AG_IMAGE_IS_WRITTEN)],
                        shapes[__builtin_ctz(param->image_shapes)]);
}

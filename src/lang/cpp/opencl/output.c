/* Starts and ends the final source. */
#include "lang/cpp/opencl/output.h"

#include "lang/library.h"

Output *output_start(Reader *r, Translation *translation) {
    Output *output = MAKE(r, Output);
    *output =
        (Output){*r, translation, r->unit->request->target->device, .text.text = NEW_TEXT(r->unit)};
    return output;
}

const char *unique_name(Output *output, char kind, const char *name) {
    return FORMAT(output, "%c%zu_%s", kind, ++output->names,
                  name && is_identifier(name) ? name : "");
}

const char *output_finish(Output *output) {
    Unit *unit = output->r.unit;
    Translation *translation = output->translation;
    const char *source = text_string(&output->text.text);
    Writer whole = {.text = NEW_TEXT(unit)};
    translation->has_generic_pointers =
        output->uses_any_space && output->device->has_generic_pointers;
    translation->has_own_fast_math = unit->request->desc->math == AG_MATH_FAST;
    writer_section(&whole, "<anygpu prelude>");
    if (unit->request->desc->math == AG_MATH_STRICT || translation->forbids_fusing)
        writer_directive(&whole, "#pragma OPENCL FP_CONTRACT OFF\n#define __CL_NEVER_FUSES");
    text_add(&whole.text, embedded_text("opencl/anchors.cl"));
    text_add(&whole.text, embedded_text("cuda_on_opencl/barriers.cl"));
    add_prelude(unit, source, &whole.text);
    text_add(&whole.text, embedded_text("cuda_on_opencl/start.cl"));
    if (output->uses_any_space && !translation->has_generic_pointers)
        text_add(&whole.text, embedded_text("cuda_on_opencl/one_space.cl"));
    if (output->uses_images)
        text_add(&whole.text, embedded_text("cuda_on_opencl/images.cl"));
    add_basic_types(output, &whole.text);
    text_add(&whole.text, source);
    return whole.text.data;
}

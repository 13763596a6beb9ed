#include "lang/cpp/opencl/fast_math.h"

/* A GPU's native_ functions are about as close as CUDA's intrinsics. Those of Intel's runtime for
 * CPUs keep only half of a float's digits. */
static bool has_close_natives(const Emitter *e) {
    return e->output->device->type == AG_DEVICE_GPU;
}

/* The built-in headers count on exact arithmetic, but for sincos, which CUDA approximates. */
static bool may_approximate(const Emitter *e, const Expr *expr) {
    return e->output->r.unit->request->desc->math == AG_MATH_FAST && has_close_natives(e) &&
           is_floating(expr->type) && scalar_behind(expr->type) == SCALAR_F32 &&
           (!is_built_in(expr->at) ||
            is_one_of(e->version->function->symbol->text, "sincos sincosf"));
}

const char *intrinsic_name(const Emitter *e, const Expr *call) {
    Unit *unit = e->output->r.unit;
    const char *name = call->function->opencl_name;
    if (starts_with(name, "native_") && !has_close_natives(e))
        return equal(name, "native_divide") ? "__cl_quotient" : name + strlen("native_");
    if (!may_approximate(e, call))
        return name;
    if (is_one_of(name, "exp exp2 exp10 log log2 log10 sin cos sqrt rsqrt"))
        return unit_format(unit, "native_%s", name);
    if (equal(name, "__cl_real_pow"))
        return "__cl_fast_pow";
    return equal(name, "tan") ? "__cl_fast_tan" : name;
}

bool divides_roughly(const Emitter *e, const Expr *expr) {
    return equal(expr->op, "/") && may_approximate(e, expr);
}

/* An application that needs no compiler where it runs: its kernel and its algorithm are in a
 * bundle.
 *
 * calls.agb lists the algorithms that it calls. `ANYGPU_RECORD=calls.agb ./shipped` adds to that.
 */
#include "example.h"
#include "kernels.h"
#include "wave.h"

int main(int argc, char **argv) {
    uint32_t count = number_argument(argc, argv, 1, 1000, 1 << 28, "[SAMPLES]");
    ag_context gpu;
    ag_program program;
    ag_kernel sample;
    check(ag_context_create(AG_CONTEXT(.bundle = &kernels), &gpu));
    check(ag_program_load(gpu, &kernels, &program));
    check(ag_kernel_get(program, "sample<float>", &sample));

    ag_buffer heights;
    ag_buffer result;
    float lowest;
    check(ag_buffer_create(gpu, AG_F32, count, NULL, &heights));
    check(ag_buffer_create(gpu, AG_F32, 1, NULL, &result));
    check(AG_LAUNCH(sample, ag_items(count), heights, AG_VALUE(Wave, &(Wave){3, 0.01F})));
    check(ag_reduce(AG_FOLD(.input = heights, .output = result, .op = AG_MIN)));
    check(ag_buffer_read(result, 0, 1, &lowest));
    printf("The lowest of %u samples is %.2f\n", count, lowest);
    check(ag_context_destroy(gpu));
    return 0;
}

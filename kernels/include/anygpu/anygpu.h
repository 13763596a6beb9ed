/* What a kernel sees of anygpu.h, so that it can include a header in which the host describes
 * structs. */
#include <stddef.h>
#include <stdint.h>

#define AG_DESCRIBE(T, ...) typedef T ag_described_##T
#define AG_DECLARE(T) typedef T ag_declared_##T

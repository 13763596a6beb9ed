/* SHA-256, as in FIPS 180-4. A zeroed Sha256 is ready for use. */
#ifndef BASE_SHA256_H
#define BASE_SHA256_H

#include <stddef.h>
#include <stdint.h>

enum { SHA256_DIGITS = 64 };

typedef struct Sha256 {
    uint32_t state[8];
    uint64_t length;
    unsigned char block[64];
} Sha256;

void sha256_add(Sha256 *hash, const void *bytes, size_t count);

/* Ends the hash, and gives it in hexadecimal. */
void sha256_finish(Sha256 *hash, char digits[SHA256_DIGITS + 1]);

#endif

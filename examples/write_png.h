/* Writes an uncompressed PNG, so that the examples need no library. */
#ifndef WRITE_PNG_H
#define WRITE_PNG_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A row must fit in one stored block of a deflate stream. */
enum { PNG_MAX_SIDE = 16000 };

typedef struct {
    FILE *file;
    uint32_t crc;              /* of the present chunk */
    uint32_t adler_a, adler_b; /* of the image data */
} Png;

static inline void png_put(Png *png, const void *data, size_t size) {
    fwrite(data, 1, size, png->file);
    for (size_t i = 0; i < size; i++) {
        png->crc ^= ((const uint8_t *)data)[i];
        for (int bit = 0; bit < 8; bit++)
            png->crc = png->crc >> 1 ^ (png->crc & 1 ? 0xedb88320 : 0);
    }
}

static inline void png_put_word(Png *png, uint32_t word) {
    png_put(png, (uint8_t[]){word >> 24, word >> 16, word >> 8, word}, 4);
}

static inline void png_put_image_data(Png *png, const uint8_t *data, size_t size) {
    png_put(png, data, size);
    for (size_t i = 0; i < size; i++) {
        png->adler_a = (png->adler_a + data[i]) % 65521;
        png->adler_b = (png->adler_b + png->adler_a) % 65521;
    }
}

static inline void png_start_chunk(Png *png, const char *name, uint32_t size) {
    png_put_word(png, size);
    png->crc = UINT32_MAX;
    png_put(png, name, 4);
}

static inline void png_end_chunk(Png *png) {
    png_put_word(png, ~png->crc);
}

static inline bool png_write_file(const char *path, uint32_t width, uint32_t height,
                                  const uint8_t *rgba) {
    Png png = {fopen(path, "wb"), 0, 1, 0};
    if (!png.file)
        return false;
    png_put(&png, "\x89PNG\r\n\x1a\n", 8);
    png_start_chunk(&png, "IHDR", 13);
    png_put_word(&png, width);
    png_put_word(&png, height);
    png_put(&png, (uint8_t[]){8, 6, 0, 0, 0}, 5); /* 8-bit RGBA, not interlaced */
    png_end_chunk(&png);

    uint32_t row = 1 + 4 * width; /* a filter byte, then the pixels */
    png_start_chunk(&png, "IDAT", 2 + height * (5 + row) + 4);
    png_put(&png, "\x78\x01", 2);
    for (size_t y = 0; y < height; y++) {
        png_put(&png, (uint8_t[]){y + 1 == height, row, row >> 8, ~row, ~row >> 8}, 5);
        png_put_image_data(&png, (uint8_t[]){0}, 1);
        png_put_image_data(&png, rgba + y * (row - 1), row - 1);
    }
    png_put_word(&png, png.adler_b << 16 | png.adler_a);
    png_end_chunk(&png);

    png_start_chunk(&png, "IEND", 0);
    png_end_chunk(&png);
    bool failed = ferror(png.file);
    return fclose(png.file) == 0 && !failed;
}

/* Says why, and returns false, if the file can't be written. */
static inline bool png_write(const char *path, uint32_t width, uint32_t height,
                             const uint8_t *rgba) {
    bool written = png_write_file(path, width, height, rgba);
    if (!written)
        fprintf(stderr, "can't write %s: %s\n", path, strerror(errno));
    return written;
}

#endif

//! The block reads and writes of `cl_intel_subgroups`: rows of one word for each lane.

#include "image/pixel.h"
#include "sub_group/sub_group.h"

HELPER int row_bytes(Image image) { return image->size[0] * pixel_bytes(image->layout); }

HELPER uint read_word(Image image, int2 at) {
    int x = max(min(at.x + 4 * (int)LANE, row_bytes(image) - 4), 0), y = clamp(at.y, 0, image->size[1] - 1);
    return as_uint(vload4(0, image->data + y * image->pitch[0] + x));
}

HELPER void write_word(Image image, int2 at, uint word) {
    int x = at.x + 4 * (int)LANE;
    if (x >= 0 && x < row_bytes(image) && at.y >= 0 && at.y < image->size[1])
        vstore4(as_uchar4(word), 0, image->data + at.y * image->pitch[0] + x);
}

#define ROW(N, i) IF_SCALAR(N, rows, rows[i])
#define COUNT(N) IF_SCALAR(N, 1, N)

#define READ(N, word, ...) \
    BUILTIN uint##N intel_sub_group_block_read##N(__VA_ARGS__) { \
        uint##N rows; \
        _Pragma("unroll") for (int i = 0; i < COUNT(N); i++) ROW(N, i) = word; \
        return rows; \
    }
#define WRITE(N, statement, ...) \
    BUILTIN void intel_sub_group_block_write##N(__VA_ARGS__, uint##N rows) { \
        _Pragma("unroll") for (int i = 0; i < COUNT(N); i++) statement; \
    }

#define IN_IMAGE(i) __ferrocl_opaque(image), at + (int2)(0, i)
#define READ_IMAGE(N, access) READ(N, read_word(IN_IMAGE(i)), access image2d_t image, int2 at)
#define WRITE_IMAGE(N, access) WRITE(N, write_word(IN_IMAGE(i), ROW(N, i)), access image2d_t image, int2 at)

#define FUNCTIONS(N) \
    READ(N, words[i * SIZE + LANE], const global uint *words) \
    WRITE(N, words[i * SIZE + LANE] = ROW(N, i), global uint *words) \
    READ_IMAGE(N, read_only) READ_IMAGE(N, read_write) WRITE_IMAGE(N, write_only) WRITE_IMAGE(N, read_write)

FUNCTIONS()
FUNCTIONS(2)
FUNCTIONS(4)
FUNCTIONS(8)

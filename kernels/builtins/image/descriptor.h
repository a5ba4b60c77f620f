//! What a kernel knows of an image: the twin of the protocol crate's `image` module, which explains it.

#pragma once

#include "builtins.h"

typedef struct {
    uint layout;
    int size[3];
    global uchar *data;
    ulong pitch[2];
    int channel_order;
    int channel_type;
} Descriptor;

enum {
    LAYOUT_CHANNEL_BYTES = 0x7,
    LAYOUT_TWO_CHANNELS = 0x8,
    LAYOUT_FOUR_CHANNELS = 0x10,
    LAYOUT_SIGNED = 0x20,
    LAYOUT_FLOAT = 0x40,
    LAYOUT_BLUE_FIRST = 0x80,
};

typedef const constant Descriptor *Image;

/// Expands `M(type, axes, layered, width of a coordinate, ...)` for the images that a sampler can read.
#define SAMPLED_IMAGES(M, ...) \
    M(image1d_t, 1, false, , __VA_ARGS__) \
    M(image1d_array_t, 1, true, 2, __VA_ARGS__) \
    M(image2d_t, 2, false, 2, __VA_ARGS__) \
    M(image2d_array_t, 2, true, 4, __VA_ARGS__) \
    M(image3d_t, 3, false, 4, __VA_ARGS__)
#define ALL_IMAGES(M, ...) SAMPLED_IMAGES(M, __VA_ARGS__) M(image1d_buffer_t, 1, false, , __VA_ARGS__)
#define ALL_ACCESSES(M) M(read_only) M(write_only) M(read_write)

#define DECLARE_CAST(type, axes, layered, N, access) \
    BUILTIN PRIMITIVE Image __ferrocl_opaque(access type image);
#define DECLARE_CASTS(access) ALL_IMAGES(DECLARE_CAST, access)
ALL_ACCESSES(DECLARE_CASTS)
BUILTIN PRIMITIVE ulong __ferrocl_opaque(sampler_t sampler);

//! From coordinates to pixels. `axes` counts those that a sampler acts on; an array's layer follows them.

#pragma once

#include "image/descriptor.h"

#define ADDRESS_MODE(sampler) ((sampler) & 0xe)
#define NO_SAMPLER (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST)

#define WIDEN(T) \
    HELPER T##4 widen(T c) { return (T##4)(c, 0, 0, 0); } \
    HELPER T##4 widen(T##2 c) { return (T##4)(c, 0, 0); } \
    HELPER T##4 widen(T##4 c) { return c; }
WIDEN(int)
WIDEN(float)

/// Fits an `int`, with room to add one. Whatever lies far outside any image, a NaN too, stays outside.
HELPER float bound(float u) { return min(u > -2 ? u : -2, 0x1p30f); }

/// The coordinate in pixels, folded into the image if the sampler repeats it.
HELPER float unnormalize(uint sampler, float s, int size) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return s;
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT)
        s -= floor(s);
    else if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        s = fabs(s - 2 * rint(0.5f * s));
    return s * size;
}

typedef struct {
    global uchar *row;
    uint x;
    /// Checked even where the specification leaves the outcome open, so that no stray memory is touched.
    bool inside;
} Place;

HELPER Place locate(Image image, int axes, bool layered, uint sampler, int4 at) {
    uint mode = ADDRESS_MODE(sampler);
    bool inside = true;
    #pragma unroll
    for (int axis = 0; axis < axes; axis++) {
        int size = image->size[axis], i = at[axis];
        if (mode == CLK_ADDRESS_REPEAT)
            i += i < 0 ? size : i >= size ? -size : 0;
        if (mode == CLK_ADDRESS_CLAMP_TO_EDGE || mode > CLK_ADDRESS_CLAMP)
            i = clamp(i, 0, size - 1);
        else
            inside &= (uint)i < size;
        at[axis] = i;
    }
    if (layered)
        at[axes] = clamp(at[axes], 0, image->size[axes] - 1);

    ulong offset = 0;
    #pragma unroll
    for (int axis = 1; axis < axes + layered; axis++)
        offset += (uint)at[axis] * image->pitch[axis - 1];
    return (Place){image->data + offset, at.x, inside};
}

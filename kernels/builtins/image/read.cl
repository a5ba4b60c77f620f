//! Reading images.

#include "image/address.h"
#include "image/pixel.h"

#pragma OPENCL FP_CONTRACT ON

// A pixel of zeros is the border colour of every format, once a missing alpha has become one.
HELPER int4 fetch(uint layout, Place place) {
    return split(layout, place.inside ? load_words(layout, place.row, place.x) : 0);
}

#define WITH_ALPHA(T) \
    HELPER T##4 with_alpha(uint layout, T##4 color) { \
        return (T##4)(color.xyz, layout & LAYOUT_FOUR_CHANNELS ? color.w : 1); \
    }
WITH_ALPHA(int)
WITH_ALPHA(float)

/// The first pixel that a read takes in, and the weight of the next pixel along each axis.
typedef struct {
    int4 first;
    float4 weight;
    bool linear;
} Footprint;

HELPER Footprint footprint(Image image, int axes, uint sampler, int4 at) { return (Footprint){at, 0, false}; }

HELPER Footprint footprint(Image image, int axes, uint sampler, float4 at) {
    Footprint result = {0, 0, sampler & CLK_FILTER_LINEAR};
    #pragma unroll
    for (int axis = 0; axis < axes; axis++) {
        float u = bound(unnormalize(sampler, at[axis], image->size[axis]) - (result.linear ? 0.5f : 0));
        result.first[axis] = floor(u);
        result.weight[axis] = u - floor(u);
    }
    result.first[axes] = rint(bound(at[axes]));
    return result;
}

HELPER int4 read_integers(Image image, int axes, bool layered, uint sampler, Footprint at) {
    return with_alpha(image->layout, fetch(image->layout, locate(image, axes, layered, sampler, at.first)));
}

// One loop serves both filters, so that the code to fetch a pixel stands in the kernel once.
HELPER float4 read_floats(Image image, int axes, bool layered, uint sampler, Footprint at) {
    uint layout = image->layout;
    float4 sum = -0.0f;
    for (int corner = 0; corner < (at.linear ? 1 << axes : 1); corner++) {
        int4 pixel = at.first;
        float weight = 1;
        #pragma unroll
        for (int axis = 0; axis < axes; axis++) {
            bool next = corner >> axis & 1;
            pixel[axis] += next;
            weight *= next ? at.weight[axis] : 1 - at.weight[axis];
        }
        float4 color = decode(layout, fetch(layout, locate(image, axes, layered, sampler, pixel)));
        sum += (at.linear ? weight : 1) * color;
    }
    return with_alpha(layout, sum * unit(layout));
}

#define READ(reader, axes, layered, sampler) \
    reader(__ferrocl_opaque(image), axes, layered, sampler, \
           footprint(__ferrocl_opaque(image), axes, sampler, widen(at)))

#define READS(axes, layered, sampler, ...) \
    BUILTIN float4 read_imagef(__VA_ARGS__) { return READ(read_floats, axes, layered, sampler); } \
    BUILTIN half4 read_imageh(__VA_ARGS__) { \
        return convert_half4(READ(read_floats, axes, layered, sampler)); \
    } \
    BUILTIN int4 read_imagei(__VA_ARGS__) { return READ(read_integers, axes, layered, sampler); } \
    BUILTIN uint4 read_imageui(__VA_ARGS__) { \
        return as_uint4(READ(read_integers, axes, layered, sampler)); \
    }

#define SAMPLED_READS(type, axes, layered, N, Coordinate) \
    READS(axes, layered, __ferrocl_opaque(sampler), read_only type image, sampler_t sampler, Coordinate##N at)
#define DIRECT_READS(type, axes, layered, N, access) \
    READS(axes, layered, NO_SAMPLER, access type image, int##N at)

SAMPLED_IMAGES(SAMPLED_READS, int)
SAMPLED_IMAGES(SAMPLED_READS, float)
ALL_IMAGES(DIRECT_READS, read_only)
ALL_IMAGES(DIRECT_READS, read_write)

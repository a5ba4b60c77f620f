//! Pixels in memory. Every branch on the layout is the same for all work-items.
//!
//! A pixel is loaded as raw words, which are split into integer channels, which may then be read as
//! floating-point numbers. A store takes the same steps backward.

#pragma once

#include "image/descriptor.h"

HELPER uint channel_bits(uint layout) { return 8 * (layout & LAYOUT_CHANNEL_BYTES); }

HELPER uint pixel_bytes(uint layout) {
    uint doublings = (layout & (LAYOUT_TWO_CHANNELS | LAYOUT_FOUR_CHANNELS)) / LAYOUT_TWO_CHANNELS;
    return (layout & LAYOUT_CHANNEL_BYTES) << doublings;
}

/// The largest integer in a channel.
HELPER uint highest(uint layout) {
    return UINT_MAX >> (32 - channel_bits(layout) + !!(layout & LAYOUT_SIGNED));
}

HELPER int lowest(uint layout) { return layout & LAYOUT_SIGNED ? ~highest(layout) : 0; }

/// Words that the pixel lacks are zero.
HELPER uint4 load_words(uint layout, const global uchar *row, uint x) {
    uint bytes = pixel_bytes(layout);
    if (bytes == 4)
        return (uint4)(((const global uint *)row)[x], 0, 0, 0);
    if (bytes > 8)
        return vload4(x, (const global uint *)row);
    if (bytes > 4)
        return (uint4)(vload2(x, (const global uint *)row), 0, 0);
    return (uint4)(bytes > 1 ? ((const global ushort *)row)[x] : row[x], 0, 0, 0);
}

HELPER void store_words(uint layout, global uchar *row, uint x, uint4 words) {
    uint bytes = pixel_bytes(layout);
    if (bytes == 4)
        ((global uint *)row)[x] = words.x;
    else if (bytes > 8)
        vstore4(words, x, (global uint *)row);
    else if (bytes > 4)
        vstore2(words.xy, x, (global uint *)row);
    else if (bytes > 1)
        ((global ushort *)row)[x] = words.x;
    else
        row[x] = words.x;
}

/// Where each 8-bit channel lies in its word.
HELPER uint4 byte_shifts(uint layout) {
    uint red = layout & LAYOUT_BLUE_FIRST ? 16 : 0;
    return (uint4)(red, 8, 16 - red, 24);
}

/// Red, green, blue and alpha, extended to 32 bits.
HELPER int4 split(uint layout, uint4 words) {
    uint bits = channel_bits(layout);
    if (bits == 32)
        return as_int4(words);
    uint4 fields = bits == 8 ? words.xxxx >> byte_shifts(layout) & 0xff
                             : words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff;
    if (layout & LAYOUT_SIGNED)
        return as_int4(fields << (32 - bits)) >> (32 - bits);
    return as_int4(fields);
}

HELPER uint4 join(uint layout, int4 channels) {
    uint bits = channel_bits(layout);
    if (bits == 32)
        return as_uint4(channels);
    if (bits == 16) {
        uint4 fields = (as_uint4(channels) & 0xffff) << (uint4)(0, 16, 0, 16);
        return (uint4)(fields.x | fields.y, fields.z | fields.w, 0, 0);
    }
    uint4 fields = (as_uint4(channels) & 0xff) << byte_shifts(layout);
    return (uint4)(fields.x | fields.y | fields.z | fields.w, 0, 0, 0);
}

/// Reads channels that hold floating-point numbers or normalized integers. The latter still lack their
/// `unit`, by which a filter multiplies only once.
HELPER float4 decode(uint layout, int4 channels) {
    if (layout & LAYOUT_FLOAT)
        return channel_bits(layout) == 32 ? as_float4(channels)
                                          : convert_float4(as_half4(convert_short4(channels)));
    if (layout & LAYOUT_SIGNED)
        channels = max(channels, -(int)highest(layout));
    return convert_float4(channels);
}

HELPER float unit(uint layout) { return layout & LAYOUT_FLOAT ? 1 : 1.0f / highest(layout); }

HELPER int4 encode(uint layout, float4 color) {
    if (layout & LAYOUT_FLOAT)
        return channel_bits(layout) == 32 ? as_int4(color)
                                          : convert_int4(as_ushort4(convert_half4(color)));
    float low = lowest(layout), high = highest(layout);
    float4 scaled = color * high;
    if (layout & LAYOUT_SIGNED)
        scaled = isnan(scaled) ? 0 : scaled;
    scaled = scaled > low ? scaled : low;
    return convert_int4_rte(min(scaled, high));
}

//! Writing images. A write outside the image is dropped.

#include "image/address.h"
#include "image/pixel.h"

HELPER int4 channels(uint layout, float4 color) { return encode(layout, color); }
HELPER int4 channels(uint layout, half4 color) { return encode(layout, convert_float4(color)); }
HELPER int4 channels(uint layout, int4 color) { return clamp(color, lowest(layout), (int)highest(layout)); }
HELPER int4 channels(uint layout, uint4 color) { return as_int4(min(color, highest(layout))); }

HELPER int4 channels_by_format(uint layout, int4 color) {
    return layout & LAYOUT_SIGNED ? channels(layout, color) : channels(layout, as_uint4(color));
}

#define WRITE(name, Color, channels, type, axes, N, access) \
    BUILTIN void name(access type image, int##N at, Color color) { \
        uint layout = __ferrocl_opaque(image)->layout; \
        Place place = locate(__ferrocl_opaque(image), axes, false, NO_SAMPLER, widen(at)); \
        if (place.inside) \
            store_words(layout, place.row, place.x, join(layout, channels(layout, color))); \
    }

// A layer is checked like any other coordinate. The last function is for SPIR-V, whose integers have
// no sign.
#define WRITES(type, axes, layered, N, access) \
    WRITE(write_imagef, float4, channels, type, axes + layered, N, access) \
    WRITE(write_imageh, half4, channels, type, axes + layered, N, access) \
    WRITE(write_imagei, int4, channels, type, axes + layered, N, access) \
    WRITE(write_imageui, uint4, channels, type, axes + layered, N, access) \
    WRITE(__ferrocl_write_image, int4, channels_by_format, type, axes + layered, N, access)

ALL_IMAGES(WRITES, write_only)
ALL_IMAGES(WRITES, read_write)

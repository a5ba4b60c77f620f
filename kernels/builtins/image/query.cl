//! Questions about an image.

#include "image/descriptor.h"

#define FIELD(name) __ferrocl_opaque(image)->name
#define SIZE(axis) FIELD(size)[axis]

#define OF_ANY_IMAGE(type, axes, layered, N, access) \
    BUILTIN int get_image_width(access type image) { return SIZE(0); } \
    BUILTIN int get_image_channel_order(access type image) { return FIELD(channel_order); } \
    BUILTIN int get_image_channel_data_type(access type image) { return FIELD(channel_type); }

#define OF_PLANES(type, access) \
    BUILTIN int get_image_height(access type image) { return SIZE(1); } \
    BUILTIN int2 get_image_dim(access type image) { return (int2)(SIZE(0), SIZE(1)); }

#define QUERIES(access) \
    ALL_IMAGES(OF_ANY_IMAGE, access) \
    OF_PLANES(image2d_t, access) \
    OF_PLANES(image2d_array_t, access) \
    BUILTIN int get_image_height(access image3d_t image) { return SIZE(1); } \
    BUILTIN int get_image_depth(access image3d_t image) { return SIZE(2); } \
    BUILTIN int4 get_image_dim(access image3d_t image) { return (int4)(SIZE(0), SIZE(1), SIZE(2), 0); } \
    BUILTIN size_t get_image_array_size(access image1d_array_t image) { return SIZE(1); } \
    BUILTIN size_t get_image_array_size(access image2d_array_t image) { return SIZE(2); }

ALL_ACCESSES(QUERIES)

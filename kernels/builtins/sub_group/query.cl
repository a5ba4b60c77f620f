//! A work-item's place among the sub-groups, which are runs of linear ids.

#include "sub_group/sub_group.h"

BUILTIN uint get_max_sub_group_size(void) { return SIZE; }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / SIZE; }
BUILTIN uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % SIZE; }
BUILTIN uint get_sub_group_size(void) { return min(SIZE, (uint)group_size() - get_sub_group_id() * SIZE); }
BUILTIN uint get_num_sub_groups(void) { return ((uint)group_size() + SIZE - 1) / SIZE; }

BUILTIN uint get_enqueued_num_sub_groups(void) {
    uint items = get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (items + SIZE - 1) / SIZE;
}

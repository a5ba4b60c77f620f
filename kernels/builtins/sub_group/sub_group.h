//! What the functions of sub-groups share.

#pragma once

#include "builtins.h"

#define SIZE __ferrocl_sub_group_size()
#define LANE get_sub_group_local_id()

LANES uint __ferrocl_lanes_ballot_uint(bool condition);
#define BALLOT(condition) __ferrocl_lanes_ballot_uint(condition)
#define FIRST_ACTIVE ctz(BALLOT(true))

//! Votes and ballots. No sub-group has more lanes than a ballot's first component has bits.

#include "sub_group/sub_group.h"

#define ALL_LANES (UINT_MAX >> (32 - SIZE))
#define OWN (1u << LANE)
#define LOWER (OWN - 1)

#define VOTES(prefix) \
    BUILTIN int prefix##_any(int predicate) { return BALLOT(predicate) != 0; } \
    BUILTIN int prefix##_all(int predicate) { return BALLOT(!predicate) == 0; }

VOTES(sub_group)
VOTES(sub_group_non_uniform)

BUILTIN int sub_group_elect(void) { return LANE == FIRST_ACTIVE; }

#define ALL_EQUAL(T) \
    BUILTIN int sub_group_non_uniform_all_equal(T value) { \
        return sub_group_all(value == sub_group_broadcast_first(value)); \
    }

ALL_TYPES(ALL_EQUAL)

HELPER uint4 ballot_of(uint bits) { return (uint4)(bits & ALL_LANES, 0, 0, 0); }

BUILTIN uint4 sub_group_ballot(int predicate) { return ballot_of(BALLOT(predicate)); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return ballot_of(OWN); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return ballot_of(~LOWER); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return ballot_of(~(LOWER | OWN)); }
BUILTIN uint4 get_sub_group_le_mask(void) { return ballot_of(LOWER | OWN); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return ballot_of(LOWER); }

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, LANE); }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(ballot.x & ALL_LANES); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return popcount(ballot.x & (LOWER | OWN)); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(ballot.x & LOWER); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(ballot.x); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - clz(ballot.x & ALL_LANES); }

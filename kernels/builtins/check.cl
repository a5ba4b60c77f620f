//! The routines that a checked kernel calls. `abi/src/check.rs` describes the structures of the ledger.
//!
//! A group's run is cut into epochs by its barriers. Each cell of local memory has a history of who touched it
//! last, and in which epoch. Histories change by atomic swaps, at which the lanes of a gang take turns, so a
//! race between two lanes of one instruction is found like any other.
//!
//! The driver clears a thread's histories once for each launch. Epochs count on from group to group.

#include "builtins.h"

#define ROUTINE __attribute__((noinline))

typedef struct { ulong start, offset, size, object; } Bounds;
typedef struct { ulong local_origin, local_bytes, bounds_count; Bounds bounds[]; } Ledger;
typedef struct { ulong count, global_id[3], offset, size, object; uint other_site, other_item; } Tally;

enum { READ_OUTSIDE, WRITE_OUTSIDE, READ_ONLY, RACE, UNWRITTEN, BARRIER, FAULTS };
enum { READS = 1, WRITES = 2, ATOMIC = 4 };
enum { IS_LOCAL = 2, KERNEL_END = 0, NULL_PAGE = 4096 };

/// An epoch, a site and a work-item's position in its group. Zero stands for nobody.
typedef ulong Visit;
enum { SITE_SHIFT = 12, EPOCH_SHIFT = 32 };

typedef struct {
    Visit write;
    /// Of the value written.
    ulong digest;
    /// The last read, and the last that another work-item made before it.
    Visit read, earlier_read;
    Visit atomic;
} History;

/// The state of one work-item. The compiler sets the first four fields.
typedef struct {
    global Ledger *ledger;
    ulong local_memory, cell_shift, team_size;
    ulong global_id[3];
    /// With no site.
    Visit now;
    /// The group's first epoch, which ends at a barrier of the checks' own.
    Visit first;
} Item;

#define SWAP(place, value) __atomic_exchange_n(&(place), value, __ATOMIC_SEQ_CST)
#define SITE(visit) ((uint)(visit) >> SITE_SHIFT)
#define POSITION(visit) ((visit) & ((1 << SITE_SHIFT) - 1))
#define SAME_EPOCH(a, b) (((a) ^ (b)) >> EPOCH_SHIFT == 0)

/// The first belongs to no cell. It holds the last arrival at a barrier, and as its digest the next unused epoch.
#define HISTORIES(self) ((local History *)((self)->local_memory + (self)->ledger->local_bytes))

ROUTINE void __ferrocl_check_start(private Item *self, ulong x, ulong y, ulong z, ulong position) {
    self->global_id[0] = x;
    self->global_id[1] = y;
    self->global_id[2] = z;
    self->now = position;
}

ROUTINE void __ferrocl_check_join(private Item *self) {
    self->first = HISTORIES(self)->digest;
    self->now |= self->first;
}

/// The offset, size and object for a pointer that has lost its bounds. Of overlapping objects it takes the largest.
ROUTINE ulong3 __ferrocl_check_find(private Item *self, ulong pointer) {
    ulong3 found = (ulong3)(pointer, 0, ~3ul);
    ulong address = pointer << 2 >> 2;
    for (ulong index = 0; index < self->ledger->bounds_count; index++) {
        global Bounds *bounds = &self->ledger->bounds[index];
        ulong start = bounds->start + (bounds->object & IS_LOCAL ? self->local_memory : 0);
        if (bounds->offset == 0 && address - start < bounds->size && bounds->size > found.y)
            found = (ulong3)(pointer - start, bounds->size, bounds->object);
    }
    bool is_unknown = found.y == 0 && address >= NULL_PAGE;
    return is_unknown ? (ulong3)((pointer - address) + (1ul << 59), 1ul << 60, ~3ul) : found;
}

ROUTINE static void tally(private Item *self, ulong site, ulong fault, ulong3 place, Visit other) {
    global Tally *tally = (global Tally *)&self->ledger->bounds[self->ledger->bounds_count] + site * FAULTS + fault;
    if (__atomic_fetch_add(&tally->count, 1, __ATOMIC_SEQ_CST) != 0)
        return;
    for (int dim = 0; dim < 3; dim++)
        tally->global_id[dim] = self->global_id[dim];
    // Without the tag of a generic pointer.
    tally->offset = (long)place.x << 2 >> 2;
    tally->size = place.y;
    tally->object = place.z;
    tally->other_site = SITE(other);
    tally->other_item = POSITION(other);
}

ROUTINE void __ferrocl_check_report(private Item *self, ulong site, ulong fault, ulong offset, ulong size, ulong object) {
    tally(self, site, fault, (ulong3)(offset, size, object), 0);
}

/// Notes an access to local memory. It reads unwritten memory only if none of its bytes has been written, because
/// a structure's padding never is.
ROUTINE void __ferrocl_check_watch(private Item *self, ulong site, ulong address, ulong bytes, ulong manner, ulong digest) {
    Visit visit = self->now | site << SITE_SHIFT, first = self->first, rival = 0;
    bool written = false;
    ulong team_size = self->team_size, cells = bytes >> self->cell_shift;
    local History *history = HISTORIES(self) + 1 + ((address - self->local_memory) >> self->cell_shift);
#define CONCURS(other) (SAME_EPOCH(other, visit) && POSITION(other ^ visit) >= team_size)
#define BEWARE(other) (rival = CONCURS(other) ? other : rival)
    for (ulong cell = 0; cell < cells; cell++, history++) {
        Visit write = history->write, atomic = history->atomic;
        written |= (write > first) | (atomic > first);
        if (manner & ATOMIC) {
            if (manner & WRITES)
                history->atomic = visit;
        } else if (manner & WRITES) {
            write = SWAP(history->write, visit);
            // Many programs let all work-items write one value, and no order of those differs from another.
            if (SWAP(history->digest, digest) == digest)
                write = 0;
            BEWARE(atomic);
        } else {
            Visit read = SWAP(history->read, visit);
            if (CONCURS(read))
                history->earlier_read = read;
            BEWARE(atomic);
        }
        if (manner & WRITES) {
            BEWARE(history->earlier_read);
            BEWARE(history->read);
        }
        BEWARE(write);
    }
    if (rival != 0 || (manner & READS && !written))
        tally(self, site, rival != 0 ? RACE : UNWRITTEN, __ferrocl_check_find(self, address), rival);
}

/// Comes before each barrier, and at the kernel's end.
ROUTINE void __ferrocl_check_meet(private Item *self, ulong site) {
    Visit visit = self->now | site << SITE_SHIFT;
    self->now += 1ul << EPOCH_SHIFT;
    if (SAME_EPOCH(visit, self->first))
        return;
    __atomic_fetch_max(&HISTORIES(self)->digest, self->now >> EPOCH_SHIFT << EPOCH_SHIFT, __ATOMIC_SEQ_CST);
    Visit other = SWAP(HISTORIES(self)->write, visit);
    // A report belongs at a barrier, so one who has ended speaks for the other.
    if (SAME_EPOCH(other, visit) && SITE(other) != site)
        tally(self, site == KERNEL_END ? SITE(other) : site, BARRIER, 0, other);
}

// The kernel's entry calls these, and the compiler fills in the state.

void __ferrocl_enter_checked_item(void) {
    __ferrocl_check_start(0, get_global_id(0), get_global_id(1), get_global_id(2), 0);
}

void __ferrocl_enter_checked_group(void) {
    __ferrocl_check_start(0, get_global_id(0), get_global_id(1), get_global_id(2), get_local_linear_id());
    __ferrocl_check_join(0);
    __ferrocl_barrier();
}

void __ferrocl_leave_checked_group(void) { __ferrocl_check_meet(0, KERNEL_END); }

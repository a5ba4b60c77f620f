// A struct is written member by member and copied whole, with its unwritten padding.
// range: 16
// group: 16
// argument out: int[16]
// after out: 2 * (15 - i)

typedef struct {
    char tag;
    int value;
} Entry;

kernel void struct_with_padding(global int *out) {
    local Entry entries[16];
    int l = get_local_id(0);
    entries[l].tag = 2;
    entries[l].value = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    Entry other = entries[15 - l];
    out[l] = other.tag * other.value;
}

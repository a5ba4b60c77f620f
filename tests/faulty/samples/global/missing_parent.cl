// A root's parent is -1.
// range: 32
// argument parent: read-only int[32] = (i - 1) // 2
// argument is_inner: int[32]
// after is_inner: i < 16

kernel void missing_parent(global const int *parent, global int *is_inner) {
    int node = get_global_id(0);
    atomic_or(&is_inner[parent[node]], 1); // FAULT: out-of-bounds write, argument 'is_inner'
}

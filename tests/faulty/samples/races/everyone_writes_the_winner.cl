// Several work-items find a match, and each writes its own id.
// range: 32
// group: 32
// argument in: read-only int[32] = i % 8
// argument out: int[32]

kernel void everyone_writes_the_winner(global const int *in, global int *out) {
    local int winner;
    int l = get_local_id(0);
    if (in[l] == 3)
        winner = l; // FAULT: race on local memory, variable 'winner'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = winner;
}

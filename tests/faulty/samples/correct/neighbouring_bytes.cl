// Four work-items write different bytes of one word, which is read whole after the barrier.
// range: 32
// group: 32
// argument out: uint[8]
// after out: i * 0x01010101

kernel void neighbouring_bytes(global uint *out) {
    local uint words[8];
    int l = get_local_id(0);
    ((local uchar *)words)[l] = l / 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        out[l] = words[l];
}

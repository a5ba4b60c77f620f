// A column is stored with the height as its stride, in a matrix that is 4 wide and 8 high.
// range: 8
// group: 8
// argument matrix: int[32]
// argument height: int = 8

kernel void async_wrong_stride(global int *matrix, int height) {
    local int column[8];
    column[get_local_id(0)] = get_local_id(0) + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(matrix, column, 8, height, 0); // FAULT: out-of-bounds write, argument 'matrix'
    wait_group_events(1, &copied);
}

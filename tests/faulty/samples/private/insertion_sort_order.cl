// The condition reads the element before it tests the index.
// range: 8
// argument data: int[32] = 32 - i
// after data: 32 - (i ^ 3)

kernel void insertion_sort_order(global int *data) {
    global int *row = data + 4 * get_global_id(0);
    int sorted[4];
    for (int n = 0; n < 4; n++) {
        int j = n - 1;
        while (sorted[j] > row[n] && j >= 0) { // FAULT: out-of-bounds read, variable 'sorted'
            sorted[j + 1] = sorted[j];
            j--;
        }
        sorted[j + 1] = row[n];
    }
    for (int n = 0; n < 4; n++)
        row[n] = sorted[n];
}

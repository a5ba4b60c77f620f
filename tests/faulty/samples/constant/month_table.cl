// Months count from 1.
// range: 12
// argument months: read-only int[12] = i + 1
// argument is_long: int[12]
// after is_long: isin(i, [1, 3, 5, 6, 8, 10])

constant int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

kernel void month_table(global const int *months, global int *is_long) {
    int i = get_global_id(0);
    is_long[i] = days[months[i]] == 31; // FAULT: out-of-bounds read, variable 'days'
}

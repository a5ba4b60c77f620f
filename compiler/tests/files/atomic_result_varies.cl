// The address and the operand are uniform, but each work-item gets its own ticket.
//> launch 50 by 25
//> global tickets i32[50] unordered
//> global next i32 = 10
//> expect tickets = 10 12 14 16
//> expect tickets[49] = 108
//> expect next = 110

kernel void test(global int *tickets, global int *next) {
    tickets[get_global_id(0)] = atomic_add(next, 2);
}

// One record for each lane that is on, even where the arguments are uniform.
//> launch 20 by 20
//> value scale f32 = 0.5
//> prints "%d:%f\n" 3 1.5
//> prints "%d:%f\n" 17 8.5
//> prints "again\n"
//> prints "again\n"

kernel void test(float scale) {
    int id = get_global_id(0);
    if (id % 14 == 3) {
        printf("%d:%f\n", id, id * scale);
        printf("again\n");
    }
}

// Accesses to neighbouring fields may be joined, but not across a store that might reach them.
//> launch 32 by 16
//> global points i32[128] = ramp 0 1
//> value alias i32 = 2
//> expect points = 100 1 0 -3 104 9 4 -7

typedef struct { int x, y, z, w; } Point;

kernel void test(global Point *points, int alias) {
    global Point *point = &points[get_global_id(0)];
    int x = point->x, y = point->y;
    ((global int *)point)[alias] = x;
    int z = point->z, w = point->w;
    point->w = -w;
    point->x = z + 100;
    point->y = ((global int *)point)[alias + 1] + w + x + y;
}

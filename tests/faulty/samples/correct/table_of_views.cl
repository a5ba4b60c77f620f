// Pointers pass through an array of structs, each with its own length.
// range: 32
// argument a: int[32]
// argument b: int[8]
// argument count: int = 2
// after a: 1
// after b: 2

typedef struct {
    global int *data;
    int length;
} Span;

kernel void table_of_views(global int *a, global int *b, int count) {
    Span spans[2] = {{a, 32}, {b, 8}};
    int i = get_global_id(0);
    for (int s = 0; s < count; s++)
        if (i < spans[s].length)
            spans[s].data[i] = s + 1;
}

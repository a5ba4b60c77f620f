// Nothing tests whether the stack is full.
// range: 8
// argument depths: read-only int[8] = i + 1
// argument out: int[8]
// after out: i + 11

typedef struct {
    int size;
    int items[4];
} Stack;

void push(Stack *stack, int item) {
    stack->items[stack->size++] = item; // FAULT: out-of-bounds write, variable 'pending'
}

kernel void stack_in_struct(global const int *depths, global int *out) {
    int i = get_global_id(0);
    Stack pending;
    pending.size = 0;
    for (int level = 0; level < depths[i]; level++)
        push(&pending, 10 + level);
    out[i] = pending.size + pending.items[0];
}

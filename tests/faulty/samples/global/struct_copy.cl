// The last edge copies a whole vertex from past the end.
// range: 16
// argument vertices: read-only int[48] = i
// argument ends: int[48] = -1
// after ends: where(i < 45, i + 3, 0)

typedef struct {
    int x, y, z;
} Vertex;

kernel void struct_copy(global const Vertex *vertices, global Vertex *ends) {
    int i = get_global_id(0);
    Vertex next = vertices[i + 1]; // FAULT: out-of-bounds read, argument 'vertices'
    ends[i] = next;
}

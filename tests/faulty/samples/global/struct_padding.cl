// The host reckons 20 bytes a particle, and padding makes it 32.
// range: 16
// argument particles: float[80]

typedef struct {
    float4 position;
    float mass;
} Particle;

kernel void struct_padding(global Particle *particles) {
    particles[get_global_id(0)].mass = 1.0f; // FAULT: out-of-bounds write, argument 'particles'
}

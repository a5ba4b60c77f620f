// Bytes above 127 are negative as char.
// range: 16
// argument text: read-only char[16] = 20 - 5 * i
// argument out: char[16]

constant char digits[] = "0123456789abcdef";

kernel void signed_char_index(global const char *text, global char *out) {
    int i = get_global_id(0);
    out[i] = digits[text[i] >> 4]; // FAULT: out-of-bounds read, variable 'digits'
}

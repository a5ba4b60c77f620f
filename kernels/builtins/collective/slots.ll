; Local memory for the collectives, which OpenCL C can declare only in a kernel. There is a slot for each
; work-item of the largest group, and one for a result. Sizes have arrays of their own, so that a slot
; overlaps no other work-item's.

@slots.16 = internal addrspace(3) global [4097 x i16] undef
@slots.32 = internal addrspace(3) global [4097 x i32] undef
@slots.64 = internal addrspace(3) global [4097 x i64] undef
; How many work-items have come to a collective, and the last of them.
@attendance = internal addrspace(3) global [2 x i32] undef

define spir_func ptr addrspace(3) @__ferrocl_short_slots() {
  ret ptr addrspace(3) @slots.16
}

define spir_func ptr addrspace(3) @__ferrocl_int_slots() {
  ret ptr addrspace(3) @slots.32
}

define spir_func ptr addrspace(3) @__ferrocl_long_slots() {
  ret ptr addrspace(3) @slots.64
}

define spir_func ptr addrspace(3) @__ferrocl_attendance() {
  ret ptr addrspace(3) @attendance
}

//! What linking needs to know of x86-64.

use object::elf::{R_X86_64_64, R_X86_64_PC32, R_X86_64_PLT32};

/// Jumps to the address in the eight bytes that follow it: `jmp *2(%rip)` and two bytes of padding.
pub const STUB: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];

/// What a function may take of the stack besides its frame: the return address, padding and the red zone.
pub const FRAME_EXTRA_BYTES: u64 = 256;

/// The relocation that asks for a whole address.
pub const ABSOLUTE: u32 = R_X86_64_64;

/// Applies a relocation to a target at some distance from `place`. Nothing if its kind is unknown, or cannot reach.
pub fn relocate(kind: u32, place: &mut [u8], distance: i64) -> Option<()> {
    let (R_X86_64_PC32 | R_X86_64_PLT32) = kind else { return None };
    *place.first_chunk_mut()? = i32::try_from(distance).ok()?.to_le_bytes();
    Some(())
}

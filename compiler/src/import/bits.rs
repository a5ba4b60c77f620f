//! Cuts and joins strings of bits: bitcasts, changes of width and reversals.

use ferrocl_ir::{Arith, Conversion, Scalar, Value};

use super::builder::SharedBuilder;
use super::number::{Kind, Number, Numbers};

impl SharedBuilder {
    /// The scalar at bit `start` of the pieces joined, lowest first and followed by zeros.
    pub fn slice(&self, pieces: &[Number], start: u32, kind: Kind) -> Number {
        let limb = |offset: u32| {
            let bits =
                self.slice_limb(pieces, start + offset, 64.min(kind.bits - offset), kind.scalar.as_integer());
            self.bitcast(bits, kind.scalar)
        };
        Number { kind, limbs: (0..kind.bits).step_by(64).map(limb).collect() }
    }

    fn slice_limb(&self, pieces: &[Number], start: u32, count: u32, scalar: Scalar) -> Value {
        let shift =
            |arith, value, by: u32| if by == 0 { value } else { self.arith_with(arith, value, by.into()) };
        let mut result = None;
        let mut piece_start = 0;
        for piece in pieces {
            let piece_end = piece_start + piece.kind.bits;
            for (&limb, low) in piece.limbs.iter().zip((piece_start..).step_by(64)) {
                if low < start + count && start < piece_end.min(low + 64) {
                    let part =
                        self.fit(shift(Arith::LShr, self.bits_of(limb), start.saturating_sub(low)), scalar);
                    let part = shift(Arith::Shl, part, low.saturating_sub(start));
                    result = Some(result.map_or(part, |lower| self.arith(Arith::Or, &[lower, part])));
                }
            }
            piece_start = piece_end;
        }
        match result {
            None => self.constant(scalar, 0),
            Some(bits) if count < scalar.bits() => self.arith_with(Arith::And, bits, (1 << count) - 1),
            Some(bits) => bits,
        }
    }

    /// The same bits, as other scalars.
    pub fn regroup(&self, pieces: &[Number], kinds: &[Kind]) -> Numbers {
        let mut end = 0;
        let next = |&kind: &Kind| {
            end += kind.bits;
            self.slice(pieces, end - kind.bits, kind)
        };
        kinds.iter().map(next).collect()
    }

    pub fn sign_bit(&self, number: &Number) -> Value {
        self.slice(std::slice::from_ref(number), number.kind.bits - 1, Scalar::I1.into()).value()
    }

    /// Truncates or extends an integer.
    pub fn resize(&self, number: &Number, bits: u32, signed: bool) -> Number {
        let kind = Kind::integer(bits);
        if !signed || bits <= number.kind.bits {
            return self.slice(std::slice::from_ref(number), 0, kind);
        }
        if kind.is_native() && number.kind == number.kind.scalar.into() {
            return self.number(self.convert(Conversion::SExt, number.value(), kind.scalar));
        }
        let fill = self.number(self.convert(Conversion::SExt, self.sign_bit(number), Scalar::I64));
        let mut pieces = vec![fill; kind.limb_count() + 1];
        pieces[0] = number.clone();
        self.slice(&pieces, 0, kind)
    }

    /// Reverses the order of the bytes in an integer of whole bytes.
    pub fn reverse_bytes(&self, number: &Number) -> Number {
        let swap = |&limb| match self.scalar_of(limb) {
            Scalar::I8 => self.number(limb),
            _ => self.number(self.arith(Arith::ByteSwap, &[limb])),
        };
        let swapped: Vec<_> = number.limbs.iter().rev().map(swap).collect();
        self.slice(&swapped, number.kind.padded_bits() - number.kind.bits, number.kind)
    }

    pub fn reverse_bits(&self, number: &Number) -> Number {
        let padded = number.kind.padded_bits();
        let mut reversed = self.reverse_bytes(&self.resize(number, padded, false));
        for limb in &mut reversed.limbs {
            for distance in [4, 2, 1] {
                let mask = u64::MAX / ((1 << distance) + 1);
                let down = self.arith_with(Arith::And, self.arith_with(Arith::LShr, *limb, distance), mask);
                let up = self.arith_with(Arith::Shl, self.arith_with(Arith::And, *limb, mask), distance);
                *limb = self.arith(Arith::Or, &[down, up]);
            }
        }
        self.slice(&[reversed], padded - number.kind.bits, number.kind)
    }
}

//! The words of one instruction, taken from the front.

use super::Result;

#[derive(Clone, Copy)]
pub struct Operands<'m>(&'m [u32]);

impl<'m> Operands<'m> {
    pub fn new(words: &'m [u32]) -> Self {
        Self(words)
    }

    pub fn rest(&self) -> &'m [u32] {
        self.0
    }

    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| "it has too few operands".into())
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let mut words = [0; N];
        words.iter_mut().try_for_each(|word| self.word().map(|next| *word = next)).map(|()| words)
    }

    /// A member of the enumeration that `decode` knows.
    pub fn choice<T>(&mut self, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word()?;
        let name = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
        decode(word).ok_or_else(|| format!("{word} is no {name}"))
    }

    /// A literal number of this many bits, sign-extended.
    pub fn number(&mut self, bits: u32) -> Result<i64> {
        let (low, high) = (self.word()?, if bits > 32 { self.word()? } else { 0 });
        Ok((i64::from(high) << 32 | i64::from(low)) << (64 - bits) >> (64 - bits))
    }

    pub fn string(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        while bytes.last_chunk::<4>().is_none_or(|last| !last.contains(&0)) {
            bytes.extend(self.word()?.to_le_bytes());
        }
        Ok(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned())
    }
}

//! Messages on the socket between driver and compiler: a 32-bit length, then that much postcard.

use std::io::{self, Read, Write};

use postcard::ser_flavors::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The longest message. A longer one is an error on either side.
pub const MAX_MESSAGE_BYTES: usize = 1 << 30;

const PREFIX_BYTES: usize = size_of::<u32>();

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let length = bounded(postcard::serialize_with_flavor(message, Size::default()).map_err(invalid)?)?;
    let mut frame = Vec::new();
    frame.try_reserve_exact(PREFIX_BYTES + length)?;
    frame.extend((length as u32).to_le_bytes());
    stream.write_all(&postcard::to_extend(message, frame).map_err(invalid)?)
}

/// Fails with [`io::ErrorKind::UnexpectedEof`] once the other side has gone.
pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut prefix = [0; PREFIX_BYTES];
    stream.read_exact(&mut prefix)?;
    let length = bounded(u32::from_le_bytes(prefix) as usize)?;
    // Memory follows the bytes that arrive and not the prefix, and a lack of it is an error.
    let mut body = Vec::new();
    if stream.take(length as u64).read_to_end(&mut body)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    match postcard::take_from_bytes(&body).map_err(invalid)? {
        (message, []) => Ok(message),
        (_, rest) => Err(invalid(format!("{} bytes follow the message", rest.len()))),
    }
}

fn bounded(length: usize) -> io::Result<usize> {
    if length > MAX_MESSAGE_BYTES {
        return Err(invalid(format!("a message of {length} bytes exceeds {MAX_MESSAGE_BYTES}")));
    }
    Ok(length)
}

fn invalid(reason: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_arrive_in_order_and_then_the_stream_ends() {
        let mut bytes = Vec::new();
        send(&mut bytes, &"first").unwrap();
        send(&mut bytes, &7u64).unwrap();
        let mut stream = bytes.as_slice();
        assert_eq!(receive::<String>(&mut stream).unwrap(), "first");
        assert_eq!(receive::<u64>(&mut stream).unwrap(), 7);
        assert_eq!(receive::<u64>(&mut stream).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn a_length_that_is_not_the_messages_is_refused() {
        let kind = |mut bytes: &[u8]| receive::<u8>(&mut bytes).unwrap_err().kind();
        assert_eq!(kind(&[2, 0, 0, 0, 7, 7]), io::ErrorKind::InvalidData);
        assert_eq!(kind(&[0, 0, 0, 64, 7]), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn an_oversized_length_is_refused() {
        let error = receive::<u64>(&mut [0xff; 8].as_slice()).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::InvalidData);
    }
}

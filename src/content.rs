//! The bytes of a state on their way to where they are stored.

use std::borrow::Cow;

use crate::parallel;

/// The bytes of a state, in the parts that threads wrote them in.
///
/// Those of a large state are compressed, so that it is not held whole beside the old one.
#[derive(Clone, Default)]
pub struct Content<'c>(pub(crate) Vec<Part<'c>>);

/// The result of an upgrade.
pub type NewState = Content<'static>;

#[derive(Clone)]
pub(crate) enum Part<'p> {
    Plain(Cow<'p, [u8]>),
    Packed { bytes: Box<[u8]>, length: usize },
}

impl Content<'_> {
    /// The parts, in order. Writing them one by one saves a copy of the whole.
    pub fn parts(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        /// Enough for each core to unpack some, and too few to take much room.
        const AT_A_TIME: usize = 8;
        self.0.chunks(AT_A_TIME).flat_map(|parts| {
            if parts.iter().any(|part| matches!(part, Part::Packed { .. })) {
                parallel::map_tasks(parts.iter().collect(), Part::bytes)
            } else {
                parts.iter().map(Part::bytes).collect()
            }
        })
    }

    /// The whole file.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut whole = Vec::with_capacity(self.size());
        for part in self.parts() {
            whole.extend_from_slice(&part);
        }
        whole
    }

    /// The size of the whole file, in bytes.
    pub fn size(&self) -> usize {
        let size = |part: &Part| match part {
            Part::Plain(bytes) => bytes.len(),
            Part::Packed { length, .. } => *length,
        };
        self.0.iter().map(size).sum()
    }
}

impl<'c, B: AsRef<[u8]> + ?Sized> From<&'c B> for Content<'c> {
    fn from(bytes: &'c B) -> Self {
        Self(vec![Part::Plain(bytes.as_ref().into())])
    }
}

/// Gives only the size, because a state holds secrets.
impl std::fmt::Debug for Content<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Content({} bytes)", self.size())
    }
}

impl Part<'_> {
    /// A part of a state that has this many objects. The text may have much room to spare.
    pub fn of_state(text: String, objects: usize) -> Self {
        /// With fewer objects, the memory is not worth the time.
        const WORTH_PACKING: usize = 8192;
        if objects <= parallel::RUN {
            // No other run could use the room, so a copy would only touch more memory.
            return text.into();
        }
        if objects < WORTH_PACKING {
            return text.as_str().to_owned().into();
        }
        let bytes = lz4_flex::block::compress(text.as_bytes());
        Self::Packed {
            bytes: bytes.as_slice().into(),
            length: text.len(),
        }
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(bytes) => Cow::Borrowed(bytes),
            Self::Packed { bytes, length } => {
                let unpacked = lz4_flex::block::decompress(bytes, *length);
                unpacked.expect("only of_state packs a part").into()
            }
        }
    }
}

impl From<String> for Part<'_> {
    fn from(text: String) -> Self {
        Self::Plain(text.into_bytes().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_parts_give_back_their_text() {
        let long = "{\n  \"a\": \"b\"\n},\n".repeat(10_000);
        let texts = ["", "short", &long];
        let content = Content(
            texts
                .map(|text| Part::of_state(text.into(), usize::MAX))
                .into(),
        );
        assert!(
            matches!(&content.0[2], Part::Packed { bytes, .. } if bytes.len() < long.len() / 10)
        );
        assert_eq!(content.size(), texts.concat().len());
        assert!(content.to_vec() == texts.concat().as_bytes());
    }
}

//! Set keys and hashed ids: a checksum of a text that is built from an element's fields.
//!
//! The text changed from release to release, so a rule gives each of its pieces an era.

mod default;
mod element;

pub(crate) use default::{SdkType, SetHash};
pub(crate) use element::{Element, Unreadable, lower};

/// CRC-32 of a text, as 64-bit builds of Terraform give it.
pub fn crc(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

/// A checksum as each build of Terraform printed it: 64-bit first, then the 32-bit variants.
pub(crate) fn spellings(sum: u32) -> [i64; 4] {
    let signed = sum.cast_signed();
    [
        sum.into(),
        signed.wrapping_abs().into(),
        signed.checked_abs().unwrap_or(0).into(),
        signed.into(),
    ]
}

/// A release of Terraform with built-in providers, or of the separate provider that followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Era {
    Tf(u8, u8, u8),
    Provider(u8, u8, u8),
}

impl Era {
    /// Where the providers left Terraform.
    pub const SEPARATE: Self = Self::Provider(0, 1, 0);
}

/// One part of the hashed text. Unless it says otherwise, a dash follows it.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Text(&'static str),
    Lower(&'static str),
    Int(&'static str),
    Bool(&'static str),
    /// With six decimals.
    Float(&'static str),
    /// Each member, in byte order, with a dash of its own.
    Sorted(&'static str),
    /// A string with no dash. The name `""` is the element itself.
    Bare(&'static str),
    /// Left out, with its dash, when it is empty, 0 or false.
    IfSet(&'static Piece),
    /// The SDK's hash of all the fields, used where a set names no function. No dash.
    Default(&'static SdkType),
    /// Text that a function makes, dashes included.
    With(fn(Element, Era) -> Result<String, Unreadable>),
    /// Adds nothing, but starts an era: a function of the rule makes another text from this release on.
    Changes(Era),
    /// Pieces that several rules share.
    All(&'static [Piece]),
    /// Pieces that count from this release on.
    Since(Era, &'static [Piece]),
    /// Pieces that count up to this release, which no longer has them.
    Before(Era, &'static [Piece]),
    /// Ends the check, as `Untraced` does, if the function says so.
    UntracedIf(fn(Element) -> bool),
    /// The key is always 0.
    Zero,
    /// The attribute is a list, so its keys are positions.
    Positional,
    /// What these releases hash is not known.
    Untraced,
}

/// What a rule says about one element in one release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sum {
    Is(u32),
    Positional,
    Untraced,
}

/// How the elements of a set, or the id of an object, are hashed.
pub(crate) struct HashRule {
    pub types: &'static [&'static str],
    pub subject: Subject,
    pub pieces: &'static [Piece],
    /// What a field may have held when the hash was made, before a refresh respelled it.
    pub earlier_values: fn(Element) -> Vec<(&'static str, String)>,
}

pub(crate) enum Subject {
    Sets(&'static [&'static str]),
    /// The id is a prefix and the checksum. The function gives the prefix.
    Id(fn(Element, Era) -> String),
}

impl HashRule {
    pub const fn sets(
        types: &'static [&'static str],
        sets: &'static [&'static str],
        pieces: &'static [Piece],
    ) -> Self {
        Self {
            types,
            subject: Subject::Sets(sets),
            pieces,
            earlier_values: |_| Vec::new(),
        }
    }

    pub const fn id(
        types: &'static [&'static str],
        prefix: fn(Element, Era) -> String,
        pieces: &'static [Piece],
    ) -> Self {
        Self {
            types,
            subject: Subject::Id(prefix),
            pieces,
            earlier_values: |_| Vec::new(),
        }
    }

    /// The first release of each era, newest first.
    pub fn eras(&self) -> Vec<Era> {
        fn collect(pieces: &[Piece], eras: &mut Vec<Era>) {
            for piece in pieces {
                if let Piece::Since(release, _)
                | Piece::Before(release, _)
                | Piece::Changes(release) = piece
                {
                    eras.push(*release);
                }
                if let Piece::Since(_, inner) | Piece::Before(_, inner) | Piece::All(inner) = piece
                {
                    collect(inner, eras);
                }
            }
        }
        let mut eras = vec![Era::Tf(0, 0, 0)];
        collect(self.pieces, &mut eras);
        eras.sort_by(|a, b| b.cmp(a));
        eras.dedup();
        eras
    }

    pub fn sum(&self, element: Element, release: Era) -> Result<Sum, Unreadable> {
        let mut text = String::new();
        match write(self.pieces, element, release, &mut text)? {
            Some(settled) => Ok(settled),
            None => Ok(Sum::Is(crc(&text))),
        }
    }
}

/// Appends the pieces, or returns the answer if one of them settles it.
fn write(
    pieces: &[Piece],
    element: Element,
    release: Era,
    out: &mut String,
) -> Result<Option<Sum>, Unreadable> {
    for piece in pieces {
        let mut dashed = |text: &str| out.extend([text, "-"]);
        match *piece {
            Piece::Text(name) => dashed(element.text(name)),
            Piece::Lower(name) => dashed(&lower(element.text(name))),
            Piece::Int(name) => dashed(&element.int(name)?.to_string()),
            Piece::Bool(name) => dashed(&element.bool(name)?.to_string()),
            Piece::Float(name) => dashed(&format!("{:.6}", element.float(name)?)),
            Piece::Sorted(name) => element.sorted(name).into_iter().for_each(dashed),
            Piece::Bare(name) => out.push_str(element.text(name)),
            Piece::Default(sdk_type) => sdk_type.write_element(element, release, out)?,
            Piece::With(make) => out.push_str(&make(element, release)?),
            Piece::IfSet(inner) => {
                let mut text = String::new();
                write(&[*inner], element, release, &mut text)?;
                let is_zero = match inner {
                    Piece::Text(_) => text == "-",
                    _ => text == "0-" || text == "false-",
                };
                if !is_zero {
                    out.push_str(&text);
                }
            }
            Piece::Since(first, _) if release < first => {}
            Piece::Before(end, _) if release >= end => {}
            Piece::Changes(_) => {}
            Piece::Since(_, inner) | Piece::Before(_, inner) | Piece::All(inner) => {
                if let Some(sum) = write(inner, element, release, out)? {
                    return Ok(Some(sum));
                }
            }
            Piece::UntracedIf(test) if test(element) => return Ok(Some(Sum::Untraced)),
            Piece::UntracedIf(_) => {}
            Piece::Zero => return Ok(Some(Sum::Is(0))),
            Piece::Positional => return Ok(Some(Sum::Positional)),
            Piece::Untraced => return Ok(Some(Sum::Untraced)),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests;

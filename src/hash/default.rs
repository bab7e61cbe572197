//! The hash that the provider SDK uses for a set that names no function.

use super::{Element, Era, Unreadable, crc};
use crate::flatmap::Node;

/// A type as the SDK knows it. Terraform's schemas say less: not ints from floats, nor a set's hash.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SdkType {
    String,
    Bool,
    Int,
    #[cfg_attr(
        not(test),
        expect(
            dead_code,
            reason = "no set with a rule holds one, but the hash is defined for it"
        )
    )]
    Float,
    #[cfg_attr(not(test), expect(dead_code, reason = "as for `Float`"))]
    Map,
    List(&'static SdkType),
    Set(&'static SdkType, SetHash),
    /// The fields that a configuration can set, in name order.
    Object(&'static [(&'static str, SdkType)]),
}

/// How a nested set keys its members, which decides their order in the text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SetHash {
    Default,
    /// The checksum of the bare string.
    #[cfg_attr(
        not(test),
        expect(
            dead_code,
            reason = "no set with a rule nests one, but the hash is defined for it"
        )
    )]
    Bare,
}

impl SdkType {
    /// Appends the text that is hashed for a member of a set of this kind.
    pub(crate) fn write_element(
        &self,
        element: Element,
        release: Era,
        out: &mut String,
    ) -> Result<(), Unreadable> {
        let Self::Object(fields) = self else {
            return self.write(element, "", release, out);
        };
        for (name, sdk_type) in *fields {
            out.extend([name, ":"]);
            sdk_type.write(element, name, release, out)?;
        }
        Ok(())
    }

    fn write(
        &self,
        element: Element,
        name: &str,
        release: Era,
        out: &mut String,
    ) -> Result<(), Unreadable> {
        let member = |sdk_type: &SdkType, node: Node| {
            let mut text = String::new();
            sdk_type
                .write(Element(node), "", release, &mut text)
                .map(|()| text)
        };
        match self {
            Self::String => out.push_str(element.text(name)),
            Self::Bool => out.push(if element.bool(name)? { '1' } else { '0' }),
            Self::Int => out.push_str(&element.int(name)?.to_string()),
            Self::Float => out.push_str(&shortest(element.float(name)?)),
            Self::Map => {
                out.push('[');
                for (key, text) in element.collection(name).pairs() {
                    out.extend([key, ":", text, ";"]);
                }
                out.push(']');
            }
            Self::Object(_) => {
                out.push('<');
                self.write_element(element, release, out)?;
                out.push('>');
            }
            Self::List(sdk_type) => {
                out.push('(');
                for (_, node) in element.collection(name).members() {
                    out.push_str(&member(sdk_type, node)?);
                }
                out.push(')');
            }
            Self::Set(sdk_type, hash) => {
                let mut members = std::collections::BTreeMap::new();
                for (_, node) in element.collection(name).children() {
                    let mut hashed = String::new();
                    match hash {
                        SetHash::Default => {
                            sdk_type.write_element(Element(node), release, &mut hashed)?
                        }
                        SetHash::Bare => hashed.push_str(Element(node).text("")),
                    }
                    // Keys were compared as numbers at first, and later as text.
                    let width = if release < Era::Tf(0, 6, 9) { 10 } else { 0 };
                    members.insert(format!("{:0width$}", crc(&hashed)), member(sdk_type, node)?);
                }
                out.push('{');
                out.extend(members.into_values());
                out.push('}');
            }
        }
        out.push(';');
        Ok(())
    }
}

/// The shortest digits that read back exactly, in the form that Go chooses for them.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    if let Some((digits, exponent)) = scientific.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..6).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    number.to_string()
}

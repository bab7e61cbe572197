//! Objects with known fields, whose names count in any letter case, as they do for Terraform.

use super::read::sort_members;
use super::{Fields, is_equal};

/// The one of `names` that Go's JSON decoder, and so Terraform, takes this key for. It ignores case.
pub fn field_named(key: &str, names: &[&'static str]) -> Option<&'static str> {
    // Unicode folds the Kelvin sign to `k`, and the long s to `s`.
    let fold = |char: char| match char {
        '\u{212a}' => 'k',
        '\u{17f}' => 's',
        _ => char.to_ascii_lowercase(),
    };
    let matches_key = |name: &&str| is_equal(name, key) || key.chars().map(fold).eq(name.chars());
    names.iter().copied().find(matches_key)
}

/// Gives the members that have one of these names, in any case, that spelling.
pub fn respell_fields(fields: &mut Fields, names: &[&'static str]) -> Result<(), String> {
    for (key, _) in fields.iter_mut() {
        if let Some(name) = field_named(key, names) {
            *key = name.into();
        }
    }
    sort_members(fields)
}

/// Declares a struct that is read from a JSON object.
///
/// Null and absent members take their default, and members that it does not name are kept in
/// `rest`. (`#[serde(flatten)]` would buffer the whole object and round its numbers.)
macro_rules! record {
    (
        $(#[$doc:meta])*
        $vis:vis struct $name:ident<$a:lifetime> {
            $($key:literal => $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Default)]
        $vis struct $name<$a> {
            $(pub $field: $type,)*
            #[allow(dead_code, reason = "not every reader needs them")]
            pub rest: $crate::json::Fields<$a>,
        }

        impl<$a> serde::Deserialize<$a> for $name<$a> {
            fn deserialize<D: serde::Deserializer<$a>>(input: D) -> Result<Self, D::Error> {
                use serde::de::Error;
                struct Each;
                impl<$a> serde::de::Visitor<$a> for Each {
                    type Value = $name<$a>;

                    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                        out.write_str("an object")
                    }
                    fn visit_map<A>(self, mut map: A) -> Result<$name<$a>, A::Error>
                    where
                        A: serde::de::MapAccess<$a>,
                    {
                        // The outer option says whether the member was given, the inner whether it was null.
                        $(let mut $field: Option<Option<$type>> = None;)*
                        let mut rest = Vec::new();
                        while let Some($crate::json::read::Str(key)) = map.next_key()? {
                            // Nearly every file has the exact names.
                            let known = match &*key {
                                $($key => Some($key),)*
                                other => $crate::json::record::field_named(other, &[$($key),*]),
                            };
                            match known.unwrap_or_default() {
                                $(
                                    $key if $field.is_some() => {
                                        return Err(A::Error::duplicate_field($key));
                                    }
                                    $key => $field = Some(map.next_value()?),
                                )*
                                _ => rest.push((key, map.next_value()?)),
                            }
                        }
                        $crate::json::read::sort_members(&mut rest).map_err(A::Error::custom)?;
                        Ok($name {
                            $($field: $field.flatten().unwrap_or_default(),)*
                            rest,
                        })
                    }
                }
                input.deserialize_map(Each)
            }
        }
    };
}
pub(crate) use record;

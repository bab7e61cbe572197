//! The generated settling table of one type: how today's provider differs from the handover release.
//!
//! A line is a word, a dotted path, and what the word needs. `docs/providers.md` lists the words.

use crate::json::Value;
use crate::schema::table::Section;

#[derive(Debug, Default)]
pub(crate) struct Rules {
    /// Today's provider does not have the type.
    pub gone: bool,
    /// Today's provider stores the region in each object.
    pub regional: bool,
    /// The paths that today's provider marks as sensitive.
    pub sensitive: Vec<&'static str>,
    pub block: BlockRules,
}

/// The rules for the attributes of one block, or of the top level.
#[derive(Debug, Default)]
pub(crate) struct BlockRules {
    pub attributes: Vec<(&'static str, SettleRule)>,
    pub nested: Vec<(&'static str, BlockRules)>,
}

#[derive(Debug)]
pub(crate) enum SettleRule {
    /// A null takes this value.
    Default(Value<'static>),
    /// As `Default`, but releases before this major version do not share the default.
    DefaultSince(u64, Value<'static>),
    /// A null takes the value of this sibling, which the provider derives it from.
    Copy(&'static str),
    /// A null takes the value of this sibling, which was its name. Releases before the major
    /// version have both names, and replace an object that has a value under each.
    Renamed(&'static str, u64),
    /// This was the default, or null if there was none, and today's provider changes an object that still has it.
    Changed { old: Value<'static>, replaces: bool },
    /// Today's provider wants this type, in words, and has no step that converts the old one.
    Retyped(&'static str),
}

impl Section for Rules {
    fn parse(_: &'static str, lines: &[&'static str]) -> Option<Self> {
        let mut rules = Self::default();
        for line in lines {
            let mut words = line.trim_start().splitn(3, ' ');
            let (word, path, rest) = (
                words.next()?,
                words.next().unwrap_or_default(),
                words.next().unwrap_or_default(),
            );
            let json = |text| Value::parse(text).ok();
            let rule = match word {
                "gone" | "regional" => {
                    *if word == "gone" {
                        &mut rules.gone
                    } else {
                        &mut rules.regional
                    } = true;
                    continue;
                }
                "sensitive" => {
                    rules.sensitive.push(path);
                    continue;
                }
                "default" => SettleRule::Default(json(rest)?),
                "since" => {
                    let (major, value) = rest.split_once(' ')?;
                    SettleRule::DefaultSince(major.parse().ok()?, json(value)?)
                }
                "copy" => SettleRule::Copy(rest),
                "renamed" => {
                    let (old, major) = rest.split_once(' ')?;
                    SettleRule::Renamed(old, major.parse().ok()?)
                }
                "updates" | "replaces" => SettleRule::Changed {
                    old: json(rest)?,
                    replaces: word == "replaces",
                },
                "retyped" => SettleRule::Retyped(rest),
                _ => return None,
            };
            rules.block.add(path, rule);
        }
        Some(rules)
    }
}

impl BlockRules {
    fn add(&mut self, path: &'static str, rule: SettleRule) {
        let Some((name, rest)) = path.split_once('.') else {
            return self.attributes.push((path, rule));
        };
        let at = self
            .nested
            .iter()
            .position(|(nested, _)| *nested == name)
            .unwrap_or_else(|| {
                self.nested.push((name, Self::default()));
                self.nested.len() - 1
            });
        self.nested[at].1.add(rest, rule);
    }
}

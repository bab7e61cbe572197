//! `settle.txt`: what later releases expect of a stored object of one type.
//!
//! A line is a word, a path, and what the word needs. `CONTRIBUTING.md` has the grammar.

use crate::json::Value;
use crate::path::AttributePath;
use crate::schema::table::{Section, first_word};

#[derive(Debug, Default)]
pub(crate) struct Rules {
    /// The first major release that does not have the type.
    pub gone_since: Option<u64>,
    /// An id as today's release spells its fixed parts, with `*` for the others.
    pub id_pattern: Option<&'static str>,
    /// Whether today's release has a step of its own for objects of the handover release.
    pub id_has_step: bool,
    /// The attributes that today's release takes from the provider's settings if they are not set.
    pub steering: Vec<&'static str>,
    /// The paths that today's release marks as sensitive.
    pub sensitive: Vec<AttributePath<'static>>,
    /// The blocks on those paths that are sets.
    pub sets: Vec<AttributePath<'static>>,
    /// The new places of moved values that are safe to fill only from a major release on.
    pub waits: Vec<(AttributePath<'static>, u64)>,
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
    /// `""` or 0 was stored where nothing was set, and counts as null.
    Unset,
    /// A null takes this value, which is safe from a major release on.
    Default {
        value: Value<'static>,
        safe_since: u64,
    },
    /// A null takes the value of this sibling, which the provider derives it from.
    Copy(&'static str),
    /// Today's release plans another value than an earlier one did where the argument is not set.
    Changed(ChangedDefault),
    /// Today's release wants this type, in words, and has no step that converts the old one.
    Retyped(&'static str),
    Spelling(Spelling),
    /// Today's release requires it.
    Required,
}

#[derive(Debug)]
pub(crate) struct ChangedDefault {
    pub concerns: Concerned,
    pub replaces: bool,
}

/// The stored values that a changed default can bite.
#[derive(Debug)]
pub(crate) enum Concerned {
    /// A former default, or with null, an attribute that was never stored.
    Value(Value<'static>),
    /// The provider used to compute it, so any value but today's default.
    AllBut(Value<'static>),
}

/// The values of an enumerated attribute, which today's release takes in this letter case only.
#[derive(Debug)]
pub(crate) struct Spelling {
    /// Earlier releases would replace the object over the new spelling.
    pub safe_since: u64,
    /// The first major release that refuses other spellings.
    pub strict_since: u64,
    /// With `|` between them.
    values: &'static str,
}

impl Spelling {
    /// The value that a text is a spelling of.
    pub fn of(&self, text: &str) -> Option<&'static str> {
        let mut values = self.values.split('|');
        let exact = values.clone().find(|value| *value == text);
        exact.or_else(|| values.find(|value| value.eq_ignore_ascii_case(text)))
    }

    /// A string or a list of strings in the right letter case, if it has another.
    pub fn respell(&self, value: &Value) -> Option<Value<'static>> {
        let corrected = |value: &Value| {
            let text = value.as_str().filter(|text| !text.is_empty())?;
            self.of(text)
                .filter(|right| *right != text)
                .map(Value::string)
        };
        let Value::List(items) = value else {
            return corrected(value);
        };
        let is_wrong = items.iter().any(|item| corrected(item).is_some());
        let items = items
            .iter()
            .map(|item| corrected(item).unwrap_or_else(|| item.owned()));
        is_wrong.then(|| Value::List(items.collect()))
    }
}

impl Section for Rules {
    fn parse(_: &'static str, lines: &[&'static str]) -> Option<Self> {
        let mut rules = Self::default();
        for line in lines {
            let (word, rest) = first_word(line.trim_ascii_start());
            let (subject, rest) = first_word(rest);
            match word {
                "gone" => rules.gone_since = Some(subject.parse().ok()?),
                "id" => {
                    rules.id_pattern = Some(subject);
                    rules.id_has_step = rest == "has-step";
                }
                "steering" => rules.steering.push(subject),
                "sensitive" => rules.sensitive.push(subject.into()),
                "set" => rules.sets.push(subject.into()),
                "waits" => rules.waits.push((subject.into(), rest.parse().ok()?)),
                _ => rules.block.add(subject, read_rule(word, rest)?),
            }
        }
        Some(rules)
    }
}

fn read_rule(word: &str, rest: &'static str) -> Option<SettleRule> {
    let json = |text| Value::parse(text).ok();
    Some(match word {
        "unset" => SettleRule::Unset,
        "default" => SettleRule::Default {
            value: json(rest)?,
            safe_since: 0,
        },
        "since" => {
            let (major, value) = rest.split_once(' ')?;
            SettleRule::Default {
                value: json(value)?,
                safe_since: major.parse().ok()?,
            }
        }
        "copy" => SettleRule::Copy(rest),
        "updates" | "replaces" => {
            let concerns = match rest.strip_prefix("all-but ") {
                Some(default) => Concerned::AllBut(json(default)?),
                None => Concerned::Value(json(rest)?),
            };
            SettleRule::Changed(ChangedDefault {
                concerns,
                replaces: word == "replaces",
            })
        }
        "retyped" => SettleRule::Retyped(rest),
        "spelling" => {
            let mut words = rest.splitn(3, ' ');
            SettleRule::Spelling(Spelling {
                safe_since: words.next()?.parse().ok()?,
                strict_since: words.next()?.parse().ok()?,
                values: words.next()?,
            })
        }
        "required" => SettleRule::Required,
        _ => return None,
    })
}

impl BlockRules {
    fn add(&mut self, path: &'static str, rule: SettleRule) {
        let Some((name, rest)) = path.split_once('.') else {
            return self.attributes.push((path, rule));
        };
        let known = self.nested.iter().position(|(nested, _)| *nested == name);
        let at = known.unwrap_or_else(|| {
            self.nested.push((name, Self::default()));
            self.nested.len() - 1
        });
        self.nested[at].1.add(rest, rule);
    }

    /// The rules of a nested block.
    pub fn block(&self, name: &str) -> Option<&Self> {
        self.nested
            .iter()
            .find(|(nested, _)| *nested == name)
            .map(|(_, rules)| rules)
    }

    /// The rules of the attribute at a path.
    pub fn at<'r>(&'r self, path: &AttributePath) -> impl Iterator<Item = &'r SettleRule> {
        let block = path.parent().names().try_fold(self, Self::block);
        let rules = block.into_iter().flat_map(|block| &block.attributes);
        let last = path.last();
        rules
            .filter(move |(name, _)| *name == last)
            .map(|(_, rule)| rule)
    }

    /// Whether a null at this path is given a value.
    pub fn fills(&self, path: &AttributePath) -> bool {
        self.at(path)
            .any(|rule| matches!(rule, SettleRule::Default { .. } | SettleRule::Copy(_)))
    }

    /// The values of the attribute at a path, if it is enumerated.
    pub fn spelling(&self, path: &AttributePath) -> Option<&Spelling> {
        let block = path.parent().names().try_fold(self, Self::block)?;
        block.own_spelling(path.last())
    }

    /// The same for an attribute of this block itself.
    pub fn own_spelling(&self, name: &str) -> Option<&Spelling> {
        self.attributes
            .iter()
            .find_map(|(attribute, rule)| match rule {
                SettleRule::Spelling(spelling) if *attribute == name => Some(spelling),
                _ => None,
            })
    }
}

//! Set keys and ids against the rules of every known release.

use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Code, Diagnostic, Part, Severity, message};
use crate::flatmap::{Branch, FlatMap, Node};
use crate::hash::{Element, Era, HashRule, Subject, Sum, Unreadable, spellings};
use crate::path::AttributePath;
use crate::schema::infer;
use crate::state::Object;

pub(super) fn check(
    flat: &FlatMap,
    object: &Object,
    info: &ResourceTypeInfo,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let resource_type = &*object.address.resource_type;
    for rule in info.provider.hashes {
        if !rule.types.contains(&resource_type) {
            continue;
        }
        match rule.subject {
            Subject::Sets(names) => {
                for name in names {
                    check_set(rule, flat.root().branch(name), diagnostics);
                }
            }
            Subject::Id(prefix) => diagnostics.extend(check_id(rule, prefix, flat, object)),
        }
    }
}

/// One element of a set.
struct Member<'f> {
    key: &'f str,
    node: Node<'f>,
    /// What each era of the rule makes of it, newest first.
    sums: Vec<Sum>,
}

impl Member<'_> {
    fn is_explained_by(&self, sum: &Sum) -> bool {
        match sum {
            Sum::Is(sum) => self
                .key
                .parse()
                .is_ok_and(|key| spellings(*sum).contains(&key)),
            Sum::Positional => false,
            Sum::Untraced => true,
        }
    }

    fn values(&self) -> Vec<String> {
        match self.node {
            Node::Leaf(text) => vec![text.to_owned()],
            Node::Branch(branch) => branch.leaves().map(|(_, text)| text.to_owned()).collect(),
        }
    }
}

fn check_set(rule: &HashRule, set: Branch, diagnostics: &mut Vec<Diagnostic>) {
    let members = match members(rule, set) {
        Ok(members) => members,
        Err(path) => return report_unhashable(path, diagnostics),
    };
    // The first releases kept sets by position, and some sets were lists in between.
    let is_position =
        |member: &Member| member.key.parse().is_ok_and(|at: usize| at < members.len());
    if members.iter().all(is_position) {
        return;
    }
    let Some(era) = likeliest_era(&members) else {
        return;
    };

    let mut owners = foldhash::HashMap::default();
    for member in &members {
        let Sum::Is(expected) = member.sums[era] else {
            continue;
        };
        let first: &Member = owners.entry(expected).or_insert(member);
        let is_explained = member.key.starts_with('~')
            || member.sums.iter().any(|sum| member.is_explained_by(sum));
        if first.key != member.key && infer(first.node) != infer(member.node) {
            diagnostics.push(collision(set, member, first));
        } else if !is_explained {
            diagnostics.push(unknown_key(set, member, expected.to_string()));
        }
    }
}

fn report_unhashable(path: AttributePath<'static>, diagnostics: &mut Vec<Diagnostic>) {
    if diagnostics.iter().any(|earlier| earlier.attribute == path) {
        return;
    }
    let message = "the value is not of the type that the provider expects, so the provider crashes on this element; correct the value in the state file";
    let diagnostic = Diagnostic::new(Code::ValueDoesNotFit, message);
    diagnostics.push(diagnostic.severity(Severity::Error).on(path));
}

fn collision(set: Branch, member: &Member, other: &Member) -> Diagnostic {
    let message = message!(
        "this element and {} differ but hash alike, so the provider keeps only one, at random; remove or correct one",
        &AttributePath::from(set.key(other.key))
    );
    Diagnostic::new(Code::SetKeyCollision, message).on(set.key(member.key))
}

fn unknown_key(set: Branch, member: &Member, expected: String) -> Diagnostic {
    let message = message!(
        "the key of this set element should be a checksum of its values, but no known provider release computes it (expected {}). \
         That is harmless, but can mean that the file was edited",
        Part::Checksum {
            text: expected,
            values: member.values()
        }
    );
    Diagnostic::new(Code::UnknownSetKey, message).on(set.key(member.key))
}

/// The members of a set, or the path of a value that no release can hash.
fn members<'f>(
    rule: &HashRule,
    set: Branch<'f>,
) -> Result<Vec<Member<'f>>, AttributePath<'static>> {
    if set.is_empty() {
        return Ok(Vec::new());
    }
    let eras = rule.eras();
    let mut members = Vec::new();
    for (key, node) in set.children() {
        let sums = eras.iter().map(|era| rule.sum(Element(node), *era));
        match sums.collect() {
            Ok(sums) => members.push(Member { key, node, sums }),
            Err(Unreadable(field)) => return Err(AttributePath::from(set.key(key)).child(&field)),
        }
    }
    Ok(members)
}

/// How well an era accounts for a set. The fields count in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    keys_explained: usize,
    /// An era whose rule is not known could explain any key.
    is_untraced: bool,
}

/// The release that wrote a set is taken to be the newest that explains the most keys.
fn likeliest_era(members: &[Member]) -> Option<usize> {
    let first_sums = &members.first()?.sums;
    let score = |era: &usize| {
        let is_explained = |member: &&Member| {
            let sum = &member.sums[*era];
            *sum != Sum::Untraced && member.is_explained_by(sum)
        };
        Score {
            keys_explained: members.iter().filter(is_explained).count(),
            is_untraced: first_sums[*era] == Sum::Untraced,
        }
    };
    // Of equal scores the last wins, so the newest era goes last.
    let oldest_first = (0..first_sums.len()).rev();
    let hashed = oldest_first.filter(|era| first_sums[*era] != Sum::Positional);
    hashed.max_by_key(score)
}

fn check_id(
    rule: &HashRule,
    prefix: fn(Element, Era) -> String,
    flat: &FlatMap,
    object: &Object,
) -> Option<Diagnostic> {
    let id = flat.get("id")?;
    let mut variants = vec![flat.borrowed()];
    for (name, earlier) in (rule.earlier_values)(Element::of(flat)) {
        let mut variant = flat.borrowed();
        variant.insert(name.into(), earlier.into());
        variants.push(variant);
    }
    let mut newest = None;
    for era in rule.eras() {
        for variant in &variants {
            let Ok(Sum::Is(sum)) = rule.sum(Element::of(variant), era) else {
                return None;
            };
            let prefix = prefix(Element::of(flat), era);
            for number in spellings(sum) {
                let made = format!("{prefix}{number}");
                if made == id {
                    return None;
                }
                newest.get_or_insert(made);
            }
        }
    }
    let message = message!(
        "this id should be a checksum of the object's values, but no known provider release computes it (expected {}). \
         That is harmless, since a refresh can change the values; do not change the id",
        Part::Checksum {
            text: newest?,
            values: object.attributes.values()
        }
    );
    Some(Diagnostic::new(Code::UnknownIdHash, message).on("id"))
}

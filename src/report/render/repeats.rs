//! Says once what repeats, within a state and across states, and counts it.

use std::hash::Hash;

/// Groups items by key, in the order in which each key first comes.
pub(super) fn grouped<K: Hash + Eq, T>(
    items: impl IntoIterator<Item = (K, T)>,
) -> Vec<(K, Vec<T>)> {
    let mut positions = foldhash::HashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in items {
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(item);
    }
    let mut keys: Vec<_> = positions.into_iter().collect();
    keys.sort_by_key(|(_, position)| *position);
    keys.into_iter().map(|(key, _)| key).zip(groups).collect()
}

/// How often something occurs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub places: usize,
    pub states: usize,
}

/// All occurrences of one kind, such as the findings with one code, or the changes of one step.
#[derive(Clone, Debug)]
pub(super) struct Group<K, V> {
    pub kind: K,
    pub count: Count,
    /// Some or all of the ways in which it occurs.
    pub variants: Vec<Variant<V>>,
}

/// The occurrences that differ only in their place.
#[derive(Clone, Debug)]
pub(super) struct Variant<V> {
    pub content: V,
    pub count: Count,
    /// Some or all of the places.
    pub places: Vec<String>,
}

impl<K, V> Group<K, V> {
    /// The group of one state's `items`, each with the key that those of a variant share. It keeps
    /// at most `limit` variants, and as many places of each.
    pub fn of<Key: Hash + Eq, T>(
        kind: K,
        items: impl IntoIterator<Item = (Key, T)>,
        limit: usize,
        content: impl Fn(&T) -> V,
        place: impl Fn(&T) -> String,
    ) -> Self {
        let mut places = 0;
        let mut variants = Vec::new();
        for (_, alike) in grouped(items) {
            places += alike.len();
            if variants.len() < limit {
                variants.push(Variant {
                    content: content(&alike[0]),
                    count: Count {
                        places: alike.len(),
                        states: 1,
                    },
                    places: alike.iter().take(limit).map(&place).collect(),
                });
            }
        }
        let count = Count { places, states: 1 };
        Self {
            kind,
            count,
            variants,
        }
    }
}

impl<K> Group<K, ()> {
    /// The group of `items` that are all alike.
    pub fn of_places<T>(kind: K, items: &[T], limit: usize, place: impl Fn(&T) -> String) -> Self {
        let alike = items.iter().map(|item| ((), item));
        Self::of(kind, alike, limit, |_| (), |item| place(item))
    }
}

/// Something of the state with this path.
pub(super) struct InState<'r, T> {
    pub path: &'r str,
    pub item: &'r T,
}

/// Joins the groups of several states, and names the state in each place. The variants that the
/// most states have come first.
pub(super) fn merge<'r, K, V>(
    groups: impl Iterator<Item = InState<'r, Group<K, V>>>,
) -> Vec<Group<K, V>>
where
    K: Clone + Hash + Eq + 'r,
    V: Clone + Hash + Eq + 'r,
{
    let mut merged = Vec::new();
    for (kind, groups) in grouped(groups.map(|group| (&group.item.kind, group))) {
        let mut by_content = Vec::new();
        for InState { path, item: group } in &groups {
            for variant in &group.variants {
                by_content.push((
                    &variant.content,
                    InState {
                        path,
                        item: variant,
                    },
                ));
            }
        }
        let mut variants = Vec::new();
        for (content, alike) in grouped(by_content) {
            variants.push(Variant {
                content: content.clone(),
                count: total(&alike, |variant| variant.count),
                places: alike.iter().flat_map(places_with_state).collect(),
            });
        }
        variants.sort_by_key(|variant| std::cmp::Reverse(variant.count.states));
        merged.push(Group {
            kind: kind.clone(),
            count: total(&groups, |group| group.count),
            variants,
        });
    }
    merged
}

/// `parts` are in the order of their states, and a state can have more than one.
fn total<T>(parts: &[InState<T>], count: impl Fn(&T) -> Count) -> Count {
    Count {
        places: parts.iter().map(|part| count(part.item).places).sum(),
        states: parts
            .chunk_by(|first, next| first.path == next.path)
            .count(),
    }
}

fn places_with_state<V>(variant: &InState<Variant<V>>) -> impl Iterator<Item = String> {
    variant.item.places.iter().map(|place| {
        if place.is_empty() {
            variant.path.to_owned()
        } else {
            format!("{}: {place}", variant.path)
        }
    })
}

//! Compares and finds names, which is much of an upgrade's work. Most differ in their first byte
//! or their length, which spares a call to `memcmp`.

use std::cmp::Ordering;

/// Byte order.
#[inline]
pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    let by_first_byte = first_byte(left).cmp(&first_byte(right));
    by_first_byte.then_with(|| left.cmp(right))
}

#[inline]
pub(crate) fn is_equal(left: &str, right: &str) -> bool {
    left.len() == right.len() && first_byte(left) == first_byte(right) && left == right
}

#[inline]
fn first_byte(name: &str) -> u8 {
    name.bytes().next().unwrap_or(0)
}

/// Where a name is, or else would go, among items that are in the order of their names.
#[inline]
pub(crate) fn search<T>(items: &[T], name: &str, name_of: fn(&T) -> &str) -> Result<usize, usize> {
    items.binary_search_by(|item| compare(name_of(item), name))
}

/// As [`search`], but faster, since it need not say where a missing name would go.
#[inline]
pub(crate) fn position<T>(items: &[T], name: &str, name_of: fn(&T) -> &str) -> Option<usize> {
    /// More than a resource has attributes. The keys of a larger map may all start alike.
    const FEW: usize = 128;
    if items.len() > FEW {
        return search(items, name, name_of).ok();
    }
    let wanted = first_byte(name);
    let start = items.partition_point(|item| first_byte(name_of(item)) < wanted);
    let later = items[start..].iter().map(name_of);
    let mut alike = later.take_while(|other| first_byte(other) == wanted);
    Some(start + alike.position(|other| other == name)?)
}

#[cfg(test)]
mod tests {
    use super::position;

    #[test]
    fn a_name_is_found_where_a_plain_search_finds_it() {
        for count in [0, 1, 30, 300] {
            let mut names: Vec<_> = (0..count)
                .map(|number| format!("{:x}", number * 7))
                .collect();
            names.extend(["", "\0", "é"].map(String::from));
            names.sort();
            for name in names
                .iter()
                .map(String::as_str)
                .chain(["1", "\0a", "~", "ü"])
            {
                let plain = names.iter().position(|other| other == name);
                assert_eq!(position(&names, name, String::as_str), plain, "{name:?}");
            }
        }
    }
}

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
    // A scan reads only the names of the right length. A search reads one name at each step, and
    // in a large state those are seldom in the cache.
    const WORTH_A_SEARCH: usize = 128;
    if items.len() >= WORTH_A_SEARCH {
        return search(items, name, name_of).ok();
    }
    items.iter().position(|item| is_equal(name_of(item), name))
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

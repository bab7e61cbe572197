//! A provider's message, without the values that it quotes.

use foldhash::HashSet;

use super::HIDDEN;
use super::secrets::Secrets;
use crate::state::Object;

/// What the words of a message are checked against.
struct Vocabulary {
    /// Each run of letters and digits in a stored value, in lower case.
    stored: HashSet<String>,
    /// The object's type and the names of its attributes.
    names: HashSet<String>,
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|run| !run.is_empty())
}

impl Vocabulary {
    fn of(object: &Object) -> Self {
        let mut stored = HashSet::default();
        let mut names = HashSet::default();
        names.insert(object.address.resource_type.to_string());
        object.attributes.each_path(&mut |path, text| {
            stored.extend(runs(text).map(str::to_lowercase));
            names.extend(path.names().map(str::to_owned));
        });
        Self { stored, names }
    }

    fn is_name(&self, word: &str) -> bool {
        let bare = word.trim_matches(|char| "\"'`():,.".contains(char));
        self.names.contains(bare) && !self.stored.contains(&bare.to_lowercase())
    }

    /// Whether a word is letters and a little punctuation, with no run that a value has too.
    fn is_prose(&self, word: &str) -> bool {
        let is_own = |run: &str| {
            run.chars().all(|char| char.is_ascii_alphabetic())
                && !self.stored.contains(&run.to_lowercase())
        };
        let mut punctuation = word.split(char::is_alphanumeric);
        runs(word).all(is_own)
            && punctuation.all(|marks| marks.len() < 4)
            && !word.contains(['"', '\\'])
    }
}

/// A provider may quote a value in any spelling, even as bytes. So whatever is in quotes, every
/// number, and every word that a value of the object has too is taken out. The names of the object's
/// attributes and schema versions stay.
pub(super) fn redact(message: &str, object: &Object, secrets: &Secrets) -> String {
    let vocabulary = Vocabulary::of(object);
    let mut shown = Vec::new();
    let mut is_in_quotes = false;
    let mut previous = "";
    for word in message.split_whitespace() {
        let number = word.trim_end_matches([',', '.', ':', ')']);
        let is_version = previous.eq_ignore_ascii_case("version") && number.parse::<u8>().is_ok();
        let quotes = word.matches('"').count() - word.matches("\\\"").count();
        let is_safe = is_version || vocabulary.is_name(word) || vocabulary.is_prose(word);
        if is_safe && !is_in_quotes && quotes % 2 == 0 && !secrets.are_in(word) {
            shown.push(word);
        } else if shown.last() != Some(&HIDDEN) {
            shown.push(HIDDEN);
        }
        is_in_quotes ^= quotes % 2 == 1;
        previous = word;
    }
    shown.join(" ")
}

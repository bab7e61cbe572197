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
    /// Each stored value that has a digit, whole.
    numbered: Vec<String>,
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|run| !run.is_empty())
}

/// A word without the punctuation around it.
fn bare(word: &str) -> &str {
    word.trim_matches(|char| "\"'`():,.".contains(char))
}

fn is_the_word_version(word: &str) -> bool {
    ["version", "versions"].contains(&&*bare(word).to_lowercase())
}

impl Vocabulary {
    fn of(object: &Object) -> Self {
        let mut stored = HashSet::default();
        let mut names = HashSet::default();
        let mut numbered = Vec::new();
        names.insert(object.address.resource_type.to_string());
        object.attributes.each_path(&mut |path, text| {
            stored.extend(runs(text).map(str::to_lowercase));
            names.extend(path.names().map(str::to_owned));
            if text.contains(|char: char| char.is_ascii_digit()) {
                numbered.push(text.to_owned());
            }
        });
        Self {
            stored,
            names,
            numbered,
        }
    }

    /// Whether a word is a schema version, or the number of a release that no value holds.
    fn is_version(&self, word: &str) -> bool {
        let number = bare(word).trim_start_matches('v');
        if number.parse::<u8>().is_ok() {
            return true;
        }
        let is_release = number.split('.').all(|part| part.parse::<u8>().is_ok());
        is_release && !self.numbered.iter().any(|value| value.contains(number))
    }

    fn is_name(&self, word: &str) -> bool {
        let name = bare(word);
        self.names.contains(name) && !self.stored.contains(&name.to_lowercase())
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
    // Whether the words so far end like `version`, or `version 0 to`.
    let mut expects_version = false;
    for word in message.split_whitespace() {
        let is_version = expects_version && vocabulary.is_version(word);
        let quotes = word.matches('"').count() - word.matches("\\\"").count();
        let is_quoted = is_in_quotes || quotes % 2 == 1;
        let is_safe = is_version
            || is_the_word_version(word)
            || vocabulary.is_name(word)
            || vocabulary.is_prose(word);
        // Every report shows the object's schema version, even if a secret has that digit too.
        let is_own_version = is_version && bare(word).parse() == Ok(object.schema_version);
        if is_safe && !is_quoted && (is_own_version || !secrets.are_in(word)) {
            shown.push(word);
        } else if shown.last() != Some(&HIDDEN) {
            shown.push(HIDDEN);
        }
        is_in_quotes ^= quotes % 2 == 1;
        let joins_versions = expects_version && ["to", "from", "and", "or"].contains(&word);
        expects_version = is_the_word_version(word) || is_version || joins_versions;
    }
    shown.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::Input;

    #[test]
    fn versions_stay_and_stored_values_go() {
        let state = r#"{"version": 3, "modules": [{"resources": {"a_b.c": {"primary":
            {"id": "x-1", "attributes": {"note": "version control", "engine": "5.7.22", "pin": "4711"}}}}}]}"#;
        let input = Input::new(state.as_bytes()).unwrap();
        let state = input.decode().unwrap().unwrap();
        let mut secrets = Secrets::default();
        secrets.add("0");
        let redacted = |message| redact(message, &state.objects[0], &secrets);
        for kept in [
            "expecting an implementation for version 0 upgrade.",
            "cannot go from schema version 3 to 2",
            "unknown state version: 7",
            "use provider version 2.71.1 first",
        ] {
            assert_eq!(redacted(kept), kept);
        }
        assert_eq!(
            redacted("bad engine version 5.7.22"),
            "bad engine version (hidden)"
        );
        assert_eq!(
            redacted("bad version 4711 in pin"),
            "bad version (hidden) in pin"
        );
    }
}

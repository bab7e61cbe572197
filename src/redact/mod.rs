//! The only way from diagnostics and change logs to a report. It decides which values are shown.

mod describe;
mod object;
mod provider_words;
mod publishing;
mod secrets;
mod views;

pub(crate) use object::ObjectRedactor;

use self::secrets::{Secrets, SensitivePaths};
use crate::catalog::{Catalog, ResourceTypeInfo};
use crate::diagnostics::{Diagnostic, Message, Part};
use crate::json::Value;
use crate::parallel::in_runs;
use crate::path::AttributePath;
use crate::report::{self, Finding, OutputReport, View};
use crate::state::{Object, Output, State};

/// What stands for a value that is not shown.
const HIDDEN: &str = "(hidden)";

/// Whether secrets are shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    Hide,
    ShowSensitive,
}

/// The redaction for one state.
pub(crate) struct Redactor {
    policy: Policy,
    secrets: Secrets,
}

impl Redactor {
    /// A redactor that knows the values of the state's sensitive outputs.
    pub fn new(state: &State, policy: Policy) -> Self {
        let mut secrets = Secrets::default();
        let of_modules = state.modules.iter().flat_map(|module| &module.outputs);
        for output in state.outputs.iter().chain(of_modules) {
            if output.sensitive {
                output.value.each_scalar(&mut |text| secrets.add(text));
            }
        }
        Self { policy, secrets }
    }

    /// Learns the sensitive values of these objects, to hide them wherever else they turn up.
    pub fn learn(&mut self, objects: &[Object], catalog: &Catalog) {
        let runs = in_runs(objects.len(), |range| {
            let mut found = Vec::new();
            for at in range {
                let sensitive = SensitivePaths::of(&objects[at], &catalog.info(at).secrets);
                if sensitive.is_empty() {
                    continue;
                }
                objects[at].attributes.each_path(&mut |path, text| {
                    if sensitive.cover(path) {
                        found.push(text);
                    }
                });
            }
            found
        });
        for secret in runs.into_iter().flatten() {
            self.secrets.add(secret);
        }
    }

    fn shows_all(&self) -> bool {
        self.policy == Policy::ShowSensitive
    }

    /// The redaction for what concerns one object.
    pub fn of_object<'r>(
        &'r self,
        object: &'r Object,
        info: &'r ResourceTypeInfo,
    ) -> ObjectRedactor<'r> {
        ObjectRedactor::new(self, object, info)
    }

    /// A finding that is not about the attributes of one object.
    pub fn finding(&self, diagnostic: Diagnostic) -> Finding {
        let message = spell(&diagnostic.message, &|part| self.part(part));
        let attribute = diagnostic.attribute.without_indexes().into_string();
        assemble(diagnostic, attribute, message)
    }

    fn part(&self, part: &Part) -> String {
        let any_secret_in = |values: &[String]| values.iter().any(|text| self.secrets.are_in(text));
        match part {
            Part::Plain(text) => text.clone(),
            Part::Message(message) => spell(message, &|part| self.part(part)),
            Part::Path(path) => path.without_indexes().into_string(),
            Part::Id { id, values } => {
                let is_of_secret = may_be_checksum(id) && any_secret_in(values);
                if is_of_secret || self.secrets.are_in(id) {
                    self.mask(&Value::string(&**id).to_string())
                } else {
                    Value::string(&**id).to_string()
                }
            }
            Part::Checksum { text, values } if any_secret_in(values) => self.mask(text),
            Part::Checksum { text, .. } => text.clone(),
            Part::ProviderWords(words) => self.mask(words),
        }
    }

    /// What a report has for a text that is secret.
    fn mask(&self, secret: &str) -> String {
        if self.shows_all() {
            secret.to_owned()
        } else {
            HIDDEN.to_owned()
        }
    }

    /// The report on a root output, which has the value `after` in the result.
    pub fn output(&self, stored: &Output, after: &Value) -> OutputReport {
        let changed = stored.value != *after;
        let is_sensitive =
            |_: &AttributePath, text: &str| stored.sensitive || self.secrets.has(text);
        let part = |value: &Value| {
            if self.shows_all() {
                views::whole(value, &AttributePath::ROOT, &is_sensitive)
            } else if value.is_null() || !changed {
                report::Part::Absent
            } else {
                report::Part::Hidden
            }
        };
        let description = match after {
            _ if !changed => None,
            Value::Null => Some("removed, since it had no value".to_owned()),
            _ if stored.sensitive => Some("a sensitive value rewritten".to_owned()),
            _ => Some(describe::replacement(&stored.value, after)),
        };
        OutputReport {
            description,
            name: stored.name.to_string(),
            sensitive: stored.sensitive,
            changed,
            removed: changed && after.is_null(),
            view: View {
                before: part(&stored.value),
                after: part(after),
            },
        }
    }
}

/// Whether the name of an argument suggests a secret, though no schema marks it.
pub(crate) fn is_named_like_a_secret(name: &str) -> bool {
    const WORDS: [&str; 9] = [
        "connection_string",
        "credential",
        "passphrase",
        "password",
        "private_key",
        "script",
        "secret",
        "token",
        "user_data",
    ];
    const ENDINGS: [&str; 6] = ["auth", "data", "env", "environment", "key", "variables"];
    let last_word = name.rsplit('_').next().unwrap_or_default();
    let starts_a_word = |word: &&str| name.starts_with(word) || name.contains(&format!("_{word}"));
    WORDS.iter().any(starts_a_word) || ENDINGS.contains(&last_word)
}

/// Whether a text holds a CRC-32 in decimal, or a longer digest in hexadecimal.
fn may_be_checksum(text: &str) -> bool {
    let mut numbers = text.split(|char: char| !char.is_ascii_digit());
    let mut digests = text.split(|char: char| !char.is_ascii_hexdigit());
    numbers.any(|number| number.len() >= 5) || digests.any(|digest| digest.len() >= 32)
}

fn spell(message: &Message, spell_part: &dyn Fn(&Part) -> String) -> String {
    let mut pieces = message.template.splitn(message.parts.len() + 1, "{}");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (part, words) in message.parts.iter().zip(pieces) {
        text.push_str(&spell_part(part));
        text.push_str(words);
    }
    text
}

fn assemble(diagnostic: Diagnostic, attribute: String, message: String) -> Finding {
    Finding {
        code: diagnostic.code,
        severity: diagnostic.severity,
        address: diagnostic.address,
        attribute,
        message,
        fixes: diagnostic.fixes,
        position: diagnostic.position,
    }
}

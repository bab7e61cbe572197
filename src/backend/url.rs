//! URLs as people type them, and how to show one without its password.
//!
//! They are not parsed by the standard for URLs: an object's key may hold `?`, `#`, `%` or `..`,
//! and a password must stay hidden even in a URL that the standard rejects.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

const HIDDEN: &str = "***";

/// A query parameter is hidden if its name holds one of these.
const SECRET_PARAMETERS: [&str; 7] = ["pass", "pwd", "secret", "token", "sig", "key", "auth"];

/// `SCHEME://AUTHORITY/PATH`. Neither `Display` nor `Debug` shows a password.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Url {
    scheme: String,
    authority: String,
    path: String,
}

impl Url {
    /// The URL with these parts. `path` has no leading `/`.
    pub fn new(scheme: &str, authority: &str, path: &str) -> Self {
        Self {
            scheme: scheme.to_ascii_lowercase(),
            authority: authority.to_owned(),
            path: path.to_owned(),
        }
    }

    /// Reads anything that starts with `SCHEME://`, whether or not a backend has that scheme.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://")?;
        let is_drive = cfg!(windows) && scheme.len() == 1;
        if scheme.is_empty() || is_drive || scheme.contains(std::path::is_separator) {
            return None;
        }
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        Some(Self::new(scheme, authority, path))
    }

    /// The scheme, in lower case.
    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// The bucket, account or host, with any `USER:PASSWORD@` before it.
    pub fn authority(&self) -> &str {
        &self.authority
    }

    /// All that follows the authority and its `/`, as it was typed.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it names a prefix, by ending in `/` or having no path.
    pub fn is_prefix(&self) -> bool {
        self.path.is_empty() || self.path.ends_with('/')
    }

    /// Whether it is to be searched for states.
    pub(super) fn is_folder(&self) -> bool {
        // In azurerm, the first part of the path is the container.
        let is_container = self.scheme == "azurerm" && !self.path.contains('/');
        (self.is_prefix() || is_container) && !self.is_web_address()
    }

    /// Whether it is an `http` or `https` URL. That names one state, whatever it ends in.
    pub fn is_web_address(&self) -> bool {
        matches!(self.scheme(), "http" | "https")
    }

    /// The URL with another path.
    pub fn with_path(&self, path: &str) -> Self {
        Self::new(&self.scheme, &self.authority, path)
    }

    /// The URL with more at the end of its path.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        self.with_path(&format!("{}{suffix}", self.path))
    }

    /// The rest of its path, if it starts as `prefix` does.
    pub fn after(&self, prefix: &Self) -> Option<&str> {
        if self.scheme != prefix.scheme || self.authority != prefix.authority {
            return None;
        }
        self.path.strip_prefix(&prefix.path)
    }

    /// The URL at a relative path under this one.
    pub fn join(&self, relative: &Path) -> Self {
        let mut joined = self.clone();
        for part in relative {
            if !joined.is_prefix() {
                joined.path.push('/');
            }
            joined.path.push_str(&part.to_string_lossy());
        }
        joined
    }
}

impl fmt::Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}://{}/{}", self.scheme, self.authority, self.path);
        out.write_str(&hide_password(&text))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Url({self})")
    }
}

/// An argument or a path, with `***` for the credentials of any URL in it.
pub fn hide_password(text: &str) -> Cow<'_, str> {
    let Some((scheme, rest)) = text.split_once("://") else {
        return Cow::Borrowed(text);
    };
    let rest = hide_user_info(rest);
    let rest = hide_parameters(&rest);
    Cow::Owned(format!("{scheme}://{rest}"))
}

/// `rest` is what follows `://`.
fn hide_user_info(rest: &str) -> Cow<'_, str> {
    // People paste passwords without escaping them, so one may hold `@` or `/`.
    let Some((user_info, host_and_path)) = rest.rsplit_once('@') else {
        return Cow::Borrowed(rest);
    };
    let before_slash = user_info.split('/').next().unwrap_or_default();
    if before_slash.contains('?') || is_in_parameter(user_info) {
        // The `@` may be in a secret parameter, whose end would then pass for the host.
        return Cow::Borrowed(HIDDEN);
    }
    if let Some((user, _)) = before_slash.split_once(':') {
        return Cow::Owned(format!("{user}:{HIDDEN}@{host_and_path}"));
    }
    // A name with no password is often a token.
    if before_slash.contains('@') || before_slash == user_info {
        return Cow::Owned(format!("{HIDDEN}@{host_and_path}"));
    }
    Cow::Borrowed(rest)
}

/// Whether the text ends inside the value of a query parameter.
fn is_in_parameter(text: &str) -> bool {
    text.split_once('?')
        .is_some_and(|(_, query)| query.contains('='))
}

fn hide_parameters(rest: &str) -> Cow<'_, str> {
    let Some((before, query)) = rest.split_once('?') else {
        return Cow::Borrowed(rest);
    };
    let mut parameters = Vec::new();
    for parameter in query.split('&') {
        match parameter.split_once('=') {
            Some((name, _)) if is_secret(name) => parameters.push(format!("{name}={HIDDEN}")),
            _ => parameters.push(parameter.to_owned()),
        }
    }
    Cow::Owned(format!("{before}?{}", parameters.join("&")))
}

fn is_secret(parameter: &str) -> bool {
    let name = parameter.to_ascii_lowercase();
    SECRET_PARAMETERS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::{Url, hide_password};

    #[test]
    fn credentials_are_hidden_however_they_are_spelled() {
        for (given, shown) in [
            ("mysql://ann:hunter2@db/x", "mysql://ann:***@db/x"),
            ("mysql://ann:hun@ter/2:@db/x", "mysql://ann:***@db/x"),
            ("mysql://ann:hun?ter2@db/x", "***"),
            ("https://a@b.c:hunter2@host", "https://a@b.c:***@host"),
            ("https://hunter2@host/x", "https://***@host/x"),
            ("--out=pg://:hunter2@db", "--out=pg://:***@db"),
            (
                "pg://db/x?a=b&Password=hunter2",
                "pg://db/x?a=b&Password=***",
            ),
            ("pg://db:5432/x?password=hun@ter2", "***"),
        ] {
            let hidden = hide_password(given);
            assert!(hidden.ends_with(shown), "{given} is shown as {hidden}");
        }
    }

    #[test]
    fn a_url_without_credentials_is_shown_as_it_is() {
        for given in ["s3://bucket/env:/a@b/x.tfstate", "http://host:8500/x?a=b"] {
            assert_eq!(Url::parse(given).unwrap().to_string(), given);
        }
    }

    #[test]
    fn a_path_that_only_holds_a_url_is_none() {
        assert_eq!(Url::parse("./gs://bucket/key"), None);
        assert_eq!(
            Url::parse("git::HTTPS://host").unwrap().scheme(),
            "git::https"
        );
    }
}

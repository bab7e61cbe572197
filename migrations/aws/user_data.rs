//! Releases before 6.0 stored the SHA-1 of `user_data`. Later ones store the text, and answer the
//! difference with an update that stops and starts the machine.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::diagnostics::{Code, Diagnostic, Origin, message};
use crate::json::Value;
use crate::provider::settling::Settling;
use crate::provider::{Answers, Question, Readiness, is_sha1, sha1};
use crate::state::Object;

/// The provider decodes a text that is base64 before it takes the digest.
fn digest(text: &str) -> String {
    match BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")) {
        Ok(bytes) => sha1(bytes),
        Err(_) => sha1(text),
    }
}

fn rendered_templates(object: &Object, answers: &mut Answers) {
    let rendered = object.attributes.top("rendered");
    if !rendered.is_empty() {
        answers.emit(&digest(rendered), rendered);
    }
}

/// Puts back the text that has the stored digest: the argument's own value, a rendered template in
/// the state, or a file of the module.
pub(super) fn restore(instance: &mut Settling) {
    let stored = instance.text("user_data").to_owned();
    let readiness = instance.release.readiness(6);
    // The provider takes the digest of no text for no text.
    if !is_sha1(&stored) || stored == sha1("") || readiness == Readiness::NotNeeded {
        return;
    }
    let rendered =
        instance
            .index
            .unanimous(Question::Named("aws rendered"), &stored, rendered_templates);
    let in_configuration = || {
        instance
            .configured?
            .find_text("user_data", &|text| digest(text) == stored)
    };
    let remedy = match (rendered.or_else(in_configuration), readiness) {
        (Some(text), Readiness::Ready) => {
            let origin = Origin::Described("the text put back in place of its digest");
            return instance.replace_from("user_data", Value::string(text), origin);
        }
        (Some(_), _) => {
            "statemig puts the text back once it knows the release: from .terraform.lock.hcl or --patch, or at any time from --plugin-dir"
        }
        (None, _) => "Plan with a refresh, which reads the text from the machine",
    };
    let message = message!(
        "the state has only a digest of this value, where 6.0 and later store the text. A plan with no refresh shows \
         an update that would stop and start the machine, and makes `public_ip` and `public_dns` unknown. {}",
        remedy
    );
    instance.report(Diagnostic::new(Code::DigestStored, message).on("user_data"));
}

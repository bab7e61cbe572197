//! Values of which old releases stored only a digest. Later ones store the text, and plan an update over the difference.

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

fn put_back(object: &mut Settling, name: &str, text: String) {
    let origin = Origin::Described("the text put back in place of its digest");
    object.replace_from(name, Value::string(text), origin);
}

fn rendered_templates(object: &Object, answers: &mut Answers) {
    // No aws type renders a template, and the type is quicker to look at than the attributes.
    if object.address.resource_type.starts_with("aws_") {
        return;
    }
    let rendered = object.attributes.top("rendered");
    if !rendered.is_empty() {
        answers.emit(&digest(rendered), rendered);
    }
}

/// Puts back the text that has the stored digest: the argument's own value, a rendered template in
/// the state, or a file of the module. From 6.0 on the update would stop and start the machine.
pub(super) fn restore_user_data(instance: &mut Settling) {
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
            return put_back(instance, "user_data", text);
        }
        (Some(_), _) => {
            "statemig puts the text back once it knows the release: from .terraform.lock.hcl or --patch, or at any \
             time from --plugin-dir"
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

/// Releases before 3.0 stored the digest of each text of an imported certificate, without its carriage
/// returns and the white space around it. ACM does not give the key back.
pub(super) fn restore_certificate(certificate: &mut Settling) {
    for name in ["certificate_body", "certificate_chain", "private_key"] {
        let stored = certificate.text(name).to_owned();
        if !is_sha1(&stored) || certificate.release.planned < 3 {
            continue;
        }
        let is_it = |text: &str| sha1(text.trim().replace('\r', "")) == stored;
        let configured = certificate
            .configured
            .and_then(|configured| configured.find_text(name, &is_it));
        match configured.or_else(|| certificate.index.with_digest(&stored)) {
            Some(text) if certificate.is_ready(name, 3) => put_back(certificate, name, text),
            Some(_) => {}
            None => {
                let message = "the state has only a digest of this value, where today's provider stores the text. \
                               The plan shows one update, which imports the same certificate again";
                certificate.report(Diagnostic::new(Code::DigestStored, message).on(name));
            }
        }
    }
}

/// The handover release stored the SHA-256 of these, and SNS does not give them back.
pub(super) fn platform_credentials(application: &mut Settling) {
    for name in ["platform_credential", "platform_principal"] {
        let stored = application.text(name);
        let is_digest = stored.len() == 64 && stored.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_digest && application.object.provider.was_legacy() && application.release.planned >= 4
        {
            let message = "the state has only a digest of this value, where today's provider stores the text. \
                           The plan shows one update, which sends SNS the same value again";
            application.report(Diagnostic::new(Code::DigestStored, message).on(name));
        }
    }
}

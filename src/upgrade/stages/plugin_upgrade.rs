//! Hands an object to the provider's own upgrade, and checks the answer against what went in.

use super::repair;
use crate::catalog::PluginInfo;
use crate::diagnostics::{Cause, Code, Diagnostic, Message, Name, Part, Routine, Stage, message};
use crate::flatmap::FlatMap;
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::{PluginError, RawState, entry_for};
use crate::schema::Schema;
use crate::schema::convert::trim;
use crate::schema::flatten::flatten;
use crate::schema::typing::typed_loosely;
use crate::state::Mode;
use crate::upgrade::Format;
use crate::upgrade::comparison::{differences, emptied};
use crate::upgrade::instance::Instance;

/// The provider's answer. Without one, the object stays as our own stages made it.
pub(crate) fn run(
    instance: &mut Instance,
    flat: Option<&FlatMap>,
    value: Option<&Value>,
) -> Option<Value<'static>> {
    let plugin = instance.info.plugin.as_ref()?;
    let has_input = flat.is_some() || value.is_some();
    if !has_input || instance.is_deferred || instance.context.options.to == Format::Three {
        return None;
    }
    match upgrade(instance, plugin, flat, value) {
        Ok(answer) => {
            instance.is_by_plugin = true;
            Some(answer)
        }
        Err(rejection) => {
            let message = message!(
                "{} {} did not upgrade the object, which stays as it would without --plugin-dir; {}",
                Name(&instance.object.provider.name),
                plugin.release.version(),
                rejection.into_message()
            );
            instance
                .log
                .report(Diagnostic::new(Code::PluginFailed, message));
            None
        }
    }
}

/// Why there is no answer, or none that can be stored.
enum Rejection {
    Failed(PluginError),
    NoSuchType,
    /// The release's schema version, which is below the object's.
    TooOld(u64),
    NoId,
    Emptied(Vec<AttributePath<'static>>),
}

impl Rejection {
    fn into_message(self) -> Message {
        match self {
            Self::Failed(PluginError::Refused(words)) => {
                message!("it answered: {}", Part::ProviderWords(words))
            }
            Self::Failed(PluginError::Broken(words)) => {
                message!("{}", Part::plugin_failure(&words))
            }
            Self::NoSuchType => message!("it does not have this type"),
            Self::TooOld(version) => message!(
                "it is older than the object: it has only schema version {}",
                version
            ),
            Self::NoId => message!("its answer has no id, so a refresh would forget the object"),
            Self::Emptied(paths) => {
                let names = Part::names(paths.iter().map(AttributePath::as_str));
                message!("its answer has lost the stored value of {}", names)
            }
        }
    }
}

type Answer = Result<Value<'static>, Rejection>;

fn upgrade(
    instance: &mut Instance,
    plugin: &PluginInfo,
    flat: Option<&FlatMap>,
    value: Option<&Value>,
) -> Answer {
    let schema = match &plugin.schema {
        Ok(Some(schema)) => schema,
        Ok(None) => return Err(Rejection::NoSuchType),
        Err(error) => return Err(Rejection::Failed(error.clone())),
    };
    let flat = match value {
        Some(_) => None,
        None => flat.map(|flat| repair::for_provider(flat, &schema.body)),
    };
    let typed_flat = flat
        .as_ref()
        .map(|flat| typed_loosely(flat, Some(&schema.body)));
    let before = value.or(typed_flat.as_ref()).unwrap_or(&Value::Null);

    let request = Request {
        instance,
        plugin,
        schema,
        before,
    };
    let after = match &flat {
        // Providers have no upgrade for data sources, which every plan reads anew.
        _ if instance.object.address.mode == Mode::Data => trim(before, &schema.body).owned(),
        _ if instance.version > schema.version => return Err(Rejection::TooOld(schema.version)),
        Some(flat) => request.flat_first(flat)?,
        None => request.typed_first()?,
    };

    let is_migrated = instance.version != schema.version;
    let edits = differences(before, &after);
    if is_migrated || !edits.is_empty() {
        let versions = is_migrated.then_some((instance.version, schema.version));
        let cause = Cause {
            stage: Stage::Plugin,
            versions,
            summary: "the provider's own upgrade",
        };
        instance.log.step(cause, edits);
    }
    instance.log.routine.push(Routine::Typed);
    instance.version = schema.version;
    Ok(after)
}

/// One object to ask a provider about.
struct Request<'r> {
    instance: &'r Instance<'r>,
    plugin: &'r PluginInfo,
    schema: &'r Schema,
    /// What an answer is compared with.
    before: &'r Value<'r>,
}

impl Request<'_> {
    /// Flat attributes go in flat, because only then does a provider run its oldest steps.
    fn flat_first(&self, flat: &FlatMap) -> Answer {
        let has_no_step = self.instance.version == self.schema.version;
        match self.ask_flat(flat) {
            Err(lost @ (Rejection::Emptied(_) | Rejection::NoId)) => {
                self.ask(RawState::Typed(self.before)).or(Err(lost))
            }
            Err(Rejection::Failed(PluginError::Refused(_))) if has_no_step => {
                self.ask(RawState::Typed(self.before))
            }
            // Any other refusal may come from a step, which typed input would skip for good.
            Err(Rejection::Failed(PluginError::Refused(why)))
                if why.to_lowercase().contains("flatmap") =>
            {
                self.ask(RawState::Typed(&typed_loosely(flat, None)))
            }
            answer => answer,
        }
    }

    fn typed_first(&self) -> Answer {
        match self.ask(RawState::Typed(self.before)) {
            Err(lost @ Rejection::Emptied(_)) => self
                .ask_flat(&flatten(self.before, &self.schema.body))
                .or(Err(lost)),
            answer => answer,
        }
    }

    fn ask_flat(&self, flat: &FlatMap) -> Answer {
        let entries: Vec<_> = flat.iter().collect();
        self.ask(RawState::Flat(&entries))
    }

    /// The provider's answer, if it has lost nothing.
    fn ask(&self, state: RawState) -> Answer {
        let resource_type = &self.instance.object.address.resource_type;
        let release = &self.plugin.release;
        let after = release
            .upgrade(resource_type, self.instance.version, state)
            .map_err(Rejection::Failed)?;

        let has_id = self.schema.body.field("id").is_some() && !self.before.get("id").is_blank();
        if after.is_null() || has_id && after.get("id").is_blank() {
            return Err(Rejection::NoId);
        }
        let on_purpose =
            entry_for(self.instance.info.provider.emptied, resource_type).unwrap_or_default();
        let mut lost = emptied(self.before, &after, &self.schema.body);
        lost.retain(|path| {
            !on_purpose
                .iter()
                .any(|meant| path.is_within(&(*meant).into()))
        });
        if lost.is_empty() {
            Ok(after)
        } else {
            Err(Rejection::Emptied(lost))
        }
    }
}

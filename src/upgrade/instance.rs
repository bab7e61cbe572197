//! One object on its way through the stages.

use super::Options;
use super::configure::{Located, Setup, Wish};
use crate::catalog::ResourceTypeInfo;
use crate::diagnostics::{Diagnostic, InstanceLog};
use crate::json::Value;
use crate::path::AttributePath;
use crate::provider::StateIndex;
use crate::redact::Redactor;
use crate::report::Detail;
use crate::schema::Type;
use crate::state::Object;

/// What all objects of a state share.
pub(super) struct Context<'s> {
    pub options: &'s Options,
    /// The format of the input.
    pub format: u8,
    pub index: &'s StateIndex<'s>,
    pub redactor: &'s Redactor,
    pub setup: Option<&'s Setup<'s>>,
}

/// All that the stages know and note about an object, apart from its attributes.
pub(super) struct Instance<'s> {
    /// The object as it was stored.
    pub object: &'s Object<'s>,
    pub info: &'s ResourceTypeInfo,
    pub context: &'s Context<'s>,
    /// What the configuration has for it, if its module is known.
    pub located: Option<Located<'s>>,
    pub wishes: Vec<Wish>,
    /// The schema version reached.
    pub version: u64,
    /// Whether a step could not run, so that the object must stay flat.
    pub is_deferred: bool,
    /// Why our own schemas cannot type it. A plugin still may.
    pub untyped_because: Option<Diagnostic>,
    /// Whether the provider's own binary has upgraded it, so that it has that release's schema.
    pub is_by_plugin: bool,
    /// The paths, in order and without indexes, that held a placeholder. They stay null.
    pub unknown: Vec<AttributePath<'static>>,
    pub log: InstanceLog,
}

impl<'s> Instance<'s> {
    pub fn new(object: &'s Object, info: &'s ResourceTypeInfo, context: &'s Context) -> Self {
        let lists_fills = context.options.detail > Detail::Summary;
        Self {
            object,
            info,
            context,
            located: context.setup.and_then(|setup| setup.locate(object)),
            wishes: Vec::new(),
            version: object.schema_version,
            is_deferred: false,
            untyped_because: None,
            is_by_plugin: false,
            unknown: Vec::new(),
            log: InstanceLog {
                lists_fills,
                ..InstanceLog::default()
            },
        }
    }

    pub fn may_publish_id(&self, id: &str) -> bool {
        self.context
            .redactor
            .may_publish(self.object, self.info, &"id".into(), &Value::string(id))
    }

    /// The id for an `import` block, if it may be shown.
    pub fn import_id(&self) -> Option<String> {
        self.info
            .import_id(self.object)
            .filter(|id| self.may_publish_id(id))
    }

    /// The handover type, if it describes the object at the version reached.
    pub fn body(&self) -> Option<&'s Type> {
        self.info.body(self.version)
    }
}

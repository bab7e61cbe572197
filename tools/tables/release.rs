//! One running release, and the plans that show what it does with a stored value.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::calls::{self, Planned, Proposal};
use super::invent::{self, Blocks, Filler, MARK, at, put};
use super::{Result, folder, tokens};
use crate::json::Value;
use crate::path::AttributePath;
use crate::plugin::client::Client;
use crate::plugin::schemas::Schemas;
use crate::provider::{PluginError, Provider, RawState};
use crate::schema::convert::fits;
use crate::schema::{Field, Role, Schema, Type};
use crate::state::Mode;

/// Values by their paths without indexes.
pub type Values = BTreeMap<AttributePath<'static>, Value<'static>>;

pub struct Release {
    pub major: u64,
    pub schemas: Schemas,
    /// The provider's `generator.json`, or null.
    pub hints: Value<'static>,
    provider: &'static Provider,
    binary: PathBuf,
    client: RefCell<Option<Client>>,
}

/// What a plan makes of one stored value.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Effect {
    None,
    Update,
    Replace,
}

impl Release {
    /// Starts a binary that is named `NAME-VERSION`.
    pub fn start(binary: &Path, provider: &'static Provider) -> Result<Self> {
        let name = binary.file_name().unwrap_or_default().to_string_lossy();
        let version: semver::Version = name.rsplit('-').next().unwrap_or_default().parse()?;
        let hints = std::fs::read_to_string(folder(provider).join("generator.json"))
            .unwrap_or("null".into());
        let hints = Value::parse(&hints.replace("TOKENS", &tokens::URL))?.owned();
        let schemas = Client::start(Duration::from_secs(120), |_| Ok(binary.into()))?.schemas()?;
        let release = Self {
            major: version.major,
            schemas,
            hints,
            provider,
            binary: binary.into(),
            client: RefCell::default(),
        };
        release.client.replace(Some(release.connect()?));
        Ok(release)
    }

    fn connect(&self) -> Result<Client> {
        // A plan that takes longer is retrying a request, which cannot succeed here.
        let client = Client::start(Duration::from_secs(10), |_| Ok(self.binary.clone()))?;
        let since = self
            .hints
            .get("settings_since")
            .scalar()
            .unwrap_or("0")
            .parse()?;
        if self.hints.has("settings") && self.major >= since {
            let body = self.schemas.settings()?.body;
            let settings = crate::schema::convert::trim(self.hints.get("settings"), &body);
            calls::configure(&client, &body, &settings)?;
        }
        Ok(client)
    }

    fn call<T>(
        &self,
        call: impl FnOnce(&Client) -> std::result::Result<T, PluginError>,
    ) -> std::result::Result<T, PluginError> {
        let client = match self.client.take() {
            Some(client) => client,
            None => self
                .connect()
                .expect("a provider that started once starts again"),
        };
        let answer = call(&client);
        if !matches!(answer, Err(PluginError::Broken(_))) {
            self.client.replace(Some(client));
        }
        answer
    }

    pub fn resource<'r>(&'r self, name: &'r str) -> Option<Resource<'r>> {
        let schema = self.schemas.get(Mode::Managed, name).ok()??;
        let probes = reviewed_values(self.provider, name, "probe");
        Some(Resource {
            release: self,
            name,
            schema,
            probes,
        })
    }
}

/// The path and value of each line of `reviewed.txt` that starts with this word.
pub fn reviewed_values(
    provider: &Provider,
    resource_type: &str,
    word: &str,
) -> Vec<(AttributePath<'static>, Value<'static>)> {
    let lines = provider
        .tables
        .iter()
        .flat_map(|tables| tables.reviewed.lines(resource_type));
    let read = |line: &&'static str| {
        let rest = line.strip_prefix(word)?.strip_prefix(' ')?;
        let (path, json) = rest.split_once(' ').unwrap_or((rest, "null"));
        let json = json.replace("FOLDER", &folder(provider).to_string_lossy());
        let value = Value::parse(&json).unwrap_or_else(|cause| panic!("{line}: {cause}"));
        Some((path.into(), value.owned()))
    };
    lines.filter_map(read).collect()
}

/// One resource type of one release.
pub struct Resource<'r> {
    pub release: &'r Release,
    pub name: &'r str,
    pub schema: Arc<Schema>,
    /// Arguments without which it cannot be planned.
    probes: Vec<(AttributePath<'static>, Value<'static>)>,
}

/// A plan, with the value that it started from.
pub struct Trial {
    pub before: Value<'static>,
    pub planned: Planned,
}

impl Trial {
    fn effect(&self, path: &AttributePath) -> Effect {
        let before = at(&self.before, path);
        let after = at(&self.planned.value, path);
        let has_as_many = before.items().len() == after.items().len();
        let is_same_block = match (before.items(), after.items()) {
            ([old @ Value::Object(_)], [new]) => !is_emptied(old, new),
            _ => false,
        };
        let are_both_empty = self.planned.is_legacy && before.is_blank() && after.is_blank();
        if before == after || has_as_many && (is_same_block || are_both_empty) {
            Effect::None
        } else if self.forces(path) {
            Effect::Replace
        } else {
            Effect::Update
        }
    }

    fn forces(&self, path: &AttributePath) -> bool {
        self.planned
            .forcing
            .iter()
            .any(|forcing| path.is_within(forcing) || forcing.is_within(path))
    }
}

/// A provider that passes over a missing block may still plan to empty the values in it.
fn is_emptied(before: &Value, after: &Value) -> bool {
    let mut fields = before.fields().iter();
    fields.any(|(name, value)| {
        value.as_str().is_some_and(|text| text.contains(MARK)) && after.get(name).is_blank()
    })
}

impl Resource<'_> {
    pub fn field(&self, path: &AttributePath) -> Option<&Field> {
        self.schema.body.field_at(path)
    }

    /// Whether one of the blocks around a path is a set.
    pub fn is_in_set(&self, path: &AttributePath) -> bool {
        let names: Vec<_> = path.names().collect();
        let mut blocks = (1..names.len())
            .filter_map(|depth| self.field(&AttributePath::of_steps(&names[..depth])));
        blocks.any(|block| matches!(block.ty, Type::Set(_)))
    }

    fn plan(&self, proposal: Proposal) -> Option<Planned> {
        self.release
            .call(|client| calls::plan(client, self.name, &self.schema.body, proposal))
            .ok()
    }

    /// A configuration with these blocks, and no optional argument that it can do without.
    pub fn configuration(&self, blocks: Blocks, filler: Filler) -> Value<'static> {
        let mut config = invent::configuration(&self.schema.body, blocks, filler);
        for (path, value) in &self.probes {
            // A block that is being tried stays as it was invented.
            let is_tried = matches!(blocks, Blocks::Along([first, ..]) if *first == path.as_str());
            if !is_tried && self.field(path).is_some_and(|field| fits(value, &field.ty)) {
                put(&mut config, path, value.clone());
            }
        }
        config
    }

    /// Plans the creation of an object.
    pub fn create(&self, blocks: Blocks, filler: Filler) -> Option<Trial> {
        let config = self.configuration(blocks, filler);
        let planned = self.plan(Proposal {
            prior: &Value::Null,
            proposed: &config,
            config: &config,
        })?;
        Some(Trial {
            before: config,
            planned,
        })
    }

    /// Plans an object that has `stored` values, for a configuration that has `set` ones. Beyond
    /// those, both have what the type needs.
    pub fn update(&self, blocks: Blocks, stored: &Values, set: &Values) -> Option<Trial> {
        [Filler::Words, Filler::Json, Filler::Arn]
            .into_iter()
            .find_map(|filler| {
                let mut config = self.configuration(blocks, filler);
                let mut prior = config.clone();
                for (path, value) in set {
                    put(&mut prior, path, Value::Null);
                    put(&mut config, path, value.clone());
                }
                let mut proposed = config.clone();
                let id = (&AttributePath::from("id"), &Value::string(MARK));
                for (path, value) in stored.iter().chain([id]) {
                    let field = self.field(path).filter(|field| fits(value, &field.ty));
                    let Some(field) = field else {
                        continue;
                    };
                    if !at(&prior, path).is_blank() {
                        continue;
                    }
                    put(&mut prior, path, value.clone());
                    // Terraform proposes the stored value only where the provider may choose one. In a set it
                    // must first match the block, which any default or `""` of the old SDK prevents.
                    let is_chosen = matches!(field.role, Role::Computed | Role::Either)
                        && !set.contains_key(path);
                    if is_chosen && !self.is_in_set(path) {
                        put(&mut proposed, path, value.clone());
                    }
                }
                let planned = self.plan(Proposal {
                    prior: &prior,
                    proposed: &proposed,
                    config: &config,
                })?;
                Some(Trial {
                    before: prior,
                    planned,
                })
            })
    }

    /// What a plan does to the value at one path, or `None` if the type cannot be planned.
    pub fn effect(&self, path: &AttributePath, stored: &Values, set: &Values) -> Option<Effect> {
        let parent = path.parent();
        let names: Vec<_> = parent.names().collect();
        Some(
            self.update(Blocks::Along(&names), stored, set)?
                .effect(path),
        )
    }

    /// What a plan does to one stored value that the configuration does not set, among `others`.
    pub fn effect_of(
        &self,
        path: &AttributePath,
        value: &Value<'static>,
        others: &Values,
    ) -> Option<Effect> {
        let mut stored = others.clone();
        stored.insert(path.owned(), value.clone());
        self.effect(path, &stored, &Values::new())
    }

    /// An empty value for each collection that the provider computes. A null there plans as unknown.
    pub fn empty_collections(&self) -> Values {
        let empty = |(path, field): (AttributePath<'static>, &Field)| match field.ty {
            _ if field.block || !matches!(field.role, Role::Computed | Role::Either) => None,
            Type::List(_) | Type::Set(_) => Some((path, Value::List(Vec::new()))),
            Type::Map(_) => Some((path, Value::Object(Vec::new()))),
            _ => None,
        };
        self.schema
            .body
            .paths()
            .into_iter()
            .filter_map(empty)
            .collect()
    }

    /// Has the release read an object that an earlier schema version stored.
    pub fn read(
        &self,
        version: u64,
        stored: &Value,
    ) -> std::result::Result<Value<'static>, PluginError> {
        self.release.call(|client| {
            client.upgrade(
                self.name,
                &self.schema.body,
                version,
                RawState::Typed(stored),
            )
        })
    }

    pub fn validate(&self, config: &Value) -> Vec<String> {
        self.release
            .call(|client| calls::validate(client, self.name, &self.schema.body, config))
            .unwrap_or_default()
    }

    pub fn import_errors(&self, id: &str) -> Vec<String> {
        self.release
            .call(|client| calls::import(client, self.name, id))
            .unwrap_or_default()
    }
}

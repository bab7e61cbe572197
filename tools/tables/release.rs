//! One running release, and the experiments that show its defaults.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use statemig::plugin::{Client, Planned, Schemas};
use statemig::schema::{Field, Role, Schema, Type};
use statemig::{Mode, PluginError, RawState, Value};

use crate::invent::{self, ALL_BLOCKS, Filler, MARK, NUMBER, at, has_unknown, is_zero, put, split};
use crate::reviewed::{ARGUMENTS, SETTINGS};
use crate::tokens;

pub type Defaults = BTreeMap<String, Value<'static>>;

pub struct Release {
    /// `NAME-VERSION`.
    pub label: String,
    pub major: u64,
    pub schemas: Schemas,
    binary: PathBuf,
    client: RefCell<Option<Client>>,
}

/// What a plan makes of one stored value that the configuration does not set.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Effect {
    None,
    Update,
    Replace,
}

impl Release {
    pub fn start(binary: &str) -> Result<Self> {
        let label = binary.rsplit('/').next().unwrap_or(binary).to_owned();
        let major = label
            .rsplit('-')
            .next()
            .and_then(|version| version.split('.').next()?.parse().ok())
            .context("a binary must be named NAME-VERSION")?;
        let schemas = Client::start(binary.as_ref(), Duration::from_secs(120))?.schemas()?;
        let release = Self {
            label,
            major,
            schemas,
            binary: binary.into(),
            client: RefCell::default(),
        };
        release.client.replace(Some(release.connect()?));
        Ok(release)
    }

    fn connect(&self) -> Result<Client> {
        // A plan that takes longer is retrying a request, which cannot succeed here.
        let client = Client::start(&self.binary, Duration::from_secs(4))?;
        if let Some((_, settings)) = SETTINGS
            .iter()
            .find(|(name, _)| self.label.starts_with(name))
        {
            let settings = settings.replace("TOKENS", &tokens::URL);
            let (body, mut settings) = (
                self.schemas.settings()?.body,
                Value::parse(&settings).map_err(|cause| anyhow!(cause))?,
            );
            if body
                .field("skip_metadata_api_check")
                .is_some_and(|field| field.ty == Type::String)
            {
                settings.insert("skip_metadata_api_check", Value::string("true"));
            }
            client.configure(&body, &settings)?;
        }
        Ok(client)
    }

    fn call<T>(&self, call: impl FnOnce(&Client) -> Result<T, PluginError>) -> Option<T> {
        let client = self.client.take().unwrap_or_else(|| {
            self.connect()
                .expect("a provider that started once starts again")
        });
        let answer = call(&client);
        self.client
            .replace((!matches!(answer, Err(PluginError::Broken(_)))).then_some(client));
        answer.ok()
    }

    pub fn resource<'r>(&'r self, name: &'r str) -> Option<Resource<'r>> {
        Some(Resource {
            release: self,
            name,
            schema: self.schemas.get(Mode::Managed, name).ok()??,
        })
    }
}

/// One resource type of one release.
pub struct Resource<'r> {
    pub release: &'r Release,
    pub name: &'r str,
    pub schema: Arc<Schema>,
}

impl Resource<'_> {
    fn plan(&self, prior: &Value, proposed: &Value, config: &Value) -> Option<Planned> {
        self.release
            .call(|client| client.plan(self.name, &self.schema.body, [prior, proposed, config]))
    }

    fn configuration(&self, block: &str, filler: Filler) -> Value<'static> {
        let mut config = invent::configuration(&self.schema.body, block, filler);
        for (_, json) in ARGUMENTS
            .iter()
            .filter(|(ending, _)| self.name.ends_with(ending))
        {
            let arguments = Value::parse(json).expect("the table holds JSON");
            // A block that is being tried stays as it was invented.
            for (path, value) in arguments
                .fields()
                .iter()
                .filter(|(path, _)| block.split('.').next() != Some(path))
            {
                put(&mut config, path, value.clone());
            }
        }
        config
    }

    /// Plans a stored object that has what its configuration sets, these values, and nulls.
    fn update(&self, block: &str, stored: &Defaults) -> Option<(Value<'static>, Planned)> {
        [Filler::Words, Filler::Json, Filler::Arn]
            .into_iter()
            .find_map(|filler| {
                let config = self.configuration(block, filler);
                let (mut prior, mut proposed) = (config.clone(), config.clone());
                let id = ("id".to_owned(), Value::string(MARK));
                for (path, value) in stored
                    .iter()
                    .chain([(&id.0, &id.1)])
                    .filter(|(path, _)| at(&config, path).is_null())
                {
                    let Some(field) = self
                        .schema
                        .body
                        .field_at(path)
                        .filter(|field| statemig::schema::fits(value, &field.ty))
                    else {
                        continue;
                    };
                    put(&mut prior, path, value.clone());
                    // Terraform proposes the stored value only where the provider may choose one.
                    if matches!(field.role, Role::Computed | Role::Either) {
                        put(&mut proposed, path, value.clone());
                    }
                }
                self.plan(&prior, &proposed, &config)
                    .map(|planned| (prior, planned))
            })
    }

    /// What a plan does to the value at one path, or `None` if the type cannot be planned.
    pub fn effect(&self, path: &str, stored: &Defaults) -> Option<Effect> {
        let (prior, planned) = self.update(split(path).0, stored)?;
        let (before, after) = (at(&prior, path), at(&planned.value, path));
        let is_above = |forcing: &String| {
            path.strip_prefix(forcing)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        Some(
            if before == after || planned.legacy && before.is_blank() && after.is_blank() {
                Effect::None
            } else if planned.forcing.iter().any(is_above) {
                Effect::Replace
            } else {
                Effect::Update
            },
        )
    }

    /// Plans that leave a block's optional arguments unset, each with what it started from. One kind
    /// of plan can hide a default that another shows.
    fn plans(&self, block: &str) -> Vec<(Value<'static>, Planned)> {
        let create = |filler| {
            let config = self.configuration(block, filler);
            self.plan(&Value::Null, &config, &config)
                .map(|planned| (config, planned))
        };
        [
            create(Filler::Unknown),
            create(Filler::Words),
            self.update(block, &Defaults::new()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// An empty value for each collection that the provider computes. A null there plans as unknown.
    pub fn empty_collections(&self) -> Defaults {
        let empty = |(path, field): (String, &Field)| match field.ty {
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

    /// The defaults in these blocks, `""` being the top level: each null that a plan makes a constant.
    /// `None` if no plan succeeds.
    pub fn defaults(&self, blocks: &[String]) -> Option<Defaults> {
        // Large types are slow to plan, so all their blocks are first tried in one configuration.
        const MANY: usize = 60;
        let together = Some(blocks)
            .filter(|blocks| blocks.len() > MANY)
            .map(|_| self.plans(ALL_BLOCKS))
            .filter(|plans| !plans.is_empty());
        let mut found = None::<Defaults>;
        for block in blocks {
            let kind = if block.is_empty() {
                Some(&self.schema.body)
            } else {
                self.schema.body.field_at(block).map(|field| &field.ty)
            };
            let Some(kind) = kind else { continue };
            let alone = if together.is_some() && !block.is_empty() {
                Vec::new()
            } else {
                self.plans(block)
            };
            for (unset, planned) in alone.iter().chain(together.iter().flatten()) {
                let found = found.get_or_insert_default();
                for field in kind
                    .fields()
                    .iter()
                    .filter(|field| !field.block && field.name != "id")
                {
                    let path = if block.is_empty() {
                        field.name.to_string()
                    } else {
                        format!("{block}.{}", field.name)
                    };
                    let value = at(&planned.value, &path);
                    if at(unset, &path).is_null() && is_default(value, field.role, planned.legacy) {
                        found.entry(path).or_insert_with(|| value.clone());
                    }
                }
            }
        }
        let mut found = found?;
        // In a set, the old SDK plans every unset attribute as zero. A real default shows when it alone is missing.
        let in_set = |path: &str| {
            path.match_indices('.').any(|(end, _)| {
                self.schema
                    .body
                    .field_at(&path[..end])
                    .is_some_and(|field| matches!(field.ty, Type::Set(_)))
            })
        };
        for path in found
            .iter()
            .filter(|(path, value)| is_zero(value) && in_set(path))
            .map(|(path, _)| path.clone())
            .collect::<Vec<_>>()
        {
            let value = found.remove(&path).unwrap_or_default();
            let others = self
                .empty_collections()
                .into_iter()
                .chain(found.clone())
                .collect();
            if self
                .effect(&path, &others)
                .is_some_and(|effect| effect > Effect::None)
            {
                found.insert(path, value);
            }
        }
        Some(found)
    }

    /// Whether the release reads an object that an earlier schema version stored.
    pub fn reads(&self, version: u64, stored: &Value) -> bool {
        self.release
            .call(|client| {
                client.upgrade(
                    self.name,
                    &self.schema.body,
                    version,
                    RawState::Typed(stored),
                )
            })
            .is_some()
    }
}

/// Whether a value that a plan put in place of a null is a default, and not made from our made-up values.
fn is_default(value: &Value, role: Role, legacy: bool) -> bool {
    let is_computed = matches!(role, Role::Computed | Role::Either);
    let is_made_up = value.to_string().to_lowercase().contains(MARK)
        || is_computed && value.scalar() == Some(NUMBER);
    // The old SDK cannot tell "" from null, and plans what it does not know as zero.
    let is_artifact =
        legacy && (value.is_blank() || role == Role::Computed || is_computed && is_zero(value));
    !value.is_null() && !has_unknown(value) && !is_made_up && !is_artifact
}

//! The state model, addresses, and the file formats. Nothing here knows a provider or a file.

mod address;
mod decode;
mod error;
mod format0;
pub(crate) mod format3;
pub(crate) mod format4;
mod legacy;
mod provider_config;
mod quoted;
mod source;
mod target;
mod values;
mod wrapping;

use std::sync::Arc;

pub use address::{Address, Key, Mode, ModulePath, ModuleStep};
pub use decode::identify;
pub use error::ReadError;
pub use source::Source;
pub use target::{AddressError, Target};

pub(crate) use address::{is_identifier, is_type_name};
pub(crate) use decode::{Input, text_of};
pub(crate) use provider_config::{ProviderConfig, ProviderId, implied};
pub(crate) use quoted::Quoted;
pub(crate) use values::{Attributes, literal_type, packed_list};
pub(crate) use wrapping::explain_wrapping;

use crate::json::{Fields, Text, Value};
use crate::parallel;

/// The attributes of an old `terraform_remote_state` that are not outputs of the state that it reads.
pub(crate) const REMOTE_STATE_ARGUMENTS: [&str; 6] = [
    "backend",
    "config",
    "defaults",
    "environment",
    "id",
    "workspace",
];

/// A state of any format.
#[derive(Debug, Default)]
pub(crate) struct State<'a> {
    pub format: u8,
    pub terraform_version: Text<'a>,
    pub serial: u64,
    pub lineage: Text<'a>,
    /// The outputs of the root module, by name.
    pub outputs: Vec<Output<'a>>,
    /// What formats 1 to 3 store about modules, apart from their resources and the root's outputs.
    pub modules: Vec<Module<'a>>,
    pub objects: Vec<Object<'a>>,
    /// Other top-level members, such as `backend` or `check_results`.
    pub rest: Fields<'a>,
    /// Members of formats 0 to 3 that Terraform itself never read back: their place and name.
    pub unknown_fields: Vec<(String, String)>,
}

impl State<'_> {
    /// Whether it needs no upgrade: format 4, with no flat object and no legacy provider address.
    pub fn is_current(&self) -> bool {
        let is_old = |object: &Object| object.is_flat() || object.provider.was_legacy();
        self.format == 4 && !self.objects.iter().any(is_old)
    }

    /// Puts the objects in the order in which Terraform writes them.
    pub fn sort(&mut self) {
        let objects = &mut self.objects;
        // Objects are large, so their positions are sorted, and then each is moved once.
        let mut order: Vec<usize> = (0..objects.len()).collect();
        parallel::sort_by(&mut order, |first, next| {
            objects[*first].order(&objects[*next])
        });
        // `order` says from where each position gets its object. Each cycle of it is followed once.
        for start in 0..order.len() {
            let mut position = start;
            while order[position] != start {
                let source = order[position];
                objects.swap(position, source);
                order[position] = position;
                position = source;
            }
            order[position] = position;
        }
    }

    /// Whether `terraform_version` names a release that writes format 4.
    pub fn is_stamped_after_0_11(&self) -> bool {
        let version = self
            .terraform_version
            .trim_start_matches('v')
            .parse::<semver::Version>();
        version.is_ok_and(|version| (version.major, version.minor) > (0, 11))
    }
}

#[derive(Debug)]
pub(crate) struct Module<'a> {
    pub path: ModulePath,
    pub outputs: Vec<Output<'a>>,
    pub depends_on: Vec<Text<'a>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Output<'a> {
    pub name: Text<'a>,
    pub value: Value<'a>,
    /// A format 4 type expression. Null in earlier formats.
    pub ty: Value<'a>,
    pub sensitive: bool,
    pub rest: Fields<'a>,
}

/// One stored object: the current or a deposed object of a resource instance.
#[derive(Clone, Debug)]
pub(crate) struct Object<'a> {
    pub address: Address<'a>,
    pub deposed: Option<Box<str>>,
    pub tainted: bool,
    /// Whether the entry stands for an object. Up to Terraform 0.11, one with no id does not.
    pub exists: bool,
    pub provider: Arc<ProviderConfig>,
    pub schema_version: u64,
    pub attributes: Attributes<'a>,
    /// `meta` of formats 1 to 3, less the schema version.
    pub meta: Fields<'a>,
    /// References relative to the module, as releases up to 0.12.13 stored them.
    pub depends_on: Vec<Text<'a>>,
    /// Absolute resource addresses, as later releases stored them.
    pub dependencies: Vec<Arc<str>>,
    pub extras: Option<Box<InstanceExtras<'a>>>,
}

/// What few objects have, kept apart so that the many stay small.
#[derive(Clone, Debug, Default)]
pub(crate) struct InstanceExtras<'a> {
    /// The address in the input, if it has changed.
    pub origin: Option<Address<'a>>,
    /// The instance's own `id` field, where the `id` attribute says otherwise.
    pub other_id: Option<Text<'a>>,
    /// Other format 4 members of the instance.
    pub instance_rest: Fields<'a>,
    /// Other format 4 members of its resource.
    pub resource_rest: Option<Arc<Fields<'a>>>,
}

impl<'a> Object<'a> {
    pub fn new(
        address: Address<'a>,
        provider: Arc<ProviderConfig>,
        attributes: Attributes<'a>,
    ) -> Self {
        Self {
            address,
            deposed: None,
            tainted: false,
            exists: false,
            provider,
            schema_version: 0,
            attributes,
            meta: Vec::new(),
            depends_on: Vec::new(),
            dependencies: Vec::new(),
            extras: None,
        }
    }

    pub fn id(&self) -> &str {
        self.attributes.top("id")
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.attributes, Attributes::Flat(_))
    }

    pub fn extras_mut(&mut self) -> &mut InstanceExtras<'a> {
        self.extras.get_or_insert_default()
    }

    /// The address in the input, if a stage has changed it.
    pub fn origin(&self) -> Option<&Address<'a>> {
        self.extras
            .as_ref()?
            .origin
            .as_ref()
            .filter(|origin| **origin != self.address)
    }

    /// The address in the input.
    pub fn stored_address(&self) -> &Address<'a> {
        self.origin().unwrap_or(&self.address)
    }

    pub fn move_to(&mut self, address: Address<'a>) {
        let old = std::mem::replace(&mut self.address, address);
        self.extras_mut().origin.get_or_insert(old);
    }

    pub fn instance_rest(&self) -> &[(Text<'a>, Value<'a>)] {
        self.extras
            .as_ref()
            .map_or(&[], |extras| &extras.instance_rest)
    }

    /// The paths that format 4 marks as sensitive.
    pub fn sensitive_paths(&self) -> &[Value<'a>] {
        let marks = self
            .instance_rest()
            .iter()
            .find(|(name, _)| name == "sensitive_attributes");
        marks.map_or(&[], |(_, paths)| paths.items())
    }

    /// The address as findings give it.
    pub fn label(&self) -> String {
        self.address.label(self.deposed.as_deref())
    }

    /// Terraform's order: by address, the current object before the deposed ones.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.address
            .cmp(&other.address)
            .then_with(|| self.deposed.cmp(&other.deposed))
    }
}

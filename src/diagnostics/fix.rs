//! What settles a finding.

use crate::json::Value;
use crate::state::{Address, Source, Target};

/// One thing that the user can do. The command line spells it as a flag, or as lines of configuration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fix {
    /// Give something a new address.
    Rename {
        /// Its address in the input.
        old: Target,
        /// A free and valid address.
        new: Target,
    },
    /// Leave something out of the state. The name `*` stands for any name.
    Forget(Target),
    /// Give a provider its source address.
    ProviderSource {
        /// The provider's name in the state.
        name: String,
        /// The likely source, or a pattern for the user to complete.
        source: String,
    },
    /// Set an argument in the object's block.
    SetArgument {
        /// The names of the blocks around the argument, and its own, with dots between them.
        path: String,
        /// The value.
        value: Value<'static>,
    },
    /// Declare these providers.
    RequireProviders(Vec<Source>),
    /// Drop a resource from the state with a `removed` block, and leave the real object alone.
    Remove(Address<'static>),
    /// Import the real object with an `import` block.
    Import {
        /// Its address.
        to: Address<'static>,
        /// The id that the import takes, unless that is not known or may be secret.
        id: Option<String>,
    },
}

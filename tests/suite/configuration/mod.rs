//! Reading a configuration, and the patch for it.

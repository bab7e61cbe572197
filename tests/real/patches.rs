//! Plans of configurations that statemig has patched.

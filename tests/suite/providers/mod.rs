//! What is known of each provider, kind by kind.

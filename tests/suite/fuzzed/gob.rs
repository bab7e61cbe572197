//! Any bytes as a format 0 state.

pub fn check(data: &[u8]) {
    let stream = data.strip_prefix(b"tfstate\x01").unwrap_or(data);
    let _ = statemig::upgrade(
        &[b"tfstate\x01", stream].concat(),
        &statemig::Options::default(),
    );
}

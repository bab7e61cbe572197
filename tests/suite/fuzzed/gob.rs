//! Any bytes as a format 0 state.

pub fn check(data: &[u8]) {
    let stream = data.trim_prefix(b"tfstate\x01");
    let _ = statemig::upgrade(
        &[b"tfstate\x01", stream].concat(),
        &statemig::Options::default(),
    );
}

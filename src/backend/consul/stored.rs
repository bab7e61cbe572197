//! How a state lies in Consul: plain or in gzip, and in one key or in chunks.

use std::io::Write;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::key_under;
use crate::backend::error::cannot;
use crate::backend::remote::{Condition, Written, md5_in_hex};
use crate::backend::stream::read_rest;
use crate::backend::{BackendError, Result};
use crate::limits::MAX_BYTES;

/// The most that one key takes, unless the server is set to take more.
const CHUNK_LENGTH: usize = 524_288;

/// Starts the name of the folder of a state's chunks. The state's MD5 follows.
const CHUNK_FOLDER: &str = "tfstate.";

const FIRST_BYTE_OF_GZIP: u8 = 0x1f;

/// A state with its encoding. A backup keeps both, so that a restore puts back the very bytes.
pub(super) struct Stored {
    pub state: Vec<u8>,
    /// The state in gzip, if it is stored so.
    compressed: Option<Vec<u8>>,
    is_in_chunks: bool,
}

/// What the key of a state holds in its place, if it is in chunks.
#[derive(Deserialize, Serialize)]
struct ChunkList {
    chunks: Vec<String>,
    /// The MD5 of the state, before any gzip.
    #[serde(rename = "current-hash")]
    hash: String,
}

pub(super) fn is_chunk(key: &str) -> bool {
    let folder = key.rsplit('/').nth(1).unwrap_or_default();
    let hash = folder.strip_prefix(CHUNK_FOLDER).unwrap_or_default();
    hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn damaged(what: &str) -> BackendError {
    BackendError::Damaged(format!(
        "{what}, so Terraform cannot read it either; put a whole copy in its place, or delete the key \
         and `statemig restore` the state by its URL"
    ))
}

fn join_chunks(agent: &Agent, list: &ChunkList) -> Result<Vec<u8>> {
    let mut payload = Vec::new();
    for key in &list.chunks {
        let Some(chunk) = agent.get(key)? else {
            return Err(damaged(&format!("its chunk {key} is missing")));
        };
        payload.extend(chunk.value);
        if payload.len() as u64 > MAX_BYTES {
            return Err(BackendError::TooLarge);
        }
    }
    Ok(payload)
}

impl Stored {
    pub fn plain(state: Vec<u8>) -> Self {
        Self {
            is_in_chunks: state.len() > CHUNK_LENGTH,
            compressed: None,
            state,
        }
    }

    pub fn in_gzip(state: Vec<u8>) -> Result<Self> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let compressed = encoder.write_all(&state).and_then(|()| encoder.finish());
        let compressed = compressed.map_err(cannot("compress the state"))?;
        Ok(Self {
            is_in_chunks: compressed.len() > CHUNK_LENGTH,
            compressed: Some(compressed),
            state,
        })
    }

    /// What a key holds, with the index of the key.
    pub fn read(agent: &Agent, key: &str) -> Result<Option<(Self, String)>> {
        let Some(entry) = agent.get(key)? else {
            return Ok(None);
        };
        let stored = match serde_json::from_slice::<ChunkList>(&entry.value) {
            Ok(list) => {
                let mut stored = Self::decode(join_chunks(agent, &list)?)?;
                if md5_in_hex(&stored.state) != list.hash {
                    return Err(damaged("its chunks do not match their checksum"));
                }
                stored.is_in_chunks = true;
                stored
            }
            Err(_) => Self::decode(entry.value)?,
        };
        Ok(Some((stored, entry.index)))
    }

    /// Terraform goes by the first byte, whatever the setting `gzip` says.
    fn decode(payload: Vec<u8>) -> Result<Self> {
        if payload.first() != Some(&FIRST_BYTE_OF_GZIP) {
            return Ok(Self {
                state: payload,
                compressed: None,
                is_in_chunks: false,
            });
        }
        let state = match read_rest(MultiGzDecoder::new(&payload[..]), Vec::new()) {
            Err(BackendError::Io { .. }) => return Err(damaged("its gzip is damaged")),
            state => state?,
        };
        Ok(Self {
            state,
            compressed: Some(payload),
            is_in_chunks: false,
        })
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed.is_some()
    }

    /// The folder of its chunks under a key, if it has any.
    pub fn chunk_folder(&self, key: &str) -> Option<String> {
        let name = || format!("{CHUNK_FOLDER}{}/", md5_in_hex(&self.state));
        self.is_in_chunks.then(|| key_under(key, &name()))
    }

    /// Writes any chunks, and then the key. Until that last write, readers see what was there.
    pub fn write(&self, agent: &Agent, key: &str, condition: Condition) -> Result<Written> {
        let payload = self.compressed.as_deref().unwrap_or(&self.state);
        let Some(folder) = self.chunk_folder(key) else {
            return agent.put(key, payload, condition);
        };
        let mut list = ChunkList {
            chunks: Vec::new(),
            hash: md5_in_hex(&self.state),
        };
        for (number, chunk) in payload.chunks(CHUNK_LENGTH).enumerate() {
            let chunk_key = format!("{folder}{number}");
            agent.set(&chunk_key, chunk)?;
            list.chunks.push(chunk_key);
        }
        let list = serde_json::to_vec(&list).unwrap_or_default();
        agent.put(key, &list, condition)
    }

    /// Whether a key holds this state.
    pub fn is_at(&self, agent: &Agent, key: &str) -> Result<bool> {
        let found = Self::read(agent, key)?;
        Ok(found.is_some_and(|(found, _)| found.state == self.state))
    }
}

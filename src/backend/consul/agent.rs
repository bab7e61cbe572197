//! The few calls of Consul's HTTP API that the backend needs.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use crate::backend::remote::{Condition, Written, escape_path};
use crate::backend::settings::variable;
use crate::backend::web::{
    Client, Plain, Request, Tls, Transport, basic_authentication, not_understood,
};
use crate::backend::{Result, Settings, Url, layout};

pub(super) struct Agent {
    pub client: Client<Plain>,
    /// `SCHEME://HOST`.
    server: String,
    datacenter: Option<String>,
    headers: Vec<(&'static str, String)>,
}

/// What a key holds.
pub(super) struct Entry {
    pub value: Vec<u8>,
    /// Changes with each write.
    pub index: String,
    /// The session that holds the key as a lock.
    pub session: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct EncodedEntry {
    value: Option<String>,
    modify_index: u64,
    session: Option<String>,
}

fn tls(settings: &Settings) -> Result<Tls> {
    let verifies = settings.switch("CONSUL_HTTP_SSL_VERIFY", &["CONSUL_HTTP_SSL_VERIFY"])?;
    Ok(Tls {
        authorities: settings.read_file("ca_file", &["CONSUL_CACERT"])?,
        certificate: settings.read_file("cert_file", &["CONSUL_CLIENT_CERT"])?,
        key: settings.read_file("key_file", &["CONSUL_CLIENT_KEY"])?,
        skips_verification: verifies == Some(false),
    })
}

/// `host` is that of a URL. If it is empty, the settings give it.
fn server(host: &str, settings: &Settings) -> Result<String> {
    let address = layout::consul_address(settings);
    let url = Url::parse(&address);
    let own_host = url.as_ref().map_or(address.as_str(), Url::authority);
    let host = if host.is_empty() { own_host } else { host };
    let address_says_tls = url.as_ref().is_some_and(|url| url.scheme() == "https");
    let uses_tls = match settings.get("scheme") {
        _ if address_says_tls && host == own_host => true,
        Some(scheme) => scheme == "https",
        None => settings.is_on("CONSUL_HTTP_SSL", &["CONSUL_HTTP_SSL"])?,
    };
    let scheme = if uses_tls { "https" } else { "http" };
    Ok(format!("{scheme}://{host}"))
}

fn token(settings: &Settings) -> Option<String> {
    let token = settings.get_or_variable("access_token", &["CONSUL_HTTP_TOKEN"]);
    token.or_else(|| std::fs::read_to_string(variable("CONSUL_HTTP_TOKEN_FILE")?).ok())
}

impl Agent {
    pub fn new(host: &str, settings: &Settings) -> Result<Self> {
        let mut headers = Vec::new();
        if let Some(token) = token(settings) {
            headers.push(("x-consul-token", token.trim().to_owned()));
        }
        if let Some(mut login) = settings.get_or_variable("http_auth", &["CONSUL_HTTP_AUTH"]) {
            if !login.contains(':') {
                login.push(':');
            }
            headers.push(("authorization", basic_authentication(login.as_bytes())));
        }
        if let Some(namespace) = variable("CONSUL_NAMESPACE") {
            headers.push(("x-consul-namespace", namespace));
        }
        Ok(Self {
            client: Client::new(Transport::new(tls(settings)?), Plain),
            server: server(host, settings)?,
            datacenter: settings.get("datacenter").map(str::to_owned),
            headers,
        })
    }

    /// `path` is what follows `/v1/`.
    pub fn request(&self, action: &str, method: &str, path: &str) -> Request {
        let url = format!("{}/v1/{}", self.server, escape_path(path));
        let mut request = Request::new(action, method, url);
        if let Some(datacenter) = &self.datacenter {
            request = request.parameter("dc", datacenter);
        }
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        request
    }

    pub fn key_request(&self, verb: &str, method: &str, key: &str) -> Request {
        self.request(&format!("{verb} {key}"), method, &format!("kv/{key}"))
    }

    pub fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        let request = self.key_request("list the keys at", "GET", prefix);
        let request = request.parameter("keys", "").accepting(&[404]);
        let reply = self.client.send(request)?;
        if reply.is_success() {
            reply.json()
        } else {
            Ok(Vec::new())
        }
    }

    pub fn get(&self, key: &str) -> Result<Option<Entry>> {
        // A former leader could otherwise answer with what it held before our write.
        let request = self.key_request("read", "GET", key);
        let request = request.parameter("consistent", "").accepting(&[404]);
        let reply = self.client.send(request)?;
        if !reply.is_success() {
            return Ok(None);
        }
        let [entry]: [EncodedEntry; 1] = reply.json()?;
        let value = BASE64_STANDARD.decode(entry.value.unwrap_or_default());
        Ok(Some(Entry {
            value: value.map_err(|_| not_understood())?,
            index: entry.modify_index.to_string(),
            session: entry.session.filter(|session| !session.is_empty()),
        }))
    }

    pub fn put(&self, key: &str, value: &[u8], condition: Condition) -> Result<Written> {
        let request = self.key_request("write", "PUT", key).body(value.to_vec());
        let request = match condition {
            Condition::None => request,
            Condition::Absent => request.parameter("cas", "0"),
            Condition::Unchanged(index) => request.parameter("cas", index),
        };
        self.send_write(request)
    }

    /// Writes a key, whatever it holds.
    pub fn set(&self, key: &str, value: &[u8]) -> Result<()> {
        match self.put(key, value, Condition::None)? {
            Written::Yes => Ok(()),
            Written::ConditionFailed => Err(not_understood()),
        }
    }

    /// Consul answers `true` or `false`.
    pub fn send_write(&self, request: Request) -> Result<Written> {
        if self.client.send(request)?.json()? {
            Ok(Written::Yes)
        } else {
            Ok(Written::ConditionFailed)
        }
    }
}

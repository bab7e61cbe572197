//! The four requests of the `http` backend: read, write, lock and unlock.

use percent_encoding::percent_decode_str;

use super::setting;
use crate::backend::lock_record::LockRecord;
use crate::backend::remote::{Attempt, md5_in_base64};
use crate::backend::web::{Client, Plain, Request, Tls, Transport, basic_authentication};
use crate::backend::{BackendError, Result, Settings, Url};

/// How a server says that someone else holds the lock.
const HELD: &[u16] = &[409, 423];

pub(super) struct Server {
    client: Client<Plain>,
    settings: Settings,
}

/// An address without the `USER:PASSWORD@` that it may have, and those.
pub(super) fn split_login(address: &Url) -> (String, Option<&str>) {
    let (login, host) = match address.authority().rsplit_once('@') {
        Some((login, host)) => (Some(login), host),
        None => (None, address.authority()),
    };
    let mut bare = format!("{}://{host}", address.scheme());
    if !address.path().is_empty() {
        bare.push_str(&format!("/{}", address.path()));
    }
    (bare, login)
}

impl Server {
    pub fn new(settings: &Settings) -> Result<Self> {
        let pem = |name| setting(settings, name).map(String::into_bytes);
        let tls = Tls {
            authorities: pem("client_ca_certificate_pem"),
            certificate: pem("client_certificate_pem"),
            key: pem("client_private_key_pem"),
            skips_verification: settings.is_on("skip_cert_verification", &[])?,
        };
        Ok(Self {
            client: Client::new(Transport::new(tls), Plain),
            settings: settings.clone(),
        })
    }

    pub fn has_lock(&self) -> bool {
        setting(&self.settings, "lock_address").is_some()
    }

    fn method(&self, name: &str, default: &str) -> String {
        setting(&self.settings, name).unwrap_or_else(|| default.to_owned())
    }

    fn request(&self, action: &str, method: &str, address: &Url) -> Result<Request> {
        // The start of the password would be taken for the host, and the rest be sent to it.
        if address.path().contains('@') && address.to_string().contains(":***@") {
            return Err(BackendError::other(
                "the address seems to hold a password with a / in it; give that in \
                 TF_HTTP_PASSWORD, or write an @ in the path as %40",
            ));
        }
        let (bare, login_in_address) = split_login(address);
        let request = Request::new(action, method, bare);
        let login = match setting(&self.settings, "username") {
            Some(user) => {
                let password = setting(&self.settings, "password").unwrap_or_default();
                Some(format!("{user}:{password}").into_bytes())
            }
            None => login_in_address.map(decode_login),
        };
        Ok(match login {
            Some(login) => request.header("authorization", basic_authentication(&login)),
            None => request,
        })
    }

    pub fn read(&self, state: &Url) -> Result<Option<Vec<u8>>> {
        let request = self.request("read the state", "GET", state)?;
        let reply = self.client.send(request.accepting(&[404]))?;
        let has_state = reply.is_success() && !reply.body.is_empty();
        Ok(has_state.then_some(reply.body))
    }

    pub fn write(&self, state: &Url, bytes: &[u8], lock_id: Option<&str>) -> Result<()> {
        let method = self.method("update_method", "POST");
        let mut request = with_json(self.request("write the state", &method, state)?, bytes);
        if let Some(lock_id) = lock_id {
            request = request.parameter("ID", lock_id);
        }
        self.client.send(request).map(drop)
    }

    pub fn lock(&self, record: &LockRecord) -> Result<Attempt> {
        let method = self.method("lock_method", "LOCK");
        let request = self.request("lock the state", &method, &self.address("lock_address")?)?;
        let request = with_json(request, record.to_json().as_bytes());
        let reply = self.client.send(request.accepting(HELD))?;
        if reply.is_success() {
            return Ok(Attempt::Taken);
        }
        Ok(Attempt::against(LockRecord::from_json(&reply.body), record))
    }

    pub fn unlock(&self, record: &LockRecord) -> Result<()> {
        let method = self.method("unlock_method", "UNLOCK");
        let address = self.address("unlock_address")?;
        let request = self.request("unlock the state", &method, &address)?;
        let request = with_json(request, record.to_json().as_bytes());
        let reply = self.client.send(request.accepting(HELD))?;
        let holder = LockRecord::from_json(&reply.body);
        // The answer to an earlier try was lost, and another run has taken the lock since.
        let is_taken_anew = !holder.id.is_empty() && holder.id != record.id;
        if reply.is_success() || is_taken_anew {
            return Ok(());
        }
        Err(BackendError::Other(format!(
            "cannot unlock the state: the server answered {}",
            reply.status
        )))
    }

    pub fn address(&self, name: &str) -> Result<Url> {
        let url = Url::parse(&setting(&self.settings, name).unwrap_or_default());
        url.filter(Url::is_web_address).ok_or_else(|| {
            BackendError::Other(format!(
                "the backend's `{name}` must start with http:// or https://"
            ))
        })
    }
}

fn decode_login(login: &str) -> Vec<u8> {
    let mut decoded: Vec<u8> = percent_decode_str(login).collect();
    if !login.contains(':') {
        decoded.push(b':');
    }
    decoded
}

fn with_json(request: Request, body: &[u8]) -> Request {
    request
        .header("content-type", "application/json")
        .header("content-md5", md5_in_base64(body))
        .body(body.to_vec())
}

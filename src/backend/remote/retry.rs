//! How long a request may take, and when it is tried again. `docs/backends.md` states these times.

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use crate::backend::{BackendError, Result, hide_password};

/// How long a server has to take a connection.
pub const CONNECT_TIME: Duration = Duration::from_secs(5);

/// How long a server may be silent.
const SILENCE: Duration = Duration::from_secs(20);

/// The slowest upload that is waited for.
const BYTES_PER_SECOND: u64 = 100_000;

const MOST_TRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(100);

/// No try starts later than this after the first.
const LAST_START: Duration = Duration::from_secs(30);

/// Why one try of a request has failed. The text says why, and what to do.
#[derive(Debug)]
pub enum Failure {
    /// The server refused it, and would do so again.
    Refused(String),
    /// The credentials are wrong, or do not allow it.
    Denied(String),
    /// It had no effect, and may succeed later: the server was not reached, or asked us to wait.
    Busy {
        cause: String,
        /// How long the server asked us to wait.
        pause: Option<Duration>,
    },
    /// It may or may not have had its effect.
    Lost(String),
}

impl Failure {
    pub fn busy(cause: String) -> Self {
        Self::Busy { cause, pause: None }
    }

    /// What an HTTP status that was not wanted means. `retry_after` is that header.
    pub fn of_status(status: u16, retry_after: Option<&str>, cause: String) -> Self {
        let seconds = retry_after.and_then(|seconds| seconds.parse().ok());
        match status {
            401 | 403 => Self::Denied(cause),
            429 => Self::Busy {
                cause,
                pause: seconds.map(Duration::from_secs),
            },
            408 | 500 | 502..=504 => Self::Lost(cause),
            _ => Self::Refused(cause),
        }
    }

    pub fn cause(&self) -> &str {
        match self {
            Self::Refused(cause) | Self::Denied(cause) | Self::Lost(cause) => cause,
            Self::Busy { cause, .. } => cause,
        }
    }

    /// How long to wait before the next try, if there is to be one.
    fn pause(&self, tries: u32) -> Option<Duration> {
        match self {
            Self::Refused(_) | Self::Denied(_) => None,
            Self::Busy { pause, .. } => Some(backoff(tries).max(pause.unwrap_or_default())),
            Self::Lost(_) => Some(backoff(tries)),
        }
    }
}

/// Doubles with each try. It varies, so that states which were throttled together come back apart.
fn backoff(tries: u32) -> Duration {
    let percent = 100 + RandomState::new().hash_one(tries) % 100;
    FIRST_PAUSE * 2_u32.pow(tries - 1) * percent as u32 / 100
}

/// How long a server has to begin its answer to a request with a body of this size.
pub fn answer_time(body_length: usize) -> Duration {
    SILENCE + Duration::from_secs(body_length as u64 / BYTES_PER_SECOND)
}

/// Gives up on a step of a request after this time.
pub async fn in_time<T>(
    time: Duration,
    step: impl Future<Output = T>,
) -> std::result::Result<T, Failure> {
    tokio::time::timeout(time, step).await.map_err(|_| {
        let seconds = time.as_secs();
        Failure::Lost(format!("the server gave no answer for {seconds} seconds"))
    })
}

/// Tries a request until it succeeds or there is no point. `action` completes "cannot ...".
///
/// The error is [`BackendError::Unanswered`] if any try may have had its effect.
pub fn retry<T>(
    action: &str,
    request: impl AsyncFn() -> std::result::Result<T, Failure>,
) -> Result<T> {
    let start = Instant::now();
    let mut tries = 0;
    let mut may_have_arrived = false;
    loop {
        tries += 1;
        let failure = match super::wait(request())? {
            Ok(answer) => return Ok(answer),
            Err(failure) => failure,
        };
        may_have_arrived |= matches!(failure, Failure::Lost(_));
        let mut message = format!("cannot {action}: {}", failure.cause());
        if let Some(pause) = failure.pause(tries) {
            if tries < MOST_TRIES && pause < LAST_START.saturating_sub(start.elapsed()) {
                std::thread::sleep(pause);
                continue;
            }
            message.push_str("; check the server and the network, and run again");
        }
        return Err(match failure {
            _ if may_have_arrived => BackendError::Unanswered(message),
            Failure::Denied(_) => BackendError::Denied(format!(
                "{message}; check the credentials and what they allow"
            )),
            Failure::Busy { .. } => BackendError::Unreachable(message),
            _ => BackendError::Other(message),
        });
    }
}

/// An error with its causes, on one line.
pub fn causes(error: &dyn Error) -> String {
    let mut causes = Vec::new();
    let mut next = Some(error);
    while let Some(cause) = next {
        // It may quote the URL of an endpoint or a proxy.
        causes.push(hide_password(&cause.to_string()).into_owned());
        next = cause.source();
    }
    causes.dedup();
    causes.join(": ")
}

//! Tells what an error of the AWS SDK means, so that its requests follow our policy for retries.

use std::error::Error;

use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_s3::config::http::HttpResponse;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};

use crate::backend::remote::{Failure, answer_time, causes, in_time};

/// Waits for one try of a request that has a body of this length. An error with one of the
/// `expected` codes or statuses gives `None`.
pub(super) async fn answer<T, E: Error + ProvideErrorMetadata + 'static>(
    request: impl Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    body_length: usize,
    expected: &[&str],
) -> Result<Option<T>, Failure> {
    // The futures of the SDK are large, and the threads of a batch have small stacks.
    let error = match in_time(answer_time(body_length), Box::pin(request)).await? {
        Ok(answer) => return Ok(Some(answer)),
        Err(error) => error,
    };
    let code = error.code().unwrap_or_default();
    let status = error.raw_response().map(|reply| reply.status().to_string());
    if expected.contains(&code) || expected.contains(&status.unwrap_or_default().as_str()) {
        return Ok(None);
    }
    Err(failure(&error))
}

fn failure<E: Error + ProvideErrorMetadata + 'static>(
    error: &SdkError<E, HttpResponse>,
) -> Failure {
    match error {
        SdkError::ServiceError(refusal) => refusal_by_server(error, refusal.raw()),
        SdkError::ConstructionFailure(_) => Failure::Refused(causes(error)),
        _ if lacks_credentials(error) => Failure::Refused(format!(
            "{}; give credentials as you do for Terraform, such as with AWS_PROFILE",
            causes(error)
        )),
        // The SDK has no kind for a connection that was never made.
        _ if causes(error).contains("(Connect)") => Failure::busy(causes(error)),
        _ => Failure::Lost(causes(error)),
    }
}

fn refusal_by_server(error: &impl ProvideErrorMetadata, reply: &HttpResponse) -> Failure {
    let status = reply.status().as_u16();
    let cause = match error.code() {
        _ if status == 301 => "the bucket is in another region; set AWS_REGION to it".to_owned(),
        Some(code) => format!("{code}: {}", error.message().unwrap_or("no details")),
        None => format!("HTTP status {status}"),
    };
    match error.code().unwrap_or_default() {
        "ProvisionedThroughputExceededException"
        | "RequestLimitExceeded"
        | "RequestTimeout"
        | "SlowDown"
        | "ThrottlingException" => Failure::busy(cause),
        "AccessControlListNotSupported"
        | "AccessDeniedException"
        | "UnrecognizedClientException" => Failure::Denied(cause),
        // The server took the request, and its answer was cut short.
        _ if reply.status().is_success() => Failure::Lost(cause),
        _ => Failure::of_status(status, reply.headers().get("retry-after"), cause),
    }
}

fn lacks_credentials(error: &(dyn Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |&error| error.source());
    causes.any(|cause| cause.is::<CredentialsError>())
}

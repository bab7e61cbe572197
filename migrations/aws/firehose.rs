//! 5.0 removed a delivery stream's own `s3_configuration`, and the destination `s3` with it.

use crate::diagnostics::Exposure;
use crate::json::Value;
use crate::provider::settling::Settling;

const OLD: &str = "s3_configuration";

/// Copies the block into that of the stream's destination. AWS describes every stream to S3 as an extended one.
///
/// `destination = "s3"` and `s3_configuration {buffer_size = 5}` become `destination = "extended_s3"` and
/// `extended_s3_configuration {buffering_size = 5}`.
pub(super) fn move_s3_configuration(stream: &mut Settling) {
    let place = match stream.text("destination") {
        "s3" => "extended_s3_configuration".to_owned(),
        other @ ("elasticsearch" | "redshift" | "splunk") => {
            format!("{other}_configuration.0.{OLD}")
        }
        _ => return,
    };
    if stream.get(OLD).is_blank() || !stream.is_ready(&place, 5) {
        return;
    }
    let fields = stream.get(&format!("{OLD}.0")).fields().iter();
    let renamed =
        fields.map(|(name, value)| (name.replace("buffer_", "buffering_"), value.clone()));
    let block = Value::object(renamed);
    stream.derive(&place, Value::List(vec![block]), OLD);
    if stream.text("destination") == "s3" {
        stream.replace(
            "destination",
            Value::string("extended_s3"),
            Exposure::Constant,
        );
    }
}

//! Booleans and numbers, from their flat spellings.

use crate::json::Text;

/// Reads every spelling that providers up to Terraform 0.11 accepted.
pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "true" | "1" | "t" | "T" | "True" | "TRUE" => Some(true),
        "false" | "0" | "f" | "F" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// The number as Terraform writes it: a plain decimal with no exponent or spare zeros.
/// It works on the digits, so nothing is rounded.
pub(crate) fn plain_number(text: &str) -> Option<Text<'_>> {
    /// Past what a provider's float can hold. It also keeps the result's size in proportion.
    const MAX_EXPONENT: u16 = 400;
    let is_plain_integer = !text.is_empty() && !text.starts_with('0') && is_digits(text);
    if is_plain_integer || text == "0" {
        return Some(text.into());
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.trim_prefix(['-', '+']);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i16 = exponent.parse().ok()?;
    if exponent.unsigned_abs() > MAX_EXPONENT {
        return None;
    }
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if !is_digits(whole) || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }

    // With enough zeros on both sides, the exponent only moves the point.
    let padding = "0".repeat(exponent.unsigned_abs().into());
    let digits = [&padding, whole, fraction, &padding].concat();
    let point = (padding.len() + whole.len()).checked_add_signed(exponent.into())?;
    let whole = digits[..point].trim_start_matches('0');
    let fraction = digits[point..].trim_end_matches('0');
    let number = match (whole, fraction) {
        ("", "") => "0".to_owned(),
        ("", _) => format!("{sign}0.{fraction}"),
        (_, "") => format!("{sign}{whole}"),
        _ => format!("{sign}{whole}.{fraction}"),
    };
    Some(number.into())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::plain_number;

    #[test]
    fn numbers_are_respelled_and_never_rounded() {
        for (flat, typed) in [
            ("007", "7"),
            ("+5", "5"),
            (".5", "0.5"),
            ("1.50", "1.5"),
            ("1e3", "1000"),
            ("1E+06", "1000000"),
            ("1e-7", "0.0000001"),
            ("-0", "0"),
            ("-12.5e1", "-125"),
            ("9007199254740993", "9007199254740993"),
        ] {
            assert_eq!(plain_number(flat).as_deref(), Some(typed), "{flat}");
        }
    }

    #[test]
    fn what_providers_reject_is_no_number() {
        for flat in [
            "",
            " 5",
            "0x10",
            "1_0",
            "Inf",
            ".",
            "-",
            "1e",
            "1e999999999",
            "--1",
            "1.2.3",
        ] {
            assert_eq!(plain_number(flat), None, "{flat}");
        }
    }
}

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
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if text == "0" || !text.is_empty() && !text.starts_with('0') && is_digits(text) {
        return Some(text.into());
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent = exponent
        .parse::<i16>()
        .ok()
        .filter(|exponent| exponent.unsigned_abs() <= MAX_EXPONENT)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if !is_digits(whole) || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let padding = "0".repeat(exponent.unsigned_abs().into());
    let digits = [&padding, whole, fraction, &padding].concat();
    let (whole, fraction) =
        digits.split_at((padding.len() + whole.len()).checked_add_signed(exponent.into())?);
    Some(
        match (
            whole.trim_start_matches('0'),
            fraction.trim_end_matches('0'),
        ) {
            ("", "") => "0".into(),
            ("", fraction) => format!("{sign}0.{fraction}").into(),
            (whole, "") => format!("{sign}{whole}").into(),
            (whole, fraction) => format!("{sign}{whole}.{fraction}").into(),
        },
    )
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

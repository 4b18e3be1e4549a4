//! A JSON number that keeps its digits.

use std::cmp::Ordering;
use std::rc::Rc;

use pegboard_api::{Error, Result};

/// As JSON writes it.
#[derive(Clone)]
pub struct Number(Rc<str>);

/// The value is `sign` × 0.`digits` × 10^`exponent`, and `digits` has no zero at either end.
struct Decimal {
    sign: i8,
    exponent: i64,
    digits: String,
}

impl Number {
    /// `token` is a valid JSON number.
    pub fn from_token(token: &str) -> Self {
        Self(token.into())
    }

    pub fn from_integer(integer: i128) -> Self {
        Self(integer.to_string().into())
    }

    pub fn from_float(float: f64) -> Result<Self> {
        let number = serde_json::Number::from_f64(float).ok_or_else(too_large)?;
        Ok(Self(number.to_string().into()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn is_integer(&self) -> bool {
        !self.0.contains(['.', 'e', 'E'])
    }

    pub fn to_float(&self) -> f64 {
        self.0.parse().unwrap_or(f64::NAN)
    }

    pub fn abs(&self) -> Self {
        Self(self.0.trim_start_matches('-').into())
    }

    /// An integer stays as it is.
    pub fn rounded(&self, round: fn(f64) -> f64) -> Result<Self> {
        if self.is_integer() {
            return Ok(self.clone());
        }
        let whole = round(self.to_float());
        if whole.abs() < i128::MAX as f64 { Ok(Self::from_integer(whole as i128)) } else { Err(too_large()) }
    }

    /// Exact for integers. With a fraction among them, it is the sum of floats, as in Python.
    pub fn sum(numbers: &[&Self]) -> Result<Self> {
        if !numbers.iter().all(|number| number.is_integer()) {
            return Self::from_float(numbers.iter().map(|number| number.to_float()).sum());
        }
        let mut total = 0_i128;
        for number in numbers {
            let term = number.0.parse().map_err(|_| too_large())?;
            total = total.checked_add(term).ok_or_else(too_large)?;
        }
        Ok(Self::from_integer(total))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Ok(left), Ok(right)) = (self.0.parse::<i64>(), other.0.parse::<i64>()) {
            return left.cmp(&right);
        }
        let left = self.to_decimal();
        let right = other.to_decimal();
        let by_size = (left.exponent, &left.digits).cmp(&(right.exponent, &right.digits));
        left.sign.cmp(&right.sign).then(if left.sign < 0 { by_size.reverse() } else { by_size })
    }

    fn to_decimal(&self) -> Decimal {
        let unsigned = self.0.trim_start_matches('-');
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all_digits = [whole, fraction].concat();
        let significant = all_digits.trim_start_matches('0');
        if significant.is_empty() {
            return Decimal { sign: 0, exponent: 0, digits: String::new() };
        }
        let power = power.parse().unwrap_or(if power.starts_with('-') { i64::MIN } else { i64::MAX });
        Decimal {
            sign: if self.0.starts_with('-') { -1 } else { 1 },
            exponent: (significant.len() as i64 - fraction.len() as i64).saturating_add(power),
            digits: significant.trim_end_matches('0').into(),
        }
    }
}

fn too_large() -> Error {
    Error::limit("A number is too large to calculate with")
        .hint("ot.load(handle) brings the value into Python.")
}

#[test]
fn fuzz_numbers_compare_by_their_value_however_they_are_written() {
    for mut random in pegboard_fuzz::generators(8) {
        let mut any = || {
            let hundredths = random.i32(-300..300);
            let token = match random.u8(..3) {
                0 => format!("{hundredths}e-2"),
                1 => format!("{:.3}", f64::from(hundredths) / 100.0),
                _ => format!("{}", f64::from(hundredths) / 100.0),
            };
            (hundredths, Number::from_token(&token))
        };
        for _ in 0..5000 {
            let (left, right) = (any(), any());
            assert_eq!(left.1.compare(&right.1), left.0.cmp(&right.0));
        }
    }
}

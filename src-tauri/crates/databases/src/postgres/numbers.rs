//! Reads the numbers of PostgreSQL's binary format.

use std::fmt::Write as _;

pub const MALFORMED: &str = "holds a value that cannot be read";

/// Takes the next `N` bytes.
pub fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(MALFORMED)?;
    *bytes = rest;
    Ok(*taken)
}

/// A NUMERIC as PostgreSQL prints it. It comes in groups of four digits, the first worth 10000 ^ `weight`.
pub fn numeric(mut bytes: &[u8]) -> Result<String, &'static str> {
    let _group_count = take::<2>(&mut bytes)?;
    let weight = i32::from(i16::from_be_bytes(take(&mut bytes)?));
    let sign = u16::from_be_bytes(take(&mut bytes)?);
    let scale = u16::from_be_bytes(take(&mut bytes)?);
    let mut text = String::from(match sign {
        0 => "",
        0x4000 => "-",
        0xC000 => return Ok("NaN".into()),
        0xD000 => return Ok("Infinity".into()),
        0xF000 => return Ok("-Infinity".into()),
        _ => return Err(MALFORMED),
    });
    let (groups, _) = bytes.as_chunks::<2>();
    // Groups of zeros at either end are not sent.
    let group = |power: i32| {
        let sent = usize::try_from(weight - power).ok().and_then(|index| groups.get(index));
        sent.map_or(0, |group| u16::from_be_bytes(*group))
    };
    let highest = weight.max(0);
    write!(text, "{}", group(highest)).ok();
    for power in (0..highest).rev() {
        write!(text, "{:04}", group(power)).ok();
    }
    if scale > 0 {
        text.push('.');
        let end = text.len() + usize::from(scale);
        for place in 1..=scale.div_ceil(4) {
            write!(text, "{:04}", group(-i32::from(place))).ok();
        }
        text.truncate(end);
    }
    Ok(text)
}

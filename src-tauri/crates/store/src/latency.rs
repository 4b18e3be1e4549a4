//! A histogram of call times that can be added up across hours.

use std::collections::BTreeMap;

/// Eight buckets to each doubling puts a percentile within 4.5% of the true time. Stored data depends on this.
const BUCKETS_PER_DOUBLING: f64 = 8.0;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Latencies(BTreeMap<u16, u32>);

impl Latencies {
    pub fn add(&mut self, microseconds: i64) {
        let bucket = ((microseconds.max(1) as f64).log2() * BUCKETS_PER_DOUBLING).round() as u16;
        *self.0.entry(bucket).or_default() += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        for (bucket, count) in &other.0 {
            let total = self.0.entry(*bucket).or_default();
            *total = total.saturating_add(*count);
        }
    }

    /// By nearest rank; 0 when there were no calls.
    pub fn percentile_ms(&self, percent: u64) -> f64 {
        let rank = (self.0.values().map(|count| u64::from(*count)).sum::<u64>() * percent).div_ceil(100);
        let mut seen = 0;
        let reached = self.0.iter().find(|(_, count)| {
            seen += u64::from(**count);
            seen >= rank
        });
        reached.map_or(0.0, |(bucket, _)| (f64::from(*bucket) / BUCKETS_PER_DOUBLING).exp2() / 1000.0)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flat_map(|(bucket, count)| bucket.to_le_bytes().into_iter().chain(count.to_le_bytes()))
            .collect()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let pair =
            |&[a, b, c, d, e, f]: &[u8; 6]| (u16::from_le_bytes([a, b]), u32::from_le_bytes([c, d, e, f]));
        Self(bytes.as_chunks().0.iter().map(pair).collect())
    }
}

#[test]
fn percentiles_are_close_and_survive_storage() {
    let mut latencies = Latencies::default();
    (1..=1000).for_each(|ms| latencies.add(ms * 1000));
    let stored = Latencies::from_bytes(&latencies.to_bytes());
    for (percent, exact) in [(50, 500.0), (95, 950.0)] {
        assert!((stored.percentile_ms(percent) / exact - 1.0).abs() < 0.045);
    }
}

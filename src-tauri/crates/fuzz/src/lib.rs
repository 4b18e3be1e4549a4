//! Mutates valid input for the tests named `fuzz_*`. It needs no nightly compiler, and so has no coverage to steer by.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

pub use fastrand::Rng;
use serde_json::{Value, json};

/// Characters of every width, those that change length with their case, and every kind of space and line end.
const AWKWARD: [&str; 22] = [
    "é",
    "€",
    "😀",
    "İ",
    "ß",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{3000}",
    "\u{feff}",
    "\0",
    " ",
    "  ",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "\\",
    "\"",
    "'",
    "-1",
    "99999999999999999999",
];

fn deadline() -> Option<Instant> {
    let seconds = std::env::var("PEGBOARD_FUZZ_SECONDS").ok()?.parse().ok()?;
    Some(Instant::now() + Duration::from_secs(seconds))
}

/// For a test that makes its own cases: one generator from `seed`, or new ones for `PEGBOARD_FUZZ_SECONDS`.
pub fn generators(seed: u64) -> impl Iterator<Item = Rng> {
    Generators { seed, rounds: 0, deadline: deadline() }
}

struct Generators {
    seed: u64,
    rounds: u64,
    deadline: Option<Instant>,
}

impl Iterator for Generators {
    type Item = Rng;

    fn next(&mut self) -> Option<Rng> {
        if self.rounds > 0 {
            self.deadline.filter(|deadline| Instant::now() < *deadline)?;
            self.seed = fastrand::u64(..);
        }
        self.rounds += 1;
        Some(Rng::with_seed(self.seed))
    }
}

/// A test that fails drops it too, and so names the seed that repeats the failure.
impl Drop for Generators {
    fn drop(&mut self) {
        let Self { seed, rounds, .. } = self;
        let thread = std::thread::current();
        println!("{}: {rounds} rounds, the last from seed {seed}", thread.name().unwrap_or_default());
    }
}

/// Checks `quick_cases` inputs from fixed seeds, or new ones for `PEGBOARD_FUZZ_SECONDS`.
pub fn run<T: Debug>(quick_cases: u64, make: impl Fn(&mut Rng) -> T, check: impl Fn(&T)) {
    let deadline = deadline();
    let (first_seed, mut cases) = (deadline.map_or(0, |_| fastrand::u64(..1 << 62)), 0);
    while deadline.map_or(cases < quick_cases, |deadline| Instant::now() < deadline) {
        let input = make(&mut Rng::with_seed(first_seed + cases));
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&input)));
        assert!(outcome.is_ok(), "The input was {input:?}");
        cases += 1;
    }
    println!("{}: {cases} cases", std::thread::current().name().unwrap_or_default());
}

pub fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}

fn span(random: &mut Rng, text: &str) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    let longest = *pick(random, &[1, 3, 10, 60]);
    start..text.ceil_char_boundary(start + random.usize(..=longest))
}

/// One of `samples`, with a few stretches cut, repeated, or replaced by `words` or a part of another sample.
pub fn text(random: &mut Rng, samples: &[&str], words: &[&str]) -> String {
    let mut text = pick(random, samples).to_string();
    for _ in 0..*pick(random, &[1, 1, 2, 3, 8]) {
        let (at, donor) = (span(random, &text), *pick(random, samples));
        let new = match random.u8(..8) {
            0 => String::new(),
            1 => text[at.clone()].repeat(random.usize(2..6)),
            2 => donor[span(random, donor)].into(),
            3 | 4 => pick(random, &AWKWARD).to_string(),
            _ => pick(random, words).to_string(),
        };
        let replaced = if random.bool() { at } else { at.start..at.start };
        text.replace_range(replaced, &new);
    }
    text
}

fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    let steps: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(entries) => {
            entries.iter().map(|(key, entry)| (key.replace('~', "~0").replace('/', "~1"), entry)).collect()
        }
        _ => Vec::new(),
    };
    steps.into_iter().for_each(|(step, inner)| pointers(inner, format!("{here}/{step}"), found));
    found.push(here);
}

/// `sample`, with a few parts moved, renamed, given another type, or made references to each other.
pub fn value(random: &mut Rng, sample: &Value, words: &[&str]) -> Value {
    let (mut value, mut places) = (sample.clone(), Vec::new());
    pointers(sample, String::new(), &mut places);
    for _ in 0..*pick(random, &[1, 2, 4, 12]) {
        let other = pick(random, &places);
        let donor = sample.pointer(other).cloned().unwrap_or_default();
        let Some(part) = value.pointer_mut(pick(random, &places).as_str()) else { continue };
        match (random.u8(..8), part) {
            (0..=3, Value::String(old)) => *old = text(random, &[old], words),
            (0, Value::Object(entries)) => drop(entries.insert(pick(random, words).to_string(), donor)),
            (1, Value::Object(entries)) if !entries.is_empty() => {
                let key = entries.keys().nth(random.usize(..entries.len())).cloned().unwrap_or_default();
                let moved = entries.remove(&key).unwrap_or_default();
                entries.insert(text(random, &[&key], words), moved);
            }
            (2, Value::Object(entries)) => entries.retain(|_, _| random.u8(..4) > 0),
            (0..=2, Value::Array(items)) => {
                items.push(items.first().cloned().filter(|_| random.bool()).unwrap_or(donor))
            }
            (3 | 4, part) => *part = json!({"$ref": format!("#{other}")}),
            (5, part) => *part = donor,
            (_, part) => {
                let odd = [
                    json!(null),
                    json!(true),
                    json!(-1),
                    json!(1e300),
                    json!(""),
                    json!([]),
                    json!({}),
                    json!([part]),
                ];
                *part = pick(random, &odd).clone();
            }
        }
    }
    value
}

#[test]
#[should_panic(expected = "The input was")]
fn finds_a_slice_that_splits_a_character() {
    run(1000, |random| text(random, &["key=value"], &["="]), |text| _ = &text[..text.len().min(3)]);
}

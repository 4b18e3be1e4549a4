//! What a run kept out of a model's context. docs/ot.md gives the formula.

use std::sync::Arc;

use pegboard_ipc::Role;
use pegboard_store::ToolShare;

use crate::run::Run;

/// A longer text is estimated from its start.
const SAMPLE_BYTES: usize = 64 << 10;

/// An estimate of o200k tokens from runs of like characters. The real tokenizer would double the engine's memory.
pub fn estimate_tokens(text: &str) -> i64 {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let class = |byte: &u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' => 'a',
        b'0'..=b'9' => '0',
        b' ' | b'\n' | b'\t' | b'\r' => ' ',
        0x80.. => 'é',
        _ => '.',
    };
    let cost = |run: &[u8]| match (class(&run[0]), run.len()) {
        ('a', length) => length.div_ceil(8) as f64,
        ('0', length) => length.div_ceil(3) as f64,
        (' ', 1) => 0.1,
        (' ', length) => length.div_ceil(40) as f64,
        ('é', length) => length as f64 / 4.5,
        (_, 1) => 0.7,
        (_, length) => length.div_ceil(3) as f64,
    };
    let tokens: f64 = sample
        .chunk_by(|a, b| class(a) == class(b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase()))
        .map(cost)
        .sum();
    (tokens * text.len() as f64 / sample.len().max(1) as f64).round() as i64
}

impl Run {
    /// No model reads the console or the terminal, and a direct call keeps nothing from one.
    pub fn saves_context(&self) -> bool {
        self.client.role == Role::Agent && self.client.exposure == pegboard_ipc::Exposure::Run
    }

    /// The savings that belong to no one tool, and each tool's own.
    pub fn savings(&self, reply_tokens: i64) -> (i64, Vec<ToolShare>) {
        if !self.saves_context() {
            return (0, Vec::new());
        }
        let ledger = self.ledger.lock();
        let (answers, total) = (&ledger.answers, ledger.answer_tokens());
        let mut unshared = reply_tokens;
        let share = |(at, (tool, &(count, tokens))): (usize, (&String, &(i64, i64)))| {
            let its_part_of_reply = (reply_tokens as f64 * tokens as f64 / total.max(1) as f64) as i64;
            unshared -= its_part_of_reply;
            // The run itself takes the round trip of its first call.
            ToolShare {
                tool: tool.clone(),
                tokens_saved: tokens - its_part_of_reply,
                trips_avoided: count - i64::from(at == 0),
            }
        };
        let shares = answers.iter().enumerate().map(share).collect();
        (self.definitions_not_loaded() - unshared, shares)
    }

    /// Each server counts once in a connection, and so does the cost of our own definition.
    fn definitions_not_loaded(&self) -> i64 {
        let (snapshot, mut credited) = (self.snapshot(), self.client.credited.lock());
        let own_cost = if credited.insert(String::new()) {
            estimate_tokens(&crate::mcp::definition_text(&self.engine, &self.client))
        } else {
            0
        };
        let mut tokens = -own_cost;
        let (judged_in, hidden) = &mut *self.client.uncredited.lock();
        if judged_in.as_ptr() != Arc::as_ptr(&snapshot) {
            (*judged_in, *hidden) = (Arc::downgrade(&snapshot), Default::default());
        }
        for (pack, _) in snapshot.registry.servers() {
            if credited.contains(&pack.name)
                || hidden.contains(&pack.name)
                || !self.engine.is_on_for(&self.client, pack)
                || pack.source.definitions().is_empty()
            {
                continue;
            }
            if self.gate(&snapshot).shows(pack) {
                credited.insert(pack.name.clone());
                tokens += pack.tools().definition_tokens();
            } else {
                hidden.insert(pack.name.clone());
            }
        }
        tokens
    }
}

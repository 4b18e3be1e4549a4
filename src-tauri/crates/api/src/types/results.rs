//! Stored results.

wire_types! {
    /// The arguments of `ot.result`.
    pub struct PageRequest {
        pub handle: String,
        pub offset: u64,
        pub limit: u64,
        pub search: String,
        pub fuzzy: bool,
        pub tail: u64,
        pub context: u64,
    }

    pub struct Page {
        pub handle: String,
        pub content: String,
        /// After the filter.
        pub total_lines: u64,
        pub returned: u64,
        pub offset: u64,
        pub has_more: bool,
        pub progress: String,
        pub total_size_bytes: u64,
        /// Present when the page ends inside a long line, so no newline belongs between it and the next.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub continues: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub next_query: Option<String>,
    }

    pub struct ResultRow {
        pub handle: String,
        pub created_at: i64,
        /// None when it is pinned, or results do not expire.
        pub expires_at: Option<i64>,
        pub client: String,
        /// The start of the command that made it.
        pub command: String,
        pub is_json: bool,
        pub pinned: bool,
        pub size_bytes: u64,
        /// A line over 4,000 bytes counts as several.
        pub total_lines: u64,
    }

    pub struct ResultHandle { pub handle: String }

    pub struct ResultPin { pub handle: String, pub pinned: bool }

    /// At most 2,000 line numbers, which count from 1.
    pub struct LinesRequest { pub handle: String, pub numbers: Vec<u64> }

    pub struct ResultLine {
        pub number: u64,
        pub text: String,
        /// The next line is more of this one.
        pub continues: bool,
    }

    /// `search` is a regex that ignores case, or words with typos allowed.
    pub struct FindRequest { pub handle: String, pub search: String, pub fuzzy: bool }

    pub struct FoundLines {
        /// The first 100,000 matching lines.
        pub numbers: Vec<u64>,
        pub total: u64,
    }
}

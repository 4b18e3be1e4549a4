//! OneTool's packs that Pegboard lacks, and what does their job here.

enum Instead {
    /// What an entry of the catalogue does, and its name.
    Server(&'static str, &'static str),
    Advice(&'static str),
}

use Instead::{Advice, Server};

const ATTACH: Instead = Advice("Attach an MCP server that does its job; ot.packs() lists what is here.");

/// Each pack's name, its short name, and what to use.
const ABSENT_PACKS: [(&str, Option<&str>, Instead); 9] = [
    ("aws", None, Server("looks up AWS guidance and APIs, but does not manage an account", "aws_knowledge")),
    ("chrome_util", Some("chrome"), Server("inspects and drives pages in Chrome", "chrome_devtools")),
    ("diagram", Some("diag"), Server("draws diagrams on Miro boards", "miro")),
    ("knowledge", Some("kb"), Advice("The mem pack keeps notes and files, and searches them by meaning.")),
    ("ot_direct", Some("direct"), Advice("`pegboard run` calls the engine from a terminal.")),
    ("ot_image", Some("img"), ATTACH),
    ("ot_secrets", Some("sec"), Advice("The user can keep a key with `pegboard secret set NAME`.")),
    ("play_util", Some("play"), Server("drives a browser", "playwright")),
    ("whiteboard", Some("wb"), Server("reads and draws on Miro boards", "miro")),
];

/// Explains a pack that OneTool has and we do not.
pub fn absent_pack(name: &str) -> Option<String> {
    let (pack, _, instead) =
        ABSENT_PACKS.into_iter().find(|(pack, short_name, _)| *pack == name || *short_name == Some(name))?;
    let advice = match instead {
        Server(job, entry) => format!(
            "The server {entry} {job}. If ot.servers() lacks it, the user can add it with \
             `pegboard server install {entry}`."
        ),
        Advice(advice) => advice.into(),
    };
    Some(format!("Pegboard does not have OneTool's {pack} pack. {advice}"))
}

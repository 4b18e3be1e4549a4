//! Writes the reference of the built-in packs from the registry.

use std::sync::Arc;

use super::{BuiltIn, DEFINITIONS, PACKS, Pack};

#[test]
fn the_published_reference_is_fresh() {
    let mut page =
        "# Tool reference\n\nGenerated from the registry; [Packs](packs.md) has the settings and limits.\n"
            .to_owned();
    for (own, definitions) in PACKS.iter().zip(&*DEFINITIONS) {
        let source = BuiltIn { pack: own, definitions, settings: Ok(Default::default()) };
        let short = own.short_name.map(|name| format!(" Short name: `{name}`.")).unwrap_or_default();
        page += &format!("\n## {}\n\n{}.{short}\n", own.name, own.description);
        for tool in &Pack::new(own.name, Arc::new(source)).tools().all {
            let effect = match (tool.safety().read_only, tool.safety().destructive) {
                (Some(true), _) => "reads",
                (_, Some(true)) => "destructive",
                _ => "changes",
            };
            let notes = String::from_iter(tool.argument_notes().iter().map(|note| format!("- {note}\n")));
            page += &format!(
                "\n### {} ({effect})\n\n`{}`\n\n{}\n\n{notes}- Returns: {}\n- Example: `{}`\n",
                tool.name,
                tool.signature(),
                tool.definition.description,
                tool.returns(),
                tool.example(),
            );
        }
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/tools.md");
    if std::fs::read_to_string(file).ok().as_ref() != Some(&page) {
        std::fs::write(file, page).unwrap();
        panic!("{file} was stale and has been rewritten; commit it");
    }
}

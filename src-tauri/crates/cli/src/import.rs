//! `pegboard import`.

use pegboard_ipc::WriteLock;

use pegboard_api::{Error, ImportCandidate, ImportPreview, ImportRequest, ImportSource, Result};
use pegboard_engine::{NotesOffer, import};
use pegboard_ipc::Paths;

use crate::arguments::{Format, ImportOptions};
use crate::engine::{reload_if_running, require_config};
use crate::output::{complain, confirm, say, show, table};

fn describe(preview: &ImportPreview) -> String {
    let row = |server: &ImportCandidate| {
        let state = match server {
            ImportCandidate { present: true, .. } => "already here",
            ImportCandidate { enabled: false, .. } => "new, off",
            _ => "new",
        };
        [
            server.name.clone(),
            state.into(),
            server.sources.join(", "),
            pegboard_api::text::clip(&server.target, 80).into_owned(),
        ]
    };
    let servers = match preview.servers.is_empty() {
        true => "No MCP servers were found.".into(),
        false => table(
            std::iter::once(["NAME", "STATE", "FROM", "TARGET"].map(String::from))
                .chain(preview.servers.iter().map(row)),
        ),
    };
    let onetool = preview
        .onetool_configs
        .iter()
        .map(|file| format!("Pegboard runs {file} as it is: pass it as --config."));
    Vec::from_iter(
        [servers]
            .into_iter()
            .chain(preview.servers.iter().flat_map(remarks))
            .chain(preview.problems.iter().cloned())
            .chain(onetool),
    )
    .join("\n")
}

fn remarks(server: &ImportCandidate) -> Vec<String> {
    let name = &server.name;
    let mut remarks = Vec::new();
    if !server.present {
        remarks.extend(server.projects.iter().map(|folder| format!("It is for the project {folder}.")));
        if server.per_project {
            let choice = if server.can_be_shared {
                format!(" `--shared {name}` gives one copy for all instead.")
            } else {
                String::new()
            };
            remarks.push(format!("Each project gets a copy that runs in its folder.{choice}"));
        }
        remarks.extend(server.rules.iter().cloned());
        remarks.extend(
            server
                .secrets
                .iter()
                .map(|secret| format!("It has a token, which can move to the secret store as {secret}.")),
        );
        for secret in &server.needs {
            let question =
                server.questions.get(secret).map(|question| format!(" ({question})")).unwrap_or_default();
            remarks.push(format!("It needs `pegboard secret set {secret}`{question}."));
        }
    }
    remarks.iter().chain(&server.notes).map(|remark| format!("{name}: {remark}")).collect()
}

async fn import_catalog(paths: &Paths, file: &str, dry_run: bool, yes: bool, format: Format) -> Result<()> {
    let import = |dry_run| {
        import::catalog(
            &WriteLock::take(paths)?,
            paths,
            &pegboard_api::CatalogImport { file: file.into(), dry_run },
        )
    };
    let found = import(true)?;
    let lines = found.added.iter().map(|entry| format!("New: {entry}")).chain(found.notes.iter().cloned());
    show(&found, format, || {
        Some(Vec::from_iter(lines).join("\n"))
            .filter(|text| !text.is_empty())
            .unwrap_or("Nothing was found.".into())
    })?;
    if !dry_run
        && !found.added.is_empty()
        && (yes || confirm(&format!("Add these to {}?", paths.config.display()))?)
    {
        import(false)?;
        crate::engine::reload_if_running(paths).await;
        complain("Added.");
    }
    Ok(())
}

pub async fn import(paths: &Paths, options: ImportOptions, format: Format) -> Result<()> {
    require_config(paths)?;
    let ImportOptions { dry_run, yes, .. } = options;
    let Some(file) = options.file.clone() else { return import_servers(paths, options, format).await };
    if pegboard_config::ocli::is_ocli(std::path::Path::new(&file)) {
        return import_catalog(paths, &file, dry_run, yes, format).await;
    }
    import_servers(paths, options, format).await?;
    import_notes(paths, &file, dry_run, yes, format)
}

fn import_notes(paths: &Paths, file: &str, dry_run: bool, yes: bool, format: Format) -> Result<()> {
    let Some(offer) = NotesOffer::beside(paths, file)? else { return Ok(()) };
    let notes = counted(offer.count(), "note");
    let mut lines = vec![format!("{} has {notes} to bring.", offer.database.display())];
    lines.extend(offer.changed_topics().map(|(old, new)| format!("The topic {old:?} becomes {new:?}.")));
    match format {
        Format::Table => say(lines.join("\n"))?,
        // The output stays one document.
        _ => complain(lines.join("\n")),
    }
    let question = format!("Bring {notes} into the notebook of {}?", paths.config.display());
    if dry_run || offer.count() == 0 || !(yes || confirm(&question)?) {
        return Ok(());
    }
    let crowded = offer.accept(paths)?;
    complain(format!("Brought {notes}."));
    if !crowded.is_empty() {
        complain(format!(
            "These topics hold several notes, so a call names one by its id: {}",
            crowded.join(", ")
        ));
    }
    Ok(())
}

async fn import_servers(
    paths: &Paths,
    ImportOptions { file, dry_run, yes, keep_tokens, shared }: ImportOptions,
    format: Format,
) -> Result<()> {
    let source = match file {
        Some(dash) if dash == "-" => {
            let text = std::io::read_to_string(std::io::stdin())
                .map_err(|error| Error::invalid(format!("The input cannot be read: {error}")))?;
            ImportSource { text: Some(text), ..ImportSource::default() }
        }
        file => ImportSource {
            file,
            text: None,
            project: std::env::current_dir().ok().map(|folder| folder.display().to_string()),
        },
    };
    let preview = import::preview(paths, &source)?;
    show(&preview, format, || describe(&preview))?;
    let new = Vec::from_iter(preview.servers.iter().filter(|server| !server.present));
    if dry_run
        || new.is_empty()
        || !(yes || confirm(&format!("Add {} to {}?", counted(new.len(), "server"), paths.config.display()))?)
    {
        return Ok(());
    }
    let has_tokens = new.iter().any(|server| !server.secrets.is_empty());
    let move_secrets =
        !keep_tokens && (yes || !has_tokens || confirm("Move their tokens to the secret store?")?);
    let names = new.iter().map(|server| server.name.clone()).collect();
    let added = import::servers(
        &WriteLock::take(paths)?,
        paths,
        &ImportRequest { source, names, move_secrets, shared, new_names: Default::default() },
    )?;
    reload_if_running(paths).await;
    complain(format!("Added {}. Next: `pegboard connect CLIENT`.", counted(added.len(), "server")));
    Ok(())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

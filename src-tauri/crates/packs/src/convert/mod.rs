//! The `convert` pack. A worker process reads each document; this side finds the files and writes the results.

mod output;
mod sources;

use output::Target;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_documents::{Kind, Request, Summary, WORKER};

use crate::tool::tools;
use crate::{Context, FileUse, Pack, arguments};

pub fn pack() -> Pack {
    let tools = tools![
        "auto" Changes Auto,
        "excel" Changes Excel,
        "pdf" Changes Pdf,
        "powerpoint" Changes Powerpoint,
        "text" Reads Text,
        "word" Changes Word,
    ];
    Pack::new("convert", "Turn PDF, Word, PowerPoint and Excel files into Markdown", tools).short("cv")
}

arguments! {
    /// Read a PDF, Word, PowerPoint or Excel file as Markdown, without writing a file.
    ///
    /// Returns: Markdown, with a warning at each scanned page and formula without a result
    ///
    /// Example: `convert.text(path='report.pdf')`
    struct Text {
        path: String,
    }

    /// Save PDF, Word, PowerPoint and Excel files as Markdown, each by its extension.
    ///
    /// Returns: Text that names each Markdown file, and what could not be read
    ///
    /// Example: `convert.auto(pattern='inbox/**/*', output_dir='markdown')`
    struct Auto {
        /// A path, or a glob
        pattern: String,
        /// The folder for name.md, name.toc.md and name_images
        output_dir: String,
    }

    /// Save PDF files as Markdown.
    ///
    /// Returns: Text that names each Markdown file, and the scanned pages
    ///
    /// Example: `convert.pdf(pattern='papers/*.pdf', output_dir='markdown')`
    struct Pdf {
        /// A path, or a glob
        pattern: String,
        /// The folder for name.md, name.toc.md and name_images
        output_dir: String,
    }

    /// Save Word documents (docx, doc, odt, rtf) as Markdown.
    ///
    /// Returns: Text that names each Markdown file
    ///
    /// Example: `convert.word(pattern='contract.docx', output_dir='markdown')`
    struct Word {
        /// A path, or a glob
        pattern: String,
        /// The folder for name.md, name.toc.md and name_images
        output_dir: String,
    }

    /// Save PowerPoint presentations (pptx) as Markdown.
    ///
    /// Returns: Text that names each Markdown file
    ///
    /// Example: `convert.powerpoint(pattern='talk.pptx', output_dir='markdown', include_notes=True)`
    struct Powerpoint {
        /// A path, or a glob
        pattern: String,
        /// The folder for name.md, name.toc.md and name_images
        output_dir: String,
        /// Add the speaker's notes
        #[serde(default)]
        include_notes: bool,
    }

    /// Save Excel workbooks (xlsx, xls, ods) as Markdown.
    ///
    /// Returns: Text that names each Markdown file, and the formulas without a result
    ///
    /// Example: `convert.excel(pattern='budget.xlsx', output_dir='markdown', compute_formulas=True)`
    struct Excel {
        /// A path, or a glob
        pattern: String,
        /// The folder for name.md and name.toc.md
        output_dir: String,
        /// Add each sheet's formulas below its table
        #[serde(default)]
        include_formulas: bool,
        /// Calculate the formulas whose result is not stored
        #[serde(default)]
        compute_formulas: bool,
    }
}

fn request(kind: Kind) -> Request {
    Request { kind: Some(kind), ..Request::default() }
}

impl Text {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let (place, bytes) = context.read_file(&self.path).await?;
        let request = Request { kind: Kind::of_name(&self.path), ..Request::default() };
        markdown(context, &request, &place.shown, &bytes).await
    }
}

impl Auto {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        save_all(context, &self.pattern, &self.output_dir, Request::default()).await
    }
}

impl Pdf {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        save_all(context, &self.pattern, &self.output_dir, request(Kind::Pdf)).await
    }
}

impl Word {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        save_all(context, &self.pattern, &self.output_dir, request(Kind::Word)).await
    }
}

impl Powerpoint {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let request = Request { include_notes: self.include_notes, ..request(Kind::Slides) };
        save_all(context, &self.pattern, &self.output_dir, request).await
    }
}

impl Excel {
    async fn call(self, context: &Context<'_>) -> Result<String> {
        let Self { pattern, output_dir, include_formulas, compute_formulas } = self;
        let request = Request { include_formulas, compute_formulas, ..request(Kind::Workbook) };
        save_all(context, &pattern, &output_dir, request).await
    }
}

/// For a PDF that is not a file of the user's. An error begins with `name`.
pub(crate) async fn markdown_of_pdf(context: &Context<'_>, name: &str, bytes: &[u8]) -> Result<String> {
    markdown(context, &request(Kind::Pdf), name, bytes).await
}

async fn markdown(context: &Context<'_>, request: &Request, name: &str, bytes: &[u8]) -> Result<String> {
    let reply = context.in_worker(WORKER, request, name, bytes).await?;
    String::from_utf8(reply.parts.into_iter().next().unwrap_or_default()).map_err(Error::internal)
}

/// Without a kind in `request`, each file's name gives it. Of several files, one that fails spares the rest.
async fn save_all(context: &Context<'_>, pattern: &str, folder: &str, request: Request) -> Result<String> {
    context.host.judge_as_file_tool(FileUse::Write, folder).await?;
    let mut paths = sources::matching(context, pattern).await?;
    let match_count = paths.len();
    paths.retain(|path| request.kind.is_some() || Kind::of_name(path).is_some());
    let skipped = match_count - paths.len();
    if paths.is_empty() {
        return Err(Error::invalid(format!("No PDF, Word, PowerPoint or Excel file matches {pattern}"))
            .hint("The extensions are pdf, docx, doc, odt, rtf, pptx, xlsx, xls and ods."));
    }
    if match_count == 1 {
        return save(context, &paths[0], folder, &request).await;
    }

    let mut reports = Vec::new();
    let mut failures = Vec::new();
    for path in &paths {
        match save(context, path, folder, &request).await {
            Ok(report) => reports.push(report),
            // The user is not asked again for each further file.
            Err(error) if error.code == ErrorCode::NotAuthorized => {
                let message =
                    format!("Stopped at {path}, with {} converted: {}", reports.len(), error.message);
                return Err(Error { message, ..error });
            }
            Err(error) => failures.push(format!("Failed: {}", error.message)),
        }
    }
    let mut totals = format!("Converted {} files, {} failed", reports.len(), failures.len());
    if skipped > 0 {
        totals.push_str(&format!(", {skipped} skipped (unsupported format)"));
    }
    let has_succeeded = !reports.is_empty();
    let text = [vec![totals], failures, reports].concat().join("\n");
    if has_succeeded { Ok(text) } else { Err(Error::new(ErrorCode::ToolFailed, text)) }
}

async fn save(context: &Context<'_>, path: &str, folder: &str, request: &Request) -> Result<String> {
    let (source, bytes) = context.read_file(path).await?;
    // The links to pictures hold the name, so the work is done again if another call takes it meanwhile.
    loop {
        let target = Target::choose(context, &source, folder).await?;
        let own_request = Request {
            kind: request.kind.or(Kind::of_name(path)),
            picture_folder: Some(target.picture_folder()),
            ..request.clone()
        };
        let reply = context.in_worker(WORKER, &own_request, &source.shown, &bytes).await?;
        let summary: Summary = reply.value()?;
        if !target.write(context, &summary, reply.parts).await? {
            continue;
        }
        let counts = if request.kind.is_some() { format!(": {}", summary.counts) } else { String::new() };
        let mut lines = vec![format!("Converted {}{counts}", output::file_name(&source))];
        // Scripts take the rest of the text after "Output: " for the path.
        let warnings = summary.warnings.into_iter().chain(target.warning());
        lines.extend(warnings.map(|warning| format!("Warning: {warning}")));
        lines.push(format!("Output: {}", target.markdown.real.display()));
        return Ok(lines.join("\n"));
    }
}

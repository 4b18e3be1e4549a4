//! The main content of an HTML page.

use std::collections::HashMap;

use dom_query::Document;
use dom_smoothie::{Config, Readability};
use pegboard_api::{Error, Result};

use super::download::Page;
use super::{Format, Options};

/// Browsers stop nesting at 512. Parsing takes time in proportion to the depth, and converting takes stack.
const MAX_DEPTH: usize = 512;
const STACK_BYTES: usize = 64 << 20;
/// The elements that have no end tag, or need none.
const UNCLOSED: &str =
    "area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr";

#[derive(Default)]
pub struct Content {
    pub title: Option<String>,
    pub author: Option<String>,
    pub date: Option<String>,
    pub site: Option<String>,
    pub text: String,
}

/// An estimate that needs no parse. It allows for sloppy pages, whose unclosed tags a parser would close.
fn is_far_too_deep(html: &str) -> bool {
    let (mut open, mut depth) = (HashMap::<String, usize>::new(), 0);
    html.split('<').any(|tag| {
        let (is_end, rest) = tag.strip_prefix('/').map_or((false, tag), |rest| (true, rest));
        let name = rest.split([' ', '>', '\n', '\t', '\r']).next().unwrap_or_default().to_ascii_lowercase();
        let is_tag =
            tag.split_once('>').is_some_and(|(inside, _)| !inside.ends_with('/') || name.starts_with("div"));
        if is_tag
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !UNCLOSED.split(' ').any(|each| each == name)
        {
            let count = open.entry(name).or_default();
            match (is_end, *count) {
                (true, 0) => {}
                (true, _) => (*count, depth) = (*count - 1, depth - 1),
                (false, _) => (*count, depth) = (*count + 1, depth + 1),
            }
        }
        depth > 20 * MAX_DEPTH
    })
}

/// Parses on a thread of its own.
pub async fn with_document<T: Send + 'static>(
    html: String,
    read: impl FnOnce(Document) -> Result<T> + Send + 'static,
) -> Result<T> {
    let too_deep = || Error::limit(format!("The page nests its elements more than {MAX_DEPTH} deep"));
    let work = move || {
        if is_far_too_deep(&html) {
            return Err(too_deep());
        }
        let document = Document::from(html);
        let mut level = vec![document.root()];
        for _ in 0..MAX_DEPTH {
            level = level.iter().flat_map(|node| node.children_it(false)).collect();
        }
        if level.is_empty() { read(document) } else { Err(too_deep()) }
    };
    let (sender, outcome) = tokio::sync::oneshot::channel();
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(work()).is_ok())
        .map_err(Error::internal)?;
    outcome.await.map_err(|_| Error::internal("The page could not be read"))?
}

/// What the page itself marks as its content, with whole addresses in its links.
fn marked_content(document: &Document, url: &url::Url) -> Document {
    let main = Document::from(document.select_single("main, [role=main]").inner_html());
    main.select("nav, script, style, noscript, template, button, form, [hidden]").remove();
    for (selector, key) in [("a[href]", "href"), ("img[src]", "src")] {
        for element in main.select(selector).iter() {
            element
                .attr(key)
                .and_then(|link| url.join(&link).ok())
                .inspect(|link| element.set_attr(key, link.as_str()));
        }
    }
    main
}

/// Markdown has no table without a head, and the converter fences only `code`.
fn suit_markdown(body: &Document) {
    for block in body.select("pre:not(:has(code))").iter() {
        block.set_html(format!("<code>{}</code>", block.inner_html()));
    }
    for table in body.select("table:not(:has(th)):not(:has(table))").iter() {
        table.select_single("tr").select("td").rename("th");
    }
}

pub async fn content(page: &Page, options: Options) -> Result<Content> {
    if !page.is_html {
        return Ok(Content { text: page.text.clone(), ..Content::default() });
    }
    let url = page.url.clone();
    with_document(page.text.clone(), move |document| {
        let (marked, words_in) =
            (marked_content(&document, &url), |page: &Document| page.text().split_whitespace().count());
        let config = Config { keep_classes: true, ..Config::default() };
        let article = Readability::with_document(document, Some(url.as_str()), Some(config))
            .and_then(|mut reader| reader.parse());
        // Readability fails only on a page with no text.
        let Ok(article) = article else { return Ok(Content::default()) };
        // Readability looks for prose, and drops the short entries of a reference page.
        let body = Some(Document::from(article.content))
            .filter(|body| words_in(body) * 10 >= words_in(&marked) * 8)
            .unwrap_or(marked);
        suit_markdown(&body);
        for (is_wanted, selector) in
            [(options.include_images, "img, picture, svg"), (options.include_tables, "table")]
        {
            if !is_wanted {
                body.select(selector).remove();
            }
        }
        if !options.include_links {
            body.select("body").strip_elements(&["a"]);
        }
        let (html, title) =
            (body.select("body").inner_html(), Some(article.title).filter(|title| !title.is_empty()));
        let titled = |mark: &str, text: &str| match &title {
            Some(title) if !text.lines().next().unwrap_or_default().ends_with(title) => {
                format!("{mark}{title}\n\n{text}")
            }
            _ => text.to_owned(),
        };
        let text = match options.output_format {
            Format::Html => html.to_string(),
            Format::Json => body.formatted_text().to_string(),
            Format::Text => titled("", &body.formatted_text()),
            Format::Markdown => titled("# ", &htmd::convert(&*html).map_err(Error::internal)?),
        };
        Ok(Content {
            title,
            author: article.byline,
            date: article.published_time,
            site: article.site_name,
            text,
        })
    })
    .await
}

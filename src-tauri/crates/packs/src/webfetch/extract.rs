//! The main content of an HTML page.

use std::collections::HashMap;

use dom_query::Document;
use dom_smoothie::{Article, Config, ParsePolicy, Readability};
use pegboard_api::{Error, Result};
use url::Url;

use super::download::Page;
use super::{Format, Options, comments, language};

/// Browsers stop nesting at 512. Parsing takes time in proportion to the depth, and converting takes stack.
const MAX_DEPTH: usize = 512;
const STACK_BYTES: usize = 64 << 20;
/// The elements that have no end tag, or need none.
const UNCLOSED: &str =
    "area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr";
const NEVER_CONTENT: &str = "nav, script, style, noscript, template, button, [hidden]";

#[derive(Default)]
pub struct Content {
    pub title: Option<String>,
    pub author: Option<String>,
    pub date: Option<String>,
    pub site: Option<String>,
    pub language: Option<String>,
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

/// A part of a page, without what is never content, and with whole addresses in its links.
fn cleaned(html: &str, url: &Url) -> Document {
    let part = Document::from(html);
    part.select(NEVER_CONTENT).remove();
    for (selector, key) in [("a[href]", "href"), ("img[src]", "src")] {
        for element in part.select(selector).iter() {
            element
                .attr(key)
                .and_then(|link| url.join(&link).ok())
                .inspect(|link| element.set_attr(key, link.as_str()));
        }
    }
    part
}

/// What the page itself marks as its content.
fn marked_content(document: &Document, url: &Url) -> Document {
    let main = cleaned(&document.select_single("main, [role=main]").inner_html(), url);
    main.select("form").remove();
    main
}

fn words_in(page: &Document) -> usize {
    page.text().split_whitespace().count()
}

fn find_article(document: Document, url: &Url, options: &Options) -> Option<Article> {
    let config = Config { keep_classes: true, ..Config::default() };
    let mut reader = Readability::with_document(document, Some(url.as_str()), Some(config)).ok()?;
    // Left to itself, Readability tries again with looser rules when the article comes out short.
    let is_one_try = options.fast || options.favor_precision;
    if is_one_try { reader.parse_with_policy(ParsePolicy::Strict).ok() } else { reader.parse().ok() }
}

/// The main content, and what Readability learnt about the page.
fn main_content(document: Document, url: &Url, options: &Options) -> Result<(Document, Option<Article>)> {
    if options.favor_recall {
        let whole = cleaned(&document.select("body").inner_html(), url);
        return Ok((whole, find_article(document, url, options)));
    }
    let marked = marked_content(&document, url);
    let article = find_article(document, url, options);
    let prose = Document::from(article.as_ref().map_or("", |article| &article.content));
    // Readability looks for prose, and drops the short entries of a reference page.
    let has_lost_much = words_in(&prose) * 10 < words_in(&marked) * 8;
    let body = if has_lost_much && !options.favor_precision { marked } else { prose };
    if (options.fast || options.favor_precision) && words_in(&body) == 0 {
        return Err(Error::not_found("No part of the page is clearly its article")
            .hint("Leave out fast and favor_precision."));
    }
    Ok((body, article))
}

fn append_comments(body: &Document, html: &str, url: &Url) {
    let comments = cleaned(html, url);
    comments.select("form").remove();
    if words_in(&comments) > 0 {
        body.select("body").append_html(format!("<h2>Comments</h2>{}", comments.select("body").inner_html()));
    }
}

fn drop_unwanted(body: &Document, options: &Options) {
    if !options.include_images {
        body.select("img, picture, svg").remove();
    }
    if !options.include_tables {
        body.select("table").remove();
    }
    if !options.include_links {
        body.select("body").strip_elements(&["a"]);
    }
    if !options.include_formatting {
        body.select("body").strip_elements(&["b", "strong", "i", "em"]);
        body.select("h1, h2, h3, h4, h5, h6").rename("p");
        body.select("ul, ol, li, blockquote").rename("div");
    }
}

fn render(body: &Document, title: Option<&str>, options: &Options) -> Result<String> {
    let html = body.select("body").inner_html();
    let titled = |mark: &str, text: &str| match title {
        Some(title) if !text.lines().next().unwrap_or_default().ends_with(title) => {
            format!("{mark}{title}\n\n{text}")
        }
        _ => text.to_owned(),
    };
    Ok(match options.output_format {
        Format::Html => html.to_string(),
        Format::Json => body.formatted_text().to_string(),
        Format::Text => titled("", &body.formatted_text()),
        Format::Markdown => {
            let mark = if options.include_formatting { "# " } else { "" };
            titled(mark, &htmd::convert(&*html).map_err(Error::internal)?)
        }
    })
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
    with_document(page.text.clone(), move |document| read(document, &url, &options)).await
}

fn read(document: Document, url: &Url, options: &Options) -> Result<Content> {
    let language = language::declared(&document);
    // Readability drops the comments itself, unless it mistakes them for the article.
    let must_find_comments = options.include_comments || options.favor_recall || options.favor_precision;
    let comments = if must_find_comments { comments::take(&document)? } else { String::new() };
    let (body, article) = main_content(document, url, options)?;
    if options.include_comments {
        append_comments(&body, &comments, url);
    }
    suit_markdown(&body);
    drop_unwanted(&body, options);
    let mut content = Content { language, ..Content::default() };
    if let Some(article) = article {
        content.title = Some(article.title).filter(|title| !title.is_empty());
        content.author = article.byline;
        content.date = article.published_time;
        content.site = article.site_name;
    }
    content.text = render(&body, content.title.as_deref(), options)?;
    Ok(content)
}

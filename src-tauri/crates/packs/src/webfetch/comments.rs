//! What readers wrote under an article.

use dom_query::{Document, Matcher};
use pegboard_api::{Error, Result};

/// Highlighted code marks its comments with the same class, but on a `span`.
const SECTIONS: &str = ":is(section, div, aside, article, ol, ul, li):is(#comments, #disqus_thread, .comments, \
.comments-area, .comment-list, .commentlist, .comment, [itemprop=comment])";

/// Removes the comments from `document`, and gives their HTML.
pub fn take(document: &Document) -> Result<String> {
    let matcher = Matcher::new(SECTIONS).map_err(|_| Error::internal("A selector cannot be read"))?;
    let sections = document.select_matcher(&matcher);
    let mut html = String::new();
    for section in sections.nodes() {
        let is_nested = section.ancestors_it(None).any(|ancestor| ancestor.is_match(&matcher));
        if !is_nested {
            html.push_str(&section.html());
        }
    }
    sections.remove();
    Ok(html)
}

//! Getting a URL's text, with the address checked at each hop.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};
use parking_lot::Mutex;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_system::http::{self, explain, no_redirects, read_body, retry_after};
use regex::bytes::Regex;
use reqwest::Response;
use serde_json::json;
use url::{Host, Url};

use pegboard_system::address::is_public;

use crate::Context;
use crate::convert::markdown_of_pdf;

const MAX_REDIRECTS: usize = 10;
const MAX_PAGE_BYTES: usize = 20 << 20;
const CACHE_BYTES: usize = 16 << 20;
const CACHE_ENTRIES: usize = 200;
const CACHE_TIME: Duration = Duration::from_secs(15 * 60);

pub struct Page {
    /// After any redirects.
    pub url: Url,
    pub text: String,
    pub is_html: bool,
    pub status: u16,
    pub content_type: Option<String>,
    /// From the `Content-Language` header.
    pub language: Option<String>,
}

/// What was asked for, and whether private addresses were allowed.
type Key = (Url, bool);

static CACHE: Mutex<VecDeque<(Key, Instant, Arc<Page>)>> = Mutex::new(VecDeque::new());

pub async fn get(
    context: &Context<'_>,
    url: &str,
    allow_private: bool,
    use_cache: bool,
) -> Result<Arc<Page>> {
    let parsed = Url::parse(url.trim()).map_err(|error| {
        Error::invalid(format!("{} is not a URL: {error}", clip(url, 200))).hint("Start it with https://")
    })?;
    let key = (parsed, allow_private);
    CACHE.lock().retain(|(other, since, _)| since.elapsed() < CACHE_TIME && (use_cache || *other != key));
    if let Some((.., page)) = CACHE.lock().iter().find(|(other, ..)| *other == key) {
        return Ok(page.clone());
    }
    let response = follow(key.0.clone(), |address| allow_private || is_public(address)).await?;
    let page = Arc::new(read(context, response).await?);
    let mut cache = CACHE.lock();
    cache.push_back((key, Instant::now(), page.clone()));
    while cache.len() > CACHE_ENTRIES
        || cache.iter().map(|(.., page)| page.text.len()).sum::<usize>() > CACHE_BYTES
    {
        cache.pop_front();
    }
    Ok(page)
}

async fn follow(mut url: Url, is_allowed: impl Fn(IpAddr) -> bool) -> Result<Response> {
    for _ in 0..=MAX_REDIRECTS {
        let (Some(host), Some(port), "http" | "https") =
            (url.host(), url.port_or_known_default(), url.scheme())
        else {
            return Err(Error::invalid(format!(
                "Only http and https can be fetched, not {}",
                clip(url.scheme(), 20)
            )));
        };
        let unreachable = |cause: String| {
            Error::unavailable(format!("{host} cannot be reached: {cause}")).hint("Check the address.")
        };
        let addresses: Vec<SocketAddr> = match host {
            Host::Ipv4(address) => vec![(address, port).into()],
            Host::Ipv6(address) => vec![(address, port).into()],
            Host::Domain(name) => tokio::net::lookup_host((name, port))
                .await
                .map_err(|error| unreachable(error.to_string()))?
                .collect(),
        };
        if !addresses.iter().all(|address| is_allowed(address.ip())) {
            return Err(Error::new(
                ErrorCode::NotAuthorized,
                format!("{host} is a private, loopback or link-local address"),
            )
            .hint(
                "webfetch keeps off those by default. The user can allow them with tools.webfetch.allow_private, \
                 or approve a shell.run of curl.",
            ));
        }
        // Pinned, so that a second look-up cannot give another answer.
        let client = http::client(&url, |builder| {
            no_redirects(builder).resolve_to_addrs(&host.to_string(), &addresses)
        })
        .map_err(Error::unavailable)?;
        let sent = client.get(url.clone()).header("accept", "text/html, text/*;q=0.9, */*;q=0.8").send();
        let response = sent.await.map_err(|error| unreachable(explain(&error)))?;
        let location = response.headers().get("location").filter(|_| response.status().is_redirection());
        match location.and_then(|location| url.join(&String::from_utf8_lossy(location.as_bytes())).ok()) {
            Some(next) => url = next,
            None => return Ok(response),
        }
    }
    Err(Error::limit(format!("The page redirects more than {MAX_REDIRECTS} times"))
        .hint("It may need a login."))
}

fn failure(response: &Response) -> Error {
    let status = response.status();
    let code = match status.as_u16() {
        404 | 410 => ErrorCode::NotFound,
        401 | 403 => ErrorCode::NotAuthorized,
        429 => ErrorCode::LimitExceeded,
        _ => ErrorCode::ToolFailed,
    };
    let pause = retry_after(response.headers()).map(|pause| pause.as_secs());
    let error =
        Error::new(code, format!("{} answered {status}", response.url().host_str().unwrap_or_default()));
    let error = error.details(json!({"status": status.as_u16(), "retry_after": pause}));
    match pause {
        Some(pause) => error.hint(format!("Try again in {pause} s.")),
        None => error,
    }
}

fn header(response: &Response, name: &str) -> Option<String> {
    response.headers().get(name)?.to_str().ok().map(String::from)
}

async fn read(context: &Context<'_>, response: Response) -> Result<Page> {
    if !response.status().is_success() {
        return Err(failure(&response));
    }
    let url = response.url().clone();
    let status = response.status().as_u16();
    let language = header(&response, "content-language").filter(|language| !language.trim().is_empty());
    let content_type = header(&response, "content-type");
    let kind = content_type.as_deref().unwrap_or("text/html").to_lowercase();
    let not_text =
        || Error::invalid(format!("That address holds {}, which is not text or a PDF", clip(&kind, 100)));
    let is_text = is_textual(&kind);
    let is_labelled_pdf = kind.contains("/pdf") || kind.contains("/x-pdf");
    // Download links often send a PDF as mere bytes.
    if !is_text && !is_labelled_pdf && !kind.contains("octet-stream") {
        return Err(not_text());
    }
    let body = read_body(response, MAX_PAGE_BYTES).await?;
    if is_labelled_pdf || body.starts_with(b"%PDF-") {
        // The query may hold a token, which an error must not show.
        let name = clip(url.path(), 200);
        let text = markdown_of_pdf(context, &name, &body).await?;
        return Ok(Page { url, text, is_html: false, status, content_type, language });
    }
    if !is_text {
        return Err(not_text());
    }
    Ok(Page {
        url,
        text: decode(&body, &kind),
        is_html: kind.contains("html"),
        status,
        content_type,
        language,
    })
}

fn is_textual(kind: &str) -> bool {
    ["text/", "json", "xml", "javascript", "yaml", "toml"]
        .iter()
        .any(|textual| kind.split([';', '.']).any(|part| part.contains(textual) && !part.contains("openxml")))
}

fn decode(body: &[u8], kind: &str) -> String {
    static CHARSET: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:^[^<\n]*charset|<meta[^>]*charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)"#)
            .ok()
    });
    // The header's charset comes before the page's own.
    let stated = |text: &[u8]| Encoding::for_label(CHARSET.as_ref()?.captures(text)?.get(1)?.as_bytes());
    // A page whose own declaration is readable as ASCII is not in UTF-16, whatever it says.
    let own = || {
        stated(&body[..body.len().min(4096)])
            .filter(|_| kind.contains("html") || kind.contains("xml"))
            .map(Encoding::output_encoding)
    };
    let encoding = stated(kind.as_bytes()).or_else(own).unwrap_or(UTF_8);
    encoding.decode(body).0.into_owned()
}

#[tokio::test]
async fn each_redirect_is_checked_before_it_is_followed() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    let (requests, checks) = (Arc::new(AtomicUsize::new(0)), AtomicUsize::new(0));
    let served = requests.clone();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            served.fetch_add(usize::from(stream.read(&mut [0; 1000]).await.unwrap() > 0), Relaxed);
            stream
                .write_all(b"HTTP/1.1 302 Found\r\nlocation: /next\r\ncontent-length: 0\r\n\r\n")
                .await
                .unwrap();
        }
    });
    let error = follow(url, |_| checks.fetch_add(1, Relaxed) == 0).await.unwrap_err();
    assert_eq!((error.code, requests.load(Relaxed)), (ErrorCode::NotAuthorized, 1));
}

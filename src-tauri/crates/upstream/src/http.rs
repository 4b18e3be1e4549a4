//! The one place that builds an HTTP client, and a server's address with its credentials.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::clip;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, WWW_AUTHENTICATE};
use reqwest::redirect::Policy;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use url::{Host, Url};

use crate::Remote;
use crate::fault::Fault;
use crate::oauth::Authorizer;

const MAX_REDIRECTS: usize = 10;
const MAX_ERROR_BYTES: usize = 64 << 10;

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// A client for `url`. Loopback is never reached through a proxy.
pub fn client_builder(url: &Url) -> reqwest::ClientBuilder {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but spares every user a long C build"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = reqwest::Client::builder()
        .user_agent(concat!("pegboard/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20));
    // Connecting to loopback is free, and a pooled connection may have been closed under a POST that cannot be repeated.
    if is_loopback(url) { builder.no_proxy().pool_max_idle_per_host(0) } else { builder }
}

#[derive(Clone)]
pub(crate) struct Origin {
    client: reqwest::Client,
    url: Url,
    authorizer: Option<Arc<Authorizer>>,
}

pub fn parse_url(url: &str) -> Result<Url, String> {
    let parsed = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    parsed.ok_or_else(|| "its url must be a whole address that starts with http:// or https://".into())
}

/// Ollama reads `OLLAMA_HOST` without a scheme as http on its own port.
pub fn ollama_url(host: &str) -> Option<String> {
    let host = host.trim();
    if host.contains("://") {
        return Some(host.into());
    }
    let mut url =
        Url::parse(&format!("ollama://{}{host}", if host.starts_with(':') { "127.0.0.1" } else { "" }))
            .ok()?;
    url.set_port(url.port().or(Some(11434))).ok()?;
    Some(url.as_str().replacen("ollama", "http", 1))
}

impl Origin {
    pub fn new(remote: &Remote, mark: &String, authorizer: Option<Arc<Authorizer>>) -> Result<Self, String> {
        let url = parse_url(&remote.url)?;
        let header = |(name, value): (&String, &String)| {
            let mut value = HeaderValue::try_from(value.trim()).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let mark_name = crate::ENGINE_HEADER.to_owned();
        let headers =
            remote.headers.iter().chain(is_loopback(&url).then_some((&mark_name, mark))).map(|pair| {
                header(pair)
                    .ok_or_else(|| format!("its header `{}` holds a character that HTTP forbids", pair.0))
            });
        // Headers carry secrets, so they follow a redirect only within the origin, and only one that keeps the POST.
        let origin = url.origin();
        let redirects = Policy::custom(move |attempt| {
            let safe = attempt.url().origin() == origin && matches!(attempt.status().as_u16(), 307 | 308);
            if safe && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
        });
        let builder = client_builder(&url)
            .redirect(redirects)
            .default_headers(headers.collect::<Result<HeaderMap, _>>()?);
        Ok(Self { client: builder.build().map_err(|error| explain(&error))?, url, authorizer })
    }

    pub fn request(&self, method: Method, url: Option<&Url>) -> RequestBuilder {
        self.client.request(method, url.unwrap_or(&self.url).clone())
    }

    /// A request that was refused for its token was not carried out, so it is sent again with a fresh one.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let execute = async |request: RequestBuilder, token: Option<&String>| {
            let sent = token.into_iter().fold(request, RequestBuilder::bearer_auth).send().await;
            sent.map_err(|error| if error.is_connect() || error.is_builder() { Fault::Unreachable } else { Fault::Lost }(explain(&error)))
        };
        let Some((authorizer, copy)) =
            self.authorizer.as_ref().and_then(|authorizer| Some((authorizer, request.try_clone()?)))
        else {
            return execute(request, None).await;
        };
        let token = authorizer.token(None).await?;
        let mut response = execute(request, token.as_ref()).await?;
        if response.status() == 401
            && token.is_some()
            && let Some(fresh) = authorizer.token(token).await?
        {
            response = execute(copy, Some(&fresh)).await?;
        }
        let challenge = response.headers().get(WWW_AUTHENTICATE).and_then(|value| value.to_str().ok());
        let fault = match response.status().as_u16() {
            401 => Fault::NeedsLogin,
            403 if challenge.is_some_and(|challenge| challenge.contains("insufficient_scope")) => {
                Fault::NeedsScope
            }
            _ => return Ok(response),
        };
        authorizer.note_challenge(challenge);
        Err(fault)
    }
}

/// What a response with an error status says.
pub(crate) async fn failure(mut response: Response) -> Fault {
    let (status, mut body) = (response.status().as_u16(), Vec::new());
    if let Some(target) = response.headers().get("location").and_then(|target| target.to_str().ok()) {
        return Fault::Status(
            status,
            format!("and points to {}; put that in `url` if you trust it", clip(target, 200)),
        );
    }
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend(chunk);
    }
    match serde_json::from_slice::<Value>(&body) {
        Ok(mut message) if message["error"]["code"].is_i64() && status != 401 => {
            Fault::Rpc { error: message["error"].take(), status: Some(status) }
        }
        _ if body.trim_ascii_start().starts_with(b"<") => Fault::Status(status, String::new()),
        _ => Fault::Status(status, clip(String::from_utf8_lossy(&body).trim(), 300).into_owned()),
    }
}

/// Stops reading as soon as the body is over `limit`, after any decompression.
pub async fn read_body(mut response: Response, limit: usize) -> pegboard_api::Result<Vec<u8>> {
    let cut_off = |error: reqwest::Error| {
        pegboard_api::Error::unavailable(format!("The reply was cut off: {}", explain(&error)))
    };
    let (mut body, announced) = (Vec::new(), response.content_length().unwrap_or_default());
    while body.len().max(announced as usize) <= limit {
        match response.chunk().await.map_err(cut_off)? {
            Some(chunk) => body.extend(chunk),
            None => return Ok(body),
        }
    }
    Err(pegboard_api::Error::limit(format!("The reply is over the limit of {} MB", limit >> 20)))
}

/// The header is a number of seconds, or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("retry-after")?.to_str().ok()?.trim();
    text.parse().ok().map(|seconds: u32| Duration::from_secs(seconds.into())).or_else(|| {
        let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(time.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}

/// The deepest cause, which is the one that says what happened and holds no URL.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| clip(&error.to_string(), 500).into_owned(), explain)
}

#[test]
fn reads_ollama_host_as_ollama_does() {
    let urls = ["box", "box:80", ":1", "https://box/llm"].map(|host| ollama_url(host).unwrap());
    assert_eq!(urls, ["http://box:11434", "http://box:80", "http://127.0.0.1:1", "https://box/llm"]);
}

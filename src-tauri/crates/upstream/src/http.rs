//! Streamable HTTP, and the one place that builds an HTTP client.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use url::{Host, Url};

use crate::stdio::MAX_MESSAGE_BYTES;

const MAX_REDIRECTS: usize = 10;
const MAX_CONCURRENT_REQUESTS: usize = 256;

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
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    // Connecting to loopback is free, and a pooled connection may have been closed under a POST that cannot be repeated.
    if loopback { builder.no_proxy().pool_max_idle_per_host(0) } else { builder }
}

pub(crate) fn transport(
    url: &str,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let parsed = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let parsed = parsed.ok_or("its url must be a whole address that starts with http:// or https://")?;
    let header = |(name, value): (&String, &String)| {
        let mut value = HeaderValue::try_from(value.trim()).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    let headers = headers.iter().map(|pair| {
        header(pair).ok_or_else(|| format!("its header `{}` holds a character that HTTP forbids", pair.0))
    });
    // Headers carry secrets, so they follow a redirect only within the origin, and only one that keeps the POST.
    let origin = parsed.origin();
    let redirects = Policy::custom(move |attempt| {
        let safe = attempt.url().origin() == origin && matches!(attempt.status().as_u16(), 307 | 308);
        if safe && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
    });
    let client = client_builder(&parsed).redirect(redirects).build().map_err(|error| explain(&error))?;
    let config = StreamableHttpClientTransportConfig::with_uri(parsed.as_str())
        .custom_headers(headers.collect::<Result<_, _>>()?)
        .max_concurrent_requests(MAX_CONCURRENT_REQUESTS)
        .max_sse_event_size(MAX_MESSAGE_BYTES)
        .max_json_response_size(MAX_MESSAGE_BYTES);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

/// The deepest cause, which is the one that says what happened and holds no URL.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(inner)) => explain(inner),
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
            "it refused our credentials; check its `auth` or `headers`".into()
        }
        _ => error
            .source()
            .map_or_else(|| pegboard_api::text::clip(&error.to_string(), 500).into_owned(), explain),
    }
}

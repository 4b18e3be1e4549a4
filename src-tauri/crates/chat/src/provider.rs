//! Which providers there are, where each lives, and which key is its own.

use pegboard_secrets::Filled;
use std::time::Duration;

use pegboard_api::{Capability, Error, ErrorCode, Result};
use pegboard_config::{ChatConfig, Protocol};
use pegboard_system::http::{self, no_redirects, ollama_url, parse_url};
use reqwest::header::{HeaderMap, HeaderValue};

pub struct BuiltIn {
    pub name: &'static str,
    protocol: Protocol,
    address: &'static str,
    /// The variables are those of the provider's own SDK.
    pub address_variable: &'static str,
    pub key_variables: &'static [&'static str],
}

pub static BUILT_IN: [BuiltIn; 4] = [
    BuiltIn {
        name: "ollama",
        protocol: Protocol::Ollama,
        address: "http://127.0.0.1:11434",
        address_variable: "OLLAMA_HOST",
        key_variables: &[],
    },
    BuiltIn {
        name: "anthropic",
        protocol: Protocol::Anthropic,
        address: "https://api.anthropic.com",
        address_variable: "ANTHROPIC_BASE_URL",
        key_variables: &["ANTHROPIC_API_KEY"],
    },
    BuiltIn {
        name: "openai",
        protocol: Protocol::Responses,
        address: "https://api.openai.com/v1",
        address_variable: "OPENAI_BASE_URL",
        key_variables: &["OPENAI_API_KEY"],
    },
    BuiltIn {
        name: "gemini",
        protocol: Protocol::Gemini,
        address: "https://generativelanguage.googleapis.com",
        address_variable: "GOOGLE_GEMINI_BASE_URL",
        key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    },
];

pub trait VariableSource {
    fn get(&self, name: &str) -> Option<Filled>;
    /// Why `get` gives nothing for a name that the user has set.
    fn why_encrypted(&self, name: &str) -> Option<String>;
    /// Fills in `${NAME}`, or says which is unset.
    fn expand(&self, text: &str) -> Result<Filled, String>;
    fn keep_secret(&self, secret: &str);
}

pub struct Provider {
    pub name: String,
    pub(crate) protocol: Protocol,
    /// Without a closing slash.
    pub(crate) base_url: String,
    /// It carries the key, and follows no redirect.
    pub(crate) client: reqwest::Client,
    pub(crate) has_key: bool,
    pub(crate) stated_window: Option<u64>,
    pub(crate) takes_images: bool,
    pub(crate) patience: Duration,
}

impl Provider {
    pub fn resolve(name: &str, config: &ChatConfig, variables: &impl VariableSource) -> Result<Self> {
        let (built_in, entry) =
            (BUILT_IN.iter().find(|known| known.name == name), config.providers.get(name));
        if built_in.is_none() && entry.is_none() {
            let names =
                BUILT_IN.iter().map(|known| known.name).chain(config.providers.keys().map(String::as_str));
            return Err(Error::not_found(format!("There is no provider named {name}"))
                .suggest(name, names)
                .hint("Add it as chat.providers.<name>: {base_url, api_key}."));
        }
        let entry = entry.cloned().unwrap_or_default();
        let unready = |cause: String| {
            Error::new(ErrorCode::NotConfigured, format!("The provider {name} is not set up: {cause}"))
        };
        let filled = |mut value: Filled| {
            value.text = value.text.trim().into();
            (!value.text.is_empty()).then_some(value)
        };
        let expand =
            |text: Option<String>| text.map(|text| variables.expand(&text).map_err(unready)).transpose();
        let (own_address, own_key) =
            (expand(entry.base_url)?.and_then(filled), expand(entry.api_key)?.and_then(filled));

        // An entry that points elsewhere is another provider, and does not inherit the built-in one's key.
        let home = built_in.filter(|known| {
            own_address.as_ref().is_none_or(|own| own.text.trim_end_matches('/') == known.address)
        });
        if let Some(known) = home {
            let key_names = if own_key.is_none() { known.key_variables } else { &[] };
            let address_name = own_address.is_none().then_some(&known.address_variable);
            if let Some(cause) =
                key_names.iter().chain(address_name).find_map(|name| variables.why_encrypted(name))
            {
                return Err(unready(cause));
            }
        }
        let key = own_key
            .or_else(|| home?.key_variables.iter().find_map(|name| variables.get(name).and_then(filled)));
        if let Some(variable) = home.and_then(|known| known.key_variables.last()).filter(|_| key.is_none()) {
            return Err(unready(format!(
                "set {variable} in the environment, or with `pegboard secret set {variable}`"
            )));
        }
        let address = own_address
            .or_else(|| {
                home.map(|known| {
                    variables
                        .get(known.address_variable)
                        .and_then(filled)
                        .unwrap_or(Filled::stored(known.address.into()))
                })
            })
            .ok_or_else(|| unready(format!("chat.providers.{name} needs a base_url")))?;
        address.may_receive(&key).map_err(unready)?;
        let address = address.text;
        let key = key.map(|key| key.text);
        let protocol = entry.protocol.unwrap_or(match built_in {
            // What stands in for OpenAI nearly always speaks Chat Completions only.
            Some(known)
                if known.protocol == Protocol::Responses
                    && address.trim_end_matches('/') != known.address =>
            {
                Protocol::Openai
            }
            Some(known)
                if known.protocol == Protocol::Ollama && address.trim_end_matches('/').ends_with("/v1") =>
            {
                Protocol::Openai
            }
            Some(known) => known.protocol,
            None => Protocol::Openai,
        });
        let address =
            if protocol == Protocol::Ollama { ollama_url(&address).unwrap_or(address) } else { address };
        let url = parse_url(&address).map_err(unready)?;
        key.iter().map(String::as_str).chain(url.password()).for_each(|secret| variables.keep_secret(secret));
        let headers = headers(protocol, key.as_deref())
            .ok_or_else(|| unready("its key holds a character that HTTP forbids".into()))?;
        let patience = Duration::from_secs_f64(config.timeout);
        let client = http::client(&url, |builder| {
            no_redirects(builder).read_timeout(patience).default_headers(headers)
        });
        let is_bare = protocol == Protocol::Openai && url.path() == "/";
        Ok(Self {
            name: name.into(),
            base_url: url.as_str().trim_end_matches('/').to_owned() + if is_bare { "/v1" } else { "" },
            client: client.map_err(Error::unavailable)?,
            has_key: key.is_some(),
            stated_window: entry.context_window,
            takes_images: entry.images.unwrap_or(!matches!(protocol, Protocol::Openai | Protocol::Ollama)),
            protocol,
            patience,
        })
    }

    /// Whether the provider does this with a tool of its own.
    pub fn has_native(&self, capability: Capability) -> bool {
        match self.protocol {
            Protocol::Anthropic | Protocol::Gemini => {
                matches!(capability, Capability::WebSearch | Capability::WebFetch)
            }
            Protocol::Responses => capability == Capability::WebSearch,
            Protocol::Openai | Protocol::Ollama => false,
        }
    }
}

fn headers(protocol: Protocol, key: Option<&str>) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    if protocol == Protocol::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = key {
        let (name, value) = match protocol {
            Protocol::Gemini => ("x-goog-api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Some(headers)
}

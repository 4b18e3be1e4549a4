//! From an operation and its arguments to a request without credentials.

use pegboard_api::{Error, ErrorCode, Result};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};
use url::Url;

use crate::body::Body;
use crate::styles::{Style, header_text, path_text, query_pairs};
use crate::{Location, Operation};

/// What only a workflow may add to a call.
#[derive(Default, Clone)]
pub struct Extra {
    /// Those that the operation does not declare.
    pub parameters: Vec<(Location, String, Value)>,
    pub content_type: Option<String>,
}

#[derive(Clone)]
pub struct Request {
    pub method: reqwest::Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}

impl Request {
    pub(crate) async fn build(
        operation: &Operation,
        base: &Url,
        arguments: &Map<String, Value>,
        extra: &Extra,
    ) -> Result<Self> {
        let given = |name: &str| arguments.get(name).filter(|value| !value.is_null());
        // A fragment only tells two entries of `paths` apart.
        let mut template = operation.path.split('#').next().unwrap_or_default().to_owned();
        let mut others = Vec::new();
        for parameter in &operation.parameters {
            let value = given(&parameter.argument)
                .map(|value| if parameter.is_json { value.to_string().into() } else { value.clone() });
            match (parameter.location, value) {
                (Location::Path, Some(value))
                    if !path_text("", &value, Style::stated(&Value::Null, "simple")).is_empty() =>
                {
                    template = template.replace(
                        &format!("{{{}}}", parameter.name),
                        &path_text(&parameter.name, &value, parameter.style),
                    );
                }
                (Location::Path, _) => {
                    return Err(Error::new(
                        ErrorCode::MissingParameters,
                        format!("{} is a part of the path, and cannot be empty", parameter.argument),
                    ));
                }
                (location, value) => {
                    others.extend(value.map(|value| (location, &parameter.name, value, parameter.style)))
                }
            }
        }
        let (path, fixed_query) = template.split_once('?').unwrap_or((&template, ""));
        if path.split('/').any(|segment| segment == "." || segment == "..") {
            return Err(Error::invalid(
                "A value in the path cannot be . or .., which would name another operation",
            ));
        }
        let mut url = base.clone();
        url.set_path(&format!(
            "{}/{}",
            base.path().trim_end_matches('/'),
            path.strip_prefix('/').unwrap_or(path)
        ));
        let method = operation.method.parse().map_err(Error::internal)?;
        let mut request = Self { method, url, headers: HeaderMap::new(), body: None };
        let is_overridden = |pair: &&str| {
            others
                .iter()
                .any(|(place, name, ..)| *place == Location::Query && pair.split('=').next() == Some(name))
        };
        request.extend_query(
            fixed_query
                .split('&')
                .filter(|pair| !pair.is_empty() && !is_overridden(pair))
                .map(String::from)
                .collect(),
        );
        if operation.accepts_json {
            request.set_header("accept", "application/json, */*;q=0.8")?;
        }
        for (location, name, value, style) in others {
            request.add(location, name, &value, Some(style))?;
        }
        for (location, name, value) in extra.parameters.iter().filter(|(_, _, value)| !value.is_null()) {
            request.add(*location, name, value, None)?;
        }

        let (names, unstated) = (&operation.others, Body::unstated());
        let stated = operation.body.as_ref().unwrap_or(&unstated);
        let fields = Map::from_iter(
            names
                .fields
                .iter()
                .filter_map(|(argument, field)| Some((field.clone(), arguments.get(argument)?.clone()))),
        );
        let whole = operation.body_argument().or(extra.content_type.as_ref().map(|_| "body")).and_then(given);
        let body = match (whole, fields.is_empty()) {
            (Some(whole), true) => Some(whole.clone()),
            (Some(Value::Object(whole)), false) => Some(whole.clone().into_iter().chain(fields).collect()),
            (Some(_), false) => {
                return Err(Error::invalid(format!("Pass either {} or the body's fields", names.whole_body)));
            }
            (None, is_empty) => (stated.required || !is_empty).then(|| fields.into()),
        };
        match body {
            Some(body) => {
                let chosen = extra
                    .content_type
                    .as_deref()
                    .filter(|stated| !stated.is_empty())
                    .or(given(&names.content_type).and_then(Value::as_str));
                let (bytes, content_type) =
                    stated.encode(&body, chosen.unwrap_or(&stated.media_types[0])).await?;
                request.set_header("content-type", &content_type)?;
                request.body = Some(bytes);
            }
            // Some servers answer 411 without it.
            None if ["POST", "PUT", "PATCH"].contains(&operation.method.as_str()) => {
                request.set_header("content-length", "0")?
            }
            None => {}
        }
        Ok(request)
    }

    fn extend_query(&mut self, pairs: Vec<String>) {
        let query = Vec::from_iter(self.url.query().map(String::from).into_iter().chain(pairs)).join("&");
        self.url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }

    pub(crate) fn set_header(&mut self, name: &str, value: &str) -> Result<()> {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        let (name, value) = header.ok_or_else(|| {
            Error::invalid(format!(
                "The header {name} holds a character that HTTP forbids, such as a line break"
            ))
        })?;
        self.headers.insert(name, value);
        Ok(())
    }

    pub(crate) fn add(
        &mut self,
        location: Location,
        name: &str,
        value: &Value,
        style: Option<Style>,
    ) -> Result<()> {
        let style = |default| style.unwrap_or(Style::stated(&Value::Null, default));
        match location {
            Location::Header => return self.set_header(name, &header_text(value, style("simple"))),
            Location::Cookie => return self.add_cookies(query_pairs(name, value, style("form"))),
            Location::Path | Location::Query => self.extend_query(query_pairs(name, value, style("form"))),
        }
        Ok(())
    }

    pub(crate) fn add_cookies(&mut self, pairs: Vec<String>) -> Result<()> {
        let earlier = self.headers.get("cookie").and_then(|cookies| cookies.to_str().ok()).map(String::from);
        self.set_header("cookie", &Vec::from_iter(earlier.into_iter().chain(pairs)).join("; "))
    }

    pub fn to_json(&self) -> Value {
        let body = self.body.as_ref().map(|bytes| {
            serde_json::from_slice(bytes).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(bytes)))
        });
        json!({"method": self.method.as_str(), "url": self.url.as_str(), "headers": headers_to_json(&self.headers), "body": body})
    }
}

pub fn headers_to_json(headers: &HeaderMap) -> Value {
    let joined = |name| {
        Vec::from_iter(headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes())))
            .join(", ")
    };
    headers.keys().map(|name| (name.as_str(), joined(name))).collect()
}

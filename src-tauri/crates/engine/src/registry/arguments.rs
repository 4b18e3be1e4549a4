//! From the keywords that a caller typed to the arguments that a tool declared.

use pegboard_api::json::items;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use serde_json::{Map, Value};

use super::{Tool, ambiguous, pick_key};

const MAX_PROBLEMS_SHOWN: usize = 5;

impl Tool {
    /// Gives each key its declared name and, with `validate`, checks the arguments against the schema.
    pub fn bind(&self, given: Map<String, Value>, validate: bool) -> Result<Map<String, Value>> {
        let checked = self
            .rename(given, validate)
            .and_then(|arguments| if validate { self.check(arguments) } else { Ok(arguments) });
        checked.map_err(|error| error.hint(format!("Signature: {}", clip(&self.signature(), 1500))))
    }

    fn rename(&self, given: Map<String, Value>, validate: bool) -> Result<Map<String, Value>> {
        let parameters = self.parameters();
        let names = parameters.all.iter().map(|parameter| [parameter.name.as_str(), &parameter.call_as]);
        let (mut arguments, mut typed_as) = (Map::new(), Vec::new());
        for (key, value) in given {
            let name = match pick_key(&key, names.clone(), true)[..] {
                [at] => parameters.all[at].name.clone(),
                [] if parameters.open || !validate => key.clone(),
                [] => {
                    return Err(Error::invalid(format!("{} has no parameter named {key}", self.name))
                        .suggest(&key, names.map(|[_, call_as]| call_as)));
                }
                ref several => {
                    return Err(ambiguous(
                        &key,
                        several.iter().map(|at| parameters.all[*at].call_as.as_str()),
                    ));
                }
            };
            if arguments.insert(name.clone(), value).is_some() {
                let earlier = arguments
                    .keys()
                    .zip(&typed_as)
                    .find(|(declared, _)| **declared == name)
                    .map_or(&name, |(_, key)| key);
                return Err(Error::invalid(format!("{earlier} and {key} both mean the parameter {name}"))
                    .hint("Pass one of them."));
            }
            typed_as.push(key);
        }
        Ok(arguments)
    }

    fn check(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>> {
        let declared = &self.parameters().all;
        // An operation's whole body stands in for its required fields.
        let unless = &self.definition.input_schema["x-required-unless"];
        let has_stand_in = unless["given"].as_str().is_some_and(|name| arguments.contains_key(name));
        let is_excused = |name: &str| has_stand_in && items(&unless["names"]).iter().any(|each| each == name);
        let missing = declared.iter().filter(|parameter| {
            parameter.required && !arguments.contains_key(&parameter.name) && !is_excused(&parameter.name)
        });
        let missing: Vec<_> =
            missing.map(|parameter| Value::from(parameter.name.as_str()).to_string()).collect();
        if !missing.is_empty() {
            return Err(Error::new(
                ErrorCode::MissingParameters,
                format!("Missing required parameters: [{}]", missing.join(", ")),
            ));
        }
        // Formats are hints: servers accept more than they declare, such as a date where they say date-time.
        let compile =
            || jsonschema::options().should_validate_formats(false).build(&self.definition.input_schema).ok();
        let Some(validator) = self.validator.get_or_init(compile) else { return Ok(arguments) };
        let mut arguments = Value::Object(arguments);
        if !validator.is_valid(&arguments) {
            // A signature shows an optional parameter as `= None`, so None must mean leaving it out.
            let is_required =
                |key: &str| declared.iter().any(|parameter| parameter.required && parameter.name == key);
            let faulted: std::collections::HashSet<_> = validator
                .iter_errors(&arguments)
                .map(|error| error.instance_path().as_str().to_owned())
                .collect();
            let is_refused = |key: &str| {
                faulted.contains("")
                    || faulted.contains(&format!("/{}", key.replace('~', "~0").replace('/', "~1")))
            };
            arguments.as_object_mut().into_iter().for_each(|entries| {
                entries.retain(|key, value| !value.is_null() || is_required(key) || !is_refused(key))
            });
            let describe = |error: jsonschema::ValidationError| {
                let value = clip(&error.instance().to_string(), 80).into_owned();
                let path = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
                format!(
                    "{path}{}{}",
                    if path.is_empty() { "" } else { ": " },
                    clip(&error.masked_with(value).to_string(), 300)
                )
            };
            let problems: Vec<_> =
                validator.iter_errors(&arguments).take(MAX_PROBLEMS_SHOWN).map(describe).collect();
            if !problems.is_empty() {
                return Err(Error::invalid(format!(
                    "Invalid arguments for {}: {}",
                    self.name,
                    problems.join("; ")
                )));
            }
        }
        Ok(arguments.as_object_mut().map(std::mem::take).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn bound(schema: &Value, given: Value) -> Result<Value, String> {
        let arguments = Tool::with_schema(schema.clone()).bind(given.as_object().unwrap().clone(), true);
        arguments.map(Value::Object).map_err(|error| error.message)
    }

    #[test]
    fn matches_keys_exactly_then_loosely_then_by_prefix() {
        let schema = json!({"properties": {"query": {"type": "string"}, "quiet": {}, "maxResults": {"type": "integer"}, "from": {}}, "required": ["query"]});
        assert_eq!(
            bound(&schema, json!({"q": "", "max_results": 0, "from_": false})),
            Ok(json!({"query": "", "maxResults": 0, "from": false}))
        );
        assert_eq!(bound(&schema, json!({"q": "", "max": null})), Ok(json!({"query": ""})));
        assert_eq!(
            bound(&schema, json!({"qui": 1})),
            Err(r#"Missing required parameters: ["query"]"#.into())
        );
        assert_eq!(
            bound(&schema, json!({"q": "a", "query": "b"})),
            Err("q and query both mean the parameter query".into())
        );
        assert_eq!(
            bound(&schema, json!({"q": 1})),
            Err(r#"Invalid arguments for p.t: query: 1 is not of type "string""#.into())
        );
    }

    #[test]
    fn a_schema_that_cannot_be_used_skips_the_check() {
        for schema in [
            json!({"properties": {"a": {"$ref": "#/nowhere"}}}),
            json!({"properties": {"a": {"type": "odd"}}}),
            json!({"$ref": "#"}),
        ] {
            assert_eq!(bound(&schema, json!({"a": 1})), Ok(json!({"a": 1})), "{schema}");
        }
    }
}

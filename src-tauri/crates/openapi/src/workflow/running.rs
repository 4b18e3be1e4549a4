//! Running a workflow, step by step.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use serde_json::{Map, Value, json};

use super::expression::{fill, fill_payload};
use super::{Action, Kind, Step, Target, Workflow};
use crate::{Extra, Location, Operation, entries, items, strings, text};

const MAX_STEPS: usize = 1000;
const MAX_DEPTH: usize = 8;

pub trait Tools: Sync {
    /// The name by which an operation of the workflow's own service is called.
    fn name_of(&self, operation: &Operation) -> String;
    /// None for a tool that is no operation.
    fn operation<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<Arc<Operation>>>>;
    /// With `extra`, it gives `{status, headers, body, url}` whatever the status. Without, the tool's value.
    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Map<String, Value>,
        extra: Option<Extra>,
    ) -> BoxFuture<'a, Result<Value>>;
}

struct Runner<'a> {
    all: &'a [Workflow],
    tools: &'a dyn Tools,
    /// One entry for each step that was tried.
    trace: Vec<Value>,
    steps_begun: usize,
    /// The inputs and outputs of each workflow that has ended.
    ended: Value,
}

/// Gives `{workflowId, outputs, steps}`. An error's details hold the steps that were tried.
pub async fn run(all: &[Workflow], id: &str, inputs: Map<String, Value>, tools: &dyn Tools) -> Result<Value> {
    let mut runner = Runner { all, tools, trace: Vec::new(), steps_begun: 0, ended: json!({}) };
    match runner.workflow(id, inputs, 0).await {
        Ok(mut scope) => {
            Ok(json!({"workflowId": id, "outputs": scope["outputs"].take(), "steps": runner.trace}))
        }
        Err(mut error) => {
            let mut details = error
                .details
                .take()
                .filter(|details| details.is_object())
                .map_or_else(|| json!({}), |details| *details);
            details["steps"] = runner.trace.split_off(runner.trace.len().saturating_sub(50)).into();
            Err(error.details(details))
        }
    }
}

/// With its defaults, and with texts from a command line read as the types that the schema asks for.
fn checked_inputs(workflow: &Workflow, mut inputs: Map<String, Value>) -> Result<Value> {
    for (name, schema) in entries(&workflow.inputs["properties"]) {
        let is_typed = schema["type"].is_string() && schema["type"] != "string";
        let parsed = inputs
            .get(name)
            .and_then(Value::as_str)
            .filter(|_| is_typed)
            .and_then(|text| serde_json::from_str(text).ok());
        let value =
            parsed.or(inputs.get(name).filter(|value| !value.is_null()).or(schema.get("default")).cloned());
        inputs.extend(value.map(|value| (name.clone(), value)));
    }
    inputs.retain(|_, value| !value.is_null());
    let missing =
        Vec::from_iter(strings(&workflow.inputs["required"]).filter(|name| !inputs.contains_key(*name)));
    if !missing.is_empty() {
        return Err(Error::new(
            ErrorCode::MissingParameters,
            format!("Missing required parameters: {}", json!(missing)),
        )
        .hint(format!("They are inputs of {}.", workflow.id)));
    }
    let inputs = Value::from(inputs);
    let validator = jsonschema::options().should_validate_formats(false).build(&workflow.inputs).ok();
    match validator.as_ref().and_then(|validator| validator.validate(&inputs).err()) {
        Some(error) => Err(Error::invalid(format!(
            "Invalid inputs for {}: {} {}",
            workflow.id,
            error.instance_path(),
            clip(&error.to_string(), 300)
        ))),
        None => Ok(inputs.clone()),
    }
}

/// Sets the value at a JSON Pointer, making the maps on the way.
fn replace(mut target: &mut Value, pointer: &str, value: Value) {
    for key in pointer.split('/').skip(1).take(64).map(|key| key.replace("~1", "/").replace("~0", "~")) {
        if !target.is_array() && !target.is_object() {
            *target = json!({});
        }
        target = match target {
            Value::Array(values) => {
                let at = key.parse().ok().filter(|at| *at < values.len()).unwrap_or(values.len());
                values.resize(values.len().max(at + 1), Value::Null);
                &mut values[at]
            }
            map => &mut map[key],
        };
    }
    *target = value;
}

impl Runner<'_> {
    /// Returns its last scope.
    fn workflow<'s>(
        &'s mut self,
        id: &'s str,
        inputs: Map<String, Value>,
        depth: usize,
    ) -> BoxFuture<'s, Result<Value>> {
        Box::pin(async move {
            let workflow = self.all.iter().find(|workflow| workflow.id == id);
            let workflow = workflow.ok_or_else(|| {
                Error::not_found(format!("The workflow {id} could not be loaded"))
                    .hint("`pegboard doctor` says why.")
            })?;
            if depth > MAX_DEPTH {
                return Err(Error::limit(format!("Workflows start each other more than {MAX_DEPTH} deep"))
                    .hint("Look for a cycle."));
            }
            let mut scope = workflow.constants.clone();
            scope["inputs"] = checked_inputs(workflow, inputs.clone())?;
            for earlier in &workflow.depends_on {
                if self.ended.get(earlier).is_none() {
                    self.workflow(earlier, inputs.clone(), depth + 1).await?;
                }
            }
            let position =
                |id: &Option<String>| workflow.steps.iter().position(|step| Some(&step.id) == id.as_ref());
            let (mut at, mut retries) = (0, HashMap::new());
            while let Some(step) = workflow.steps.get(at) {
                let failure = self.step(workflow, step, &mut scope, depth).await?;
                let applies = |(number, action): &(usize, &Action)| {
                    let is_spent = action.kind == Kind::Retry
                        && retries.get(number).copied().unwrap_or(0) >= action.retry_limit;
                    !is_spent && action.criteria.iter().all(|criterion| criterion.holds(&scope))
                };
                let chosen = if failure.is_some() { &step.on_failure } else { &step.on_success }
                    .iter()
                    .enumerate()
                    .find(applies);
                match (chosen, failure) {
                    (Some((number, action @ Action { kind: Kind::Retry, .. })), _) => {
                        *retries.entry(number).or_default() += 1;
                        // Arazzo lets the service's own Retry-After overrule the workflow's.
                        let stated = text(&scope["response"]["header"]["retry-after"]).parse::<u16>().ok();
                        tokio::time::sleep(Duration::from_secs_f64(
                            stated.map_or(action.retry_after, f64::from),
                        ))
                        .await;
                        if let Some(first) = position(&action.step) {
                            self.step(workflow, &workflow.steps[first], &mut scope, depth)
                                .await?
                                .map_or(Ok(()), Err)?;
                        } else if let Some(first) = &action.workflow {
                            self.workflow(first, inputs.clone(), depth + 1).await?;
                        }
                        continue;
                    }
                    (Some((_, Action { kind: Kind::Goto, workflow: Some(next), .. })), _) => {
                        return self.workflow(next, inputs, depth + 1).await;
                    }
                    (Some((_, Action { kind: Kind::Goto, step: next, .. })), _) => {
                        at = position(next).unwrap_or(usize::MAX)
                    }
                    (_, Some(failure)) => return Err(failure),
                    (Some(_), None) => break,
                    (None, None) => at += 1,
                }
                retries.clear();
            }
            scope["workflows"] = self.ended.clone();
            scope["outputs"] =
                entries(&workflow.outputs).map(|(name, each)| (name, fill(each, &scope))).collect();
            self.ended[id] = json!({"inputs": scope["inputs"], "outputs": scope["outputs"]});
            Ok(scope)
        })
    }

    /// The inner error is a failure that the step's actions may handle.
    async fn step(
        &mut self,
        workflow: &Workflow,
        step: &Step,
        scope: &mut Value,
        depth: usize,
    ) -> Result<Option<Error>> {
        self.steps_begun += 1;
        if self.steps_begun > MAX_STEPS {
            return Err(Error::limit(format!("The workflow passed its limit of {MAX_STEPS} steps"))
                .hint("Look for a goto that never ends."));
        }
        scope["workflows"] = self.ended.clone();
        let outcome = self.perform(step, scope, depth).await;
        let within = |error: Error| Error {
            message: format!("Step {} of {}: {}", step.id, workflow.id, error.message),
            ..error
        };
        let news = outcome.as_ref().unwrap_or(&Value::Null);
        for key in ["url", "method", "statusCode", "request", "response", "outputs"] {
            scope[key] = news[key].clone();
        }
        let status = scope["statusCode"].as_u64().unwrap_or_default();
        let unmet = match step.criteria.iter().find(|criterion| !criterion.holds(scope)) {
            Some(criterion) => Some(format!("`{}` does not hold (HTTP {status})", criterion.condition)),
            None => (step.criteria.is_empty() && status >= 400).then(|| format!("it answered HTTP {status}")),
        };
        let unmet = unmet.map(|message| {
            let body = Some(&scope["response"]["body"]).filter(|body| body.to_string().len() < 20_000);
            Error::new(ErrorCode::ToolFailed, message).details(json!({"status": status, "body": body}))
        });
        let failure = outcome.err().or(unmet).map(within);
        self.trace.push(json!({"workflowId": workflow.id, "stepId": step.id, "statusCode": scope["statusCode"], "succeeded": failure.is_none()}));
        match failure {
            // No action gets around the user's refusal or a limit.
            Some(error)
                if matches!(
                    error.code,
                    ErrorCode::NotAuthorized | ErrorCode::LimitExceeded | ErrorCode::Cancelled
                ) =>
            {
                return Err(error);
            }
            Some(_) => {}
            None => {
                let own = entries(&step.outputs).map(|(name, each)| (name, fill(each, scope)));
                let outputs = Value::from_iter(
                    entries(&scope["outputs"]).map(|(name, each)| (name, each.clone())).chain(own),
                );
                scope["steps"][&step.id] = json!({"outputs": outputs});
            }
        }
        Ok(failure)
    }

    /// Returns what the step adds to the scope.
    async fn perform(&mut self, step: &Step, scope: &Value, depth: usize) -> Result<Value> {
        let given = Vec::from_iter(
            step.parameters
                .iter()
                .map(|(location, name, value)| (*location, name.clone(), fill(value, scope))),
        );
        let by_name = || Map::from_iter(given.iter().map(|(_, name, value)| (name.clone(), value.clone())));
        let content_type = text(&step.body["contentType"]);
        let mut payload =
            fill_payload(&step.body["payload"], &content_type, scope).map_err(Error::invalid)?;
        for each in items(&step.body["replacements"]) {
            replace(&mut payload, &text(&each["target"]), fill(&each["value"], scope));
        }
        let (name, operation) = match &step.target {
            Target::Workflow(id) => return self.workflow(id, by_name(), depth + 1).await,
            Target::Own(operation) => (self.tools.name_of(operation), Some(operation.clone())),
            Target::Other(name) => (name.clone(), self.tools.operation(name).await?),
        };
        let Some(operation) = operation else {
            let arguments =
                entries(&payload).map(|(key, value)| (key.clone(), value.clone())).chain(by_name());
            return Ok(
                json!({"statusCode": 200, "response": {"body": self.tools.call(&name, arguments.collect(), None).await?}}),
            );
        };
        let (mut arguments, mut extra, mut request) =
            (Map::new(), Extra::default(), json!({"body": payload}));
        for (location, name, value) in given {
            let declared = operation.parameter(&name, location);
            let location = declared.map(|declared| declared.location).or(location).unwrap_or(Location::Query);
            request[text(&json!(location))]
                [if location == Location::Header { name.to_lowercase() } else { name.clone() }] =
                value.clone();
            match declared {
                Some(declared) => drop(arguments.insert(declared.argument.clone(), value)),
                None => {
                    extra.parameters.extend((location != Location::Path).then_some((location, name, value)))
                }
            }
        }
        if !payload.is_null() {
            arguments.insert(operation.body_argument().unwrap_or("body").into(), payload);
            extra.content_type = Some(content_type);
        }
        let mut reply = self.tools.call(&name, arguments, Some(extra)).await?;
        let response = json!({"header": reply["headers"].take(), "body": reply["body"].take()});
        Ok(
            json!({"url": reply["url"], "method": operation.method, "statusCode": reply["status"], "request": request, "response": response}),
        )
    }
}

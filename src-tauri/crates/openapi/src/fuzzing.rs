//! Mutated descriptions, overlays and workflows, as far as the requests that they give.

use std::collections::HashSet;

use futures::FutureExt;
use serde_json::{Map, Value, json};
use url::Url;

use crate::document::parse;
use crate::{Description, Extra, Request, Sources, entries};

const OPENAPI: &str = r##"
openapi: 3.0.3
info: {title: Pets, description: About pets}
servers: [{url: "http://{host}/v1", variables: {host: {default: pets.invalid}}}]
security: [{key: []}]
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, style: matrix, schema: {type: integer, minimum: 1, exclusiveMinimum: true}}]
    get:
      operationId: getPet
      tags: [pets]
      x-cli-pagination: {style: cursor}
      parameters:
        - {name: filter, in: query, style: deepObject, explode: true, schema: {$ref: "#/components/schemas/Pet"}}
        - {name: X-Trace, in: header, content: {application/json: {schema: {type: array, items: {enum: [a, 1]}}}}}
        - {name: id, in: cookie, schema: {type: string, nullable: true, pattern: "^a"}}
      responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}
    put:
      operationId: get_pet
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
    post:
      requestBody: {content: {application/x-www-form-urlencoded: {schema: {oneOf: [{type: object}, {not: {type: string}}]}}}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Pet:
      allOf:
        - {type: object, required: [name], properties: {name: {type: string, maxLength: 9}, id: {readOnly: true}}}
        - {properties: {mother: {$ref: "#/components/schemas/Pet"}}, additionalProperties: {type: number}}
"##;
const SWAGGER: &str = r##"
swagger: "2.0"
host: pets.invalid
basePath: /v1
schemes: [http]
consumes: [application/json]
securityDefinitions: {key: {type: basic}}
paths:
  /pets/{id}:
    get:
      operationId: getPet
      parameters:
        - {name: id, in: path, required: true, type: string}
        - {name: tags, in: query, type: array, collectionFormat: pipes, items: {type: string}}
    put: {parameters: [{name: pet, in: body, schema: {$ref: "#/definitions/Pet"}}]}
    post: {parameters: [{name: note, in: formData, type: string}]}
definitions: {Pet: {type: object, properties: {name: {type: string, x-nullable: true}}}}
"##;
const OVERLAY: &str = r##"
overlay: 1.0.0
info: {title: Curation, version: "1"}
actions:
  - {target: "$.paths.*.get", update: {x-cli-name: show, tags: [more]}}
  - {target: "$.paths.*.post.tags[0]", remove: true}
"##;
const WORKFLOWS: &str = r##"
arazzo: 1.0.0
sourceDescriptions: [{name: pets, url: description, type: openapi}]
workflows:
  - workflowId: find
    inputs: {type: object, properties: {id: {type: integer}}}
    steps:
      - stepId: get
        operationId: getPet
        parameters: [{name: id, in: path, value: $inputs.id}]
        successCriteria: [{condition: $statusCode == 200}]
        onFailure: [{name: again, type: retry, retryAfter: 0.5, retryLimit: 2}]
        outputs: {name: $response.body#/name}
    outputs: {name: $steps.get.outputs.name}
"##;
const WORDS: [&str; 14] = [
    "$ref",
    "allOf",
    "type",
    "required",
    "items",
    "properties",
    "default",
    "schema",
    "{id}",
    "{",
    "/",
    "..",
    "?a=",
    "#",
];

fn load([description, overlay, workflows]: &[Value; 3]) -> pegboard_api::Result<Description> {
    let at = |name| Url::parse(&format!("http://pets.invalid/{name}")).unwrap();
    let sources = Sources {
        description: at("description"),
        overlays: vec![at("overlay")],
        workflows: vec![at("workflows")],
        remote_refs: false,
        given_headers: Vec::new(),
        given_schemes: vec!["key".into()],
        neighbours: Vec::new(),
    };
    Description::load(&sources, &mut |url| {
        let document = match url.path() {
            "/overlay" => overlay,
            "/workflows" => workflows,
            _ => description,
        };
        Ok(document.to_string().into_bytes())
    })
}

#[test]
fn fuzz_descriptions() {
    let samples = [OPENAPI, SWAGGER]
        .map(|first| [first, OVERLAY, WORKFLOWS].map(|text| parse(text.as_bytes()).unwrap()));
    for sample in &samples {
        let whole = load(sample).unwrap();
        assert_eq!((whole.operations.len(), whole.workflows.len()), (3, 1), "{:?}", whole.warnings);
    }
    let base = Url::parse("http://pets.invalid/v1").unwrap();
    pegboard_fuzz::run(
        300,
        |random| {
            let (mut documents, changed) =
                (pegboard_fuzz::pick(random, &samples).clone(), random.usize(..5) % 3 * random.usize(..2));
            documents[changed] = pegboard_fuzz::value(random, &documents[changed], &WORDS);
            let argument = pegboard_fuzz::value(random, &json!({"a": ["b/..", 1]}), &WORDS);
            (Value::from(documents).to_string(), argument)
        },
        |(documents, argument)| {
            let Ok(description) = load(&serde_json::from_str(documents).unwrap()) else { return };
            let (mut names, mut spellings) = (HashSet::new(), HashSet::new());
            for operation in &description.operations {
                assert!(names.insert(&operation.name) && spellings.insert(&operation.spelling));
                let properties = entries(&operation.input_schema["properties"]);
                let arguments = Map::from_iter(properties.map(|(name, _)| (name.clone(), argument.clone())));
                assert!(operation.parameters.iter().all(|each| arguments.contains_key(&each.argument)));
                if let Some(Ok(request)) =
                    Request::build(operation, &base, &arguments, &Extra::default()).now_or_never()
                {
                    assert!(request.url.as_str().starts_with("http://pets.invalid/v1/"), "{}", request.url);
                }
            }
        },
    );
}

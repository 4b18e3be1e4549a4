//! Finding a workflow, and taking its steps down the one call path.

use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use pegboard_api::text::fold;
use pegboard_api::{Error, Result};
use pegboard_openapi::workflow::{self, Tools};
use pegboard_openapi::{Extra, Operation};
use serde_json::{Map, Value};

use crate::call::{Call, SETTLE_PATIENCE};
use crate::registry::ambiguous;
use crate::run::Run;

struct Steps<'a> {
    run: &'a Run,
    /// The service, as code calls it.
    pack: &'a str,
}

impl Tools for Steps<'_> {
    fn name_of(&self, operation: &Operation) -> String {
        format!("{}:{}", self.pack, operation.name)
    }

    fn operation<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<Arc<Operation>>>> {
        Box::pin(async { Ok(self.run.resolve(&self.run.snapshot(), name).await?.1.operation.clone()) })
    }

    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Map<String, Value>,
        extra: Option<Extra>,
    ) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move {
            // The service judges a step's values, since a workflow may expect it to refuse them.
            let call = Call {
                raw: extra.is_some(),
                verbatim: extra.is_some(),
                extra,
                ..Call::new(name.into(), arguments)
            };
            serde_json::from_str(&self.run.call_nested(call).await?.json).map_err(Error::internal)
        })
    }
}

impl Run {
    /// `name` is a workflowId, or `service:workflowId`.
    pub async fn workflow(&self, name: &str, inputs: Map<String, Value>) -> Result<Value> {
        let snapshot = self.snapshot();
        let packs = Vec::from_iter(
            snapshot
                .registry
                .packs
                .iter()
                .filter_map(|pack| Some((pack, snapshot.registry.service_of(pack)?))),
        );
        join_all(packs.iter().map(|(pack, _)| pack.settle(SETTLE_PATIENCE))).await;
        let loaded =
            Vec::from_iter(packs.iter().filter_map(|(pack, service)| Some((*pack, service.loaded()?))));
        let all = || {
            loaded.iter().flat_map(|(pack, loaded)| {
                loaded.description.workflows.iter().map(move |each| (*pack, loaded, each))
            })
        };
        let is_meant = |pack: &crate::registry::Pack, id: &str| {
            let qualified = pack.names().filter_map(|own| name.strip_prefix(own)?.strip_prefix([':', '.']));
            qualified.chain([name]).any(|wanted| fold(wanted) == fold(id))
        };
        match &Vec::from_iter(all().filter(|(pack, _, each)| is_meant(pack, &each.id)))[..] {
            [(pack, loaded, only)] => {
                workflow::run(
                    &loaded.description.workflows,
                    &only.id,
                    inputs,
                    &Steps { run: self, pack: &pack.call_as },
                )
                .await
            }
            [] => {
                let start = format!("The workflow {} is left out", name.rsplit(':').next().unwrap_or(name));
                let refusal = loaded
                    .iter()
                    .flat_map(|(_, loaded)| &loaded.description.warnings)
                    .find(|warning| warning.starts_with(&start));
                let gate = self.gate(&snapshot);
                let in_view = all().filter(|(pack, ..)| gate.shows(pack)).map(|(.., each)| each.id.as_str());
                Err(refusal.map_or_else(
                    || {
                        Error::not_found(format!("No workflow is named {name}"))
                            .suggest(name, in_view)
                            .hint("A service's help lists its workflows.")
                    },
                    Error::invalid,
                ))
            }
            several => Err(ambiguous(
                name,
                Vec::from_iter(several.iter().map(|(pack, _, each)| format!("{}:{}", pack.name, each.id)))
                    .iter()
                    .map(String::as_str),
            )),
        }
    }
}

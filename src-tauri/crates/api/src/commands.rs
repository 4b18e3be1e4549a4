//! The command list. The handler trait, the dispatcher, the Rust client and the TypeScript types derive from it.

use serde_json::Value;

use crate::*;

/// Carries one command to an engine.
pub trait Transport: Sync {
    fn request(&self, command: &str, params: Value) -> impl Future<Output = Result<Value>> + Send;
}

/// Typed calls over any [`Transport`].
#[derive(Clone)]
pub struct Client<T>(pub T);

macro_rules! commands {
    ($($(#[$doc:meta])* $name:ident($params:ty) -> $result:ty;)*) => {
        pub trait Handler: Sync {
            $($(#[$doc])* fn $name(&self, params: $params) -> impl Future<Output = Result<$result>> + Send;)*
        }

        pub async fn dispatch(handler: &impl Handler, command: &str, params: Value) -> Result<Value> {
            let params = if params.is_null() { Value::Object(Default::default()) } else { params };
            match command {
                $(stringify!($name) => {
                    let params = serde_json::from_value(params)
                        .map_err(|error| Error::invalid(format!("Bad parameters for {command}: {error}")))?;
                    serde_json::to_value(handler.$name(params).await?).map_err(Error::internal)
                })*
                _ => Err(Error::not_found(format!("This engine has no command named {command}"))
                    .hint("It may be an older version. Run `pegboard stop`, or restart the app.")),
            }
        }

        impl<T: Transport> Client<T> {
            $($(#[$doc])* pub async fn $name(&self, params: $params) -> Result<$result> {
                let params = serde_json::to_value(params).map_err(Error::internal)?;
                serde_json::from_value(self.0.request(stringify!($name), params).await?).map_err(Error::internal)
            })*
        }

        #[cfg(test)]
        pub(crate) fn describe(output: &mut crate::typescript::Output) {
            $(output.command::<$params, $result>(stringify!($name));)*
        }
    };
}

commands! {
    status(NoParams) -> EngineStatus;
    /// Ends the engine after replying.
    stop(StopRequest) -> ();
    /// Starts the browser listener if needed and returns its address, token included.
    serve_ui(NoParams) -> UiAddress;
    reload_config(NoParams) -> ReloadReport;
    /// Everything that is wrong now, for `pegboard doctor`.
    doctor(NoParams) -> Vec<Finding>;

    list_servers(NoParams) -> Vec<ServerView>;
    /// Saves `enabled` to the config and drops agents' overrides of that server.
    set_server_enabled(ServerSwitch) -> ();
    restart_server(ServerName) -> ();
    add_server(NewServer) -> ();
    remove_server(ServerName) -> ();
    list_tools(NoParams) -> Vec<ToolView>;

    /// A script that fails is still a reply: see `RunReport::error`.
    run(RunRequest) -> RunReport;
    cancel_run(RunId) -> ();
    read_result(PageRequest) -> Page;

    /// The figures of `ot.stats(info="full")`.
    stats(StatsRequest) -> Value;
    /// The self-contained HTML report.
    stats_html(StatsRequest) -> String;
}

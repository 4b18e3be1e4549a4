//! Keeps `ui/src/api/generated.ts` in step with the command list.

use std::any::TypeId;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

pub(crate) struct Output {
    config: Config,
    seen: HashSet<TypeId>,
    declarations: BTreeSet<String>,
    commands: String,
}

impl Output {
    pub(crate) fn command<P: TS + 'static, R: TS + 'static>(&mut self, name: &str) {
        self.visit::<P>();
        self.visit::<R>();
        let (params, result) = (P::name(&self.config), R::name(&self.config));
        self.commands += &format!("  {name}: {{ params: {params}; result: {result} }};\n");
    }
}

impl TypeVisitor for Output {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            self.declarations.insert(format!("export {}\n\n", T::decl(&self.config)));
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}

#[test]
fn generated_types_are_fresh() {
    let mut output = Output {
        config: Config::new().with_large_int("number"),
        seen: HashSet::new(),
        declarations: BTreeSet::new(),
        commands: String::new(),
    };
    crate::commands::describe_desktop(&mut output);
    let desktop = std::mem::take(&mut output.commands);
    crate::commands::describe(&mut output);
    output.visit::<crate::EngineEvent>();
    output.visit::<crate::Error>();
    let fresh = format!(
        "// Generated from src-tauri/crates/api by its tests. Do not edit.\n\n{}export interface Commands {{\n{}}}\n\n\
         export interface DesktopCommands {{\n{desktop}}}\n",
        String::from_iter(output.declarations),
        output.commands
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/api/generated.ts");
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&fresh) {
        std::fs::write(&path, fresh).unwrap();
        panic!("{} was stale and has been rewritten; commit it", path.display());
    }
}

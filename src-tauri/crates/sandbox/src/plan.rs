//! Decides whether a script may run, and what each of its names stands for.

use std::collections::HashSet;
use std::sync::LazyLock;

use pegboard_api::RunError;
use pegboard_api::text::{clip, fold};
use pegboard_config::rules::{ImportRules, MODULES, Rules, Status};
use ruff_python_ast::Stmt;
use ruff_text_size::TextSize;
use serde::Serialize;
use serde_json::Value;

use crate::analysis::{Analysis, MAX_NESTING, Objection};
use crate::lone_call::LoneCall;

static BUILTINS: LazyLock<HashSet<&str>> = LazyLock::new(|| pegboard_python::BUILTINS.split(' ').collect());
/// The guest adds these to every script's builtins.
const OWN_BUILTINS: [&str; 2] = ["ToolError", "SandboxError"];
/// These only raise in a script, so an alias or a pack of the same name comes first.
const SYSTEM_BUILTINS: [&str; 2] = ["open", "input"];
const BACKGROUND: &str = "__background__";

/// The rules and names of one config.
pub struct Setup {
    rules: Rules,
    folded_packs: HashSet<String>,
    /// Those of the packs that a kept value cannot hide.
    folded_lasting_packs: HashSet<String>,
    aliases: HashSet<String>,
    blocked_builtins: Vec<&'static str>,
    modules_with_a_pack: Vec<&'static str>,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    #[default]
    Parse,
    Compile,
    Run,
}

/// What the guest needs to know of a script. The default asks it only to parse.
#[derive(Debug, Default, Serialize)]
pub struct Plan {
    pub goal: Goal,
    /// The script is one expression, which compiles without being rewritten.
    is_expression: bool,
    /// The script only calls this tool, and the guest gets the arguments as JSON in place of the code.
    lone_callee: Option<String>,
    /// It has a top-level `return`.
    returns: bool,
    /// It has an `await`, or imports asyncio.
    is_async: bool,
    /// The names in it that mean a pack.
    pub packs: Vec<String>,
    /// The names in it that mean a tool or an alias.
    pub tools: Vec<String>,
    /// The names in it under which the client has kept a value.
    pub kept: Vec<String>,
    modules_with_a_pack: Vec<&'static str>,
    blocked_builtins: Vec<&'static str>,
    /// How many frames an error shows, if any.
    pub traceback_lines: Option<usize>,
}

/// A script that the allowlists permit.
pub struct Admitted {
    pub plan: Plan,
    /// Names that the script does not define, each with the name to ask the engine about.
    pub unknown_names: Vec<(String, String)>,
    /// Set with `Plan::lone_callee`.
    pub lone_arguments: Option<String>,
    pub warnings: Vec<String>,
    pub may_change_modules: bool,
    /// Both are empty for a lone call, which has no variables.
    pub read_names: Vec<String>,
    pub assigned_names: Vec<String>,
    pub wants_background: bool,
}

pub enum Refusal {
    /// Our parser rejects the script. CPython's words for that are better, if it has any.
    Syntax(RunError),
    Rule(RunError),
}

impl Setup {
    pub fn new<'a>(
        rules: Rules,
        packs: impl Iterator<Item = &'a str>,
        lasting_packs: impl Iterator<Item = &'a str>,
        aliases: impl Iterator<Item = &'a str>,
    ) -> Self {
        let folded_packs: HashSet<_> = packs.map(fold).collect();
        let blocked_builtins =
            BUILTINS.iter().copied().filter(|name| rules.builtin(name).status == Status::Blocked);
        let modules_with_a_pack = MODULES.split_whitespace().filter(|module| {
            folded_packs.contains(*module) && rules.import(module).status != Status::Blocked
        });
        Self {
            blocked_builtins: blocked_builtins.collect(),
            modules_with_a_pack: modules_with_a_pack.collect(),
            aliases: aliases.map(String::from).collect(),
            folded_packs,
            folded_lasting_packs: lasting_packs.map(fold).collect(),
            rules,
        }
    }

    pub(crate) fn admit(&self, code: &str) -> Result<Admitted, Box<Refusal>> {
        let parsed = ruff_python_parser::parse_module(code).map_err(|error| {
            Refusal::Syntax(error_at(
                code,
                error.location.start(),
                "SyntaxError",
                error.error.to_string(),
                None,
            ))
        })?;
        let analysis = Analysis::of(&parsed.syntax().body, code);
        if let Some(at) = analysis.too_deep_at {
            let message = format!("The code is nested more than {MAX_NESTING} levels deep");
            let hint = "Split the expression.".to_owned();
            return Err(Refusal::Rule(error_at(code, at, "SyntaxError", message, Some(hint))).into());
        }

        let (packs, aliases) = self.attached_names(&analysis);
        let is_attached = |name: &str| packs.contains(&name) || aliases.contains(&name);
        let objections =
            analysis.objections(&self.rules, |name| BUILTINS.contains(name) && !is_attached(name));
        if let Some(objection) = objections.iter().find(|objection| objection.blocked) {
            let message = objection.message.clone();
            let hint = self.advice(objection);
            return Err(
                Refusal::Rule(error_at(code, objection.at, "SecurityError", message, Some(hint))).into()
            );
        }

        let mut unknown_names = Vec::new();
        for (&name, usage) in &analysis.read {
            let is_builtin = BUILTINS.contains(name) || OWN_BUILTINS.contains(&name);
            if !is_builtin && !is_attached(name) && !analysis.defines(name) {
                let asked = if usage.called { name.to_owned() } else { format!("{name}.") };
                unknown_names.push((name.to_owned(), asked));
            }
        }
        // A pack that is also a module may run the module's code, and a name that is not taken may be a kept value.
        let is_tool = |call: &LoneCall| {
            is_attached(call.root)
                && self.is_taken(call.root)
                && !self.modules_with_a_pack.contains(&call.root)
        };
        let lone_call =
            LoneCall::of(&parsed.syntax().body, code).filter(|call| analysis.is_expression && is_tool(call));
        let (lone_callee, lone_arguments) =
            lone_call.map(|call| (call.callee, Value::from(call.arguments).to_string())).unzip();
        let variables = analysis.read.keys().filter(|_| lone_callee.is_none());
        let read_names = variables.map(|name| name.to_string()).collect();
        let plan = Plan {
            is_expression: analysis.is_expression,
            lone_callee,
            returns: analysis.returns,
            is_async: analysis.is_async,
            packs: packs.into_iter().map(String::from).collect(),
            tools: aliases.into_iter().map(String::from).collect(),
            modules_with_a_pack: self.modules_with_a_pack.clone(),
            blocked_builtins: self.blocked_builtins.clone(),
            ..Plan::default()
        };
        let warnings = objections.into_iter().map(|objection| objection.message).collect();
        Ok(Admitted {
            plan,
            unknown_names,
            lone_arguments,
            warnings,
            may_change_modules: analysis.may_change_modules,
            read_names,
            assigned_names: analysis.bound.iter().map(|name| name.to_string()).collect(),
            wants_background: wants_background(&parsed.syntax().body, &analysis)?,
        })
    }

    /// Whether every script already has this name, as a builtin, an alias or a pack that keeps its name.
    pub fn is_taken(&self, name: &str) -> bool {
        BUILTINS.contains(name)
            || OWN_BUILTINS.contains(&name)
            || self.aliases.contains(name)
            || self.folded_lasting_packs.contains(&fold(name))
    }

    /// The names in the script that mean a pack, and those that mean an alias.
    fn attached_names<'a>(&self, analysis: &Analysis<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
        let mut packs = Vec::new();
        let mut aliases = Vec::new();
        for (&name, usage) in &analysis.read {
            let is_builtin = BUILTINS.contains(name);
            let is_usable_builtin =
                is_builtin && !self.blocked_builtins.contains(&name) && !SYSTEM_BUILTINS.contains(&name);
            // `filter(...)` is the builtin and `filter.apply(...)` a pack. A script with both gets the builtin.
            let means_builtin = (is_builtin && !usage.dotted) || (is_usable_builtin && usage.whole);
            if !is_usable_builtin && !usage.dotted && self.aliases.contains(name) {
                aliases.push(name);
            } else if !means_builtin && self.folded_packs.contains(&fold(name)) {
                // A user's tool may have the name of a pack that gives way. A tool's attributes reach that pack too.
                if usage.called && !self.is_taken(name) { aliases.push(name) } else { packs.push(name) }
            }
        }
        (packs, aliases)
    }

    fn advice(&self, objection: &Objection) -> String {
        let has_default_imports = self.rules.imports.allow == ImportRules::default().allow;
        let advice = match (objection.category, objection.name.as_str()) {
            ("imports", _) if has_default_imports => {
                "Scripts have `yaml`, and the standard library but for what needs a system or loads code. "
                    .into()
            }
            ("imports", _) => format!("Allowed: {}. ", clip(&self.rules.imports.allow.join(" "), 500)),
            ("builtins", "eval") => "To read a Python literal, use ast.literal_eval. ".into(),
            ("dunders", _) => "For a class's name, use type(x).__name__; for attributes, vars(x). ".into(),
            _ => String::new(),
        };
        format!(
            "Nothing ran. {advice}Code reaches files and the network only through tools: see ot.tools() and ot.security()."
        )
    }
}

/// The wish is read before the script runs, so it must be written plainly.
fn wants_background(script: &[Stmt], analysis: &Analysis) -> Result<bool, Box<Refusal>> {
    if !analysis.bound.contains(BACKGROUND) {
        return Ok(false);
    }
    let stated = |statement: &Stmt| {
        let assignment = statement.as_assign_stmt()?;
        let is_it = assignment.targets.first()?.as_name_expr()?.id == BACKGROUND;
        assignment.value.as_boolean_literal_expr().filter(|_| is_it).map(|literal| literal.value)
    };
    script.iter().find_map(stated).ok_or_else(|| {
        Box::new(Refusal::Rule(RunError {
            kind: "SyntaxError".into(),
            message: format!("{BACKGROUND} is read before the script starts"),
            hint: Some(format!(
                "Nothing ran. Write `{BACKGROUND} = True` on a line of its own, not indented."
            )),
            ..RunError::default()
        }))
    })
}

fn error_at(code: &str, at: TextSize, kind: &str, message: String, hint: Option<String>) -> RunError {
    let line = code.bytes().take(at.to_usize()).filter(|byte| *byte == b'\n').count() as u32 + 1;
    RunError { kind: kind.into(), message, line: Some(line), hint, ..RunError::default() }
}

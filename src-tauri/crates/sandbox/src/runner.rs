//! Takes one script from source to outcome.

use std::collections::HashSet;
use std::io;

use pegboard_api::RunError;
use pegboard_api::text::{clip, did_you_mean, fold};
use pegboard_sandbox_protocol::*;
use ruff_text_size::TextSize;
use rustpython_vm::builtins::{PyBaseExceptionRef, PyDictRef, PyStrRef, PyTupleRef};
use rustpython_vm::function::{ArgMapping, IntoFuncArgs};
use rustpython_vm::scope::Scope;
use rustpython_vm::{AsObject, PyObjectRef, PyResult, VirtualMachine};

use crate::analysis::{Analysis, MAX_NESTING};
use crate::compile::{SCRIPT_NAME, Script, VALUE_VARIABLE};
use crate::{link, memory, native};

/// A worker that grew this much is replaced, which is the only sure way to give the memory back.
const RETIRE_AFTER_GROWTH_BYTES: usize = 48 << 20;

pub struct Runner<'vm> {
    vm: &'vm VirtualMachine,
    runtime: PyObjectRef,
    builtins: HashSet<String>,
    allowed_builtins: HashSet<String>,
    setup: Setup,
    folded_packs: HashSet<String>,
    warm_bytes: usize,
}

enum Failure {
    /// Nothing ran.
    Refused(Box<RunError>),
    Raised(PyBaseExceptionRef),
}

impl From<Box<RunError>> for Failure {
    fn from(error: Box<RunError>) -> Self {
        Self::Refused(error)
    }
}

impl From<PyBaseExceptionRef> for Failure {
    fn from(exception: PyBaseExceptionRef) -> Self {
        Self::Raised(exception)
    }
}

fn fatal(vm: &VirtualMachine, exception: PyBaseExceptionRef) -> io::Error {
    let mut text = String::new();
    vm.write_exception(&mut text, &exception).ok();
    io::Error::other(text)
}

impl<'vm> Runner<'vm> {
    pub fn warm(vm: &'vm VirtualMachine) -> io::Result<Self> {
        let runtime = rustpython_vm::import::import_source(vm, "_boot", include_str!("../python/_boot.py"))
            .and_then(|_| vm.import("_runtime", 0))
            .map_err(|exception| fatal(vm, exception))?;
        let names = vm.builtins.dict().keys_vec().into_iter().filter_map(|name| name.str(vm).ok());
        let builtins =
            names.map(|name| name.to_string()).filter(|name| !is_dunder(name) || name == "__import__");
        Ok(Self {
            vm,
            runtime,
            builtins: builtins.collect(),
            allowed_builtins: HashSet::new(),
            setup: Setup::default(),
            folded_packs: HashSet::new(),
            warm_bytes: memory::peak(),
        })
    }

    pub fn configure(&mut self, setup: Setup) -> io::Result<()> {
        memory::set_limit(self.warm_bytes.saturating_add(setup.memory_bytes));
        let allowed = self.builtins.iter().filter(|name| setup.rules.builtin(name).status != Status::Blocked);
        self.allowed_builtins = allowed.cloned().collect();
        self.folded_packs = setup.packs.iter().map(|pack| fold(pack)).collect();
        let modules = MODULES.split_whitespace().filter(|module| {
            self.folded_packs.contains(*module) && setup.rules.import(module).status != Status::Blocked
        });
        let arguments = (self.list(self.allowed_builtins.iter().map(String::as_str)), self.list(modules));
        self.call("configure", arguments).map_err(|exception| fatal(self.vm, exception))?;
        self.setup = setup;
        Ok(())
    }

    pub fn run(&self, code: &str, traceback_lines: Option<usize>) -> io::Result<()> {
        let mut outcome = Outcome::default();
        let scope = self.vm.ctx.new_dict();
        let mut imported = false;
        let rendered = self
            .execute(code, &scope, &mut outcome, &mut imported)
            .and_then(|()| self.render(&scope, &mut outcome));
        let text = rendered
            .map_err(|failure| self.report(failure, code, &scope, traceback_lines, &mut outcome))
            .ok();
        let text = text.as_ref().map(|text| text.to_string_lossy()).unwrap_or_default();
        outcome.unsanitized = self.unsanitized(&scope);
        // Finalizers run here, while what they print still belongs to this run.
        scope.clear();
        let printed = native::end_run();
        outcome.printed_bytes = printed.len();
        outcome.spent |= memory::peak() - self.warm_bytes > RETIRE_AFTER_GROWTH_BYTES;
        link::send(&FromWorker::Done(Box::new(outcome)), &[&printed, &text])?;
        if imported {
            self.call("reset_modules", ()).map_err(|exception| fatal(self.vm, exception))?;
        }
        Ok(())
    }

    pub fn check(&self, code: &str) -> io::Result<()> {
        let compile = || {
            let script = Script::parse(code)?;
            let analysis = Analysis::of(&script.tree.body);
            let (packs, tools) = self.attached_names(&analysis);
            self.enforce(&analysis, code, |name| self.means_builtin(name, &packs, &tools))?;
            let function_globals = analysis.returns.then(Vec::new);
            script.compile(function_globals).map(drop)
        };
        let outcome = Outcome { error: compile().err().map(|error| *error), ..Outcome::default() };
        link::send(&FromWorker::Done(Box::new(outcome)), &[])
    }

    fn means_builtin(&self, name: &str, packs: &[&str], tools: &[&str]) -> bool {
        self.builtins.contains(name) && !packs.contains(&name) && !tools.contains(&name)
    }

    fn execute(
        &self,
        code: &str,
        scope: &PyDictRef,
        outcome: &mut Outcome,
        imported: &mut bool,
    ) -> Result<(), Failure> {
        let script = Script::parse(code)?;
        let analysis = Analysis::of(&script.tree.body);
        let (packs, mut tools) = self.attached_names(&analysis);
        outcome.warnings = self.enforce(&analysis, code, |name| self.means_builtin(name, &packs, &tools))?;
        outcome.spent = analysis.may_patch_modules;
        *imported = !analysis.imported.is_empty()
            || packs.iter().any(|pack| MODULES.split_whitespace().any(|module| module == *pack));

        native::begin_run();
        for (&name, usage) in &analysis.read {
            let unknown = !analysis.defines(name) && !self.builtins.contains(name) && !tools.contains(&name);
            let wanted = || if usage.called { name.into() } else { format!("{name}.") };
            if unknown
                && name != "ToolError"
                && !packs.contains(&name)
                && native::tool_exists(&wanted(), self.vm)?
            {
                tools.push(name);
            }
        }
        self.call(
            "prepare",
            (scope.clone(), self.list(packs.iter().copied()), self.list(tools.iter().copied())),
        )?;
        let function_globals = analysis.returns.then(|| {
            let names =
                analysis.globals.iter().chain(&packs).chain(&tools).chain(&["__format__", "__sanitize__"]);
            names.map(|name| name.to_string()).collect()
        });
        let code = self.vm.ctx.new_code(script.compile(function_globals)?);
        let locals = ArgMapping::from_dict_exact(scope.clone());
        self.vm.run_code_obj(code, Scope::new(Some(locals), scope.clone()))?;
        Ok(())
    }

    /// The names in the script that mean a pack, and those that mean an alias.
    fn attached_names<'a>(&self, analysis: &Analysis<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
        let (mut packs, mut aliases) = (Vec::new(), Vec::new());
        for (&name, usage) in &analysis.read {
            let builtin = self.allowed_builtins.contains(name);
            if !builtin && !usage.dotted && self.setup.aliases.iter().any(|alias| alias == name) {
                aliases.push(name);
            } else if !(builtin && usage.whole)
                && self.folded_packs.contains(&fold(name))
                && (usage.dotted || !self.builtins.contains(name))
            {
                packs.push(name);
            }
        }
        (packs, aliases)
    }

    /// Refuses the script, or returns its warnings.
    fn enforce(
        &self,
        analysis: &Analysis,
        code: &str,
        is_builtin: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>, Box<RunError>> {
        let refuse = |kind: &str, at: TextSize, message, hint: String| {
            let line = code.bytes().take(at.to_usize()).filter(|byte| *byte == b'\n').count() as u32 + 1;
            Box::new(RunError {
                kind: kind.into(),
                message,
                line: Some(line),
                hint: Some(hint),
                ..RunError::default()
            })
        };
        if let Some(at) = analysis.too_deep_at {
            let message = format!("The code is nested more than {MAX_NESTING} levels deep");
            return Err(refuse("SyntaxError", at, message, "Split the expression.".into()));
        }
        let objections = analysis.objections(&self.setup.rules, is_builtin);
        let Some(objection) = objections.iter().find(|objection| objection.blocked) else {
            return Ok(objections.into_iter().map(|objection| objection.message).collect());
        };
        let advice = match objection.category {
            "imports" => format!("Allowed: {}. ", clip(&self.setup.rules.imports.allow.join(" "), 500)),
            "dunders" => "For a class's name, use type(x).__name__; for attributes, vars(x). ".to_owned(),
            _ => String::new(),
        };
        let hint = format!(
            "Nothing ran. {advice}Code reaches files and the network only through tools: see ot.tools() and ot.security()."
        );
        Err(refuse("SecurityError", objection.at, objection.message.clone(), hint))
    }

    fn render(&self, scope: &PyDictRef, outcome: &mut Outcome) -> Result<PyStrRef, Failure> {
        let vm = self.vm;
        let format = scope.get_item_opt("__format__", vm)?.map(|format| format.str(vm)).transpose()?;
        if let Some(format) = format {
            outcome.format = serde_json::from_value(format.to_string().into()).map_err(|_| {
                vm.new_value_error(format!("__format__ is '{format}'; use json, json_h, yml, yml_h or raw"))
            })?;
        }
        let value = scope.get_item_opt(VALUE_VARIABLE, vm)?;
        let Some(value) = value.filter(|value| !(vm.is_none(value) && native::has_printed())) else {
            return Ok(vm.ctx.new_str(""));
        };
        let parts: PyTupleRef =
            self.call("render", (value, outcome.format == Format::Raw))?.try_into_value(vm)?;
        let (text, is_json, media): (PyStrRef, bool, String) = parts.extract_tuple(vm)?;
        if text.byte_len() > MAX_RESULT_BYTES {
            return Err(vm
                .new_value_error("The value is over the limit of 256 MB. Return a part of it.")
                .into());
        }
        outcome.kind = if is_json { ValueKind::Json } else { ValueKind::Text };
        outcome.media =
            serde_json::from_str(&media).map_err(|error| vm.new_value_error(error.to_string()))?;
        Ok(text)
    }

    fn unsanitized(&self, scope: &PyDictRef) -> bool {
        let flag = scope.get_item_opt("__sanitize__", self.vm).ok().flatten();
        flag.is_some_and(|flag| flag.is(&self.vm.ctx.false_value))
    }

    fn report(
        &self,
        failure: Failure,
        code: &str,
        scope: &PyDictRef,
        traceback_lines: Option<usize>,
        outcome: &mut Outcome,
    ) {
        let mut error = match failure {
            Failure::Refused(error) => *error,
            Failure::Raised(exception) => {
                let mut error = self.describe(&exception, traceback_lines);
                outcome.unknown_name = self.unknown_name(&exception);
                if let Some(name) = &outcome.unknown_name {
                    let known = scope
                        .keys_vec()
                        .into_iter()
                        .filter_map(|key| Some(key.str(self.vm).ok()?.to_string()));
                    let known: Vec<_> = known.filter(|key| !is_dunder(key)).collect();
                    error.hint = did_you_mean(name, known.iter().map(String::as_str));
                }
                error
            }
        };
        let source_line = error.line.and_then(|line| code.lines().nth((line as usize).checked_sub(1)?));
        error.source_line = source_line.map(|line| clip(line.trim(), 300).into_owned());
        outcome.error = Some(error);
    }

    fn describe(&self, exception: &PyBaseExceptionRef, traceback_lines: Option<usize>) -> RunError {
        let described = self.call("describe", (exception.clone(), SCRIPT_NAME, traceback_lines));
        let text = described.and_then(|text| text.str(self.vm)).map(|text| text.to_string());
        // A script's own `__str__` can fail.
        text.ok()
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_else(|| RunError { kind: exception.class().name().to_string(), ..RunError::default() })
    }

    fn unknown_name(&self, exception: &PyBaseExceptionRef) -> Option<String> {
        let is_name_error = exception.class().is(self.vm.ctx.exceptions.name_error);
        let name = is_name_error.then(|| exception.as_object().get_attr("name", self.vm).ok())??;
        name.try_into_value(self.vm).ok()
    }

    fn call(&self, function: &'static str, arguments: impl IntoFuncArgs) -> PyResult {
        self.runtime.get_attr(function, self.vm)?.call(arguments, self.vm)
    }

    fn list<'a>(&self, items: impl Iterator<Item = &'a str>) -> PyObjectRef {
        self.vm.ctx.new_list(items.map(|item| self.vm.ctx.new_str(item).into()).collect()).into()
    }
}

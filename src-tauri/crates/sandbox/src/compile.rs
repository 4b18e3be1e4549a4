//! Compiles a script so that its last expression, or a top-level `return`, lands in one variable.

use pegboard_api::RunError;
use ruff_python_ast::{self as ast, ExceptHandler, Expr, ExprContext, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustpython_vm::compiler::core::{SourceFile, SourceFileBuilder};
use rustpython_vm::compiler::{CodeObject, CompileError, CompileOpts, Mode, codegen, parser};

/// The file name in a script's traceback frames.
pub const SCRIPT_NAME: &str = "<run>";
pub const VALUE_VARIABLE: &str = "__value__";
const FUNCTION_NAME: &str = "<script>";

pub struct Script {
    source: SourceFile,
    pub tree: ast::ModModule,
}

impl Script {
    pub fn parse(code: &str) -> Result<Self, Box<RunError>> {
        let source = SourceFileBuilder::new(SCRIPT_NAME, code).finish();
        match parser::parse_module(code) {
            Ok(parsed) => Ok(Self { tree: parsed.into_syntax(), source }),
            Err(error) => Err(syntax_error(CompileError::from_ruff_parse_error(error, &source))),
        }
    }

    /// With `function_globals`, the script becomes the body of a function, since only there can it `return`.
    pub fn compile(mut self, function_globals: Option<Vec<String>>) -> Result<CodeObject, Box<RunError>> {
        let mut body = std::mem::take(&mut self.tree.body);
        self.tree.body = match function_globals {
            Some(globals) => wrap_in_function(body, globals),
            None => {
                replace_last_expression(&mut body, assign_value);
                body
            }
        };
        codegen::compile::compile_top(
            ast::Mod::Module(self.tree),
            self.source,
            Mode::Exec,
            CompileOpts::default(),
        )
        .map_err(|error| syntax_error(error.into()))
    }
}

fn syntax_error(error: CompileError) -> Box<RunError> {
    let message = error.to_string();
    let hint =
        message.contains("'await'").then(|| "Tool calls are synchronous: leave out `await`.".to_owned());
    let line = u32::try_from(error.python_location().0).ok().filter(|line| *line > 0);
    Box::new(RunError { kind: "SyntaxError".into(), message, line, hint, ..RunError::default() })
}

/// Looks into the branches of a closing `if`, `try`, `with` or `match` too.
fn replace_last_expression(body: &mut [Stmt], keep: fn(Box<Expr>) -> Stmt) {
    let Some(last) = body.last_mut() else { return };
    let branches: Vec<&mut Vec<Stmt>> = match last {
        Stmt::Expr(statement) => {
            let placeholder = name("_", ExprContext::Load, statement.range);
            *last = keep(std::mem::replace(&mut statement.value, Box::new(placeholder)));
            return;
        }
        Stmt::If(statement) => {
            let others = statement.elif_else_clauses.iter_mut().map(|clause| &mut clause.body);
            others.chain([&mut statement.body]).collect()
        }
        Stmt::Try(statement) if !statement.is_star => {
            let success =
                if statement.orelse.is_empty() { &mut statement.body } else { &mut statement.orelse };
            let handlers = statement.handlers.iter_mut();
            handlers.map(|ExceptHandler::ExceptHandler(handler)| &mut handler.body).chain([success]).collect()
        }
        Stmt::With(statement) => vec![&mut statement.body],
        Stmt::Match(statement) => statement.cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => return,
    };
    branches.into_iter().for_each(|branch| replace_last_expression(branch, keep));
}

fn wrap_in_function(body: Vec<Stmt>, globals: Vec<String>) -> Vec<Stmt> {
    let range = TextRange::default();
    let (mut outside, mut body): (Vec<_>, Vec<_>) = body.into_iter().partition(needs_module_level);
    replace_last_expression(&mut body, |value| {
        Stmt::Return(ast::StmtReturn {
            node_index: Default::default(),
            range: value.range(),
            value: Some(value),
        })
    });
    // A global may be neither annotated nor declared after its first use.
    body.retain_mut(|statement| {
        if let Stmt::AnnAssign(ast::StmtAnnAssign { target, value, .. }) = statement {
            let Some(value) = value.take() else { return false };
            *statement = assign((**target).clone(), value);
        }
        !statement.is_global_stmt()
    });
    let names = globals.into_iter().map(|name| ast::Identifier::new(name, range)).collect();
    body.insert(0, Stmt::Global(ast::StmtGlobal { node_index: Default::default(), range, names }));
    let function = ast::StmtFunctionDef {
        node_index: Default::default(),
        range,
        is_async: false,
        decorator_list: Vec::new(),
        name: ast::Identifier::new(FUNCTION_NAME, range),
        type_params: None,
        parameters: Box::default(),
        returns: None,
        body,
    };
    let call = ast::ExprCall {
        node_index: Default::default(),
        range,
        func: Box::new(name(FUNCTION_NAME, ExprContext::Load, range)),
        arguments: ast::Arguments {
            node_index: Default::default(),
            range,
            args: [].into(),
            keywords: [].into(),
        },
    };
    outside.extend([Stmt::FunctionDef(function), assign_value(Box::new(Expr::Call(call)))]);
    outside
}

fn needs_module_level(statement: &Stmt) -> bool {
    statement.as_import_from_stmt().is_some_and(|import| {
        import.module.as_deref() == Some("__future__") || import.names.iter().any(|alias| &alias.name == "*")
    })
}

fn assign_value(value: Box<Expr>) -> Stmt {
    assign(name(VALUE_VARIABLE, ExprContext::Store, value.range()), value)
}

fn assign(target: Expr, value: Box<Expr>) -> Stmt {
    Stmt::Assign(ast::StmtAssign {
        node_index: Default::default(),
        range: value.range(),
        targets: vec![target],
        value,
    })
}

fn name(id: &str, ctx: ExprContext, range: TextRange) -> Expr {
    Expr::Name(ast::ExprName { node_index: Default::default(), range, id: id.into(), ctx })
}

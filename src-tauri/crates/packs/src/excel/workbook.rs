//! Takes a workbook's file to the worker, and puts an edited one back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_system::worker::Reply;
use pegboard_tools::Output;
use pegboard_workbooks::WORKER;
use pegboard_workbooks::request::{Edit, Query, Request};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use crate::roots::{Files, Place};
use crate::{Context, FileUse};

/// Edits of one file wait for each other, so that each starts from the one before.
static TURNS: Mutex<BTreeMap<PathBuf, Weak<AsyncMutex<()>>>> = Mutex::new(BTreeMap::new());

pub fn first_cell() -> String {
    "A1".into()
}

pub async fn ask(context: &Context<'_>, path: &str, sheet: Option<String>, query: Query) -> Result<Output> {
    let (place, file) = context.read_file(path).await?;
    let reply = context.in_worker(WORKER, &Request::Read { sheet, query }, &place.shown, &file).await?;
    Ok(Output::from_json(reply.json))
}

/// Gives a sentence that says what was done.
pub async fn edit(context: &Context<'_>, path: &str, sheet: Option<String>, edit: Edit) -> Result<String> {
    let mut draft = Draft::begin(context, path).await?;
    draft.load().await?;
    let sentence = draft.edit(sheet, edit).await?;
    draft.save().await?;
    Ok(sentence)
}

/// A change to one file, of which nothing is written before `save`.
pub struct Draft<'a> {
    context: &'a Context<'a>,
    path: String,
    pub place: Place,
    expected: Expected,
    content: Vec<u8>,
    _turn: OwnedMutexGuard<()>,
}

/// What has to be on the disk for the draft to be saved.
enum Expected {
    Nothing,
    Content(Vec<u8>),
    Anything,
}

impl<'a> Draft<'a> {
    pub async fn begin(context: &'a Context<'a>, path: &str) -> Result<Self> {
        context.host.judge_as_file_tool(FileUse::Write, path).await?;
        let path = path.to_owned();
        let typed = path.clone();
        let place = context.read_files(move |files| files.guard.find(&typed)).await?;
        let _turn = turn_for(&place).lock_owned().await;
        Ok(Self { context, path, place, expected: Expected::Nothing, content: Vec::new(), _turn })
    }

    pub fn exists(&self) -> bool {
        self.place.metadata().is_ok()
    }

    pub async fn load(&mut self) -> Result<()> {
        let (_, content) = self.context.read_file(&self.path).await?;
        self.expected = Expected::Content(content.clone());
        self.content = content;
        Ok(())
    }

    pub async fn create(&mut self, sheets: Vec<String>, overwrite: bool) -> Result<()> {
        // Excel refuses a workbook whose name promises another format.
        if !self.place.real.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
            return Err(Error::invalid(format!("{}: a new workbook's name ends in .xlsx", self.place.shown)));
        }
        self.expected = if overwrite { Expected::Anything } else { Expected::Nothing };
        self.work(Request::Create { sheets }).await.map(drop)
    }

    pub async fn edit(&mut self, sheet: Option<String>, edit: Edit) -> Result<String> {
        self.work(Request::Edit { sheet, edit }).await?.value()
    }

    async fn work(&mut self, request: Request) -> Result<Reply> {
        let mut reply = self.context.in_worker(WORKER, &request, &self.place.shown, &self.content).await?;
        self.content = reply.parts.pop().ok_or_else(|| Error::internal("The worker gave no workbook"))?;
        Ok(reply)
    }

    pub async fn save(self) -> Result<()> {
        let Self { context, path, expected, content, _turn, .. } = self;
        let write = move |files: &Files| {
            let place = files.guard.find(&path)?;
            files.permit(&place)?;
            files.check_size(content.len())?;
            let is_as_expected = match &expected {
                Expected::Nothing => place.metadata().is_err(),
                Expected::Content(original) => files.bytes(&place)? == *original,
                Expected::Anything => true,
            };
            if !is_as_expected {
                let message = format!("{} was changed by something else during this call", place.shown);
                return Err(
                    Error::new(ErrorCode::ToolFailed, message).hint("Nothing was written. Try again.")
                );
            }
            place.create_folder()?;
            place.replace(content.as_slice())
        };
        context.change_files(write).await
    }
}

fn turn_for(place: &Place) -> Arc<AsyncMutex<()>> {
    let mut turns = TURNS.lock();
    turns.retain(|_, turn| turn.strong_count() > 0);
    let turn = turns.get(&place.real).and_then(Weak::upgrade).unwrap_or_default();
    turns.insert(place.real.clone(), Arc::downgrade(&turn));
    turn
}

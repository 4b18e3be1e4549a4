//! all-MiniLM-L6-v2, run in this process.

use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use pegboard_api::{Error, ErrorCode, Result};
use tokenizers::{Tokenizer, TruncationParams};

/// The model's `max_seq_length`.
const MAX_TOKENS: usize = 256;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Embedder {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let load = || -> Fallible<Self> {
            let config: Config = serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?;
            let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
            // The file pads every text to a fixed length, which would spoil the mean.
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..Default::default() }))?;
            let weights = candle_core::safetensors::load(folder.join("model.safetensors"), &Device::Cpu)?;
            Ok(Self {
                model: BertModel::load(VarBuilder::from_tensors(weights, DType::F32, &Device::Cpu), &config)?,
                tokenizer,
            })
        };
        load().map_err(|error| {
            Error::new(
                ErrorCode::NotConfigured,
                format!("The search model in {} cannot be loaded: {error}", folder.display()),
            )
            .hint("Search uses words alone. Run `pegboard model fetch`, or correct search.model_dir.")
        })
    }

    /// A vector of length 1: the mean of the tokens' vectors.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let embed = || -> Fallible<Vec<f32>> {
            let tokens =
                Tensor::new(self.tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
            let mean = self.model.forward(&tokens, &tokens.zeros_like()?, None)?.mean(1)?.squeeze(0)?;
            Ok(mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?.to_vec1()?)
        };
        embed().map_err(Error::internal)
    }
}

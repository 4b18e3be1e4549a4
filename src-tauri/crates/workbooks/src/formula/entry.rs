//! Turns a formula as a person types it into the form that a file holds.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};

use super::tokens::{Kind, Token, tokens};

const MAX_LETTERS: usize = 8192;
/// A file marks the functions that came after Excel 2007. Without the mark, Excel shows `#NAME?`.
const LATER_FUNCTIONS: &str = "ACOT ACOTH ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE \
    BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT \
    CHISQ.INV CHISQ.INV.RT CHISQ.TEST CHOOSECOLS CHOOSEROWS COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH \
    COVARIANCE.P COVARIANCE.S CSC CSCH DAYS DECIMAL DROP ERF.PRECISE ERFC.PRECISE EXPAND EXPON.DIST F.DIST \
    F.DIST.RT F.INV F.INV.RT F.TEST FILTERXML FLOOR.MATH FLOOR.PRECISE FORECAST.ETS FORECAST.ETS.CONFINT \
    FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV \
    GAMMALN.PRECISE GAUSS HSTACK HYPGEOM.DIST IFNA IFS IMAGE IMCOSH IMCOT IMCSC IMCSCH IMSEC IMSECH IMSINH IMTAN \
    ISFORMULA ISOWEEKNUM LOGNORM.DIST LOGNORM.INV MAXIFS MINIFS MODE.MULT MODE.SNGL MUNIT NEGBINOM.DIST NORM.DIST \
    NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTRANK.EXC \
    PERCENTRANK.INC PERMUTATIONA PHI POISSON.DIST QUARTILE.EXC QUARTILE.INC RANDARRAY RANK.AVG RANK.EQ RRI SEC \
    SECH SEQUENCE SHEET SHEETS SKEW.P SORTBY STDEV.P STDEV.S SWITCH T.DIST T.DIST.2T T.DIST.RT T.INV T.INV.2T \
    T.TEST TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW UNICHAR UNICODE UNIQUE VALUETOTEXT VAR.P \
    VAR.S VSTACK WEBSERVICE WEIBULL.DIST WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR Z.TEST AGGREGATE";

/// Without its `=`. Excel calls a whole file damaged for one formula that it cannot parse, so slips are refused.
pub fn stored(typed: &str) -> Result<String> {
    let formula = typed.strip_prefix('=').unwrap_or(typed).trim();
    let refused = |why: &str| Error::invalid(format!("The formula ={} {why}", clip(formula, 80)));
    if formula.chars().count() > MAX_LETTERS {
        return Err(refused("has over 8192 characters"));
    }
    let pieces = Vec::from_iter(tokens(formula));
    if let Some(why) = flaw(formula, &pieces) {
        return Err(refused(why));
    }
    let mut stored = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        let is_called = pieces.get(index + 1).is_some_and(|next| next.text == "(");
        if is_called {
            let name = piece.text.to_ascii_uppercase();
            match name.as_str() {
                "LET" | "LAMBDA" => {
                    return Err(refused("needs the file's spelling, as in _xlfn.LET(_xlpm.x,1,_xlpm.x+1)"));
                }
                "FILTER" | "SORT" => stored.push_str("_xlfn._xlws."),
                _ if LATER_FUNCTIONS.split(' ').any(|later| later == name) => stored.push_str("_xlfn."),
                _ => {}
            }
        }
        stored.push_str(piece.text);
    }
    Ok(stored)
}

fn flaw(formula: &str, pieces: &[Token]) -> Option<&'static str> {
    if formula.is_empty() || formula.ends_with(['+', '-', '*', '/', '^', '&', '=', '<', '>', ',', ':']) {
        return Some("is unfinished");
    }
    if formula.starts_with(['*', '/', '^', '&', '=', '<', '>', ',', ':', '%']) {
        return Some("starts with an operator");
    }
    if formula
        .contains(|letter| matches!(letter, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'))
    {
        return Some("has a control character");
    }
    let mut awaited = Vec::new();
    let mut follows_reference = false;
    for piece in pieces {
        match (piece.kind, piece.text) {
            (Kind::Unclosed, _) => return Some("has a quote or a bracket that is not closed"),
            (Kind::Brackets, text) if text.starts_with("[@") => {
                return Some("needs the file's spelling of @, as in Sales[[#This Row],[Price]]");
            }
            (_, "#") if follows_reference => return Some("needs _xlfn.ANCHORARRAY(A1) for A1#"),
            (_, ";") if awaited.last() != Some(&"}") => return Some("needs commas between arguments"),
            (_, "(") => awaited.push(")"),
            (_, "{") => awaited.push("}"),
            (_, ")" | "}") if awaited.last() != Some(&piece.text) => {
                return Some("has unmatched parentheses");
            }
            (_, ")" | "}") => drop(awaited.pop()),
            _ => {}
        }
        follows_reference = matches!(piece.kind, Kind::Reference { .. });
    }
    (!awaited.is_empty()).then_some("has unmatched parentheses")
}

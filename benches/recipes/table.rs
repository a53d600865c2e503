//! The Markdown table.

use anyhow::Result;

use crate::{
    Case,
    timing::{NoCorpus, Timed},
};

pub const HEAD: &str = "| Recipe | Case | Size | Small, ms | Large, ms | CPU, ms | Growth | Notes |
|---|---|---|--:|--:|--:|--:|---|";

pub fn row(case: &Case, sizes: &[u32], timed: &Result<Vec<Timed>>) -> String {
    let amounts: Vec<String> = sizes.iter().map(|&size| with_commas(size)).collect();
    let figures = match timed {
        Ok(timed) => figures(sizes, timed).join(" | "),
        Err(error) if error.is::<NoCorpus>() => format!("| | | | skipped: {error}"),
        Err(error) => format!("| | | | FAILED: {}", format!("{error:#}").replace('\n', " ")),
    };
    let Case { recipe, name, unit, .. } = case;
    format!("| `{recipe}` | {name} | {} {unit} | {figures} |", amounts.join(" → "))
}

fn figures(sizes: &[u32], timed: &[Timed]) -> [String; 5] {
    let large = &timed[timed.len() - 1];
    let (small, growth) = match (sizes, timed) {
        (&[few, many], [small, _]) => {
            let growth = large.ms / small.ms * f64::from(few) / f64::from(many);
            (rounded(small.ms), format!("{growth:.2}"))
        }
        _ => Default::default(),
    };
    let cpu = large.cpu_ms.map(rounded).unwrap_or_default();
    [small, rounded(large.ms), cpu, growth, large.notes.join("; ")]
}

/// To three figures, and to a microsecond at most.
pub fn rounded(ms: f64) -> String {
    format!("{ms:.*}", (2.0 - ms.log10().floor()).clamp(0.0, 3.0) as usize)
}

fn with_commas(number: u32) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

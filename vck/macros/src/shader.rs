//! `shader!`: embeds a file and everything that it includes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr, Result};

pub fn expand(literal: &LitStr, caller: Option<PathBuf>) -> Result<TokenStream> {
    // An editor's analyser may give no file. It needs only the type.
    let Some(caller) = caller else {
        return Ok(quote!(::vck::Shader::embedded(&[])));
    };
    let unreadable = |path: &Path, error: std::io::Error| {
        let message = format!("cannot read {}: {error}", path.display());
        Error::new(literal.span(), message)
    };
    let root = caller.with_file_name("").join(literal.value());
    let mut paths = vec![root.canonicalize().map_err(|error| unreadable(&root, error))?];
    let mut files = Vec::new();
    while let Some(path) = paths.get(files.len()).cloned() {
        let bytes = fs::read(&path).map_err(|error| unreadable(&path, error))?;
        let mut includes = Vec::new();
        for name in String::from_utf8_lossy(&bytes).lines().filter_map(included) {
            // The line may be commented out. If it is not, the compiler reports it with its number.
            let Ok(found) = path.with_file_name("").join(name).canonicalize() else {
                continue;
            };
            let index = paths.iter().position(|known| *known == found);
            let index = index.unwrap_or_else(|| {
                paths.push(found);
                paths.len() - 1
            });
            includes.push(quote!((#name, #index)));
        }
        let path = path.to_string_lossy();
        // `include_bytes!` also makes cargo rebuild when the file changes.
        files.push(quote!(::vck::EmbeddedFile {
            path: #path,
            bytes: include_bytes!(#path),
            includes: &[#(#includes),*],
        }));
    }
    Ok(quote!(::vck::Shader::embedded(&[#(#files),*])))
}

/// The name in an `#include "name"` line.
fn included(line: &str) -> Option<&str> {
    let directive = line.split_once('#')?.1.trim_start();
    let quoted = directive.strip_prefix("include")?.trim_start();
    Some(quoted.strip_prefix('"')?.split_once('"')?.0)
}

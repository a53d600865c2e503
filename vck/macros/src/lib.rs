//! The macros of vck. Use them through the `vck` crate, which documents them.

mod layout;
mod shader;

use proc_macro::TokenStream;
use syn::parse_macro_input;

#[proc_macro]
pub fn shader(input: TokenStream) -> TokenStream {
    let caller = proc_macro::Span::call_site().local_file();
    shader::expand(&parse_macro_input!(input), caller)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro_derive(Layout)]
pub fn layout(input: TokenStream) -> TokenStream {
    layout::expand(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

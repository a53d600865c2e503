//! `#[derive(Layout)]`: describes a struct's fields, so that they can be checked against a shader.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Result, ext::IdentExt};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let refuse = |message: &str| Err(Error::new(name.span(), message));
    let Data::Struct(data) = &input.data else {
        return refuse("`Layout` is for structs");
    };
    let Fields::Named(fields) = &data.fields else {
        return refuse("`Layout` needs named fields, since they are matched to GLSL by name");
    };
    if !input.attrs.iter().any(is_repr_c) {
        return refuse("`Layout` needs `#[repr(C)]`, or Rust may reorder the fields");
    }

    let fields = fields.named.iter().map(|field| {
        let (ident, ty) = (&field.ident, &field.ty);
        let label = ident.as_ref().map(|ident| ident.unraw().to_string());
        quote!(::vck::layout::Field {
            name: #label,
            offset: ::core::mem::offset_of!(Self, #ident),
            shape: <#ty as ::vck::Layout>::SHAPE,
        })
    });
    let label = name.unraw().to_string();
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    // Sound because naming each field's `SHAPE` proves that the field is `Layout` too.
    Ok(quote! {
        unsafe impl #parameters ::vck::Layout for #name #arguments #bounds {
            const SHAPE: &'static ::vck::layout::Shape = &::vck::layout::Shape::Struct {
                name: #label,
                size: ::core::mem::size_of::<Self>(),
                fields: &[#(#fields),*],
            };
        }
    })
}

fn is_repr_c(attribute: &Attribute) -> bool {
    let hints = attribute.meta.require_list();
    attribute.path().is_ident("repr")
        && hints
            .is_ok_and(|list| list.tokens.clone().into_iter().any(|hint| hint.to_string() == "C"))
}

//! Compares a Rust [`Shape`] with the GLSL type that reads it. Allocates only to report a mismatch.

use std::fmt;

use anyhow::{Result, bail, ensure};

use super::{Field, Number, Shape};

/// A reflected type, in the terms of [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Glsl {
    Scalar(Number, usize),
    /// With no length, a run-time array.
    Array {
        element: Box<Glsl>,
        len: Option<usize>,
        stride: usize,
    },
    Struct(Vec<Member>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    /// Empty in SPIR-V that was stripped of names.
    pub name: String,
    pub offset: usize,
    pub ty: Glsl,
}

impl Glsl {
    /// The kind of number in a scalar, vector, matrix or array.
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Scalar(number, _) => Some(*number),
            Self::Array { element, .. } => element.number(),
            Self::Struct(_) => None,
        }
    }

    /// The end of the last byte that is always there.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(_, size) => *size,
            Self::Array { element, len, stride } => len
                .and_then(|len| len.checked_sub(1))
                .map_or(0, |last| last * stride + element.size()),
            Self::Struct(members) => {
                let ends = members.iter().map(|member| member.offset + member.ty.size());
                ends.max().unwrap_or(0)
            }
        }
    }
}

impl fmt::Display for Glsl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(number, size) => Shape::Scalar(*number, *size).fmt(f),
            Self::Array { element, len: Some(len), .. } => write!(f, "[{element}; {len}]"),
            Self::Array { element, .. } => write!(f, "[{element}]"),
            Self::Struct(_) => f.write_str("a struct"),
        }
    }
}

/// Whether two names are the same but for case and underscores.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        let kept = name.bytes().filter(|&byte| byte != b'_');
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// Checks one Rust value against a uniform or push constant block.
pub(crate) fn block(rust: &Shape, block: &Glsl) -> Result<()> {
    // A block with one member also takes that member's type bare.
    if let Glsl::Struct(members) = block
        && let [only] = &members[..]
        && only.offset == 0
        && !matches!(rust, Shape::Struct { fields, .. }
            if !matches!(only.ty, Glsl::Struct(_)) || find(fields, only).is_some())
    {
        return compare(rust, &only.ty, &Path::root(&only.name));
    }
    compare(rust, block, &Path::root(rust))
}

/// Checks the elements of a buffer against a storage block.
pub(crate) fn storage(rust: &Shape, glsl: &Glsl) -> Result<()> {
    let Glsl::Struct(members) = glsl else {
        bail!("it is not a block");
    };
    match &members[..] {
        [Member { offset: 0, ty: Glsl::Array { element, stride, len }, name }]
            if len.is_none() || block(rust, glsl).is_err() =>
        {
            compare(rust, element, &Path::root(rust))?;
            ensure!(
                rust.size() == *stride,
                "`{rust}` is {} bytes in Rust, but the elements of `{name}` are {stride} bytes \
                 apart in GLSL",
                rust.size()
            );
        }
        // No Rust type is a header followed by any number of elements.
        [.., Member { ty: Glsl::Array { len: None, .. }, .. }] => ensure!(
            matches!(rust, Shape::Scalar(Number::Unsigned, 4)),
            "a block with members before its run-time array takes raw `u32` words, not `{rust}`"
        ),
        _ => block(rust, glsl)?,
    }
    Ok(())
}

/// The way from the outermost type to a field, such as `Light.color`.
struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    name: &'a dyn fmt::Display,
}

impl<'a> Path<'a> {
    fn root(name: &'a dyn fmt::Display) -> Self {
        Self { parent: None, name }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent {
            write!(f, "{parent}.")?;
        }
        self.name.fmt(f)
    }
}

fn find<'a>(fields: &'a [Field], member: &Member) -> Option<&'a Field> {
    fields.iter().find(|field| match member.name.as_str() {
        "" => field.offset == member.offset,
        name => same_name(field.name, name),
    })
}

/// The names of fields, for a message.
fn names(fields: &[Field]) -> String {
    let names: Vec<&str> = fields.iter().map(|field| field.name).collect();
    names.join(", ")
}

fn compare(rust: &Shape, glsl: &Glsl, path: &Path<'_>) -> Result<()> {
    match (rust, glsl) {
        (Shape::Scalar(a, a_size), Glsl::Scalar(b, b_size)) if (a, a_size) == (b, b_size) => {}
        // Small integers packed into a word, and 64-bit ones split into two.
        (
            Shape::Array { element: Shape::Scalar(Number::Signed | Number::Unsigned, _), .. },
            Glsl::Scalar(Number::Unsigned, size),
        ) if rust.size() == *size => {}
        (Shape::Scalar(Number::Unsigned, 8), Glsl::Array { element, len: Some(2), stride: 4 })
            if **element == Glsl::Scalar(Number::Unsigned, 4) => {}
        (
            Shape::Array { element, len, stride },
            Glsl::Array { element: wanted, len: Some(wanted_len), stride: wanted_stride },
        ) if len == wanted_len => {
            compare(element, wanted, path)?;
            ensure!(
                stride == wanted_stride || *len == 1,
                "the elements of `{path}` are {stride} bytes apart in Rust but {wanted_stride} in \
                 GLSL; widen them (`Vec4` for `Vec3`, `Mat3A` for `Mat3`)"
            );
        }
        (Shape::Struct { fields, .. }, Glsl::Struct(members)) => {
            for member in members {
                let Some(field) = find(fields, member) else {
                    bail!(
                        "`{path}` has no field for the GLSL member `{}` at offset {}; it has: {}",
                        member.name,
                        member.offset,
                        names(fields)
                    );
                };
                let path = Path { parent: Some(path), name: &field.name };
                ensure!(
                    field.offset == member.offset,
                    "`{path}` is at offset {} in Rust but {} in GLSL; reorder or pad the fields",
                    field.offset,
                    member.offset
                );
                compare(field.shape, &member.ty, &path)?;
            }
        }
        _ => bail!("`{path}` is {rust} in Rust but {glsl} in GLSL"),
    }
    Ok(())
}

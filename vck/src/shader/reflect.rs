//! What a SPIR-V module declares, in the kit's terms.

pub(crate) mod scan;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, Format as F, ShaderStageFlags as Stage};
use glam::UVec3;
use spirq::{
    ReflectConfig,
    constant::ConstantValue,
    entry_point::EntryPoint,
    spirv::{Dim, ExecutionMode, ExecutionModel},
    ty::{DescriptorType, MatrixAxisOrder, ScalarType, Type},
    var::Variable,
};

use crate::{
    Constant,
    layout::{
        Number,
        check::{Glsl, Member},
    },
};

#[derive(Default)]
pub(crate) struct Module {
    pub code: Vec<u32>,
    pub name: String,
    pub stage: Stage,
    pub resources: Vec<Resource>,
    /// The push constant block, and whether the code reads it.
    pub push: Option<(Glsl, bool)>,
    /// Only those that the code reads.
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The name of each specialization constant.
    pub constant_names: Vec<String>,
    /// The id and bits of each that was given a value.
    pub constants: Vec<(u32, u32)>,
    pub workgroup: UVec3,
}

pub(crate) struct Resource {
    pub names: Vec<String>,
    pub set: u32,
    pub binding: u32,
    /// 0 for an array with no size.
    pub count: u32,
    pub ty: vk::DescriptorType,
    pub block: Option<Glsl>,
    pub image: Option<ImageType>,
    pub used: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ImageType {
    pub kind: vk::ImageViewType,
    pub multisampled: bool,
    pub shadow: bool,
    pub number: Option<Number>,
    pub format: Option<vk::Format>,
}

pub(crate) struct Varying {
    pub name: String,
    pub location: u32,
    pub ty: Glsl,
}

/// The formats of storage images, in SPIR-V's order from 1.
#[rustfmt::skip]
const FORMATS: [F; 39] = [
    F::R32G32B32A32_SFLOAT, F::R16G16B16A16_SFLOAT, F::R32_SFLOAT, F::R8G8B8A8_UNORM,
    F::R8G8B8A8_SNORM, F::R32G32_SFLOAT, F::R16G16_SFLOAT, F::B10G11R11_UFLOAT_PACK32,
    F::R16_SFLOAT, F::R16G16B16A16_UNORM, F::A2B10G10R10_UNORM_PACK32, F::R16G16_UNORM,
    F::R8G8_UNORM, F::R16_UNORM, F::R8_UNORM, F::R16G16B16A16_SNORM,
    F::R16G16_SNORM, F::R8G8_SNORM, F::R16_SNORM, F::R8_SNORM,
    F::R32G32B32A32_SINT, F::R16G16B16A16_SINT, F::R8G8B8A8_SINT, F::R32_SINT,
    F::R32G32_SINT, F::R16G16_SINT, F::R8G8_SINT, F::R16_SINT,
    F::R8_SINT, F::R32G32B32A32_UINT, F::R16G16B16A16_UINT, F::R8G8B8A8_UINT,
    F::R32_UINT, F::A2B10G10R10_UINT_PACK32, F::R32G32_UINT, F::R16G16_UINT,
    F::R8G8_UINT, F::R16_UINT, F::R8_UINT,
];

impl Module {
    pub fn reflect(
        name: &str,
        code: Vec<u32>,
        stage: Stage,
        values: &[(String, Constant)],
    ) -> Result<Self> {
        let mut module =
            Self { name: name.to_owned(), stage, workgroup: UVec3::ONE, ..Self::default() };
        let used = entry_point(ReflectConfig::new().spv(&code[..]), stage)?.vars;

        let mut config = ReflectConfig::new();
        for variable in &used {
            let Variable::SpecConstant { name, spec_id, ty } = variable else { continue };
            // A workgroup size is declared twice under one id.
            if module.constants.iter().any(|(id, _)| id == spec_id) {
                continue;
            }
            let name = name.clone().unwrap_or_else(|| spec_id.to_string());
            let given = values.iter().rfind(|(key, _)| *key == name || key.parse() == Ok(*spec_id));
            if let Some((key, value)) = given {
                let bits = value.bits_for(ty).with_context(|| {
                    format!("the constant `{name}` is {ty} in GLSL, but was given {value:?}")
                })?;
                config.specialize(*spec_id, ConstantValue::from(bits.to_ne_bytes()));
                module.constants.push((*spec_id, bits));
                module.constant_names.push(key.clone());
            } else {
                module.constant_names.push(name);
            }
        }

        let all = entry_point(config.spv(&code[..]).ref_all_rscs(true), stage)?;
        for variable in &all.vars {
            module.add(variable, &used)?;
        }
        for resource in module.resources.iter_mut().filter(|it| !it.used) {
            resource.used = scan::reaches(&code, resource.set, resource.binding);
        }
        for mode in &all.exec_modes {
            if matches!(mode.exec_mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) {
                for (axis, operand) in mode.operands.iter().take(3).enumerate() {
                    module.workgroup[axis] = match operand.value {
                        ConstantValue::U32(size) => size,
                        ConstantValue::S32(size) => size as u32,
                        _ => bail!("its workgroup size is not an integer"),
                    };
                }
            }
        }
        let workgroup = scan::workgroup(&code, &module.constants).unwrap_or(module.workgroup);
        Ok(Self { code, workgroup, ..module })
    }

    fn add(&mut self, variable: &Variable, used: &[Variable]) -> Result<()> {
        let name = variable.name().unwrap_or_default().to_owned();
        match variable {
            Variable::Input { location, ty, .. } if used.contains(variable) => {
                self.inputs.push(Varying { name, location: location.loc(), ty: glsl(ty)? });
            }
            Variable::Output { location, ty, .. } => {
                self.outputs.push(Varying { name, location: location.loc(), ty: glsl(ty)? });
            }
            Variable::PushConstant { ty, .. } => {
                let used = used.iter().any(|it| matches!(it, Variable::PushConstant { .. }));
                self.push = Some((glsl(ty)?, used));
            }
            Variable::Descriptor { desc_bind, desc_ty, ty, nbind, .. } => {
                let mut names = vec![name];
                if let Type::Struct(block) = ty {
                    if let [only] = &block.members[..] {
                        names.extend(only.name.clone());
                    }
                    names.extend(block.name.clone());
                }
                names.push(format!("{}.{}", desc_bind.set(), desc_bind.bind()));
                names.retain(|name| !name.is_empty());
                let same = |it: &Variable| matches!(it, Variable::Descriptor { desc_bind: other, .. } if other == desc_bind);
                self.resources.push(Resource {
                    names,
                    set: desc_bind.set(),
                    binding: desc_bind.bind(),
                    count: *nbind,
                    ty: descriptor_type(desc_ty),
                    block: matches!(ty, Type::Struct(_)).then(|| glsl(ty)).transpose()?,
                    image: image_type(ty),
                    used: used.iter().any(same),
                });
            }
            _ => {}
        }
        Ok(())
    }
}

impl Constant {
    /// The value as a constant of type `ty`, if it is one. Integers of either sign will do.
    fn bits_for(self, ty: &Type) -> Option<u32> {
        match (self, ty.as_scalar()?) {
            (Self::Bool(value), ScalarType::Boolean) => Some(value.into()),
            (Self::Float(value), ScalarType::Float { bits: 32 }) => Some(value.to_bits()),
            (Self::Integer(value), ScalarType::Integer { bits: 32, is_signed: true }) => {
                i32::try_from(value).ok().map(i32::cast_unsigned)
            }
            (Self::Integer(value), ScalarType::Integer { bits: 32, is_signed: false }) => {
                value.try_into().ok()
            }
            _ => None,
        }
    }
}

fn entry_point(config: &mut ReflectConfig, stage: Stage) -> Result<EntryPoint> {
    let model = match stage {
        Stage::VERTEX => ExecutionModel::Vertex,
        Stage::FRAGMENT => ExecutionModel::Fragment,
        _ => ExecutionModel::GLCompute,
    };
    let found =
        config.reflect()?.into_iter().find(|it| it.exec_model == model && it.name == "main");
    found.with_context(|| format!("it has no {stage:?} entry point named `main`"))
}

fn descriptor_type(ty: &DescriptorType) -> vk::DescriptorType {
    use vk::DescriptorType as T;
    match ty {
        DescriptorType::Sampler() => T::SAMPLER,
        DescriptorType::CombinedImageSampler() => T::COMBINED_IMAGE_SAMPLER,
        DescriptorType::SampledImage() => T::SAMPLED_IMAGE,
        DescriptorType::StorageImage(_) => T::STORAGE_IMAGE,
        DescriptorType::UniformTexelBuffer() => T::UNIFORM_TEXEL_BUFFER,
        DescriptorType::StorageTexelBuffer(_) => T::STORAGE_TEXEL_BUFFER,
        DescriptorType::UniformBuffer() => T::UNIFORM_BUFFER_DYNAMIC,
        DescriptorType::StorageBuffer(_) => T::STORAGE_BUFFER,
        DescriptorType::InputAttachment(_) => T::INPUT_ATTACHMENT,
        DescriptorType::AccelStruct() => T::ACCELERATION_STRUCTURE_KHR,
    }
}

fn image_type(ty: &Type) -> Option<ImageType> {
    let kind = |dim, array| match (dim, array) {
        (Dim::Dim1D, false) => vk::ImageViewType::TYPE_1D,
        (Dim::Dim1D, true) => vk::ImageViewType::TYPE_1D_ARRAY,
        (Dim::Dim3D, _) => vk::ImageViewType::TYPE_3D,
        (Dim::DimCube, false) => vk::ImageViewType::CUBE,
        (Dim::DimCube, true) => vk::ImageViewType::CUBE_ARRAY,
        (_, false) => vk::ImageViewType::TYPE_2D,
        (_, true) => vk::ImageViewType::TYPE_2D_ARRAY,
    };
    let sampled = match ty {
        Type::SampledImage(image) => image,
        Type::CombinedImageSampler(combined) => &combined.sampled_image_ty,
        Type::StorageImage(image) => {
            let format =
                (image.fmt as usize).checked_sub(1).and_then(|at| FORMATS.get(at)).copied();
            let (kind, multisampled) = (kind(image.dim, image.is_array), image.is_multisampled);
            return Some(ImageType { kind, multisampled, shadow: false, number: None, format });
        }
        _ => return None,
    };
    Some(ImageType {
        kind: kind(sampled.dim, sampled.is_array),
        multisampled: sampled.is_multisampled,
        shadow: sampled.is_depth == Some(true),
        number: Some(scalar(&sampled.scalar_ty).0),
        format: None,
    })
}

fn scalar(ty: &ScalarType) -> (Number, usize) {
    match *ty {
        ScalarType::Float { bits } => (Number::Float, bits as usize / 8),
        ScalarType::Integer { bits, is_signed: true } => (Number::Signed, bits as usize / 8),
        ScalarType::Integer { bits, is_signed: false } => (Number::Unsigned, bits as usize / 8),
        ScalarType::Boolean | ScalarType::Void => (Number::Unsigned, 4),
    }
}

fn glsl(ty: &Type) -> Result<Glsl> {
    let array = |element: Glsl, len: Option<u32>, stride: Option<usize>| Glsl::Array {
        stride: stride.unwrap_or(element.size()),
        element: Box::new(element),
        len: len.map(|len| len as usize),
    };
    Ok(match ty {
        Type::Scalar(ty) => {
            let (number, size) = scalar(ty);
            Glsl::Scalar(number, size)
        }
        Type::Vector(ty) => {
            array(glsl(&Type::Scalar(ty.scalar_ty.clone()))?, Some(ty.nscalar), None)
        }
        Type::Matrix(ty) => {
            ensure!(
                ty.axis_order != Some(MatrixAxisOrder::RowMajor),
                "matrices must be column-major"
            );
            array(glsl(&Type::Vector(ty.vector_ty.clone()))?, Some(ty.nvector), ty.stride)
        }
        Type::Array(ty) => array(glsl(&ty.element_ty)?, ty.nelement, ty.stride),
        Type::Struct(ty) => {
            let members = ty.members.iter().map(|member| {
                let name = member.name.clone().unwrap_or_default();
                Ok(Member { name, offset: member.offset.unwrap_or(0), ty: glsl(&member.ty)? })
            });
            Glsl::Struct(members.collect::<Result<_>>()?)
        }
        Type::DeviceAddress(_) | Type::DevicePointer(_) => Glsl::Scalar(Number::Unsigned, 8),
        other => bail!("{other} is not plain data"),
    })
}
